"""Chat Completions, through the `openai` SDK. Groq, Mistral and llama.cpp share its chunks."""

import os
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from llm_providers.contract import (
    Citation,
    Endpoint,
    Finish,
    Json,
    ModelInfo,
    Piece,
    Request,
    Text,
    Thinking,
    Usage,
)
from llm_providers.errors import ProviderError, from_body
from llm_providers.transport import events, http_client

if TYPE_CHECKING:
    from openai import OpenAI


@lru_cache(maxsize=64)
def client(endpoint: Endpoint) -> OpenAI:
    import openai

    key = endpoint.key or "none"  # given None, the SDK would send OPENAI_API_KEY
    headers: dict[str, Any] = {}
    if endpoint.route.name != "openai":
        ambient = os.environ.get("OPENAI_CUSTOM_HEADERS", "").splitlines()
        names = ["OpenAI-Organization", "OpenAI-Project", *(h.split(":")[0] for h in ambient)]
        headers = {n.strip(): openai.omit for n in names if n.strip().lower() != "authorization"}
    headers["Authorization"] = f"Bearer {key}"
    return openai.OpenAI(
        api_key=key,
        base_url=endpoint.base_url,
        max_retries=0,
        default_headers=headers,
        http_client=http_client(endpoint),
    )


def options(endpoint: Endpoint, request: Request, limit_name: str = "max_tokens") -> Json:
    """The optional fields that the chat-like formats share."""
    fields = {
        limit_name: request.max_tokens,
        "temperature": request.temperature,
        "tools": [endpoint.route.search_tool] if request.search else None,
    }
    return {name: value for name, value in fields.items() if value is not None}


def stream(endpoint: Endpoint, request: Request) -> Iterator[Piece]:
    body = dict(endpoint.route.body)
    for start, fields in endpoint.route.unsearched.items():
        if request.model.startswith(start) and not request.search:
            body |= fields
    with client(endpoint).chat.completions.with_streaming_response.create(
        model=request.model,
        messages=request.messages,
        stream=True,
        stream_options={"include_usage": True},
        extra_body=body,
        **options(endpoint, request),
    ) as response:
        yield from pieces(events(response.http_response))


def pieces(chunks: Iterable[Json]) -> Iterator[Piece]:
    refusal, searches = "", 0
    for chunk in chunks:
        groq = chunk.get("x_groq") or {}
        if groq.get("error"):
            raise from_body(groq)
        choice = (chunk.get("choices") or [{}])[0]
        delta = choice.get("delta") or {}
        if thought := delta.get("reasoning") or delta.get("reasoning_content"):
            yield Thinking(thought)
        yield from _content(delta.get("content"))
        refusal += delta.get("refusal") or ""
        sources = [note.get("url_citation") or {} for note in delta.get("annotations") or ()]
        for tool in delta.get("executed_tools") or ():
            results = (tool.get("search_results") or {}).get("results") or []
            searches += bool(results)
            sources += results
        yield from citations([*sources, *(chunk.get("search_results") or ())])
        if usage := chunk.get("usage") or groq.get("usage") or choice.get("usage"):
            yield _usage(usage, searches)
        if reason := choice.get("finish_reason"):
            yield Finish("refused", refusal) if refusal else _finish(reason, choice)


def citations(sources: Iterable[Json]) -> Iterator[Citation]:
    return (Citation(source["url"], source.get("title")) for source in sources if source.get("url"))


def _content(content: str | list[Json] | None) -> Iterator[Text | Thinking]:
    if isinstance(content, list):  # Mistral, whose thinking and text may share a chunk
        for part in content:
            yield from (Thinking(inner.get("text", "")) for inner in part.get("thinking") or ())
            yield from _content(part.get("text"))
    elif content:
        yield Text(content)


def _usage(usage: Json, searches: int) -> Usage:
    output = usage.get("completion_tokens")
    thinking = (usage.get("completion_tokens_details") or {}).get("reasoning_tokens") or 0
    if output is not None and thinking > output:  # Vercel counts Gemini's thinking apart
        output += thinking
    cache = usage.get("prompt_tokens_details") or {}
    return Usage(
        input_tokens=usage.get("prompt_tokens"),
        output_tokens=output,
        cached_tokens=cache.get("cached_tokens") or 0,
        cache_write_tokens=cache.get("cache_write_tokens") or 0,
        searches=searches,
        cost_usd=_cost(usage),
    )


def _cost(usage: Json) -> float | None:
    cost = usage.get("cost")
    if usage.get("is_byok"):  # on the user's own vendor key, `cost` is only the gateway's fee
        upstream = (usage.get("cost_details") or {}).get("upstream_inference_cost")
        return upstream + (cost or 0) if upstream else None
    return cost.get("total_cost") if isinstance(cost, dict) else cost


def _finish(reason: str, choice: Json) -> Finish:
    if reason in ("stop", "eos", "end_turn"):
        return Finish("stop")
    if reason in ("length", "model_length"):
        return Finish("length")
    if reason == "content_filter":
        return Finish("refused", "the provider's content filter blocked the reply")
    if choice.get("error"):
        raise from_body(choice["error"])
    raise ProviderError("server", f"The reply stopped early, with the reason '{reason}'")


def models(endpoint: Endpoint) -> list[ModelInfo]:
    sdk = client(endpoint)
    if path := endpoint.route.key_check_path:
        sdk.get(path, cast_to=object)
    return [ModelInfo(model.id, model.shutdown_date) for model in sdk.models.list()]
