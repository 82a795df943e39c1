"""Chat Completions, through the `openai` SDK. Groq, Mistral and llama.cpp share its chunks."""

import os
from collections.abc import Iterable, Iterator
from functools import lru_cache
from hashlib import sha256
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
from llm_providers.messages import Picture
from llm_providers.tokens import encoded
from llm_providers.transport import DONE, events, http_client

if TYPE_CHECKING:
    from openai import OpenAI

# Compatible servers each have their own word for how a reply ended.
_STOPPED = {
    "stop", "stop_sequence", "eos", "eos_token", "eot", "end", "end_turn", "end_of_turn",
    "end_of_text", "complete", "completed", "done", "finish", "finished", "normal", "success",
}  # fmt: skip
_CUT_OFF = {
    "length", "model_length", "max_length", "max_tokens", "max_new_tokens", "max_output_tokens",
    "token_limit", "model_context_window_exceeded",
}  # fmt: skip
_BLOCKED = {
    "content_filter", "content_filtered", "safety", "sensitive", "refusal", "recitation",
    "prohibited_content", "guardrail_intervened",
}  # fmt: skip
_WORDS, _EXTRAS = {"content", "role"}, {"x_groq", "search_results"}
_TOO_SHORT_TO_KEEP = 2000  # bytes, which make fewer than 1,024 tokens
_NOT_YET = {"", "null", "none"}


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


def messages(request: Request) -> list[Any]:
    return request.chat(_block)


def _block(block: str | Picture) -> Json:
    if isinstance(block, str):
        return {"type": "text", "text": block}
    return {"type": "image_url", "image_url": {"url": block.url}}


def options(endpoint: Endpoint, request: Request, limit_name: str = "max_tokens") -> Json:
    """The optional fields that the chat-like formats share."""
    with_tool = request.search and request.traits.takes_search_tool
    fields = {
        limit_name: request.max_tokens,
        "temperature": request.temperature,
        "service_tier": "flex" if request.flex else None,
        "tools": [endpoint.route.search_tool] if with_tool else None,
    }
    return {name: value for name, value in fields.items() if value is not None} | _caching(request)


def _caching(request: Request) -> Json:
    traits = request.traits
    if not traits.takes_cache or not (traits.cache_key or traits.marks_only):
        return {}
    if traits.cache_key and request.rereads:
        shared = "".join(message.material.text for message in request.messages)
        return {traits.cache_key: sha256(encoded(shared)).hexdigest()[:32]} if shared else {}
    could_be_kept = request.pictures or len(encoded(request.text)) > _TOO_SHORT_TO_KEEP
    return dict(traits.marks_only) if could_be_kept else {}


def extra_body(endpoint: Endpoint, request: Request) -> Json:
    """The gateways take effort as the Responses format does."""
    searching = request.traits.searching if request.search else request.traits.unsearched
    thinking = {"reasoning": {"effort": request.effort}} if request.effort else {}
    return {**endpoint.route.body, **searching, **thinking}


def reasoning_effort(request: Request) -> Json:
    return {"reasoning_effort": request.effort} if request.effort else {}


def stream(endpoint: Endpoint, request: Request) -> Iterator[Piece]:
    fields = options(endpoint, request, request.traits.limit_name)
    if request.traits.takes_stream_options:
        fields["stream_options"] = {"include_usage": True}
    with client(endpoint).chat.completions.with_streaming_response.create(
        model=request.model,
        messages=messages(request),
        stream=True,
        extra_body=extra_body(endpoint, request),
        **fields,
    ) as response:
        yield from pieces(events(response.http_response), request.max_tokens)


