"""Real responses, replayed through the real SDKs."""

import json
import os

import pytest

from llm_providers import call
from llm_providers.think_tags import split_thinking
from tests.fake import Reply
from tests.llm_providers.support import ask, endpoint
from tests.support import ROOT

FOLDER = ROOT / os.environ.get("CONSENSUS_TEST_DATA", "unset") / "recorded"
RECORDINGS = {
    f"{file.parent.name}/{file.stem}": recording
    for file in sorted(FOLDER.glob("*/*.json"))
    if (recording := json.loads(file.read_bytes()))["api"] != "gemini_interactions"
}
KINDS = {
    "error_401": "auth",
    "error_400_bad_key": "auth",
    "error_404_model": "model",
    "error_400_model": "model",
    "error_400_temperature": "request",
    "error_429": "rate_limit",
    "truncated": "truncated",
    "responses_truncated": "truncated",
    "chat_truncated_empty": "truncated",
    "refusal": "refused",
    "responses_refusal": "refused",
    "prompt_blocked": "refused",
    "responses_midstream_quota": "credit",
    "groq/midstream_error": "request",
    "openrouter/midstream_error": "truncated",
}


def replay(fake, name, byte_at_a_time=False):
    recording = RECORDINGS[name]
    fake.script = lambda seen: Reply(
        status=recording["status"],
        headers={"Content-Type": recording["content_type"]},
        body=recording["body"],
        byte_at_a_time=byte_at_a_time,
    )
    route = recording["provider"]
    if recording["api"] == "openai_chat" and route in ("openai", "perplexity", "ollama"):
        route = "custom"  # we reach these through another format
    return ask(endpoint(fake, route))


@pytest.mark.parametrize("byte_at_a_time", [False, True], ids=["whole", "bytes"])
@pytest.mark.parametrize("name", RECORDINGS or ["none"])
def test_a_recording_gives_its_text_tokens_sources_and_error(
    fake, shared_data, monkeypatch, name, byte_at_a_time
):
    monkeypatch.setattr(call, "ATTEMPTS", 1)
    provider, case = name.split("/")
    expected = RECORDINGS[name]["expected"]
    reply = replay(fake, name, byte_at_a_time)

    assert (reply.error and reply.error.kind) == KINDS.get(name, KINDS.get(case))
    assert reply.text == split_thinking(expected["text"])[0].strip()
    assert reply.usage.input_tokens == expected["input_tokens"]
    counted_apart = provider in ("gemini", "vercel") and expected["reasoning_tokens"]
    assert reply.usage.output_tokens == (
        expected["output_tokens"] + counted_apart if counted_apart else expected["output_tokens"]
    )
    if provider != "cohere":  # whose citations are spans of supplied documents, not links
        assert len(reply.citations) == expected["citations_count"]
    if "think" in case and "encrypted" not in case:
        assert reply.thinking
    if expected["error"] and reply.error.kind != "truncated":
        assert " ".join(expected["error"]["message"].split()[:2]) in reply.error.message
    if expected["refusal"]:
        assert expected["refusal"].rstrip(".") in reply.error.message


def test_the_providers_own_cost_is_preferred(fake, shared_data):
    assert replay(fake, "openrouter/web_search").cost_usd == pytest.approx(0.0076509169)
    assert replay(fake, "vercel/thinking_encrypted").cost_usd == 0.003642


def test_searches_are_counted(fake, shared_data):
    names = ["anthropic/web_search", "gemini/web_search", "openai/responses_web_search"]
    assert [replay(fake, name).usage.searches for name in names] == [1, 1, 2]


def test_geminis_wait_is_read_from_its_body(fake, shared_data, monkeypatch):
    monkeypatch.setattr(call, "ATTEMPTS", 1)
    assert replay(fake, "gemini/error_429").error.retry_after == 48
