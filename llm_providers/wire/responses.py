"""The Responses format of OpenAI, xAI and Perplexity, through the `openai` SDK."""

from collections.abc import Iterator

from llm_providers.contract import Endpoint, Finish, Json, Piece, Request, Text, Thinking, Usage
from llm_providers.errors import ProviderError, from_body
from llm_providers.messages import Picture
from llm_providers.transport import events
from llm_providers.wire.chat import citations, client, extra_body, models, options, output_tokens

__all__ = ["models", "stream"]

_TICKS_PER_USD = 10**10


def stream(endpoint: Endpoint, request: Request) -> Iterator[Piece]:
    refusal, aside, spoke = "", False, False
    with client(endpoint).responses.with_streaming_response.create(
        model=request.model,
        input=request.chat(_block),
        stream=True,
        store=False,
        extra_body=extra_body(endpoint, request),
        **options(endpoint, request, "max_output_tokens"),
    ) as response:
        for event in events(response.http_response):
            match event.get("type", "").removeprefix("response."):
                case "output_text.delta":
                    spoke |= not aside
                    yield Thinking(event["delta"]) if aside else Text(event["delta"])
                case "output_item.added":  # commentary can hold a draft of the answer
                    item = event.get("item") or {}
                    aside = item.get("phase") == "commentary"
                    if spoke and not aside and item.get("type") == "message":
                        yield Text("\n\n")  # it goes on after a search
                case "output_item.done":
                    action = (event.get("item") or {}).get("action") or {}
                    yield from citations(action.get("sources") or (), cited=False)
                case "reasoning_summary_text.delta" | "reasoning_text.delta":
                    yield Thinking(event["delta"])
                case "refusal.delta":
                    refusal += event["delta"]
                case "output_text.annotation.added":
                    yield from citations([event["annotation"]])
                case "reasoning.search_results":
                    yield from citations(event.get("results") or ())
                case "completed" | "incomplete" | "failed" as status:
                    yield from _ending(status, event.get("response") or {}, refusal, request.flex)


def _block(block: str | Picture) -> Json:
    if isinstance(block, str):
        return {"type": "input_text", "text": block}
    return {"type": "input_image", "image_url": block.url, "detail": "auto"}


def _ending(status: str, response: Json, refusal: str, flex: bool) -> Iterator[Piece]:
    if usage := response.get("usage"):
        ticks = usage.get("cost_in_usd_ticks")
        own_cost = ticks / _TICKS_PER_USD if ticks else (usage.get("cost") or {}).get("total_cost")
        cache = usage.get("input_tokens_details") or {}
        yield Usage(
            input_tokens=usage.get("input_tokens"),
            output_tokens=output_tokens(usage, "input_tokens", "output_tokens"),
            cached_tokens=cache.get("cached_tokens") or cache.get("cache_read_input_tokens") or 0,
            cache_write_tokens=cache.get("cache_write_tokens") or 0,
            searches=sum(map(_is_search, response.get("output") or ())) + _searches(usage),
            cost_usd=own_cost,
            flex=flex and response.get("service_tier") in ("flex", None),
        )
    status = response.get("status") or status  # Perplexity has no `response.incomplete` event
    if status == "failed":
        raise from_body(response.get("error") or "The response failed, with no reason given")
    reason = (response.get("incomplete_details") or {}).get("reason")
    if refusal or reason == "content_filter":
        yield Finish("refused", refusal or "the provider's content filter blocked the reply")
    elif reason == "reasoning_deadline_exceeded":
        raise ProviderError("timeout", "The provider's own time limit for thinking ran out")
    else:
        yield Finish("stop" if status == "completed" else "length")


def _searches(usage: Json) -> int:
    """Perplexity counts its own, by the name of the tool."""
    tools = usage.get("tool_calls_details") or {}
    return sum(use.get("invocation") or 0 for name, use in tools.items() if "search" in name)


def _is_search(item: Json) -> bool:
    """The same tool also opens pages, which is not billed as a search."""
    action = (item.get("action") or {}).get("type", "search")
    return item.get("type") == "web_search_call" and bool(action == "search")