def pieces(chunks: Iterable[Json], limit: int | None = None) -> Iterator[Piece]:
    refusal, searches, finished = "", 0, False
    usage: Usage | None = None
    for chunk in chunks:
        groq = chunk.get("x_groq") or {}
        if groq.get("error"):
            raise from_body(groq)
        choice = (chunk.get("choices") or [{}])[0]
        delta = choice.get("delta", choice.get("message")) or {}  # whole, if it can't stream
        if _is_only_words(chunk, choice, delta):  # as nearly all are
            yield Text(delta["content"])
            continue
        if thought := _thought(delta):
            yield Thinking(thought)
        yield from _content(delta.get("content"))
        refusal += delta.get("refusal") or ""
        sources = [note.get("url_citation") or {} for note in delta.get("annotations") or ()]
        for tool in delta.get("executed_tools") or ():
            # Each is sent as it starts and as it ends. Opening a page is not billed as a search.
            searches += "search" in tool.get("type", "") and bool(tool.get("output"))
            sources += (tool.get("search_results") or {}).get("results") or []
        yield from citations([*sources, *(chunk.get("search_results") or ())])
        if counts := chunk.get("usage") or groq.get("usage") or choice.get("usage"):
            yield (usage := _usage(counts, searches))
        reason = str(choice.get("finish_reason")).lower()
        if chunk is DONE and usage and not finished:  # some servers end so, and give no reason
            reason = "length" if limit and (usage.output_tokens or 0) >= limit else "stop"
        if reason not in _NOT_YET:
            finished = True
            yield Finish("refused", refusal) if refusal else _finish(reason, choice)


def _is_only_words(chunk: Json, choice: Json, delta: Json) -> bool:
    is_last = choice.get("finish_reason") or chunk.get("usage") or choice.get("usage")
    is_plain = delta.keys() <= _WORDS and chunk.keys().isdisjoint(_EXTRAS)
    return is_plain and not is_last and type(delta.get("content")) is str and bool(delta["content"])


def citations(sources: Iterable[Json], *, cited: bool = True) -> Iterator[Citation]:
    return (Citation(each["url"], each.get("title"), cited) for each in sources if each.get("url"))


def output_tokens(usage: Json, read: str, written: str) -> int | None:
    """With thinking, which some servers count apart. `read` and `written` name their counts."""
    output: int | None = usage.get(written)
    if output is None:
        return None
    thinking = (usage.get(f"{written}_details") or {}).get("reasoning_tokens") or 0
    if thinking > output:
        output += thinking
    rest: int = (usage.get("total_tokens") or 0) - usage[read] if usage.get(read) else 0
    return max(output, rest)


def _thought(delta: Json) -> str:
    plain = (delta.get(name) for name in ("reasoning", "reasoning_content", "thinking"))
    details = "".join(part.get("text") or "" for part in delta.get("reasoning_details") or ())
    return next((text for text in plain if text and isinstance(text, str)), details)


def _content(content: str | list[Json] | None) -> Iterator[Text | Thinking]:
    if isinstance(content, list):  # Mistral, whose thinking and text may share a chunk
        for part in content:
            yield from (Thinking(inner.get("text", "")) for inner in part.get("thinking") or ())
            yield from _content(part.get("text"))
    elif content:
        yield Text(content)


def _usage(usage: Json, searches: int) -> Usage:
    cache = usage.get("prompt_tokens_details") or {}
    return Usage(
        input_tokens=usage.get("prompt_tokens"),
        output_tokens=output_tokens(usage, "prompt_tokens", "completion_tokens"),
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
    if reason in _STOPPED:
        return Finish("stop")
    if reason in _CUT_OFF:
        return Finish("length")
    if reason in _BLOCKED:
        return Finish("refused", "the provider's content filter blocked the reply")
    if choice.get("error"):
        raise from_body(choice["error"])
    raise ProviderError("server", f"The reply stopped early, with the reason '{reason}'")


def models(endpoint: Endpoint) -> list[ModelInfo]:
    sdk = client(endpoint)
    if path := endpoint.route.key_check_path:
        sdk.get(path, cast_to=object)
    return [ModelInfo(each.id, each.shutdown_date) for each in sdk.models.list() if _writes(each)]


def _writes(model: object) -> bool:
    """A gateway also lists models that give only pictures or sound."""
    return "text" in (getattr(model, "architecture", None) or {}).get("output_modalities", ["text"])
