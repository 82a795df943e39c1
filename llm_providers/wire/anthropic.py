"""Anthropic's Messages stream, through its own SDK."""

import json
from collections import Counter
from collections.abc import Iterator
from datetime import UTC, datetime
from functools import lru_cache

from anthropic import Anthropic

from llm_providers.contract import (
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
from llm_providers.errors import ProviderError
from llm_providers.messages import Picture
from llm_providers.transport import events, http_client
from llm_providers.wire.chat import citations, options

_MOST_PAUSES = 4


@lru_cache(maxsize=8)
def client(endpoint: Endpoint) -> Anthropic:
    return Anthropic(
        api_key=None if endpoint.bearer else endpoint.key,
        auth_token=endpoint.key if endpoint.bearer else None,
        base_url=endpoint.base_url,
        max_retries=0,
        timeout=None,  # left unset, the SDK puts its own idle limit over ours
        http_client=http_client(endpoint),
    )


def stream(endpoint: Endpoint, request: Request) -> Iterator[Piece]:
    fields = options(endpoint, request)
    if request.system:
        fields["system"] = request.system
    if request.effort:
        fields["output_config"] = {"effort": request.effort}
    messages = request.turns(_block)
    spent: Counter[str] = Counter()
    spoke = interrupted = False
    for leg in range(_MOST_PAUSES + 1):
        if leg and request.max_tokens:
            fields["max_tokens"] = request.max_tokens - spent["output_tokens"]
            if fields["max_tokens"] <= 0:
                yield Finish("length")
                return
            yield NextLeg()
        blocks: list[Json] = []
        counts: Json = {}
        paused = False
        with client(endpoint).messages.with_streaming_response.create(
            model=request.model, messages=messages, stream=True, **fields
        ) as response:
            for event in events(response.http_response):
                match event.get("type"):
                    case "message_start":
                        counts = _counts(event["message"])
                        yield _usage(spent + Counter(counts))
                    case "content_block_start":
                        blocks.append(event["content_block"])
                        # A citation also starts a block, in mid-sentence.
                        interrupted |= spoke and blocks[-1].get("type") != "text"
                        yield from _results(blocks[-1])
                    case "content_block_delta":
                        if event["delta"].get("text"):
                            if interrupted:
                                yield Text("\n\n")
                            spoke, interrupted = True, False
                        yield from _delta(event["delta"], blocks[-1] if request.search else {})
                    case "message_delta":
                        spent.update(counts | _counts(event))
                        yield _usage(spent)
                        paused = event["delta"].get("stop_reason") == "pause_turn"
                        if not paused:
                            yield _finish(event["delta"])
        if not paused:
            return
        # A long search pauses the turn, which goes on when it is sent back whole.
        for block in blocks:
            if arguments := block.pop("partial_json", None):
                block["input"] = json.loads(arguments)
        messages = [*messages, {"role": "assistant", "content": blocks}]
    raise ProviderError("truncated", f"The search was still going after {_MOST_PAUSES} pauses")


def _block(block: str | Picture) -> Json:
    if isinstance(block, str):
        return {"type": "text", "text": block}
    source = {"type": "base64", "media_type": block.media_type, "data": block.data}
    return {"type": "image", "source": source}


def _delta(delta: Json, block: Json) -> Iterator[Piece]:
    for name in ("text", "thinking", "signature", "partial_json"):
        if name in delta:
            block[name] = block.get(name, "") + delta[name]
    if delta.get("text"):
        yield Text(delta["text"])
    elif delta.get("thinking"):
        yield Thinking(delta["thinking"])
    elif source := delta.get("citation"):
        block["citations"] = [*(block.get("citations") or ()), source]
        yield from citations([source])


def _results(block: Json) -> Iterator[Piece]:
    """A search that fails has an error in place of its list."""
    if block.get("type") == "web_search_tool_result" and isinstance(block.get("content"), list):
        yield from citations(block["content"], cited=False)


def _counts(holder: Json) -> Json:
    usage = holder.get("usage") or {}
    flat = usage | (usage.get("server_tool_use") or {})
    return {name: value for name, value in flat.items() if isinstance(value, int)}


def _usage(spent: Counter[str]) -> Usage:
    cached = spent["cache_read_input_tokens"]
    return Usage(
        input_tokens=spent["input_tokens"] + spent["cache_creation_input_tokens"] + cached,
        output_tokens=spent["output_tokens"],
        cached_tokens=cached,
        cache_write_tokens=spent["cache_creation_input_tokens"],
        searches=spent["web_search_requests"],
    )


def _finish(delta: Json) -> Finish:
    match delta.get("stop_reason"):
        case "end_turn" | "stop_sequence":
            return Finish("stop")
        case "max_tokens" | "model_context_window_exceeded":
            return Finish("length")
        case "refusal":
            return Finish("refused", (delta.get("stop_details") or {}).get("explanation") or "")
        case reason:
            raise ProviderError("server", f"The reply stopped early, with the reason '{reason}'")


def models(endpoint: Endpoint) -> list[ModelInfo]:
    return [
        ModelInfo(model.id, _when(model.retires_at) if model.retires_at else None)
        for model in client(endpoint).models.list(limit=1000)
        if model.lifecycle != "retired"
    ]


def _when(retires_at: datetime) -> str:
    """A model that is still listed after its date is overdue, and still answers."""
    return f"{retires_at:%Y-%m-%d}" if retires_at > datetime.now(UTC) else "soon"
