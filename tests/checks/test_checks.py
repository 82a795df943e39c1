"""A draft is checked claim by claim, and no sentence is skipped in silence."""

import csv
import io
import json
import threading

import anyio
import pytest
from mcp import Client

from consensus.api import Consensus
from consensus.checks.check import Checks
from consensus.checks.result import result_of
from consensus.services.mcp import create_server
from tests.checks.support import (
    DRAFT,
    SEATS,
    as_written,
    at_rest,
    begin,
    change,
    check,
    checking,
    claim_of,
    forty_is_wrong,
    is_reading,
    marks,
    numbered,
    then,
    voted_on,
)
from tests.fake import Reply, ballot
from tests.support import HAIKU, LUNA, eventually, rejection, votes

FLAGS = [f"--seat={seat}" for seat in SEATS]


@pytest.fixture(autouse=True)
def scripted(fake):
    fake.script = checking()


def facts(number):
    return " ".join(f"Shop {n} is open." for n in range(100, 100 + number))


def listing(*claims, no_claim=()):
    found = [{"sentence": number, "claim": claim} for number, claim in claims]
    return Reply(json.dumps({"claims": found, "no_claim": no_claim}))


@pytest.mark.both_stores
def test_each_claim_has_its_span_its_verdict_and_its_correction(user, fake):
    result = check(user)
    wrong = result["claims"][1]
    assert (result["format"], result["status"], result["text"]) == (
        "consensus-check/1",
        "finished",
        DRAFT,
    )
    assert (marks(result), result["unchecked"]) == (["holds", "wrong", "no claim"], [])
    assert (wrong["start"], wrong["end"], wrong["verdict"], wrong["answer"]) == (
        22,
        39,
        "DISAGREE",
        "DISAGREE",
    )
    assert (wrong["because"]["text"], wrong["correction"]) == ("There are 14.", "We have 14 shops.")
    assert user.record(wrong["run"])["question"] == "We have 40 shops."
    assert result["outcome"] == "2 claims: 1 wrong and 1 holds."
    assert not any("I love them" in seen.prompt for seen in fake.calls if not is_reading(seen))
    assert (user.get("runs")["runs"], len(user.get("checks?q=LOVE")["checks"])) == ([], 1)


def test_the_reader_gets_numbered_lines_after_unnumbered_context(user, fake):
    check(user, f"[9] A note.\n\n{facts(7)}", review=True)
    first, second = sorted(fake.calls, key=lambda seen: min(numbered(seen)))
    assert ([*numbered(first)], [*numbered(second)]) == ([1, 2, 3, 4, 5, 6], [7, 8])
    assert "Shop 104 is open." in second.prompt.partition("[7]")[0]


def test_partly_true_and_disputed_are_told_apart(user, fake):
    def vote(seen):
        return votes("PARTIAL")(seen) if "2019" in claim_of(seen) else votes(xai="DISAGREE")(seen)

    fake.script = checking(vote=vote)
    result = check(user)
    assert marks(result) == ["partly", "disputed", "no claim"]
    assert result["claims"][1]["against"] is not None


def test_a_sentence_passed_over_is_asked_about_once_more_and_then_unchecked(user, fake):
    replies = iter([listing((1, "One."), (9, "Not asked.")), listing((2, "Two."), (1, "Again."))])
    fake.script = checking(read=lambda seen: next(replies))
    result = check(user)
    assert [[*numbered(seen)] for seen in fake.calls if is_reading(seen)] == [[1, 2, 3], [2, 3]]
    assert [claim["claim"] for claim in result["claims"]] == ["One.", "Two."]
    assert result["unchecked"] == [
        {"start": 40, "end": 52, "why": "Its reader passed over it twice."}
    ]


def test_another_seat_stands_in_for_a_reader_and_a_failure_is_resumed(user, fake):
    fake.script = checking(read=lambda seen: rejection(400, "Not today"))
    result = check(user)
    assert (result["status"], marks(result)) == ("stopped", ["unchecked"] * 3)
    assert "Not today" in result["unchecked"][0]["why"]
    fake.script = checking(read=lambda s: as_written(s) if s.route == "xai" else Reply("No."))
    assert marks(then(user, result, "start")) == ["holds", "wrong", "no claim"]


