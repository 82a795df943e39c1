"""Server-sent events: the log as it is for programs, and as frames to draw for the page."""

import json
import re
import threading
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from flask import Response, request

from consensus.base.refusal import Refusal
from consensus.records.describe import record_of
from consensus.records.watch import Frame, watch
from consensus.runs.events import CallText
from consensus.runs.log import Entry
from consensus.runs.state import CallRecord
from consensus.web.exchange import Api, engine

MEDIA = "text/event-stream"
MOST_STREAMS = 520  # the server's other connections stay free for ordinary requests
HEARTBEAT = ": heartbeat\n\n"
_WORDS = {"__all__": {"text", "thinking"}}
_SENT_APART: dict[str, Any] = {
    "calls": _WORDS,
    "seats": _WORDS,
    "documents": {"__all__": {"text": True, "images": {"__all__": {"data"}}}},
    "thread": True,
    "brought_by": True,
    "checks": True,
    "council": {"options"},
}
_SENT_ONCE = {"question": True, "documents": True}

api = Api("streams", __name__, url_prefix="/api/runs/<run_id>")
_places = threading.BoundedSemaphore(MOST_STREAMS)


@api.call("GET /events", 200, MEDIA)
def log(run_id: str) -> Response:
    """The run's events, from the start or from `Last-Event-ID`, until it ends."""
    after = request.headers.get("Last-Event-ID") or "0"
    if not re.fullmatch("[0-9]{1,9}", after):
        raise Refusal("Last-Event-ID must be a whole number.")
    engine().executor.recover(run_id)  # an unknown run gets its 404 before the stream begins
    return stream(lambda: map(_as_events, engine().follow(run_id, int(after))))


@api.call("GET /frames", 200, MEDIA)
def frames(run_id: str) -> Response:
    """The run as the page draws it. Its form may change; programs should read `events`."""
    engine().executor.recover(run_id)
    watched = watch(run_id, engine().follow(run_id), replay="replay" in request.args)
    return stream(lambda: _as_frames(watched))


def stream(begin: Callable[[], Iterable[str]]) -> Response:
    """`begin` is called once the stream has a place, so that a refusal has paid for nothing."""
    if not _places.acquire(blocking=False):
        raise Refusal(f"{MOST_STREAMS} streams are open, which is the limit. Try again soon.", 503)
    try:
        messages = begin()
    except BaseException:
        _places.release()
        raise

    def opened() -> Iterator[str]:
        yield HEARTBEAT  # sends the headers at once
        yield from messages

    response = Response(opened(), mimetype=MEDIA, headers={"X-Accel-Buffering": "no"})
    response.headers["Cache-Control"] = "no-cache, no-store, no-transform"
    response.call_on_close(_places.release)
    return response


def _as_events(batch: list[Entry]) -> str:
    return "".join(f"id: {entry.seq}\ndata: {entry.data}\n\n" for entry in batch) or HEARTBEAT


def _as_frames(watched: Iterable[Frame]) -> Iterator[str]:
    """A frame has the record without its long texts, if it changed, and the texts that changed."""
    left_out = _SENT_APART
    for frame in watched:
        words = [_words(frame.state.latest[key], append=False) for key in frame.rewritten]
        words += [_words(text, append=True) for text in frame.appended]
        record = "null"
        if frame.reshaped:
            record = record_of(frame.state).model_dump_json(exclude=left_out)
            are_known = {"options": True} if frame.state.brief.council.options else {}
            left_out = _SENT_APART | _SENT_ONCE | are_known
        message = f'data: {{"record": {record}, "words": {json.dumps(words)}}}\n\n'
        yield message if words or frame.reshaped else HEARTBEAT
    yield "event: end\ndata: {}\n\n"


def _words(call: CallRecord | CallText, *, append: bool) -> dict[str, Any]:
    return {"key": call.key, "text": call.text, "thinking": call.thinking, "append": append}
