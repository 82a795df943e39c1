import json
import re
import threading

import pytest

from tests.fake import Reply
from tests.scripts import SYNTHESIS, calls_at, claim, claims, deliberating, for_route
from tests.support import GROK, HAIKU, LUNA, MISTRAL, rejection, seat_of

YES, NO = "The wall is visible from orbit.", "The wall is not visible from orbit."
SPLIT = claims(
    claim("It is long.", (1, "asserts", "The wall is visible")),
    claim(YES, (1, "asserts", YES), (2, "denies", NO)),
)


@pytest.fixture
def desk(user, fake):
    fake.script = deliberating()
    return lambda question="Which?", **body: user.ask(
        question, **{"mode": "desk", "seats": [HAIKU, LUNA]} | body
    )


def stages(record):
    return list(dict.fromkeys((call["stage"], call["round"]) for call in record["calls"]))


@pytest.mark.parametrize(
    ("style", "between"),
    [("diff", []), ("jury", [("review", 2)]), ("critique", [("review", 2), ("revise", 3)])],
)
def test_each_style_holds_its_rounds_and_is_estimated_by_them(desk, style, between):
    record = desk(style=style, seats=None)
    assert stages(record) == [("answer", 1), *between, ("claims", 1), ("chair", 1)]
    assert len(record["seats"]) == 4 and record["estimate"]["calls"] == len(record["calls"])
    assert bool(record["ranking"]) == (style == "jury")
    assert ("on reflection" in record["seats"][0]["text"]) == (style == "critique")
    assert (record["claims"][0]["standing"], record["synthesis"]) == ("agreed", SYNTHESIS)


def test_a_negated_claim_is_a_confident_split_and_closes_the_gate(desk, fake):
    fake.script = deliberating(answer=for_route(anthropic=YES, openai=NO), claims=SPLIT)
    record = desk()
    assert [found["standing"] for found in record["claims"]] == ["confident_split", "some"]
    assert record["synthesis"] is None and calls_at(fake, "chair") == []
    assert record["gate"]["saved_usd"] > 0 and "saved about $" in record["gate"]["sentence"]
    assert (
        desk(gate="off")["synthesis"]
        and YES in calls_at(fake, "chair")[0].prompt.partition("contested")[2]
    )


def test_a_seat_that_doubts_its_own_answer_makes_only_a_plain_split(desk, fake):
    fake.script = deliberating(
        answer=for_route(anthropic=YES, openai=f"{NO}\nCONFIDENCE: 55"), claims=SPLIT
    )
    record = desk()
    assert (
        record["claims"][0]["standing"] == "split" and seat_of(record, LUNA)["confidence"] == 0.55
    )


def test_unrelated_non_latin_answers_share_no_claim_even_if_the_model_says_so(desk, fake):
    tokyo, moscow = "東京は日本の首都です。", "Москва стоит на реке."
    fake.script = deliberating(
        answer=for_route(anthropic=tokyo, openai=moscow),
        claims=claims(
            claim(tokyo, (1, "asserts", tokyo), (2, "asserts", tokyo)),
            claim(moscow, (2, "asserts", moscow)),
        ),
    )
    record = desk(gate="any")
    assert [found["standing"] for found in record["claims"]] == ["some", "some"]
    assert "1 position whose passage is not in the answer" in record["claims_note"]
    assert not record["gate"]["open"]


def test_if_every_passage_is_invented_it_says_so_and_shows_the_answers(desk, fake, command):
    fake.script = deliberating(
        claims=claims(claim("Cats purr.", (1, "asserts", "Cats purr loudly.")))
    )
    record = desk()
    assert record["claims"] == [] and "could not be extracted" in record["claims_note"]
    assert record["synthesis"] is None and len(calls_at(fake, "claims")) == 2
    assert command("show", record["id"]).stdout.count("SQLite is enough") == 2


def test_the_calculator_always_runs_and_the_chair_hears_what_it_found(desk, fake):
    wrong = "5 km is 5 miles"
    both = claim(wrong, (1, "asserts", wrong), (2, "asserts", wrong))
    fake.script = deliberating(answer=f"{wrong}.", claims=claims(both))
    assert desk()["claims"][0]["grounding"]["verdict"] == "contradicted"
    assert "A source contradicts it" in calls_at(fake, "chair")[0].prompt


def test_a_german_thousand_is_not_called_wrong(desk, fake):
    said = "250 × 4 = 1.000"
    fake.script = deliberating(answer=said, claims=claims(claim(said, (1, "asserts", said))))
    assert desk("Wie viel sind 250 mal 4?")["claims"][0]["grounding"]["verdict"] == "unchecked"


def test_at_name_addresses_one_seat(desk, user, fake):
    record = desk("@haiku which?")
    assert (record["question"], [seen.seat for seen in fake.calls]) == ("which?", [HAIKU])
    assert "No seat has that name" in user.refused(question="@nobody hi", mode="desk")
    assert "two or more" in user.refused(mode="desk", seats=[HAIKU])


def test_parallel_is_the_answer_stage_alone(desk):
    record = desk(mode="parallel")
    assert stages(record) == [("answer", 1)] and record["headline"] == "2 answers"


