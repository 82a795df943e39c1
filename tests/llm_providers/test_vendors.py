"""What single vendors do in their own way."""

import json
from base64 import urlsafe_b64decode

import pytest

from llm_providers import call, wire
from llm_providers.contract import Request, Usage
from llm_providers.errors import from_body, from_response
from llm_providers.messages import asked
from llm_providers.prices import cost_of
from tests.fake import Reply
from tests.fake.wires import Chat, Gemini, Responses, typed
from tests.llm_providers.support import ask, endpoint, in_turn


def streams(fake, *frames):
    fake.script = lambda seen: Reply(
        body="".join(frames), headers={"Content-Type": "text/event-stream"}
    )


def test_a_long_gemini_reply_is_continued_and_both_legs_are_billed(fake):
    fake.script = in_turn(Reply("First. ", ending="pause"), Reply("Second."))
    reply = ask(endpoint(fake, "gemini"))
    assert (reply.error, reply.text, reply.usage.input_tokens) == (None, "First. Second.", 600)
    assert urlsafe_b64decode(fake.calls[1].body["continuationToken"]) == b"leg-2?"


def test_a_gemini_reply_that_makes_no_progress_is_cut_off(fake):
    fake.script = lambda seen: Reply("More. ", ending="pause")
    assert (ask(endpoint(fake, "gemini")).error.kind, len(fake.calls)) == ("truncated", 2)


def test_geminis_bare_error_after_its_events_keeps_its_cause(fake, monkeypatch):
    monkeypatch.setattr(call, "ATTEMPTS", 1)
    error = {"error": {"code": 429, "message": "Resource exhausted"}}
    streams(fake, ": ping\n\n", Gemini().text("Half"), json.dumps(error, indent=2))
    reply = ask(endpoint(fake, "gemini"))
    assert (reply.text, reply.error.kind) == ("Half", "rate_limit")
    assert reply.error.cause == "Resource exhausted"


def test_openais_commentary_is_not_part_of_the_answer(fake):
    form = Responses()
    draft, final = (
        typed("response.output_item.added", item={"type": "message", "phase": phase})
        for phase in ("commentary", "final_answer")
    )
    streams(fake, draft, form.text("VOTE: NO"), final, form.text("VOTE: YES"), form.end("stop"))
    reply = ask(endpoint(fake, "openai"))
    assert (reply.thinking, reply.text) == ("VOTE: NO", "VOTE: YES")


def test_openais_own_time_limit_is_not_blamed_on_the_output_limit(fake):
    details = {"reason": "reasoning_deadline_exceeded"}
    streams(fake, typed("response.incomplete", response={"incomplete_details": details}))
    assert (ask(endpoint(fake, "openai")).error.kind, len(fake.calls)) == ("timeout", 1)


def test_writing_to_openais_cache_costs_more_than_plain_input(fake):
    usage = {"input_tokens": 100_000, "output_tokens": 500}
    usage["input_tokens_details"] = {"cache_write_tokens": 100_000}
    streams(fake, Responses().text("Hi"), typed("response.completed", response={"usage": usage}))
    reply = ask(endpoint(fake, "openai"), Request("gpt-6.2-sol", asked("Hello")))
    assert reply.cost_usd == pytest.approx(0.255)


@pytest.mark.parametrize(("upstream", "cost"), [(0.2, 0.21), (None, 0.012)])
def test_a_gateway_call_on_the_users_own_key_costs_more_than_the_fee(fake, upstream, cost):
    usage = {"prompt_tokens": 1000, "completion_tokens": 1000, "cost": 0.01, "is_byok": True}
    usage["cost_details"] = {"upstream_inference_cost": upstream}
    streams(fake, Chat().chunk({"content": "Hi"}, "stop", usage=usage))
    reply = ask(
        endpoint(fake, "openrouter"), Request("anthropic/claude-sonnet-5.6", asked("Hello"))
    )
    assert reply.cost_usd == pytest.approx(cost)


def test_perplexitys_searches_and_cache_are_counted_in_its_own_words(fake):
    usage = {"input_tokens_details": {"cache_read_input_tokens": 7}}
    usage["tool_calls_details"] = {"search_web": {"invocation": 2}, "fetch_url": {"invocation": 1}}
    streams(fake, Responses().text("Hi"), typed("response.completed", response={"usage": usage}))
    counted = ask(endpoint(fake, "perplexity")).usage
    assert (counted.searches, counted.cached_tokens) == (2, 7)


def test_a_gateways_name_for_a_latest_model_has_its_price(fake):
    usage = Usage(1000, 1000)
    direct = cost_of(endpoint(fake, "mistral"), "mistral-small-latest", usage)
    assert cost_of(endpoint(fake, "vercel"), "mistral/mistral-small", usage) == direct > 0


@pytest.mark.parametrize("route", ["openrouter", "vercel"])
def test_sonar_behind_a_gateway_is_told_not_to_search(fake, route):
    for model in ("perplexity/sonar", "openai/gpt-6-luna"):
        ask(endpoint(fake, route), Request(model, asked("Hello")))
    assert ['"disable_search":true' in seen.raw for seen in fake.calls] == [True, False]


def test_an_overdue_claude_model_that_is_still_listed_is_not_gone(fake):
    fake.models["anthropic"] = {"old": {"retires_at": "2020-01-01T00:00:00Z"}}
    assert [model.retires for model in wire.list_models(endpoint(fake, "anthropic"))] == ["soon"]


@pytest.mark.parametrize(
    ("status", "error", "kind"),
    [
        (
            402,
            {"message": "Add more credits", "reason": "in_flight_budget_exhausted"},
            "rate_limit",
        ),
        (402, {"message": "Add more credits", "reason": "weight_exceeds_budget"}, "credit"),
        (403, {"message": "Budget limit exceeded (monthly limit)"}, "credit"),
        (429, {"error_code": "enforced_spend_limit_reached"}, "credit"),
        (None, {"code": "bio_policy"}, "refused"),
        (None, {"code": "misalignment_policy_violation"}, "refused"),
        (None, {"code": "data_residency_mismatch"}, "request"),
    ],
)
def test_an_errors_own_words_beat_its_status(status, error, kind):
    assert from_body({"error": error}, status).kind == kind


def test_a_wait_in_milliseconds_is_preferred():
    headers = {"retry-after-ms": "250", "retry-after": "1"}
    assert from_response(429, "{}", headers).retry_after == 0.25
