"""What a run says of itself is true: what is certain, what failed, and what was left out."""

import json
import re
import threading

import pytest

from tests.fake import Reply, ballot
from tests.grounding.test_grounding import PAGE, web  # noqa: F401
from tests.scripts import SYNTHESIS, calls_at, claim, claims, deliberating, read_by
from tests.support import GROK, HAIKU, LUNA, MISTRAL, eventually, rejection, votes

SEATS = [HAIKU, LUNA, GROK]


def test_partly_true_is_not_called_certain_while_slow_seats_could_make_it_a_split(user, fake):
    hold = threading.Event()
    fake.script = votes(anthropic="PARTIAL", xai=Reply(ballot("DISAGREE"), hold=hold))
    run_id = user.start(seats=[HAIKU, MISTRAL, GROK])
    eventually(lambda: user.record(run_id)["rounds"][0]["turnout"] == "2 of 3 voted")
    early = user.record(run_id)
    hold.set()
    assert (early["verdict"], early["headline"]) == (None, "Voting")
    assert user.finish(run_id)["headline"] == "Split"
    assert [event["split"] for event in user.events(run_id) if event["type"] == "verdict"] == [True]


def test_thrift_asks_on_until_partly_true_or_split_is_certain(user, fake):
    fake.script = votes(anthropic="PARTIAL", xai="DISAGREE")
    assert user.ask(thrift=True, seats=[HAIKU, MISTRAL, GROK])["headline"] == "Split"


def desk(user, **options):
    return user.ask("Which?", mode="desk", seats=SEATS, **options)


def failed(record):
    return [(failure["stage"], failure["seat"]) for failure in record["failures"]]


@pytest.mark.parametrize("gate", ["most", "off"])
def test_a_failed_comparison_is_a_partial_run_and_no_closed_gate(user, fake, command, gate):
    fake.script = deliberating(claims=rejection())
    record = desk(user, gate=gate)
    caveat = "Partial run: the chair failed, so the answers could not be compared."
    assert (record["caveat"], record["gate"]) == (caveat, None)
    assert bool(record["synthesis"]) == (gate == "off")
    shown = command("show", record["id"]).stdout
    assert shown.startswith(caveat) and "saved" not in shown and "gate" not in shown


def test_a_stand_in_at_the_comparison_is_owned_up_to(user, fake):
    fake.script = deliberating(
        claims=lambda seen: rejection() if len(calls_at(fake, "claims")) == 1 else None
    )
    record = desk(user)
    assert record["caveat"] == "Partial run: the chair failed, so a stand-in compared the answers."
    assert record["gate"]["open"] and failed(record) == [("claims", "chair")]


@pytest.mark.parametrize("stage", ["claims", "chair"])
def test_once_the_chair_recovers_its_stand_ins_errors_are_gone(user, fake, stage):
    fake.script = deliberating(**{stage: rejection()})
    record = desk(user)
    assert len(failed(record)) == 3
    fake.script = deliberating()
    record = user.then(record, "resume")
    assert (failed(record), record["caveat"], record["synthesis"]) == ([], None, SYNTHESIS)


@pytest.mark.parametrize(("given", "is_full"), [(11, False), (12, True), (22, False)])
def test_the_desk_says_when_its_list_of_claims_is_full(user, fake, given, is_full):
    facts = [f"Fact number {number} is so." for number in range(22)]
    listed = [claim(fact, (1, "asserts", fact)) for fact in facts[:given]]
    fake.script = deliberating(answer=" ".join(facts), claims=claims(*listed))
    record = desk(user)
    assert len(record["claims"]) == given and "at most 12," in calls_at(fake, "claims")[0].prompt
    assert ("At most 12 are compared" in record["claims_note"]) == is_full


def test_a_look_up_that_contradicts_the_synthesis_puts_a_warning_on_it(user, fake, web, command):  # noqa: F811
    wrong = "Canberra was founded in 1850."
    ruling = {"claim": 1, "verdict": "contradicted", "quote": "It was founded in 1913."}
    fake.script = deliberating(
        answer=wrong,
        claims=claims(claim(wrong, *((number, "asserts", wrong) for number in (1, 2, 3)))),
        ground=json.dumps({"checks": [ruling]}),
    )
    web.replies["Wikipedia"] = {"query": {"pages": [PAGE]}}
    record = user.then(desk(user), "ground", online_checks=True)
    warning = f"Warning: after the synthesis was written, a look-up contradicted “{wrong[:-1]}”."
    assert record["synthesis"] == f"{warning}\n\n{SYNTHESIS}"
    assert command("show", record["id"]).stdout.startswith(warning)
    assert user.record(user.post("runs/import", 201, **record)["id"])["caveat"] == warning
    told_in_time = desk(user, online_checks=True)
    assert told_in_time["grounding"][0]["verdict"] == "contradicted"
    assert told_in_time["synthesis"] == SYNTHESIS


def test_a_blind_review_uses_the_letters_of_the_cards(user, fake):
    def by_length(seen):
        letters = re.findall(r"(?m)^Response (\w+):$", seen.prompt)
        read = sorted(zip(letters, read_by(seen), strict=True), key=lambda pair: len(pair[1]))
        remarks = "".join(f"Response {letter} says {text}\n" for letter, text in read)
        order = " > ".join(f"Response {letter}" for letter, _ in read)
        return f"{remarks}FINAL RANKING: {order}"

    fake.script = deliberating(answer=lambda seen: f"Use {seen.model}"[::-1], review=by_length)
    record = user.ask("Which?", mode="desk", seats=[*SEATS, MISTRAL], style="jury", judge="pick")
    cards = {seat["name"][-1]: seat["text"] for seat in record["seats"]}
    reviews = "\n".join(call["text"] for call in record["calls"] if call["stage"] == "review")
    quoted = re.findall(r"Response (\w) says (.*)", reviews)
    assert len(quoted) == 12 and all(cards[letter] == text for letter, text in quoted)
    lengths = [len(cards[ranked["seat"][-1]]) for ranked in record["ranking"]]
    assert lengths == sorted(lengths)


def test_a_stored_thrifty_run_that_stopped_at_partly_true_keeps_its_verdict(user, fake):
    fake.script = votes(anthropic="PARTIAL", xai="DISAGREE")
    export = user.ask(seats=[HAIKU, MISTRAL, GROK])
    left_out = next(call for call in export["calls"] if call["seat"] == GROK)
    left_out.update(status="skipped", reading=None, text="", started_at=None)
    record = user.record(user.post("runs/import", 201, **export)["id"])
    assert (record["verdict"], record["headline"]) == ("PARTIAL", "Partly true")
    assert not record["fragility"]["failed_could_change"]
