"""A budget is a ceiling: what the provider bills is never above it."""

import random
import threading
from dataclasses import replace

import pytest

from tests.fake import Reply, ballot
from tests.scripts import deliberating, stage_of
from tests.support import HAIKU, LUNA, SONNET, eventually, rejection, seat_of, votes

PROSE = "The evidence points one way, and then another. "
REPORT_OF_100K_TOKENS = {"name": "report.txt", "text": PROSE * 8500}
MODES = [
    {"mode": "vote"},
    {"mode": "vote", "rounds": 3},
    {"mode": "vote", "thrift": True},
    {"mode": "council"},
    {"mode": "council", "pace": "quick"},
    {"mode": "board"},
    {"mode": "desk"},
    {"mode": "desk", "style": "critique"},
    {"mode": "parallel"},
]


@pytest.fixture(autouse=True)
def metered(fake):
    fake.metered = True


def long_ballot(tokens, vote="AGREE", **fields):
    text = PROSE * (tokens * 4 // len(PROSE)) + ballot(vote)
    return Reply(text, chunk_characters=8000, **fields)


def estimate(user, **request):
    return user.post("estimate", question="Is it so?", **request)["record"]["estimate"]["cost_usd"]


def unruly(chance):
    """Replies of any length, some of which break off or are turned away."""
    well_behaved = deliberating(ballot=lambda _: ballot(chance.choice(["AGREE", "DISAGREE"])))

    def script(seen):
        if chance.random() < 0.1:
            return rejection(chance.choice([429, 503]), "Try later")
        reply = well_behaved(seen)
        padding = PROSE * chance.choice([0, 0, 5, 50, 400, 3000])
        where = "thinking" if stage_of(seen) == "claims" else chance.choice(["thinking", "text"])
        padded = {where: padding + getattr(reply, where), "chunk_characters": 20_000}
        ending = chance.choice(["stop"] * 6 + ["dropped", "unfinished", "error"])
        return replace(reply, **padded, ending=ending)

    return script


@pytest.mark.parametrize("seed", range(2 * len(MODES)))
def test_the_bill_is_never_above_the_budget(user, fake, seed):
    chance = random.Random(seed)
    documents = [{"name": "notes", "text": PROSE * chance.choice([1, 200, 2000])}]
    request = MODES[seed % len(MODES)] | {"documents": documents}
    budget = estimate(user, **request) * chance.choice([1.01, 1.3, 2, 4, 10])
    fake.script = unruly(chance)
    record = user.ask("Is it so?", budget_usd=budget, **request)
    assert 0 < fake.bill <= record["cost_usd"] + 1e-6 <= budget + 1e-6

    budget *= 2
    for action in ("resume", "argue"):
        user.client.post(f"/api/runs/{record['id']}/{action}", json={"budget_usd": budget})
        record = user.finish(record["id"])
    assert fake.bill <= record["cost_usd"] + 1e-6 <= budget + 1e-6


def test_replies_too_long_for_the_budget_are_cut_off_and_can_be_finished_with_more(user, fake):
    fake.script = votes(long_ballot(3000))
    budget = estimate(user) * 1.05
    record = user.ask("Is it so?", budget_usd=budget)
    assert fake.bill <= budget and record["verdict"] == "NO_QUORUM"
    assert {seat["error"]["kind"] for seat in record["seats"]} == {"budget"}
    finished = user.then(record, "resume", budget_usd=2)
    assert [seat["vote"] for seat in finished["seats"]] == ["AGREE"] * 12


def test_ten_cents_let_all_twelve_seats_give_ordinary_ballots_at_once(user, fake):
    fake.script = votes(long_ballot(600, hold=(hold := threading.Event())))
    run_id = user.start(budget_usd=0.10)
    eventually(lambda: len(fake.calls) == 12)
    hold.set()
    assert [seat["vote"] for seat in user.finish(run_id)["seats"]] == ["AGREE"] * 12


def test_a_roomy_budget_leaves_the_output_limit_alone(user, fake):
    user.ask(seats=[SONNET])
    assert fake.calls[0].limit == 16000


@pytest.mark.parametrize("ending", ["dropped", "unfinished", "error"])
def test_attempts_that_break_off_count_as_estimates(user, fake, ending):
    fake.script = votes(Reply(ending=ending))
    request = {"seats": [SONNET, LUNA], "documents": [REPORT_OF_100K_TOKENS]}
    budget = 3 * estimate(user, **request)
    record = user.ask(budget_usd=budget, **request)
    assert fake.bill <= record["cost_usd"] <= budget and record["cost_usd"] < 1.3 * fake.bill
    assert record["cost_estimated"] and "estimated for 2 calls" in record["cost_sentence"]
    assert any(seen.billed[0] == seat_of(record, SONNET)["input_tokens"] for seen in fake.calls)


def test_calls_that_time_out_or_are_stopped_count_too_even_in_an_export(user, fake):
    fake.script = votes(Reply(hold=threading.Event()))
    request = {"seats": [LUNA], "documents": [REPORT_OF_100K_TOKENS]}
    assert user.ask(timeout_s=0.5, **request)["cost_usd"] >= (first := fake.bill) > 0
    run_id = user.start(**request)
    eventually(lambda: user.record(run_id)["seats"][0]["text"])
    user.post(f"runs/{run_id}/cancel")
    stopped = user.record(run_id)
    assert stopped["cost_usd"] >= fake.bill - first > 0 and stopped["seats"][0]["cost_estimated"]
    imported = user.post("runs/import", 201, **stopped)["id"]
    assert user.record(imported)["cost_usd"] == stopped["cost_usd"]


def test_a_request_that_is_turned_away_costs_nothing(user, fake):
    fake.script = votes(anthropic=rejection(503, "Overloaded"))
    record = user.ask(seats=[SONNET, LUNA])
    assert record["cost_usd"] == pytest.approx(fake.bill) and not record["cost_estimated"]


@pytest.mark.parametrize("route", ["anthropic", "gemini"])
def test_a_reply_that_comes_in_legs_pays_for_each_within_the_budget(user, fake, route):
    fake.script = lambda seen: Reply(ending="pause")
    request = {"providers": [route], "documents": [REPORT_OF_100K_TOKENS]}
    budget = 3 * estimate(user, **request)
    record = user.ask(budget_usd=budget, **request)
    assert len(fake.calls) > len(record["seats"]) and fake.bill <= budget


def test_a_model_of_unknown_price_runs_outside_the_budget(user):
    record = user.ask(seats=[HAIKU, "anthropic:unheard-of"], budget_usd=0.002)
    assert [seat["vote"] for seat in record["seats"]] == ["AGREE"] * 2
    assert record["unpriced"] == ["anthropic:unheard-of"]
    assert "outside the budget" in record["estimate"]["sentence"]


def test_an_argument_is_priced_from_real_lengths_and_long_reasons_are_shortened(user, fake):
    fake.script = lambda seen: long_ballot(3500, "AGREE" if len(seen.model) % 2 else "DISAGREE")
    record = user.ask()
    price = user.get(f"runs/{record['id']}/prices")["argue"]["cost_usd"]
    refused = user.post(f"runs/{record['id']}/argue", 400, budget_usd=record["cost_usd"] * 1.3)
    assert refused["error"]["code"] == "budget"

    argued = user.then(record, "argue")
    assert argued["cost_usd"] - record["cost_usd"] == pytest.approx(price, rel=0.15)
    assert fake.calls[-1].prompt.count("[shortened: ") == 12
    assert "12 long reasons in shortened form" in argued["sentence"]
    next_price = user.get(f"runs/{record['id']}/prices")["argue"]["cost_usd"]
    assert next_price == pytest.approx(price, rel=0.05)


def test_the_default_budget_is_the_servers_and_a_follow_up_keeps_only_one_that_was_set(user):
    by_default, own = user.ask(seats=[HAIKU]), user.ask(seats=[HAIKU], budget_usd=0.7)
    user.set(budget_usd=0.3)
    budgets = [
        user.ask(**request)["council"]["budget_usd"]
        for request in ({"seats": [HAIKU]}, {"follows": by_default["id"]}, {"follows": own["id"]})
    ]
    assert budgets == [0.3, 0.3, 0.7]
    user.set(budget_usd=0.001)
    assert "over its budget of $0.0010" in user.refused()


def test_figures_are_counted_as_the_many_tokens_they_are(user, fake):
    chance = random.Random(0)
    figures = "\n".join(f"{chance.random():.4f},{chance.randrange(10**6)}" for _ in range(30_000))
    request = {"seats": ["groq:openai/gpt-oss-120b"]}
    prose = {"name": "prose", "text": (PROSE * 10_000)[: len(figures)]}
    assert user.post("estimate", documents=[prose], **request)["too_small"] == []
    assert "too long" in user.refused(documents=[{"name": "n", "text": figures}], **request)
    assert fake.calls == []


def test_a_paid_request_under_one_key_is_paid_for_once(user, fake):
    def twice(path, **body):
        options = {"json": body, "headers": {"Idempotency-Key": "one-press"}}
        first = user.client.post(f"/api/{path}", **options).json["id"]
        user.finish(first)
        assert user.client.post(f"/api/{path}", **options).json == {"id": first}
        return user.finish(first)

    fake.script = votes(anthropic="DISAGREE")
    record = twice("runs", question="Is it so?", seats=[SONNET, LUNA])
    assert len(twice(f"runs/{record['id']}/argue")["rounds"]) == 2 and len(fake.calls) == 4
    assert twice("runs", question="Is it not?", seats=[SONNET, LUNA])["id"] != record["id"]


def test_asking_again_twice_in_a_moment_is_one_run(user, fake):
    path = f"runs/{user.ask(seats=[HAIKU])['id']}/again"
    first = user.finish(user.post(path, 202, research=True)["id"])
    assert user.post(path, 202, research=True)["id"] == first["id"] and len(fake.calls) == 2


def test_asking_again_is_priced_without_the_providers_that_are_switched_off(user, fake):
    fake.script = votes("ABSTAIN")
    record = user.ask()
    whole, fewer = (
        user.get(f"runs/{record['id']}/prices?without={names}")["research"]
        for names in ("", "anthropic,xai")
    )
    again = user.post(
        f"runs/{record['id']}/again", 202, research=True, without=["anthropic", "xai"]
    )
    assert fewer == user.finish(again["id"])["estimate"] and fewer["calls"] < whole["calls"]
