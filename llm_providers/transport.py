"""The HTTP clients that every SDK is given, so that all time out, fail and hang up alike."""

import contextlib
import json
import socket
import threading
from collections.abc import Callable, Iterator
from functools import cache
from importlib import import_module
from typing import Any

from llm_providers import crowd
from llm_providers.chunks import Joiner
from llm_providers.contract import Endpoint, Json
from llm_providers.errors import ProviderError, from_body, from_response

_CONNECT_S = 10.0
_LARGEST_EVENT = 8_000_000
DONE: Json = {}  # the event that stands for `[DONE]`
_thread = threading.local()


class Line:
    """One thread's exchange with an endpoint, which any other thread may hang up.

    Whatever an SDK raises inside `with line:` comes out as a ProviderError that holds no key.
    """

    def __init__(
        self, endpoint: Endpoint, idle_s: float, on_accepted: Callable[[], None] = lambda: None
    ) -> None:
        self._on_accepted = on_accepted
        self.endpoint = endpoint
        self.idle_s = idle_s
        self.hung_up = False
        self.taken = False  # a request went out and was not turned away, so it may be billed
        self._rejection: ProviderError | None = None
        self._diverted: list[Any] | None = None
        self._socket: socket.socket | None = None
        self._lock = threading.Lock()

    def __enter__(self) -> Line:
        _thread.line = self
        crowd.lines.add(self)
        return self

    def __exit__(self, _type: object, error: BaseException | None, _traceback: object) -> None:
        _thread.line = None
        crowd.lines.discard(self)
        self._hold(None)
        if isinstance(error, Exception):
            raise (self._rejection or self._explain(error)).without(self.endpoint.key) from None

    def hang_up(self) -> None:
        """Closing a stream leaves its reader blocked; only shutting the socket wakes it."""
        with self._lock:
            self.hung_up = True
            if self._socket:
                with contextlib.suppress(OSError):
                    socket.socket.shutdown(self._socket, socket.SHUT_RDWR)

    def _hold(self, stream: Any) -> None:
        with self._lock:
            self._socket = stream and stream.get_extra_info("socket")
        if self.hung_up:
            self.hang_up()

    def _trace(self, event: str, info: Json) -> None:
        if event.endswith(("connect_tcp.complete", "start_tls.complete")):
            self._hold(stream := info["return_value"])
            joiner = Joiner(crowd.paced(stream.read, in_records="tls" in event), stream.write)
            stream.read, stream.write = joiner.read, joiner.write
        elif event == "http11.send_request_body.complete":
            self.taken = True
        elif event == "http11.response_closed.started":
            self._hold(None)  # it goes back to the pool, where another call may take it

    def on_request(self, request: Any) -> None:
        if self.hung_up:
            raise ProviderError("connection", "The call was cancelled")
        waits = dict.fromkeys(("read", "write", "pool"), self.idle_s)
        request.extensions["timeout"] = waits | {"connect": min(_CONNECT_S, self.idle_s)}
        request.extensions["trace"] = self._trace

    def on_response(self, response: Any) -> None:
        self._hold(response.extensions.get("network_stream"))
        if response.status_code >= 300:
            self.taken = False
            response.read()
            self._rejection = from_response(response.status_code, response.text, response.headers)
            return
        self._on_accepted()
        if self._diverted is not None:
            from httpx2 import ByteStream, Response

            same = {"headers": response.headers, "request": response.request}
            self._diverted.append(Response(response.status_code, stream=response.stream, **same))
            response.stream = ByteStream(b"")

    def divert(self, sdk_stream: Iterator[object]) -> Any:
        """The raw response, from an SDK that has no raw mode. The SDK is left an empty one."""
        taken: list[Any] = []
        self._diverted = taken
        try:
            next(sdk_stream, None)
        finally:
            self._diverted = None
        return taken[0]

    def forgive(self) -> ProviderError | None:
        """Takes back the last HTTP error, for an adapter that has another way to ask."""
        rejection, self._rejection = self._rejection, None
        return rejection

    def _explain(self, error: BaseException) -> ProviderError:
        if isinstance(error, ProviderError):
            return error
        label = self.endpoint.route.label
        cause: BaseException | None = error
        while cause:
            # By name, because httpx and httpx2 have twin hierarchies.
            names = {kind.__name__ for kind in type(cause).__mro__}
            if names & {"ReadTimeout", "WriteTimeout"}:
                return ProviderError("timeout", f"{label} sent nothing for {self.idle_s:g} s")
            if "TransportError" in names:
                return ProviderError("connection", f"The connection to {label} failed: {cause}")
            cause = cause.__cause__
        kind = type(error).__name__
        return ProviderError("server", f"{label}'s reply could not be read ({kind}: {error})")


def current_line() -> Line:
    line: Line = _thread.line
    return line


@cache
def _tls(library: str) -> Any:
    return import_module(library).create_ssl_context()


def http_client(endpoint: Endpoint, library: str = "httpx2") -> Any:
    """A client for one endpoint. It follows no redirect, which could carry a key elsewhere."""
    httpx = import_module(library)
    return httpx.Client(
        verify=_tls(library),
        follow_redirects=False,
        trust_env=not endpoint.local,  # a proxy would take a local prompt off the machine
        limits=httpx.Limits(
            max_connections=None,
            # A fresh connection can be hung up before its headers, while a local model loads.
            max_keepalive_connections=0 if endpoint.local else 16,
            keepalive_expiry=30,
        ),
        event_hooks={
            "request": [lambda request: current_line().on_request(request)],
            "response": [lambda response: current_line().on_response(response)],
        },
    )


def events(response: Any) -> Iterator[Json]:
    """A response's server-sent events as plain JSON, which costs a tenth of the SDKs' types."""
    from httpx2 import EventSource

    kind = response.headers.get("content-type", "")
    if "json" in kind:
        response.read()
        body = response.json()
        if "choices" not in body or body.get("error"):
            raise from_body(body if "error" in body else {"error": "The reply was not a stream"})
        yield from (body, DONE)
        return
    if "html" not in kind:  # some servers label their events as plain text, or not at all
        response.headers["content-type"] = "text/event-stream"
    for event in EventSource(response, _LARGEST_EVENT):
        if event.data.strip() == "[DONE]":
            yield DONE
        elif event.data:
            data = json.loads(event.data)
            if data.get("error") or data.get("type") == "error" or data.get("object") == "error":
                raise from_body(data)
            yield data
