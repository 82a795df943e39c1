"""Mistral's chat stream, through its own SDK."""

from collections.abc import Iterator
from functools import lru_cache

from mistralai.client import Mistral
from mistralai.client.models import BaseModelCard

from llm_providers.contract import Endpoint, ModelInfo, Piece, Request
from llm_providers.transport import events, http_client
from llm_providers.wire.chat import messages, options, pieces, reasoning_effort


@lru_cache(maxsize=8)
def client(endpoint: Endpoint) -> Mistral:
    return Mistral(api_key=endpoint.key, server_url=endpoint.base_url, client=http_client(endpoint))


def stream(endpoint: Endpoint, request: Request) -> Iterator[Piece]:
    with client(endpoint).chat.stream(
        model=request.model,
        messages=messages(request),
        **options(endpoint, request),
        **reasoning_effort(request),
    ) as reply:
        yield from pieces(events(reply.response), request.max_tokens)


def models(endpoint: Endpoint) -> list[ModelInfo]:
    return [
        ModelInfo(
            name,
            retires=f"{card.deprecation:%Y-%m-%d}" if card.deprecation else None,
            replacement=card.deprecation_replacement_model or None,
        )
        for card in client(endpoint).models.list().data or ()
        if isinstance(card, BaseModelCard) and card.capabilities.completion_chat
        for name in (card.id, *(card.aliases or ()))
    ]
