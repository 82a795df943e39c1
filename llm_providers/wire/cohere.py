"""Cohere's v2 chat stream, through its own SDK."""

from collections.abc import Iterator
from functools import lru_cache

from cohere import ClientV2

from llm_providers.contract import (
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
from llm_providers.errors import from_body
from llm_providers.transport import events, http_client
from llm_providers.wire.chat import messages, options


@lru_cache(maxsize=8)
def client(endpoint: Endpoint) -> ClientV2:
    return ClientV2(
        api_key=endpoint.key,
        base_url=endpoint.base_url,
        max_retries=0,
        httpx_client=http_client(endpoint, "httpx"),
    )


def stream(endpoint: Endpoint, request: Request) -> Iterator[Piece]:
    with client(endpoint).v2.with_raw_response.chat_stream(
        model=request.model, messages=messages(request), **options(endpoint, request)
    ) as reply:
        for event in events(reply.response):
            if event.get("type") == "content-delta":
                content = event["delta"]["message"]["content"]
                if content.get("thinking"):
                    yield Thinking(content["thinking"])
                if content.get("text"):
                    yield Text(content["text"])
            elif event.get("type") == "message-end":
                yield from _ending(event["delta"])


def _ending(delta: Json) -> Iterator[Piece]:
    if billed := (delta.get("usage") or {}).get("billed_units"):
        yield Usage(int(billed.get("input_tokens", 0)), int(billed.get("output_tokens", 0)))
    match delta.get("finish_reason"):
        case "COMPLETE" | "STOP_SEQUENCE":
            yield Finish("stop")
        case "MAX_TOKENS":
            yield Finish("length")
        case reason:
            raise from_body(delta.get("error") or f"The reply stopped early ({reason})")


def models(endpoint: Endpoint) -> list[ModelInfo]:
    page = client(endpoint).models.list(endpoint="chat", page_size=1000)  # the largest page
    return [ModelInfo(m.name, "soon" if m.is_deprecated else None) for m in page.models if m.name]
