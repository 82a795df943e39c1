import json
import threading
from collections import Counter
from fractions import Fraction
from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from consensus.forms import form_of
from consensus.forms.choice.names import named_in
from consensus.forms.choice.order import dealt
from consensus.runs.brief import Brief, Seated, Sitting
from tests.fake import Reply, ballot
from tests.forms.support import always_the_first, options_seen
from tests.support import GROK, HAIKU, LUNA, MISTRAL, eventually, rejection, seat_of, votes

LANGUAGES = ["Rust", "Go"]
DRAFTS = [{"name": "old", "text": "An apple."}, {"name": "new", "text": "A kiwi."}]
FOUR = [HAIKU, LUNA, GROK, MISTRAL]


def for_the_kiwi(seen):
    label = next(label for label, text in options_seen(seen) if "kiwi" in text)
    return Reply(ballot(label, f"{label} is clearer"))


def test_the_option_with_the_most_weight_wins_and_comes_with_its_reasons(user, fake):
    fake.script = votes(
        Reply(ballot("Go", "It is simple.")),
        xai=Reply(ballot("rust.", "It is safe.")),
        mistral=Reply(ballot("Rust", "It is fast.")),
    )
    record = user.ask("Which first?", options=LANGUAGES)
    assert (record["form"], record["options"]) == ("choice", LANGUAGES)
    assert (record["verdict"], record["answer"], record["headline"]) == ("CHOSEN", "Go", "Go")
    assert record["shares"] == pytest.approx({"Rust": 3 / 14, "Go": 11 / 14})
    assert record["because"] == {"seat": "anthropic:claude-sonnet-5-6", "text": "It is simple."}
    assert record["against"] == {"seat": GROK, "text": "It is safe."}
    assert (seat_of(record, GROK)["vote"], len(fake.calls)) == ("Rust", 12)
    assert record["fragility"]["seats_to_overturn"] == 3
    assert user.get("runs")["runs"][0]["outcome"] == "Go"
    assert user.post(f"runs/{record['id']}/recount", weights={"xai": 50})["answer"] == "Rust"
    copy = user.record(user.post("runs/import", 201, **record)["id"])
    assert (copy["answer"], copy["because"]) == ("Go", record["because"])
    assert "**Because:** It is simple." in user.client.get(f"/api/runs/{copy['id']}/markdown").text
    fake.script = votes()
    user.ask("Is that wise?", follows=record["id"], seats=[LUNA])
    assert "\nGo. The council chooses" in fake.calls[-1].prompt


def test_seats_that_always_pick_the_first_option_tie(user, fake):
    fake.script = always_the_first
    record = user.ask("Which first?", options=LANGUAGES)
    assert (record["verdict"], record["answer"]) == ("TIE", None)
    assert record["shares"] == {"Rust": 0.5, "Go": 0.5}
    assert Counter(seat["vote"] for seat in record["seats"]) == {"Rust": 6, "Go": 6}


@given(st.lists(st.integers(0, 6), min_size=3, max_size=7), st.integers(2, 3))
def test_the_turns_hold_equal_weight_whenever_they_can(weights, turns):
    def is_even(deal):
        held = [sum(w for w, t in zip(weights, deal, strict=True) if t == n) for n in range(turns)]
        return len(set(held)) == 1

    can = any(map(is_even, product(range(turns), repeat=len(weights))))
    assert is_even(dealt(tuple(map(Fraction, weights)), turns)) == can


def test_every_option_holds_every_place_equally_often(user, fake):
    fake.script = always_the_first
    seats = [{"model": LUNA}] * 12
    user.ask("Which?", options=list("abcd"), seats=seats)
    held = Counter(pair for seen in fake.calls for pair in enumerate(options_seen(seen)))
    assert len(held) == 16 and set(held.values()) == {3}


def test_options_that_point_at_others_keep_their_place(user, fake):
    options = ["Iron", "Zinc", "Both of the above", "None of the above"]
    fake.script = votes(Reply(ballot("None of the above")))
    record = user.ask("Which is a gas?", options=options, seats=FOUR)
    assert {tuple(options_seen(seen)[2:]) for seen in fake.calls} == {tuple(options[2:])}
    assert {options_seen(seen)[0] for seen in fake.calls} == {"Iron", "Zinc"}
    assert (record["answer"], record["unrotated"]) == (options[3], options[2:])