def test_a_failed_vote_is_unchecked_with_its_cause_and_only_it_is_asked_again(user, fake):
    fake.script = checking(
        vote=lambda s: rejection(400, "Busy") if "40" in claim_of(s) else Reply()
    )
    result = check(user)
    assert (result["status"], marks(result)[1]) == ("stopped", "unchecked")
    assert "Busy" in result["unchecked"][0]["why"]
    fake.script = checking()
    fake.requests.clear()
    assert marks(then(user, result, "start"))[1] == "wrong"
    assert voted_on(fake) == {"We have 40 shops."}


def test_a_repeated_claim_is_voted_on_once(user, fake):
    result = check(user, f"We have 40 shops. {facts(6)} we have  40 shops.", seats=[LUNA])
    first, *_, last = result["claims"]
    assert (first["run"], first["start"] < last["start"]) == (last["run"], True)
    assert sum(not is_reading(seen) for seen in fake.calls) == 7


def test_the_claims_are_listed_with_their_price_and_can_be_changed_first(user, fake):
    result = check(user, review=True)
    assert (result["status"], voted_on(fake), result["to_vote"]["claims"]) == ("listed", set(), 2)
    assert result["to_vote"]["sentence"].startswith("up to $")
    change(user, result, sentence=0, claims=[{"claim": "We opened.", "wanted": False}])
    change(user, result, sentence=1, claims=[{"claim": "We have 40 bakeries."}])
    change(user, result, sentence=2, claims=[{"claim": "They are loved."}])
    result = then(user, result, "start")
    assert voted_on(fake) == {"We have 40 bakeries.", "They are loved."}
    assert (result["status"], marks(result)) == ("finished", ["unchecked", "wrong", "holds"])


def test_votes_begin_while_the_rest_is_still_being_read(user, fake):
    hold = threading.Event()

    def read(seen):
        reply = as_written(seen)
        reply.hold_headers = hold if 7 in numbered(seen) else None
        return reply

    fake.script = checking(read)
    check_id = begin(user, facts(8))
    eventually(lambda: marks(user.get(f"checks/{check_id}")) == ["holds"] * 6 + ["waiting"] * 2)
    hold.set()
    assert marks(at_rest(user, check_id)) == ["holds"] * 8


def test_thrift_is_on_unless_it_is_turned_off(user, fake):
    def calls(**body):
        fake.requests.clear()
        check(user, "It is open.", seats=None, **body)
        return len(fake.calls) - 1

    assert calls() < calls(thrift=False) == 12


def test_a_verdict_carries_a_passage_that_is_really_in_the_sources(user, fake):
    def vote(seen):
        passage = "we run fourteen shops" if "40" in claim_of(seen) else "we opened in that year"
        return Reply(f'It says "{passage}".\n\n{forty_is_wrong(seen).text}')

    fake.script = checking(vote=vote)
    sources = [
        {"name": "a.txt", "text": "Other words."},
        {"name": "b.txt", "text": "Today we run fourteen shops."},
    ]
    invented, found = check(user, documents=sources)["claims"]
    assert found["sources"] == [{"name": "b.txt", "passage": "we run fourteen shops", "url": None}]
    assert (invented["sources"], invented["silent"], found["silent"]) == ([], True, False)
    assert not any("fourteen" in seen.prompt for seen in fake.calls if is_reading(seen))


@pytest.mark.parametrize(
    ("ending", "correction"),
    [
        ("\n**Correction:** “We have 14.”", "We have 14."),
        (" CORRECTION: We have 14.", "We have 14."),
        ("\nCORRECTION: None needed.", None),
        ("", None),
    ],
)
def test_a_correction_is_read_as_models_write_it(user, fake, ending, correction):
    fake.script = checking(vote=lambda seen: Reply(ballot("DISAGREE", "No.") + ending))
    claim = check(user)["claims"][1]
    assert (claim["correction"], claim["because"]["text"]) == (correction, "No.")


