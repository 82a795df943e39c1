"""A run being written: one thread appends, and any number follow."""

import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from consensus.runs import events
from consensus.runs.brief import Brief
from consensus.runs.events import AnyEvent
from consensus.runs.state import RunState

Announcer = Callable[[RunState], Iterable[AnyEvent]]
_MAY_CHANGE_THE_COUNT = (events.CallFinished, events.CallFailed, events.StageStarted)


class Entry(NamedTuple):
    seq: int
    type: str
    data: str


def entry(event: AnyEvent) -> Entry:
    return Entry(event.seq, event.type, event.model_dump_json())


def begin(run_id: str, brief: Brief, at: float) -> tuple[RunState, Entry]:
    fields = {name: getattr(brief, name) for name in Brief.model_fields}
    started = events.RunStarted(**fields, seq=1, at=round(at, 4))
    return RunState(run_id, started), entry(started)


def fold(run_id: str, entries: Iterable[Entry]) -> RunState:
    return RunState.fold(run_id, (events.parse(line.data) for line in entries))


class RunLog:
    """Events are stored in batches, and nobody sees one before it is stored."""

    def __init__(
        self,
        state: RunState,
        history: Sequence[Entry],
        store: Callable[[RunState, Sequence[Entry]], None],
        announce: Announcer,
    ) -> None:
        self.state = state
        self._store, self._announce = store, announce
        self._published, self._stored_seq = list(history), len(history)
        self._unstored: list[Entry] = []
        self._closed = self._defers = self._is_uncounted = False
        self._counted_seq = 0
        self._changed = threading.Condition()

    def append(self, event: AnyEvent) -> None:
        event.seq, event.at = self.state.seq + 1, event.at or round(time.time(), 4)
        line = entry(event)
        self.state.apply(event)
        self._unstored.append(line)
        if isinstance(event, _MAY_CHANGE_THE_COUNT):
            self._is_uncounted = self._defers
            if not self._defers:
                self.announce(event.at)

    @contextmanager
    def counting_once(self) -> Iterator[None]:
        """For events that came together."""
        self._defers = True
        try:
            yield
        finally:
            self._defers = False
            if self._is_uncounted:
                self.announce()

    def announce(self, at: float = 0) -> None:
        """Appends the tally and the verdict, if they are news."""
        self._is_uncounted = False
        if self._counted_seq == self.state.seq:
            return
        for news in self._announce(self.state):
            news.at = at
            self.append(news)
        self._counted_seq = self.state.seq

    def flush(self) -> None:
        if self._unstored:
            self._store(self.state, self._unstored)
            self._stored_seq = self.state.seq
            self._publish()

    @property
    def is_whole(self) -> bool:
        """The run has ended, and all of it is stored."""
        return self._stored_seq == self.state.seq and self.state.status != "running"

    def close(self) -> None:
        """Wakes the followers for good. If the store has failed, this is how they learn why."""
        self._closed = True
        self._publish()

    def wait_after(self, seq: int, timeout_s: float) -> list[Entry] | None:
        """The entries after `seq`, which may be none yet. None once no more will come."""
        with self._changed:
            self._changed.wait_for(lambda: self._closed or len(self._published) > seq, timeout_s)
            return self._published[seq:] or (None if self._closed else [])

    def _publish(self) -> None:
        with self._changed:
            self._published += self._unstored
            self._unstored = []
            self._changed.notify_all()
