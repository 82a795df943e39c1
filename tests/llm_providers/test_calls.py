"""Limits, search, keys and offline mode, at the level of one call."""

import subprocess
import sys
import threading
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from llm_providers import wire
from llm_providers.call import Sent
from llm_providers.contract import Endpoint, Request, Text, Usage
from llm_providers.errors import ProviderError
from llm_providers.messages import asked
from llm_providers.prices import cost_of
from llm_providers.routes import ROUTES
from llm_providers.think_tags import ThinkTags, split_thinking
from tests.fake import Reply
from tests.llm_providers.support import ADAPTERS, KEY, ask, endpoint, in_turn, start, updates_of
from tests.support import eventually, rejection


def one_at_a_time(fake):
    def script(seen):
        busy = any(other.finished_at is None for other in fake.calls if other is not seen)
        return rejection(429, "One call at a time") if busy else Reply(streaming_s=0.1)

    return script


def test_a_tier_that_allows_one_call_at_a_time_still_finishes(fake):
    fake.script = one_at_a_time(fake)
    calls = [start(endpoint(fake, "openrouter")) for _ in range(12)]
    assert [updates_of(call)[-1].error for call in calls] == [None] * 12


def test_a_set_concurrency_is_never_passed_and_waiting_uses_no_time(fake):
    fake.script = one_at_a_time(fake)
    calls = [start(endpoint(fake, "groq", concurrency=1), timeout_s=1) for _ in range(14)]
    assert [updates_of(call)[-1].error for call in calls] == [None] * 14
    assert len(fake.calls) == 14


def test_calls_past_the_rate_limit_wait_their_turn(fake):
    target = endpoint(fake, "groq", requests_per_minute=2)
    assert [ask(target).error, ask(target).error] == [None, None]
    third = start(target)
    assert not third.woken.wait(0.5)
    assert Sent() not in third.poll()
    third.cancel()
    assert len(fake.calls) == 2


@pytest.mark.parametrize(
    "route", ["anthropic", "gemini", "openai", "xai", "perplexity", "openrouter"]
)
def test_search_is_sent_only_when_asked_for_and_brings_its_sources(fake, route):
    fake.script = lambda seen: Reply(sources=[("https://example.org/a", "A")] * 2)
    ask(endpoint(fake, route))
    reply = ask(endpoint(fake, route), Request("model-1", asked("Hello"), search=True))
    assert ["tools" in seen.body for seen in fake.calls] == [False, True]
    assert [(c.url, c.title) for c in reply.citations] == [("https://example.org/a", "A")]


def test_a_paused_search_is_sent_back_and_both_legs_are_billed(fake):
    fake.script = in_turn(Reply("Searching. ", ending="pause"), Reply("Found."))
    reply = ask(endpoint(fake, "anthropic"), Request("model-1", asked("Hello"), search=True))
    assert (reply.text, reply.usage.input_tokens) == ("Searching. Found.", 600)
    assert fake.calls[1].body["messages"][1]["content"] == [{"type": "text", "text": "Searching. "}]


@pytest.mark.parametrize("route", ["openai", "xai", "perplexity", "gemini"])
def test_vendors_that_would_keep_a_request_are_told_not_to(fake, route):
    ask(endpoint(fake, route))
    assert fake.calls[0].body["store"] is False


@pytest.mark.parametrize("route", ["xai", "perplexity", "openrouter", "deepseek", "custom"])
def test_openais_ambient_credentials_reach_no_other_route(fake, monkeypatch, route):
    for name in ("OPENAI_API_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID", "OPENAI_ADMIN_KEY"):
        monkeypatch.setenv(name, "ambient")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Team: ambient\nauthorization: Bearer ambient")
    target = replace(endpoint(fake, route), key=None if route == "custom" else KEY)
    assert ask(target).error is None
    assert "ambient" not in str(fake.calls[0].headers)


def test_an_ambient_header_never_replaces_openais_own_key(fake, monkeypatch):
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Team: ours\nauthorization: Bearer ambient")
    ask(endpoint(fake, "openai"))
    headers = fake.calls[0].headers
    assert (headers["authorization"], headers["x-team"]) == (f"Bearer {KEY}", "ours")


def test_an_anthropic_auth_token_goes_as_a_bearer(fake):
    ask(endpoint(fake, "anthropic", bearer=True))
    assert fake.calls[0].headers["authorization"] == f"Bearer {KEY}"
    assert "x-api-key" not in fake.calls[0].headers


def test_a_key_with_a_stray_character_is_named_without_being_shown(fake):
    error = ask(replace(endpoint(fake, "openai"), key="sk-one\nsk-two")).error
    assert (error.kind, "sk-" in error.message, fake.requests) == ("auth", False, [])


