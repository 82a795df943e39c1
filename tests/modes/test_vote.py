"""A vote through the HTTP API and the real SDKs."""

import re
import threading

import pytest

from consensus.config import court
from tests.fake import Reply, ballot
from tests.fake.wires import Chat
from tests.support import GROK, HAIKU, LUNA, QUESTION, SONNET, eventually, rejection, seat_of, votes


def test_twelve_seats_vote_and_each_providers_weight_counts_once(user, fake):
    fake.script = votes("DISAGREE", anthropic="AGREE", gemini="AGREE", openai="AGREE")
    record = user.ask()
    assert (record["format"], record["status"], record["verdict"]) == (
        "consensus-run/1",
        "finished",
        "AGREE",
    )
    assert [seat["model"] for seat in record["seats"]] == court.SEATS
    assert [
        (p["provider"], p["rank"], p["weight"], p["stance"]) for p in record["providers"][:4]
    ] == [
        ("anthropic", "Queen", 3, "AGREE"),
        ("gemini", "King", 3, "AGREE"),
        ("openai", "Lord", 2, "AGREE"),
        ("xai", "Lord", 2, "DISAGREE"),
    ]
    assert (
        record["sentence"]
        == "The council agrees, with 8 of the 14 weight cast. 12 of 12 seats voted."
    )
    haiku = seat_of(record, HAIKU)
    assert (haiku["status"], haiku["confidence"], haiku["error"]) == ("done", 0.8, None)
    assert (haiku["input_tokens"], haiku["output_tokens"], haiku["cost_usd"]) == (300, 200, 0.00013)
    assert record["cost_usd"] == pytest.approx(sum(seat["cost_usd"] for seat in record["seats"]))


def test_every_seat_gets_the_same_prompt_with_todays_date_and_no_other_seats_words(user, fake):
    fake.script = lambda seen: Reply(ballot(reason="Zebras."), first_token_s=0.01)
    record = user.ask(thrift=True)
    (prompt,) = {seen.prompt for seen in fake.calls}
    assert (QUESTION in prompt, record["today"] in prompt, "Zebras" in prompt) == (
        True,
        True,
        False,
    )


@pytest.mark.parametrize(
    ("script", "headline"), [(votes("PARTIAL"), "Partly true"), (votes(xai="DISAGREE"), "Split")]
)
def test_partial_says_which_of_its_meanings_it_has(user, fake, script, headline):
    fake.script = script
    record = user.ask(providers=["openai", "xai"])
    assert (record["verdict"], record["headline"], record["split"]) == (
        "PARTIAL",
        headline,
        headline == "Split",
    )


def test_failures_and_abstentions_are_shown_and_never_counted(user, fake):
    cut_off = Reply(ballot("AGREE"), ending="length")
    fake.script = votes(anthropic=rejection(), gemini=cut_off, openai="ABSTAIN")
    record = user.ask()
    assert record["verdict"] == "NO_QUORUM"
    assert record["sentence"].startswith("Only 6 of the 14 seated weight voted")
    assert record["sentence"].endswith("6 of 12 seats voted (4 failed, 2 abstained).")
    assert seat_of(record, HAIKU)["error"]["kind"] == "auth"
    gemini = record["seats"][2]
    assert (gemini["vote"], gemini["text"], gemini["error"]["kind"]) == (
        None,
        cut_off.text,
        "truncated",
    )
    assert seat_of(record, HAIKU)["cost_usd"] is None


def test_the_verdict_is_announced_once_while_the_rest_go_on(user, fake):
    release = threading.Event()
    late = Reply(ballot("DISAGREE"), hold=release)
    fake.script = votes(late, anthropic="AGREE", gemini="AGREE", openai="AGREE")
    run_id = user.start()
    eventually(lambda: user.record(run_id)["verdict"])
    assert seat_of(user.record(run_id), GROK)["status"] in ("waiting", "running")
    release.set()
    events = user.events(run_id)
    (verdict,) = [event for event in events if event["type"] == "verdict"]
    assert (verdict["verdict"], verdict["early"]) == ("AGREE", True)
    assert sum(e["type"] == "call.finished" and e["seq"] < verdict["seq"] for e in events) == 6
    assert seat_of(user.record(run_id), GROK)["vote"] == "DISAGREE"