def test_texts_are_judged_blind_and_each_reason_carries_its_key(user, fake):
    fake.script = lambda seen: rejection() if seen.route == "xai" else for_the_kiwi(seen)
    record = user.ask("Which is better?", options=DRAFTS, seats=FOUR)
    fake.script = for_the_kiwi
    record = user.then(user.then(record, "resume"), "argue")
    assert {seat["vote"] for seat in record["seats"]} == {"new"} and record["options"] == DRAFTS
    assert not any("new" in seen.prompt.split() for seen in fake.calls)
    label = record["because"]["text"].partition(" is clearer")[0]
    assert f"{label} = new" in record["because"]["text"]
    for seen in fake.calls[-4:]:
        yours = next(label for label, text in options_seen(seen) if "kiwi" in text)
        for reason in seen.prompt.split("<reason>")[1:]:
            theirs = reason.partition(" is clearer")[0][-8:]
            assert f"{theirs} is your {yours}" in reason


def test_a_winner_is_announced_early_and_thrift_asks_fewer(user, fake):
    late = Reply(ballot("Rust"), hold=threading.Event())
    fake.script = votes(Reply(ballot("Go")), groq=late)
    run_id = user.start("Which?", options=LANGUAGES)
    assert eventually(lambda: user.record(run_id)["answer"]) == "Go"
    late.hold.set()
    assert next(e for e in user.events(run_id) if e["type"] == "verdict")["answer"] == "Go"
    fake.script = votes(Reply(ballot("Go")))
    assert user.ask("Which?", options=LANGUAGES, thrift=True)["answer"] == "Go"
    assert len(fake.calls) < 24


@pytest.mark.parametrize("ours", ["Abstain", "ABSTAIN", "None", "PENDING", "failed", "TIE"])
def test_an_option_that_looks_like_our_own_words_is_an_option(user, fake, ours):
    abstention = "NO VOTE" if ours.upper() == "ABSTAIN" else "ABSTAIN"
    fake.script = votes(Reply(ballot(ours)), mistral=Reply(ballot(abstention)))
    record = user.ask("Which?", options=["Go", ours], seats=FOUR)
    assert (record["verdict"], record["answer"], record["shares"][ours]) == ("CHOSEN", ours, 1)
    assert "3 of 4 seats voted (1 abstained)" in record["sentence"]


@pytest.mark.parametrize(
    ("vote", "options", "meant"),
    [
        ("C++", "C|C++|C#", "C++"),
        ("c#.", "C|C++|C#", "C#"),
        ("C", "C++|Java", None),
        ("-5", "5|-5|+5", "-5"),
        ("\u22125", "5|-5", "-5"),
        ("5", "-5|10", None),
        ("15", "1.5|2", None),
        ("A-", "A|B", None),
        ("Python 3.1", "Python 3.1|Python 3.11", "Python 3.1"),
        ("Java", "JavaScript|Java", "Java"),
        ("Java", "JavaScript|Go", None),
        ('"nodejs"', "Node.js|Deno", "Node.js"),
        ("re sign", "resign|re-sign", None),
        ("re-sign", "resign|re-sign", "re-sign"),
        ("Go (simpler)", "Go|Rust", "Go"),
        ("Go (or Rust)", "Go|Rust", None),
        ("Go (generics)", "Go|Go with generics", None),
        ("Go or Rust", "Go|Rust", None),
        pytest.param("*" * 16_000 + "}", "Go|Rust", None, id="a loop"),
        ("Golang", "Go|Rust", None),
        ("Option 1", "Go|Rust", None),
        ("Option 12", "Option 1|Option 12", "Option 12"),
    ],
)
def test_a_name_is_matched_and_never_guessed(vote, options, meant):
    assert named_in(vote, options.split("|")) == meant


def test_a_near_miss_is_restated_with_the_options(user, fake):
    fake.script = lambda seen: Reply(ballot("Go" if "not be read" in seen.prompt else "Golang"))
    assert user.ask("Which?", options=LANGUAGES, seats=[LUNA])["answer"] == "Go"
    assert options_seen(fake.calls[1]) == options_seen(fake.calls[0])


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"options": ["Go"]}, "2 to 20 options, and this has 1"),
        ({"options": list(map(str, range(21)))}, "this has 21"),
        ({"options": ["Go", "go"]}, "differ only in letter case"),
        ({"options": ["Go", {"name": "Go", "text": "x"}]}, "are the same"),
        ({"options": ["Go", " "]}, "option 2, name is empty"),
        ({"form": "choice"}, "needs its options"),
        ({"form": "claim", "options": LANGUAGES}, "A claim has no options"),
        ({"options": LANGUAGES, "unit": "km"}, "has no unit"),
        ({"mode": "council", "options": LANGUAGES}, "Only a vote"),
        ({"effort": "heroic"}, "effort"),
    ],
)
def test_bad_input_is_refused_before_any_call(user, fake, fields, words):
    assert words in user.refused(**fields) and fake.calls == []


