"""Work that failed or was interrupted can be finished, and what stood before it is not lost."""

import threading

import pytest

from consensus.grounding import sources
from consensus.reading.finding import Finding
from consensus.records.watch import watch
from llm_providers import meter
from tests.fake import Reply, ballot
from tests.fake.wires import Chat
from tests.scripts import calls_at, deliberating, for_route, read_by
from tests.support import GROK, HAIKU, LUNA, MISTRAL, SONNET, eventually, rejection, seat_of, votes

FOUR = [SONNET, LUNA, GROK, MISTRAL]


def prices(user, record):
    return user.get(f"runs/{record['id']}/prices")


def stopped_while(user, fake, record, action, **body):
    fake.script, before = votes(Reply(hold=threading.Event())), len(fake.calls)
    user.post(f"runs/{record['id']}/{action}", 202, **body)
    eventually(lambda: len(fake.calls) > before)
    user.post(f"runs/{record['id']}/cancel")
    return user.finish(record["id"])


@pytest.mark.parametrize(
    ("options", "last_stage"),
    [
        ({"mode": "council", "pace": "patient"}, "chair"),
        ({"mode": "board", "pace": "patient"}, "report"),
        ({"mode": "desk"}, "chair"),
        ({"mode": "desk", "style": "critique"}, "chair"),
    ],
)
def test_a_retried_member_joins_and_the_later_stages_are_done_again(
    user, engine, fake, options, last_stage
):
    fake.script = deliberating(answer=for_route(mistral=rejection(400, "No")))
    partial = user.ask(seats=FOUR, **options)
    price = prices(user, partial)["retry"][MISTRAL]
    assert partial["caveat"] and "later stages done again" in price["sentence"]

    fake.script, before = deliberating(), len(fake.calls)
    whole = user.then(partial, "resume", seats=[MISTRAL])
    assert whole["caveat"] is None and not any(seat["late"] for seat in whole["seats"])
    assert len(read_by(calls_at(fake, last_stage)[-1])) == 4
    assert len(calls_at(fake, "answer")) == 5 and len(fake.calls) - before == price["calls"]
    assert prices(user, whole)["resume"] is None
    one_by_one = ([entry] for entry in engine.store.entries(whole["id"]))
    for frame in watch(whole["id"], one_by_one):
        assert frame.rewritten <= frame.state.latest.keys()

    imported = user.record(user.post("runs/import", 201, **whole)["id"])
    for field in ("synthesis", "caveat", "cost_usd", "calls", "ranking"):
        assert imported[field] == whole[field]


def test_a_retry_that_fails_again_or_is_over_budget_leaves_the_synthesis(user, fake):
    fake.script = deliberating(answer=for_route(mistral=rejection(400, "No")))
    partial = user.ask(seats=FOUR, mode="council", pace="patient")
    user.post(f"runs/{partial['id']}/resume", 400, budget_usd=partial["cost_usd"] + 0.001)
    before = len(fake.calls)
    assert user.then(partial, "resume")["synthesis"] == partial["synthesis"]
    assert len(fake.calls) == before + 1


def test_a_retried_review_is_read_by_a_new_synthesis_and_nothing_else_is_repeated(user, fake):
    fake.script = deliberating(review=for_route(mistral=rejection(400, "No")))
    partial = user.ask(seats=FOUR, mode="council", pace="patient")
    fake.script, before = deliberating(), len(fake.calls)
    whole = user.then(partial, "resume", seats=[MISTRAL])
    assert len(fake.calls) == before + 2 and len(calls_at(fake, "chair")) == 2
    assert whole["caveat"] is None and not any(review["late"] for review in whole["reviews"])


def test_a_chair_whose_stand_in_did_the_work_is_not_offered_a_retry(user, fake):
    fake.script = deliberating(chair=for_route(anthropic=rejection(400, "No")))
    record = user.ask(seats=FOUR, mode="council", pace="patient")
    assert record["chairing"]["stand_in"] and prices(user, record)["retry"] == {}
    user.post(f"runs/{record['id']}/resume", 409, seats=["chair"])


def test_a_failed_comparison_is_retried_by_whichever_seat_is_asked(user, fake):
    unreadable = for_route(anthropic=rejection(400, "No"), openai="Not JSON.")
    fake.script = deliberating(claims=unreadable)
    record = user.ask(seats=[SONNET, LUNA], mode="desk")
    assert set(prices(user, record)["retry"]) == {"chair", LUNA}
    fake.script = deliberating()
    mended = user.then(record, "resume", seats=[LUNA])
    assert mended["claims"] and mended["synthesis"]