def test_events_are_numbered_add_up_to_the_text_and_resume_from_an_id(user, fake):
    fake.script = lambda seen: Reply(streaming_s=0.2, chunk_characters=1)
    run_id = user.start(seats=[HAIKU])
    events = user.events(run_id)
    assert [event["seq"] for event in events] == list(range(1, len(events) + 1))
    assert (events[0]["type"], events[-1]["type"]) == ("run.started", "run.finished")
    deltas = [event for event in events if event["type"] == "call.text"]
    assert "".join(event["text"] for event in deltas) == ballot()
    assert {(event["seat"], event["stage"]) for event in deltas} == {(HAIKU, "answer")}
    assert len(deltas) < len(ballot())
    assert user.events(run_id, **{"Last-Event-ID": "3"}) == events[3:]
    assert user.events(run_id, **{"Last-Event-ID": str(len(events))}) == []


@pytest.mark.parametrize(
    ("second", "vote", "kind"), [("VOTE: DISAGREE", "DISAGREE", None), ("Hmm.", None, "unreadable")]
)
def test_an_unreadable_reply_is_asked_once_to_restate(user, fake, second, vote, kind):
    fake.script = lambda seen: Reply(second if "Restate" in seen.prompt else "I doubt it.")
    seat = user.ask(seats=[HAIKU])["seats"][0]
    assert (seat["vote"], seat["error"] and seat["error"]["kind"]) == (vote, kind)
    assert (seat["text"], seat["input_tokens"], len(fake.calls)) == ("I doubt it.", 600, 2)


def test_stop_hangs_up_and_resume_asks_only_what_did_not_finish(user, fake):
    fake.script = votes(anthropic=Reply(hold=threading.Event()))
    run_id = user.start(seats=[SONNET, LUNA])
    eventually(
        lambda: (
            all(seat["text"] for seat in user.record(run_id)["seats"])
            and user.record(run_id)["seats"][1]["vote"]
        )
    )
    user.post(f"runs/{run_id}/resume", 409)
    user.post(f"runs/{run_id}/cancel")
    stopped = user.record(run_id)
    assert (stopped["status"], stopped["verdict"], stopped["cost_estimated"]) == (
        "cancelled",
        None,
        True,
    )
    assert (stopped["seats"][0]["status"], stopped["seats"][0]["text"][:8]) == (
        "cancelled",
        "The evid",
    )
    assert eventually(lambda: any(seen.hung_up for seen in fake.calls))

    fake.script = votes()
    resumed = user.then(stopped, "resume")
    assert (resumed["status"], resumed["verdict"]) == ("finished", "AGREE")
    assert sorted(seen.seat for seen in fake.calls) == [SONNET, SONNET, LUNA]
    assert [e["status"] for e in user.events(run_id) if e["type"] == "run.finished"] == [
        "cancelled",
        "finished",
    ]


def test_retrying_one_seat_pays_for_that_seat_alone(user, fake):
    fake.script = votes("DISAGREE", anthropic=rejection())
    record = user.ask(seats=[SONNET, HAIKU, LUNA])
    fake.script, before = votes("AGREE"), len(fake.calls)
    retried = user.then(record, "resume", seats=[HAIKU])
    assert [seen.seat for seen in fake.calls[before:]] == [HAIKU]
    assert (record["verdict"], retried["verdict"]) == ("NO_QUORUM", "AGREE")
    assert seat_of(retried, SONNET)["status"] == "failed"
    assert (
        "already answered"
        in user.post(f"runs/{record['id']}/resume", 409, seats=[LUNA])["error"]["message"]
    )


def test_retrying_one_seat_of_a_stopped_run_leaves_the_others_stopped(user, fake):
    fake.script = votes(Reply(hold=threading.Event()))
    run_id = user.start(seats=[SONNET, LUNA], rounds=2)
    eventually(lambda: len(fake.calls) == 2)
    user.post(f"runs/{run_id}/cancel")
    fake.script = votes()
    record = user.then({"id": run_id}, "resume", seats=[LUNA])
    assert [record["status"], *(seat["status"] for seat in record["seats"])] == [
        "cancelled",
        "cancelled",
        "done",
    ]


