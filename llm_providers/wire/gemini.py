"""Gemini's `generate_content_stream`, through the `google-genai` SDK."""

import json
from base64 import b64decode
from collections import Counter, deque
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from functools import lru_cache
from typing import Any

import httpx2
from google import genai
from google.genai import types

from llm_providers.contract import (
    Citation,
    Endpoint,
    Finish,
    Json,
    ModelInfo,
    NextLeg,
    Piece,
    Request,
    Text,
    Thinking,
    Usage,
)
from llm_providers.errors import ProviderError, from_body
from llm_providers.messages import Picture
from llm_providers.transport import current_line, events, http_client

_MOST_LEGS = 5
_BLOCKED = {
    "SAFETY", "RECITATION", "PROHIBITED_CONTENT", "BLOCKLIST", "SPII", "LANGUAGE", "ESCALATION",
    "PUP_LIMITED_DISABLED",
}  # fmt: skip


class _Config(types.GenerateContentConfig):
    def __contains__(self, name: str) -> bool:
        """The SDK asks this for each setting, and pydantic would go through them all to say no."""
        return False


@lru_cache(maxsize=8)
def client(endpoint: Endpoint) -> genai.Client:
    http = types.HttpOptions(
        base_url=endpoint.base_url,
        api_version="v1beta",  # v1 lacks the -latest aliases and preview models
        httpx_client=http_client(endpoint),
    )
    return genai.Client(vertexai=False, api_key=endpoint.key, http_options=http)


def stream(endpoint: Endpoint, request: Request) -> Iterator[Piece]:
    level = types.ThinkingLevel(request.effort.upper()) if request.effort else None
    thinking = types.ThinkingConfig(include_thoughts=True, thinking_level=level)
    config = _Config(
        system_instruction=request.system,
        max_output_tokens=request.max_tokens,
        temperature=request.temperature,
        thinking_config=thinking if request.traits.takes_thinking else None,
        tools=[types.Tool.model_validate(endpoint.route.search_tool)] if request.search else None,
        automatic_function_calling=types.AutomaticFunctionCallingConfig(disable=True),
        automatic_continuation=False,
        store=False,
        service_tier=types.ServiceTier.FLEX if request.flex else None,
    )
    contents: list[Any] = [
        {"role": "user" if turn.role == "user" else "model", "parts": [*map(_block, turn.blocks)]}
        for turn in request.messages
    ]
    spent: Counter[str] = Counter()
    for _ in range(_MOST_LEGS):
        before, token, searches, reason = spent, None, 0, None
        sent = client(endpoint).models.generate_content_stream(
            model=request.model, contents=contents, config=config
        )
        for chunk in _chunks(current_line().divert(sent)):
            candidate = (chunk.get("candidates") or [{}])[0]
            for part in (candidate.get("content") or {}).get("parts") or ():
                if text := part.get("text"):
                    yield Thinking(text) if part.get("thought") else Text(text)
            if grounding := candidate.get("groundingMetadata"):
                searches = len(grounding.get("webSearchQueries") or ()) or searches
                sites = (cited.get("web") or {} for cited in grounding.get("groundingChunks") or ())
                yield from (Citation(web["uri"], web.get("title")) for web in sites if "uri" in web)
            if usage := chunk.get("usageMetadata"):
                counts = {name: count for name, count in usage.items() if isinstance(count, int)}
                spent = before + Counter(counts | {"searches": searches})
                flex = request.flex and usage.get("serviceTier", "flex").lower() == "flex"
                yield replace(_usage(spent), flex=flex)
            token = candidate.get("continuationToken") or token
            reason = candidate.get("finishReason") or reason
            if blocked := (chunk.get("promptFeedback") or {}).get("blockReason"):
                yield Finish("refused", f"the prompt was blocked ({blocked})")
            elif "finishReason" in candidate and not (reason == "CONTINUATION" and token):
                yield _finish(candidate["finishReason"])
        if not (reason == "CONTINUATION" and token):
            return
        # A long reply comes in legs, and each is billed as a request of its own.
        if config.continuation_token == (resumption := b64decode(token, validate=True)):
            break
        config.continuation_token = resumption
        if request.max_tokens:
            config.max_output_tokens = request.max_tokens - (_usage(spent).output_tokens or 0)
            if config.max_output_tokens <= 0:
                break
        yield NextLeg()
    yield Finish("length")


def _block(block: str | Picture) -> Json:
    if isinstance(block, str):
        return {"text": block}
    return {"inline_data": {"mime_type": block.media_type, "data": b64decode(block.data)}}


def _chunks(response: httpx2.Response) -> Iterator[Json]:
    """Gemini may leave its last event unclosed, or end with an error that is bare JSON."""
    last: deque[bytes] = deque(maxlen=16)

    def noted() -> Iterator[bytes]:
        for data in response.iter_bytes():
            last.append(data)
            yield data
        yield b"\n\n"

    kind = {"content-type": response.headers.get("content-type", "")}
    with closing(response):
        yield from events(
            httpx2.Response(200, headers=kind, content=noted(), request=response.request)
        )
    rest = b"".join(last).replace(b"\r", b"").rstrip().rpartition(b"\n\n")[2]
    if rest.startswith(b"{"):
        raise from_body(json.loads(rest))


def _usage(spent: Counter[str]) -> Usage:
    return Usage(
        input_tokens=spent["promptTokenCount"],
        output_tokens=spent["candidatesTokenCount"] + spent["thoughtsTokenCount"],
        cached_tokens=spent["cachedContentTokenCount"],
        searches=spent["searches"],
    )


def _finish(reason: str) -> Finish:
    if reason == "STOP":
        return Finish("stop")
    if reason == "MAX_TOKENS":
        return Finish("length")
    if reason in _BLOCKED:
        return Finish("refused", f"the reply was blocked ({reason})")
    raise ProviderError("server", f"The reply stopped early, with the reason '{reason}'")


def models(endpoint: Endpoint) -> list[ModelInfo]:
    return [
        ModelInfo(model.name.removeprefix("models/"))
        for model in client(endpoint).models.list()
        if model.name and "generateContent" in (model.supported_actions or ["generateContent"])
    ]