def test_research_is_priced_and_asks_only_the_doubtful_claims(user, fake):
    result = check(user)
    assert (result["to_research"]["claims"], result["to_research"]["cost_usd"] > 0) == (1, True)
    fake.requests.clear()
    fake.script = checking(vote=lambda seen: Reply(sources=[("https://example.org/", "A list")]))
    result = then(user, result, "research")
    claim = result["claims"][1]
    assert (voted_on(fake), all(seen.body["tools"] for seen in fake.calls)) == (
        {claim["claim"]},
        True,
    )
    assert (claim["mark"], claim["researched"], claim["sources"][0]["name"]) == (
        "holds",
        True,
        "A list",
    )
    user.post(f"checks/{result['id']}/research", 409)


def test_the_corrected_text_pays_only_for_what_changed(user, fake):
    first = check(user, f"{facts(8)}\r\n{DRAFT}")
    first = change(user, first, sentence=9, replacement=first["claims"][9]["suggestion"])
    assert first["corrected"] == first["text"].replace("40", "14")
    fake.requests.clear()
    second = check(user, first["corrected"])
    assert [numbered(seen) for seen in fake.calls if is_reading(seen)] == [
        {10: "We have 14 shops."}
    ]
    assert (voted_on(fake), second["counts"]) == ({"We have 14 shops."}, {"holds": 10})
    assert second["cost_usd"] < first["cost_usd"] / 5
    user.client.delete(f"/api/checks/{first['id']}")
    assert user.get(f"checks/{second['id']}")["counts"] == {"holds": 10}
    user.client.delete(f"/api/checks/{second['id']}")
    assert user.client.get(f"/api/runs/{first['claims'][0]['run']}").status_code == 404


def test_a_pronoun_is_read_again_when_what_it_stands_for_has_changed(user, fake):
    def read(seen):
        name = "Roe" if "Roe" in seen.prompt else "Poe"
        return listing(
            *((n, text.replace("He ", f"{name} ")) for n, text in numbered(seen).items())
        )

    fake.script = checking(read)
    text = "Roe wrote it. Ink is black. He was born in 1809."
    check(user, text)
    fake.requests.clear()
    check(user, text.replace("Roe", "Poe"))
    assert voted_on(fake) == {"Poe wrote it.", "Poe was born in 1809."}


def test_only_the_same_seats_and_sources_share_their_votes(user, fake):
    first, calls = check(user), len(fake.calls)
    assert (check(user)["id"], len(fake.calls)) == (first["id"], calls)
    for other in ({"seats": [HAIKU]}, {"documents": [{"name": "a", "text": "b"}]}, {"fresh": True}):
        fake.requests.clear()
        check(user, **other)
        assert len(voted_on(fake)) == 2


def test_one_budget_holds_for_it_all_and_a_higher_one_goes_on(user, fake):
    fake.metered = True
    fake.script = checking(vote=lambda seen: Reply("Well. " * 300 + ballot(), chunk_characters=999))
    result = check(user, facts(24), budget_usd=0.02)
    assert (result["status"], 0 < fake.bill <= 0.02) == ("stopped", True)
    assert ("Raise it" in result["problem"], len(result["unchecked"]) > 0) == (True, True)
    result = then(user, result, "start", budget_usd=1)
    assert (result["counts"], result["cost_usd"]) == ({"holds": 24}, pytest.approx(fake.bill))


def test_one_that_stops_just_as_it_is_read_says_why(user, fake, engine):
    fake.metered = True
    fake.script = checking(vote=lambda seen: Reply("Well. " * 300 + ballot(), chunk_characters=999))
    checks = Checks(engine)
    stopped = checks.stored.get(check(user, facts(24), budget_usd=0.02)["id"])
    assert "Raise it" in result_of(checks, stopped.model_copy(update={"problem": None})).problem


def test_it_stops_at_once_and_resumes(user, fake):
    fake.script = checking(
        vote=lambda s: Reply(hold=threading.Event() if "40" in claim_of(s) else None)
    )
    check_id = begin(user)
    eventually(
        lambda: marks(user.get(f"checks/{check_id}"))[0] == "holds" and len(voted_on(fake)) == 2
    )
    user.post(f"checks/{check_id}/stop")
    assert marks(result := at_rest(user, check_id)) == ["holds", "unchecked", "no claim"]
    fake.script = checking()
    assert marks(then(user, result, "start")) == ["holds", "wrong", "no claim"]


