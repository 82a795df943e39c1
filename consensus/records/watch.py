"""Follows a run as a fold, for displays. They draw records, and never count for themselves."""

import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import pairwise

from consensus.runs import events
from consensus.runs.events import AnyEvent, CallKey
from consensus.runs.log import Entry
from consensus.runs.state import RunState

_LONGEST_REPLAY_S = 10.0
_LONGEST_PAUSE_S = 1.5
_FRAME_S = 0.04


@dataclass
class Frame:
    state: RunState
    reshaped: bool = False  # something other than text has changed
    rewritten: set[CallKey] = field(default_factory=set)
    appended: list[events.CallText] = field(default_factory=list)


def watch(run_id: str, batches: Iterable[list[Entry]], *, replay: bool = False) -> Iterator[Frame]:
    state = None
    parsed: Iterable[list[AnyEvent]] = ([events.parse(e.data) for e in batch] for batch in batches)
    for batch in _paced(parsed) if replay else parsed:
        if state is None:
            state = RunState.fold(run_id, batch)
            yield Frame(state, reshaped=True, rewritten=set(state.latest))
            continue
        frame = Frame(state)
        for event in batch:
            state.apply(event)
            if isinstance(event, events.CallText):
                frame.appended.append(event)
                continue
            frame.reshaped = True
            if isinstance(event, events.CallEvent):
                frame.rewritten.add(event.key)
        frame.appended = [text for text in frame.appended if text.key not in frame.rewritten]
        frame.rewritten &= state.latest.keys()  # one that is superseded has no words now
        yield frame


def _paced(batches: Iterable[list[AnyEvent]]) -> Iterator[list[AnyEvent]]:
    """The log so far at the pace at which it happened, hurried if it was long."""
    rest = iter(batches)
    log = next(rest)
    pauses = [min(max(0, b.at - a.at), _LONGEST_PAUSE_S) for a, b in pairwise(log)]
    speed = max(1, sum(pauses) / _LONGEST_REPLAY_S)
    batch, owed = [log[0]], _LONGEST_PAUSE_S / 3
    for event, pause in zip(log[1:], pauses, strict=True):
        owed += pause / speed
        if owed >= _FRAME_S:
            yield batch
            time.sleep(owed)
            batch, owed = [], 0
        batch.append(event)
    yield batch
    yield from rest
