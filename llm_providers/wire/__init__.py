"""One small adapter for each wire format. An SDK is imported when its route is first used."""

import contextlib
import re
import threading
from collections.abc import Iterator
from importlib import import_module
from typing import Protocol, cast

from llm_providers.contract import Endpoint, ModelInfo, Piece, Request
from llm_providers.errors import ProviderError
from llm_providers.local import library
from llm_providers.messages import asked
from llm_providers.routes import Route
from llm_providers.traits import traits_of
from llm_providers.transport import Line

_loading = threading.Lock()  # the SDKs import lazily and in cycles, which is unsafe across threads
_ASKING_S = 3
_prepared: set[Endpoint] = set()


class Adapter(Protocol):
    def stream(self, endpoint: Endpoint, request: Request) -> Iterator[Piece]: ...
    def models(self, endpoint: Endpoint) -> list[ModelInfo]: ...


def adapter(route: Route) -> Adapter:
    return cast(Adapter, import_module(f"{__name__}.{route.wire}"))


def can_search(route: Route, model: str) -> bool:
    return route.search_tool is not None and traits_of(route, model).can_search


def most_pictures(endpoint: Endpoint, model: str) -> int:
    """In one request. It is 0 for a model that is known not to see."""
    sees = True
    if endpoint.route.wire == "embedded":
        sees = library.eyes_of(library.file_of(endpoint.models_folder, model)).exists()
    elif endpoint.route.wire == "ollama" and endpoint.runs_locally(model):
        from llm_providers.wire import ollama

        with contextlib.suppress(ProviderError), Line(endpoint, _ASKING_S):  # its call will say why
            sees = ollama.sees(endpoint, model)
    return traits_of(endpoint.route, model).most_pictures if sees else 0


def check(endpoint: Endpoint, model: str = "") -> None:
    """Raises if nothing may be sent. Every request passes here, so this is what offline means."""
    route = endpoint.route
    if endpoint.offline and not endpoint.runs_locally(model):
        raise ProviderError(
            "offline", f"Offline mode is on, and {model or route.label} is not local"
        )
    if not endpoint.usable and route.needs_key:
        raise ProviderError("auth", f"{route.label} has no key; set {route.key_variables[0]}")
    if not endpoint.usable:
        raise ProviderError("request", f"{route.label} has no address; set one in Settings")
    if endpoint.key and not re.fullmatch(r"[!-~]+", endpoint.key):
        raise ProviderError("auth", f"The {route.label} key holds a space or a stray character")
    if route.wire == "embedded" and model:
        library.require(endpoint.models_folder, model)


def list_models(endpoint: Endpoint, timeout_s: float = 15) -> list[ModelInfo]:
    """The provider's live list, which also proves the key. It costs nothing."""
    check(endpoint)
    prepare(endpoint)
    with Line(endpoint, timeout_s):
        return adapter(endpoint.route).models(endpoint)


def prepare(endpoint: Endpoint, model: str = "any") -> None:
    """Loads all that a call needs by rehearsing one on a dead line, which sends nothing."""
    if endpoint in _prepared:
        return
    with _loading, contextlib.suppress(ProviderError), Line(endpoint, 1) as line:
        # SDKs look for httpx in sys.modules in mid-call, and fail if another is just importing it.
        import_module("httpx")
        line.hang_up()
        request = Request(model, asked("?"), "?", endpoint.route.max_tokens)
        next(
            adapter(endpoint.route).stream(endpoint, request),
            None,
        )
    _prepared.add(endpoint)
