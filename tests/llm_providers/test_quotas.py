"""Passing limits and spent quotas, of one model or of the account."""

import threading
import time

import pytest

from llm_providers import call, gate
from llm_providers.call import Retrying
from llm_providers.contract import Request
from llm_providers.messages import asked
from tests.fake import Reply
from tests.llm_providers import refusals
from tests.llm_providers.support import ask, endpoint, in_turn, start, updates_of
from tests.support import eventually, rejection

SPENT = {
    "daily": ("gemini", refusals.GEMINI_DAILY, "quota", "model"),
    "a limit of 0": ("gemini", refusals.gemini_quota("Minute", 0), "quota", "model"),
    "spending cap": (
        "gemini",
        refusals.gemini("Your project has exceeded its monthly spending cap."),
        "credit",
        "account",
    ),
    "prepaid credit": (
        "gemini",
        refusals.gemini("Your prepayment credits are depleted."),
        "credit",
        "account",
    ),
    "monthly": ("cohere", refusals.cohere_trial("1000 API calls / month"), "quota", "account"),
    "tokens a day": (
        "groq",
        refusals.groq(429, "tokens per day (TPD)", "Limit 200000. Please try again in 6m50.8s."),
        "quota",
        "model",
    ),
    "weekly": ("custom", rejection(429, "You have reached your weekly limit"), "quota", "model"),
    "not in the plan": ("vercel", refusals.NOT_IN_FREE_TIER, "credit", "model"),
    "a gateway's credit": ("openrouter", rejection(402, "Insufficient credits"), "credit", "model"),
}
PASSING = {
    "gemini": refusals.gemini_quota("Minute", 10),
    "cohere": refusals.TRIAL_MINUTE,
    "openrouter": refusals.UPSTREAM,
    "groq": refusals.groq(429, "requests per day (RPD)", "Limit 1000. Please try again in 20ms."),
    "vercel": rejection(429, "Free tier requests are rate-limited. Upgrade to paid credits."),
    "custom": rejection(429, "Tokens per minute limit exceeded - too many tokens processed."),
}


def of(model):
    return Request(model, asked("Hello"))


def sent_to(fake, model):
    return sum(seen.model == model for seen in fake.calls)


@pytest.mark.parametrize("case", SPENT)
def test_a_spent_quota_costs_one_call_and_stops_only_what_it_covers(fake, case):
    route, refusal, kind, scope = SPENT[case]
    fake.script = in_turn(refusal, Reply())
    first, again = (ask(endpoint(fake, route), of("one")).error for _ in range(2))
    assert (first.kind, again.message, len(fake.calls)) == (kind, first.message, 1)
    assert "Check the key" not in first.message
    assert (ask(endpoint(fake, route), of("two")).error is None) == (scope == "model")


@pytest.mark.parametrize("route", PASSING)
def test_a_passing_limit_is_not_taken_for_a_spent_one(fake, route):
    fake.script = in_turn(PASSING[route], Reply())
    assert (ask(endpoint(fake, route)).error, len(fake.calls)) == (None, 2)


def test_the_days_free_models_are_spent_together_and_paid_ones_go_on(fake):
    fake.script = in_turn(refusals.FREE_MODELS_DAILY, Reply())
    errors = [ask(endpoint(fake, "openrouter"), of(m)).error for m in ("a:free", "b:free", "c")]
    assert [error and error.kind for error in errors] == ["quota", "quota", None]
    assert [seen.model for seen in fake.calls] == ["a:free", "c"]


def test_a_person_is_let_through_after_a_minute_and_a_batch_later(fake, skip_ahead):
    fake.script = in_turn(refusals.GEMINI_DAILY, Reply())
    target = endpoint(fake, "gemini")
    ask(target)
    skip_ahead(61)
    assert ask(target, background=True).error.kind == "quota"
    skip_ahead(900)
    assert ask(target, background=True).error is None