def test_a_cut_off_seat_is_retried_with_the_new_output_limit(command, user, fake):
    fake.metered, fake.script = True, votes(Reply("Well. " * 200 + ballot()))
    record = user.ask(seats=[SONNET], max_tokens=100)
    assert record["seats"][0]["error"]["kind"] == "truncated"
    resumed = command("resume", record["id"], "--max-tokens", 900)
    assert resumed.exit_code == 0 and "Estimate: about $" in resumed.stderr
    assert [seen.limit for seen in fake.calls] == [100, 900]


def test_a_seat_that_failed_the_wording_check_can_be_retried(user, fake):
    record = user.ask(seats=[HAIKU, LUNA])
    fake.script = votes("DISAGREE", openai=rejection(400, "No"))
    record = user.then(record, "wording", opposite="Is it not?")
    assert list(prices(user, record)["retry"]) == [LUNA]
    fake.script = votes("DISAGREE")
    checked = user.then(record, "resume", seats=[LUNA])["wording"]["seats"]
    assert [seat["opposite_vote"] for seat in checked] == ["DISAGREE"] * 2


def test_a_failed_look_up_is_offered_again(user, monkeypatch):
    verdicts = ["unsupported", "unchecked"]

    def look_up(_, claim):
        return Finding(claim=claim, verdict=verdicts.pop(), note="The source said so."), []

    monkeypatch.setattr(sources.Sources, "look_up", look_up)
    failed = user.then(user.ask(seats=[HAIKU]), "ground", online_checks=True)
    assert "ground" in failed["offers"] and prices(user, failed)["ground"]
    mended = user.then(failed, "ground", online_checks=True)
    assert mended["grounding"][0]["verdict"] == "unsupported" and "ground" not in mended["offers"]


def test_stopping_an_argument_leaves_the_last_whole_rounds_verdict(user, fake):
    fake.script = votes(xai="DISAGREE")
    record = user.ask(seats=[SONNET, LUNA, GROK])
    stopped = stopped_while(user, fake, record, "argue")
    assert (stopped["status"], stopped["verdict"]) == ("cancelled", "AGREE")
    assert stopped["caveat"] == "Round 2 did not finish, so the verdict of round 1 stands."
    assert user.get("runs")["runs"][0]["outcome"] == "Agree, stopped"
    markdown = user.client.get(f"/api/runs/{record['id']}/markdown").text
    assert "No verdict" not in markdown and stopped["caveat"] in markdown
    fake.script = votes()
    assert user.ask("And so?", follows=record["id"])["thread"][0]["result"].startswith("AGREE")
    finished = user.then(stopped, "resume")
    assert len(finished["rounds"]) == 2 and finished["caveat"] is None


def test_stopping_a_retry_leaves_the_verdict_that_stood(user, fake):
    fake.script = votes(anthropic=rejection(400, "No"), xai="DISAGREE")
    weights = {"anthropic": 2, "mistral": 2, "xai": 1}
    record = user.ask(seats=[SONNET, MISTRAL, GROK], weights=weights)
    stopped = stopped_while(user, fake, record, "resume", seats=[SONNET])
    assert stopped["verdict"] == record["verdict"] == "AGREE"
    assert seat_of(stopped, SONNET)["status"] == "failed"


def test_a_broken_character_in_a_sources_title_costs_no_vote(user, fake):
    fake.script = votes(openai=Reply(sources=[("https://example.org/", "Caf\ud83d")]))
    record = user.ask(seats=[HAIKU, LUNA])
    assert [seat["vote"] for seat in record["seats"]] == ["AGREE"] * 2
    assert record["sources"][0]["title"] == "Caf\ufffd"


def test_counts_that_make_no_sense_affect_that_seat_alone(user, fake):
    usage = {"prompt_tokens": 9, "completion_tokens": 9, "cost": "a lot"}
    body = Chat().chunk({"content": ballot()}, "stop", usage=usage)
    fake.script = votes(mistral=Reply(body=body, headers={"Content-Type": "text/event-stream"}))
    record = user.ask(seats=[HAIKU, MISTRAL])
    assert [seat["cost_estimated"] for seat in record["seats"]] == [False, True]
    assert [seat["vote"] for seat in record["seats"]] == ["AGREE"] * 2


def test_a_price_that_cannot_be_worked_out_leaves_no_seat_waiting(user, monkeypatch):
    monkeypatch.setattr(meter, "cost_of", lambda *_: 1 / 0)
    record = user.ask(seats=[HAIKU])
    assert (record["verdict"], record["unpriced"]) == ("AGREE", [HAIKU])


def test_a_ballot_given_only_as_thinking_is_restated_once(user, fake):
    fake.script = lambda seen: (
        Reply("", ballot("DISAGREE")) if len(fake.calls) == 1 else Reply(ballot("DISAGREE"))
    )
    assert user.ask(seats=[MISTRAL])["verdict"] == "DISAGREE"
    assert len(fake.calls) == 2 and "VOTE: DISAGREE" in fake.calls[1].prompt
