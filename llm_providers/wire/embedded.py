"""Small models in this process, on llama.cpp through xllamacpp."""

import os
import queue
import secrets
import threading
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any

from llm_providers.contract import Endpoint, Json, ModelInfo, Piece, Request
from llm_providers.errors import ProviderError, from_body
from llm_providers.local import library
from llm_providers.transport import current_line
from llm_providers.wire.chat import messages, options, pieces

_loading = threading.Lock()


@lru_cache(maxsize=3)
def _server(file: Path) -> Any:
    import xllamacpp

    params = xllamacpp.CommonParams()
    params.model.path = str(file)
    if (eyes := library.eyes_of(file)).exists():
        params.mmproj.path = str(eyes)
    params.n_ctx = library.CONTEXT_TOKENS
    params.cpuparams.n_threads = params.cpuparams_batch.n_threads = _threads()
    params.cache_ram_mib = 0
    params.fit_params = params.warmup = False
    params.verbosity = -1
    # It always opens a loopback port, which is left unusable.
    params.api_keys = [secrets.token_hex(16)]
    params.ui = False
    params.offline = True
    return xllamacpp.Server(params)


def _threads() -> int:
    cores = os.process_cpu_count() or 1
    return max(min(cores, 4), min(cores // 2, 8))


def stream(endpoint: Endpoint, request: Request) -> Iterator[Piece]:
    if current_line().hung_up:
        return  # a model takes gigabytes, so it is loaded only when it is really asked
    try:
        with _loading:
            server = _server(library.file_of(endpoint.models_folder, request.model))
    except RuntimeError as error:
        raise ProviderError("model", f"{request.model} could not be loaded: {error}") from None
    body: Json = {
        "messages": messages(request),
        "stream": True,
        "stream_options": {"include_usage": True},
        "return_progress": True,  # chunks while the prompt is read, so that Stop works then too
        "temperature": 0,
    } | options(endpoint, request)
    if request.grammar:
        body["grammar"] = request.grammar
    elif request.schema:
        body["json_schema"] = request.schema
    yield from pieces(_chunks(server, body))


def _chunks(server: Any, body: Json) -> Iterator[Json]:
    """Turns the library's callback into an iterator."""
    line = current_line()
    received: queue.SimpleQueue[Json | None] = queue.SimpleQueue()

    def receive(data: Json | list[Json]) -> bool:
        for chunk in data if isinstance(data, list) else [data]:
            received.put(chunk)
        return line.hung_up  # true stops the model

    def generate() -> None:
        try:
            server.handle_chat_completions(body, receive)
        except Exception as error:
            received.put({"message": str(error), "code": 400})
        finally:
            received.put(None)

    threading.Thread(target=generate, daemon=True).start()
    while (chunk := received.get()) is not None:
        if "choices" not in chunk:
            raise from_body(chunk)
        yield chunk


def models(endpoint: Endpoint) -> list[ModelInfo]:
    return [ModelInfo(name, local=True) for name in library.installed(endpoint.models_folder)]