def test_it_survives_a_crash_and_repeats_no_finished_call(
    spawn, command, user, fake, one_sdk, tmp_path
):
    fake.script = checking(
        vote=lambda s: Reply(hold=threading.Event() if "40" in claim_of(s) else None)
    )
    (tmp_path / "a.md").write_text(DRAFT, "utf-8")
    process = spawn("check", "a.md", "--yes", *FLAGS)
    (listed,) = eventually(lambda: user.get("checks")["checks"])
    eventually(
        lambda: (
            user.get(f"checks/{listed['id']}")["claims"][:1]
            and user.get(f"checks/{listed['id']}")["claims"][0]["because"]
        )
    )
    process.kill()
    process.wait()
    fake.script = checking()
    fake.requests.clear()
    result = json.loads(command("check", "a.md", "--yes", "--json", *FLAGS).stdout)
    assert (result["id"], marks(result)) == (listed["id"], ["holds", "wrong", "no claim"])
    assert {claim_of(seen) for seen in fake.calls} == {"We have 40 shops."}


def test_an_empty_draft_one_with_no_claims_and_a_huge_one_are_told_so(user, fake):
    assert "The draft is empty" in user.post("checks", 400, text=" \n---")["error"]["message"]
    assert (
        "the limit is 300,000"
        in user.post("checks", 413, text="word " * 70_000)["error"]["message"]
    )
    assert (
        "votes on claims" in user.post("checks", 400, text="A.", mode="board")["error"]["message"]
    )
    assert fake.calls == []
    result = check(user, "How nice! Is it not?", review=True)
    assert (result["status"], result["outcome"]) == (
        "finished",
        "It makes no claim that could be checked.",
    )


def test_the_table_has_every_sentence_and_no_formula(user):
    result = check(user, "=SUM(A1) is 40. Lovely!")
    text = user.client.get(f"/api/checks/{result['id']}/csv").data.decode("utf-8-sig")
    rows = [(row["sentence"], row["mark"]) for row in csv.DictReader(io.StringIO(text))]
    assert rows == [("'=SUM(A1) is 40.", "wrong"), ("Lovely!", "no claim")]


def test_the_command_lists_first_and_then_leads_with_the_doubts(command, fake, tmp_path):
    (tmp_path / "a.md").write_text(DRAFT, "utf-8")
    listed = command("check", "a.md", *FLAGS)
    assert ("2. We have 40 shops." in listed.stdout, voted_on(fake)) == (True, set())
    assert "with --yes" in listed.stdout
    done = command("check", "a.md", "--yes", *FLAGS)
    assert done.stdout.index("Correction: We have 14 shops.") < done.stdout.index("We opened")
    assert (done.exit_code, sum(map(is_reading, fake.calls))) == (0, 1)
    check_id = command("history").stdout.split()[0]
    assert command("show", check_id).stdout == done.stdout
    assert command("delete", check_id).exit_code == 0
    assert command("history").stdout == ""


def test_at_a_terminal_claims_can_be_left_out(command, fake, tmp_path, monkeypatch):
    monkeypatch.setattr("consensus.cli.standard_input.is_terminal", lambda: True)
    (tmp_path / "a.md").write_text(DRAFT, "utf-8")
    command("check", "a.md", *FLAGS, stdin="9\n1\n")
    assert voted_on(fake) == {"We have 40 shops."}


def test_python_and_an_assistant_check_too(engine, environ, monkeypatch, one_sdk):
    async def use():
        async with Client(create_server(engine, 1)) as client:
            return (await client.call_tool("check", {"text": DRAFT})).structured_content

    assert [claim["suggestion"] for claim in anyio.run(use)["doubtful"]] == ["We have 14 shops."]
    for name, value in environ.items():
        monkeypatch.setenv(name, value)
    with Consensus() as consensus:
        assert consensus.check("We have 40 vans.", seats=SEATS).counts == {"wrong": 1}
