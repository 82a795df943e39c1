"""Ollama's own API. Its OpenAI-style one cuts a long prompt unseen, and can't widen the context."""

import json
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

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
from llm_providers.errors import ProviderError, from_body
from llm_providers.tokens import encoded
from llm_providers.transport import current_line, http_client
from llm_providers.wire import chat

_SMALLEST_DEFAULT_CONTEXT = 4096
_REPLY_TOKENS = 6000


@lru_cache(maxsize=8)
def client(endpoint: Endpoint) -> Any:
    http = http_client(endpoint)
    http.base_url = endpoint.base_url.rstrip("/").removesuffix("/v1")
    if endpoint.key:
        http.headers["Authorization"] = f"Bearer {endpoint.key}"
    return http


def stream(endpoint: Endpoint, request: Request) -> Iterator[Piece]:
    if endpoint.offline and _is_remote(_show(endpoint, request.model)):  # a renamed cloud model
        raise ProviderError("offline", f"Offline mode is on, and {request.model} is a cloud model")
    size = len(encoded(request.text)) + 2 * request.traits.tokens_of(request.pictures)
    needed = size // 2 + (request.max_tokens or _REPLY_TOKENS)
    settings = {
        "num_ctx": 1 << needed.bit_length(),  # in steps, since each new size reloads the model
        "num_predict": request.max_tokens or _REPLY_TOKENS,
        "temperature": request.temperature,
    }
    body = {
        "model": request.model,
        "messages": _messages(request),
        "truncate": False,
        "shift": False,
        "options": {name: value for name, value in settings.items() if value is not None},
    } | ({"format": request.schema} if request.schema else {})
    with client(endpoint).stream("POST", "/api/chat", json=body) as response:
        if response.status_code != 404 or size > _SMALLEST_DEFAULT_CONTEXT:
            yield from _pieces(response.raise_for_status())
            return
    # A proxy may serve only /v1, which is safe for a prompt this short.
    current_line().forgive()
    yield from chat.stream(endpoint, request)


def _messages(request: Request) -> list[Json]:
    turns: list[Json] = [{"role": "system", "content": request.system}] if request.system else []
    for message in request.messages:
        images = [picture.data for picture in message.pictures]
        turns.append({"role": message.role, "content": message.text})
        turns[-1] |= {"images": images} if images else {}
    return turns


def sees(endpoint: Endpoint, model: str) -> bool:
    """It may drop a picture without a word, so it is asked first."""
    return "vision" in _show(endpoint, model).get("capabilities", ["vision"])


def _pieces(response: Any) -> Iterator[Piece]:
    pending = b""
    for data in response.iter_bytes():  # iter_lines would also break at U+0085 inside a string
        *lines, pending = (pending + data).split(b"\n")
        for chunk in map(json.loads, filter(None, lines)):
            if chunk.get("error"):
                raise from_body(chunk)
            message = chunk.get("message") or {}
            if message.get("thinking"):
                yield Thinking(message["thinking"])
            if message.get("content"):
                yield Text(message["content"])
            if chunk.get("done"):
                yield Usage(chunk.get("prompt_eval_count"), chunk.get("eval_count"))
                yield Finish("length" if chunk.get("done_reason") == "length" else "stop")


def _show(endpoint: Endpoint, model: str) -> Json:
    response = client(endpoint).post("/api/show", json={"model": model})
    current_line().forgive()
    return response.json() if response.is_success else {}


def _is_remote(entry: Json) -> bool:
    return bool(entry.get("remote_host") or entry.get("remote_model"))


def models(endpoint: Endpoint) -> list[ModelInfo]:
    """The chat models, never the embedding ones."""
    found = []
    for entry in client(endpoint).get("/api/tags").raise_for_status().json().get("models") or ():
        name = entry["name"]
        local = endpoint.runs_locally(name) and not _is_remote(entry)
        # Asking about a cloud model would send a request to the cloud.
        known = entry.get("capabilities") or (local and _show(endpoint, name).get("capabilities"))
        family = (entry.get("details") or {}).get("family") or ""
        if ("completion" in known) if known else ("embed" not in name and "bert" not in family):
            found.append(ModelInfo(name, local=local))
    return found