def test_a_persons_call_that_gets_through_shows_a_batch_the_quota_is_back(fake, skip_ahead):
    fake.script = in_turn(refusals.GEMINI_DAILY, Reply())
    target = endpoint(fake, "gemini")
    ask(target)
    skip_ahead(61)
    assert (ask(target).error, ask(target, background=True).error) == (None, None)


@pytest.mark.parametrize(
    ("refusal", "together"),
    [(refusals.UPSTREAM, 4), (rejection(429, "Your account allows 1 concurrent request"), 1)],
    ids=["the model's", "the account's"],
)
def test_a_limit_narrows_other_models_only_if_it_is_the_accounts(fake, refusal, together):
    release, target = threading.Event(), endpoint(fake, "openrouter")
    fake.script = lambda seen: refusal if seen.model == "busy" else Reply(hold=release)
    assert ask(target, of("busy")).error.kind == "rate_limit"
    calls = [start(target, of("idle")) for _ in range(4)]
    eventually(lambda: sent_to(fake, "idle") >= together)
    time.sleep(0.2)
    assert sent_to(fake, "idle") == together
    release.set()
    assert [updates_of(each)[-1].error for each in calls] == [None] * 4


def test_a_model_that_waits_for_its_minute_holds_up_no_other(fake, skip_ahead):
    target = endpoint(fake, "gemini")
    fake.script = in_turn(Reply(), refusals.gemini_quota("Minute", 1), Reply())
    ask(target, of("slow"))
    waiting = start(target, of("slow"))
    (told,) = eventually(lambda: [u for u in waiting.poll() if isinstance(u, Retrying)])
    assert told.wait_s > 30
    assert ask(target, of("other")).error is None
    skip_ahead(61)
    assert updates_of(waiting)[-1].error is None
    assert [seen.model for seen in fake.calls] == ["slow", "slow", "other", "slow"]


@pytest.mark.parametrize(
    ("route", "model", "marked"), [("cohere", "m", True), ("openrouter", "m:free", False)]
)
def test_a_known_free_tier_is_kept_without_a_refusal(fake, skip_ahead, route, model, marked):
    target = endpoint(fake, route, free_tier=marked)
    assert gate.least_seconds([(target, model)] * 2, 25) == pytest.approx(120, abs=2)
    calls = [start(target, of(model)) for _ in range(22)]
    eventually(lambda: len(fake.calls) >= 20)
    time.sleep(0.2)
    assert len(fake.calls) == 20
    skip_ahead(61)
    assert [updates_of(each)[-1].error for each in calls] == [None] * 22


def test_a_paid_key_is_not_held_to_the_free_tiers_rate(fake):
    assert gate.least_seconds([(endpoint(fake, "cohere"), "m")], 1000) == 0


@pytest.mark.parametrize(
    ("before", "refusal", "minutes"),
    [
        ([], refusals.TRIAL_MINUTE, 1),
        ([Reply()], rejection(429, "Too many requests"), 1),
        ([], refusals.UPSTREAM, 0),
    ],
    ids=["said to be by the minute", "served a moment ago", "never served"],
)
def test_the_last_try_waits_out_a_minute_that_may_be_the_cause(fake, before, refusal, minutes):
    fake.script = in_turn(*before, refusal)
    for _ in before:
        ask(endpoint(fake, "custom"))
    updates = updates_of(start(endpoint(fake, "custom")))
    minute_s = 30 * call.RATE_LIMIT_BACKOFF_S  # the tests' waits are all shortened alike
    assert sum(u.wait_s >= minute_s for u in updates if isinstance(u, Retrying)) == minutes


def test_a_persons_call_goes_before_those_of_a_batch(fake):
    release, target = threading.Event(), endpoint(fake, "groq", concurrency=1)
    fake.script = lambda seen: Reply(hold=release)
    calls = [start(target, of("row"), background=True) for _ in range(3)]
    eventually(lambda: fake.calls)
    calls.append(start(target, of("person")))
    time.sleep(0.3)
    release.set()
    for each in calls:
        updates_of(each)
    assert [seen.model for seen in fake.calls] == ["row", "person", "row", "row"]