@pytest.mark.parametrize(
    ("body", "status", "words"),
    [
        ({"question": " \n"}, 400, "empty"),
        ({"question": "x" * 1_000_001}, 413, "1,000,000"),
        ({"question": 5}, 400, "question"),
        ({"question": "\ud800"}, 400, "question|UTF-8"),
        ({"seats": ["nowhere:model"]}, 400, "no route 'nowhere'"),
        ({"seats": ["haiku"]}, 400, "route:model"),
        ({"seats": []}, 400, "seats"),
        ({"seats": [HAIKU] * 65}, 400, "64"),
        ({"seats": ["deepseek:deepseek-flash"]}, 400, "DEEPSEEK_API_KEY"),
        ({"seats": ["local:/etc/model.gguf"]}, 400, "can't name a file"),
        ({"seats": ["local:owner/absent"]}, 400, "not downloaded"),
        ({"seats": ["openai/gpt-6-luna"]}, 400, "gateway"),
        (
            {"seats": [{"model": HAIKU, "base_url": "http://localhost"}]},
            400,
            "base_url: no such field",
        ),
        ({"providers": []}, 400, "switched on"),
        ({"providers": ["antropic"]}, 400, "antropic"),
        ({"weights": {"anthropic": -1}}, 400, "weights, anthropic"),
        ({"seats": [HAIKU], "weights": {"anthropic": 0}}, 400, "weight of 0"),
        ({"rounds": 4}, 400, "rounds.*3"),
        ({"council": "../court"}, 400, "no council"),
        ({"follows": "absent"}, 404, "no run"),
        ({"budget_usd": 0.001}, 400, "Raise the budget"),
    ],
)
def test_bad_input_is_refused_with_its_cause_before_any_call(user, fake, body, status, words):
    assert re.search(words, user.refused(status, **body))
    assert (fake.calls, user.get("runs")["runs"]) == ([], [])


def test_every_error_has_the_same_shape(user):
    client = user.client
    responses = [
        client.post("/api/runs", data="{"),
        client.post("/api/runs", data="[]"),
        client.post("/api/runs", data="[" * 100_000),
        client.post("/api/runs", data=b" " * 26_000_000),
        client.get("/api/runs/absent"),
        client.get("/api/runs/absent/events"),
        client.get("/api/nothing"),
        client.put("/api/runs"),
        client.get("/api/runs?limit=-1"),
    ]
    assert [r.status_code for r in responses] == [400, 400, 400, 413, 404, 404, 404, 405, 400]
    assert all(response.json["error"]["message"] for response in responses)


def test_no_call_starts_once_the_budget_is_spent(user, fake):
    usage = {"prompt_tokens": 9, "completion_tokens": 9, "cost": 0.6}
    body = Chat().chunk({"content": ballot()}, "stop", usage=usage)
    fake.script = lambda seen: Reply(body=body, headers={"Content-Type": "text/event-stream"})
    user.set(routes={"paid": {"base_url": f"{fake.url}/paid", "concurrency": 1}})
    record = user.ask(seats=["paid:model"] * 4, budget_usd=1)
    assert (len(fake.calls), record["cost_usd"]) == (2, 1.2)
    assert [seat["error"]["kind"] for seat in record["seats"] if seat["error"]] == ["budget"] * 2
    assert user.then(record, "resume", budget_usd=5)["cost_usd"] == 2.4


def test_an_unknown_price_stays_unknown(user):
    record = user.ask(seats=[HAIKU, "anthropic:unheard-of"])
    assert (record["seats"][1]["cost_usd"], record["cost_complete"]) == (None, False)
    assert (
        record["cost_sentence"] == "Cost: $0.0001, plus 1 call of unknown cost, outside the budget."
    )
    assert record["estimate"]["unpriced"] == ["anthropic:unheard-of"]


def test_research_is_priced_used_where_possible_and_its_sources_gathered(user, fake):
    sources = [("https://example.org/a", "A"), ("javascript:alert(1)", "B")]
    fake.script = lambda seen: Reply(sources=sources if "tools" in seen.body else ())
    plain = user.post("estimate")["record"]["estimate"]
    record = user.ask(research=True)
    assert record["estimate"]["cost_usd"] == pytest.approx(
        plain["cost_usd"] + plain["research_usd"], rel=0.01
    )
    assert {seat["provider"] for seat in record["seats"] if not seat["searches"]} == {
        "groq",
        "mistral",
        "cohere",
    }
    assert (
        record["sources"]
        == seat_of(record, GROK)["citations"]
        == [{"url": "https://example.org/a", "title": "A"}]
    )


def test_research_is_offered_when_seats_lack_current_facts(user, fake):
    fake.script = lambda seen: Reply(ballot("ABSTAIN", "Needs current facts: today's price."))
    assert "research" in user.ask(seats=[HAIKU])["offers"]
    assert "research" not in user.ask(seats=[HAIKU], research=True)["offers"]
    fake.script = lambda seen: Reply(ballot("ABSTAIN", "Open question: it asks for a list."))
    assert "research" not in user.ask(seats=[HAIKU])["offers"]
