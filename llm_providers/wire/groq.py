"""Groq's Chat Completions, through its own SDK."""

from collections.abc import Iterator
from functools import lru_cache

import groq

from llm_providers.contract import Endpoint, ModelInfo, Piece, Request
from llm_providers.transport import events, http_client
from llm_providers.wire.chat import messages, options, pieces, reasoning_effort


@lru_cache(maxsize=8)
def client(endpoint: Endpoint) -> groq.Groq:
    return groq.Groq(
        api_key=endpoint.key,
        base_url=endpoint.base_url,
        max_retries=0,
        http_client=http_client(endpoint, "httpx"),
    )


def stream(endpoint: Endpoint, request: Request) -> Iterator[Piece]:
    with client(endpoint).chat.completions.with_streaming_response.create(
        model=request.model,
        messages=messages(request),
        stream=True,
        **options(endpoint, request, "max_completion_tokens"),
        **reasoning_effort(request),
    ) as response:
        yield from pieces(events(response.http_response), request.max_tokens)


def models(endpoint: Endpoint) -> list[ModelInfo]:
    return [ModelInfo(model.id) for model in client(endpoint).models.list().data]