@pytest.mark.parametrize("route", [name for name in ROUTES if name not in ("ollama", "local")])
def test_offline_nothing_leaves_for_a_cloud_route(fake, route):
    target = endpoint(fake, route, offline=True)
    assert ask(target).error.kind == "offline"
    with pytest.raises(ProviderError, match="Offline"):
        wire.list_models(target)
    assert fake.requests == []


@pytest.mark.parametrize("model", ["big:120b-cloud", "big:cloud", "renamed"])
def test_offline_ollamas_cloud_models_are_not_asked(fake, model):
    fake.models["ollama"]["renamed"] = {"remote_host": "https://ollama.com"}
    assert (
        ask(endpoint(fake, "ollama", offline=True), Request(model, asked("Hi"))).error.kind
        == "offline"
    )
    assert fake.calls == []


def test_a_public_ollama_address_is_not_local():
    assert not Endpoint(ROUTES["ollama"], "https://ollama.com/v1").local
    assert Endpoint(ROUTES["ollama"], "http://localhost:11434/v1").local


def test_ollama_is_told_never_to_cut_and_given_room(fake):
    ask(endpoint(fake, "ollama"), Request("small", asked("word " * 20_000)))
    body = fake.calls[0].body
    assert (body["truncate"], body["shift"]) == (False, False)
    assert body["options"]["num_ctx"] > 40_000


def test_a_proxy_with_only_v1_gets_short_prompts_and_never_long_ones(fake):
    fake.script = lambda seen: rejection(404, "No page") if "/api/" in seen.path else Reply("Hi")
    assert ask(endpoint(fake, "ollama")).text == "Hi"
    assert ask(endpoint(fake, "ollama"), Request("small", asked("word " * 5000))).error
    assert len([seen for seen in fake.calls if "/api/" not in seen.path]) == 1


@pytest.mark.parametrize("route", ADAPTERS)
def test_models_are_listed_and_a_bad_key_is_named(fake, route):
    fake.models[route] = {"one": {}, "two": {}}
    assert [model.id for model in wire.list_models(endpoint(fake, route))] == ["one", "two"]
    fake.list_reply = rejection(401)
    with pytest.raises(ProviderError) as raised:
        wire.list_models(endpoint(fake, route))
    assert raised.value.kind == "auth"


def test_prices_include_searches_and_unknown_stays_unknown(fake):
    anthropic = endpoint(fake, "anthropic")
    assert cost_of(anthropic, "claude-sonnet-5-6", Usage(1000, 1000)) == pytest.approx(0.012)
    assert cost_of(anthropic, "claude-sonnet-5-6", Usage(1000, 1000, searches=2)) == pytest.approx(
        0.032
    )
    assert cost_of(anthropic, "unheard-of", Usage(1000, 1000)) is None
    assert cost_of(anthropic, "claude-sonnet-5-6", Usage(0, 0)) is None
    assert cost_of(endpoint(fake, "vercel"), "spacexai/grok-4.3", Usage(1000, 1000)) == 0.00375
    assert cost_of(endpoint(fake, "ollama"), "big:cloud", Usage(1000, 1000)) is None


def test_cancelling_a_call_that_is_waiting_sends_nothing(fake):
    release = threading.Event()
    fake.script = lambda seen: Reply(hold=release)
    target = endpoint(fake, "groq", concurrency=1)
    first = start(target)
    eventually(lambda: fake.calls)
    start(target).cancel()
    release.set()
    updates_of(first)
    ask(target)
    assert len(fake.calls) == 2


@given(
    st.lists(st.sampled_from(["<think>", "</think>", "<", "a", "`", "<thinking>", "k>"])),
    st.integers(1, 5),
)
def test_inline_thinking_splits_the_same_however_it_is_chunked(parts, size):
    text, tags = "".join(parts), ThinkTags()
    chunked = [piece for i in range(0, len(text), size) for piece in tags.feed(text[i : i + size])]
    chunked += tags.feed("", last=True)

    def answer(pieces):
        return "".join(piece.text for piece in pieces if isinstance(piece, Text))

    assert answer(chunked) == answer(ThinkTags().feed(text, last=True))


def test_a_tag_opened_by_the_template_still_hides_the_thinking():
    assert split_thinking("Draft.</think>Answer") == ("Answer", "Draft.")
    assert split_thinking("Use `<think>` and `</think>`.") == ("Use `<think>` and `</think>`.", "")


def test_the_first_route_loads_what_a_later_one_would_leave_half_imported():
    program = """
import sys
from llm_providers import wire
from llm_providers.contract import Endpoint
from llm_providers.routes import ROUTES

wire.prepare(Endpoint(ROUTES["openai"], "http://127.0.0.1:1", "key"))
print("httpx" in sys.modules)
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "True\n"