def test_a_pack_holds_options_that_go_only_with_its_form(user, fake):
    user.post("packs", name="languages", seats=[LUNA], options=LANGUAGES)
    fake.script = lambda seen: Reply(ballot("Go" if options_seen(seen) else "AGREE"))
    assert user.ask("Which?", council="languages", usual_form="auto")["answer"] == "Go"
    assert user.ask("Which?", council="languages", options=[])["answer"] == "Go"
    assert user.ask(council="languages", form="claim")["answer"] == "AGREE"


def test_the_terminal_shows_the_answer_and_its_reason(command, fake):
    fake.script = votes(Reply(ballot("Go", "It is simple.")), xai=Reply(ballot("Rust", "Safe.")))
    shown = command("ask", "Which?", "--option=Rust", "--option=Go")
    assert shown.exit_code == 0 and "(G) Go  The council chooses “Go”" in shown.stdout
    assert "Because: It is simple." in shown.stdout and "Against: Safe. (grok-4.3)" in shown.stdout
    assert "--effort high. Estimate: about $" in shown.stdout


def test_a_batch_of_choices_is_scored_and_earns_weights(command, user, fake, tmp_path):
    rows = [(f"Mail {n}", "ham" if n % 3 else "spam") for n in range(24)]
    (tmp_path / "q.csv").write_text("question,label\n" + "".join(f"{q},{t}\n" for q, t in rows))

    def script(seen):
        truth = next(truth for question, truth in rows if f"{question}\n" in seen.prompt)
        return Reply(ballot(truth if seen.route == "mistral" else "ham"))

    fake.script = script
    flags = "--option=spam", "--option=ham", f"--seat={LUNA}", f"--seat={MISTRAL}"
    assert "16 right, 8 wrong" in command("batch", "q.csv", *flags, "--out=r.jsonl").stdout
    first = json.loads((tmp_path / "r.jsonl").read_text().splitlines()[0])
    assert (first["verdict"], first["answer"], first[MISTRAL]) == ("CHOSEN", "ham", "spam")
    assert user.record(first["run"])["earned"]["p"]["spam"] > 0.5
    choices = user.get("track-record")["choices"]
    right = {each["name"]: each["right"]["wins"] for each in choices["methods"] + choices["models"]}
    assert (right["Your ranks"], right["Earned probability"], right[MISTRAL]) == (16, 24, 24)
    assert choices["suggested_weights"]["mistral"] > choices["suggested_weights"]["openai"]
    assert "not one of its options" in command("mark", first["run"], "eggs").stderr
    assert "It turned out to be ham." in command("mark", first["run"], "HAM").stdout


def test_calibrate_gives_each_option_a_chance(command, tmp_path):
    def line(n):
        truth, other = "abc"[n % 3], "abc"[n // 3 % 3]
        cast = {"sharp": truth, "dull": other, "duller": other}
        ballots = [{"model": model, "vote": vote} for model, vote in cast.items()]
        return json.dumps({"id": n, "options": list("abc"), "truth": truth, "votes": ballots})

    (tmp_path / "v.jsonl").write_text("\n".join(map(line, range(45))))
    printed = command("calibrate", "--train=v.jsonl", "--predict=v.jsonl").stdout
    lines = [json.loads(each) for each in printed.splitlines()]
    assert [each["answer"] for each in lines] == list("abc") * 15
    assert sum(lines[1]["p"].values()) == pytest.approx(1, abs=1e-4)


def test_an_embedded_models_two_lines_are_a_ballot():
    seat = Seated(id="small", model="local:tiny", provider="local")
    for form, options, answer in (("choice", LANGUAGES, "Go"), ("number", [], "12")):
        council = Sitting(
            mode="vote", form=form, options=options, seats=[seat], weights={"local": 1}
        )
        rules = form_of(Brief(question="Which?", council=council, today=""))
        read = rules.read(f"Fact: It is so.\nAnswer: {answer}", seat)
        assert (read.vote, read.summary) == (answer, "It is so.")