def test_the_fastest_judge_skips_a_seat_that_abstains(desk, fake):
    slow = Reply("Slowly.", first_token_s=1.5)
    fake.script = deliberating(
        answer=for_route(
            anthropic=slow, xai="No idea.\nABSTAIN: yes", openai=Reply("Sooner.", first_token_s=0.2)
        )
    )
    record = desk(judge="fastest", seats=[HAIKU, LUNA, GROK])
    assert record["judgement"]["seat"] == LUNA and calls_at(fake, "chair") == []


def test_the_record_judge_follows_the_users_picks_for_that_kind(desk, user, fake):
    fake.script = deliberating(
        answer=for_route(anthropic=Reply("The slow good one.", first_token_s=0.2))
    )
    blind = desk("Fix this Python bug", judge="pick")
    user.then(blind, "pick", seat=next(s["id"] for s in blind["seats"] if "good" in s["text"]))
    assert desk("Debug my SQL", judge="record")["judgement"] == {
        "seat": HAIKU,
        "sentence": "You picked claude-haiku-5-5 in 1 of 1 code questions.",
    }
    assert "none of these" in desk("Write a poem", judge="record")["judgement"]["sentence"]


@pytest.mark.both_stores
def test_a_pending_pick_reveals_nothing_anywhere(user, fake, command):
    hold = threading.Event()
    fake.script = deliberating(
        answer=lambda seen: (
            rejection(message="Mistral says no")
            if seen.route == "mistral"
            else Reply(
                f"I am {seen.model}. SQLite is enough.\nUNKNOWNS: what I, Claude, lack",
                thinking="As Claude",
                hold=hold,
            )
        )
    )
    run_id = user.start(
        "Which?", mode="desk", judge="pick", style="jury", seats=[HAIKU, LUNA, GROK, MISTRAL]
    )
    during = user.record(run_id)
    hold.set()
    events = user.events(run_id)
    paths = [f"runs/{run_id}{tail}" for tail in ("", "/markdown", "/frames", "/marks")]
    said = [user.client.get(f"/api/{path}").text for path in (*paths, "runs", "model-stats")]
    everything = " ".join([json.dumps([during, events]), *said, command("show", run_id).stdout])
    assert not re.search(
        r"claude|haiku|anthropic|gpt|luna|openai|grok|xai|mistral", everything, re.I
    )
    assert not re.search(r'(_usd|_tokens)": ?\d|\$\d', everything.replace("budget_usd", ""))
    assert len({event["at"] for event in events}) == 1 and during["calls"] == []
    assert [event["seq"] for event in events] == list(range(1, len(events) + 1))
    assert "Pick an answer" in user.refused(409, follows=run_id)
    veiled = user.record(run_id)
    letter = next(seat["id"] for seat in veiled["seats"] if seat["status"] == "done")
    paid = len(fake.calls)
    record = user.then(veiled, "pick", seat=letter)
    assert {seat["model"] for seat in record["seats"]} == {HAIKU, LUNA, GROK, MISTRAL}
    assert (
        record["judgement"]["seat"] == letter and record["cost_usd"] > 0 and len(fake.calls) == paid
    )
    assert (
        user.record(user.post("runs/import", 201, **record)["id"])["judgement"]
        == record["judgement"]
    )
    user.post(f"runs/{run_id}/pick", 409, seat=letter)


@pytest.mark.parametrize("style", ["diff", "critique", "jury"])
@pytest.mark.parametrize(
    ("judge", "words"),
    [
        ("synthesis", "Use SQLite."),
        ("fastest", "answered fastest"),
        ("record", "none of these"),
        ("pick", "consensus pick"),
    ],
)
def test_each_style_and_judge_works_in_the_terminal(command, fake, style, judge, words):
    fake.script = deliberating()
    result = command("ask", "Which?", "--mode=desk", f"--style={style}", f"--judge={judge}")
    assert result.exit_code == 0 and words in result.stdout and "Agreed" in result.stdout
    if judge == "pick":
        run_id = re.search(r"consensus pick (\w+)", result.stdout)[1]
        assert "You picked Answer B: " in command("pick", run_id, "b").stdout


def test_a_claim_that_all_deny_is_not_called_agreed(desk, fake):
    fake.script = deliberating(
        answer=NO, claims=claims(claim(YES, (1, "denies", NO), (2, "deny", NO)))
    )
    record = desk()
    assert record["claims"][0]["standing"] == "denied" and record["gate"]["open"]


def test_a_dissent_that_cannot_be_verified_still_closes_the_gate(desk, fake):
    agreed = claim("A wall.", (1, "asserts", "The wall is"), (2, "asserts", "The wall is"))
    doubted = claim(YES, (1, "asserts", YES), (2, "denies", "Nobody can see the wall."))
    fake.script = deliberating(
        answer=for_route(anthropic=YES, openai=NO), claims=claims(agreed, doubted)
    )
    assert not desk()["gate"]["open"]


def test_a_blind_run_whose_seats_were_named_by_failing_cannot_be_resumed(desk, user, fake):
    fake.script = deliberating(answer=rejection())
    record = desk(judge="pick")
    assert "Invalid API key" in record["error"]
    user.post(f"runs/{record['id']}/resume", 409)
