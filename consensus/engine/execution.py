"""Runs modes on threads: this process's live runs, the queue's, and those of dead processes."""

import contextlib
import logging
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple
from weakref import WeakValueDictionary

from consensus.base.refusal import Refusal
from consensus.calls.dispatch import Dispatcher, Stopped
from consensus.config.settings import Settings
from consensus.engine.process import Process
from consensus.modes import announce, mode_of
from consensus.runs import events
from consensus.runs.events import Resumption, Status
from consensus.runs.log import Entry, RunLog, fold
from consensus.runs.marks import Marks
from consensus.runs.state import RunState
from consensus.store.leases import QUEUE, Lease
from consensus.store.listing import BATCH
from consensus.store.presence import POLL_S
from consensus.store.runs import Store

HEARTBEAT_S = 5.0
_logger = logging.getLogger(__name__)


class _Live(NamedTuple):
    dispatcher: Dispatcher
    lease: Lease


class Executor:
    def __init__(self, store: Store, process: Process, settings: Callable[[], Settings]) -> None:
        self._store, self._process, self._settings = store, process, settings
        self._leases = process.runs
        self._live: dict[str, _Live] = {}
        self._locks = WeakValueDictionary[str, contextlib.AbstractContextManager[object]]()
        self._locks_lock = threading.Lock()
        self._closed = threading.Event()
        threading.Thread(target=self._obey_stop_requests, daemon=True).start()

    def lock(self, run_id: str) -> contextlib.AbstractContextManager[object]:
        """Among this process's threads, so that a run is both leased and live, or neither."""
        with self._locks_lock:
            return self._locks.setdefault(run_id, threading.RLock())

    def start(
        self, state: RunState, first: Entry, marks: Marks, series: str | None, settings: Settings
    ) -> None:
        with self.lock(state.id):
            lease = self._leases.new(state.id)
            self._store.create(state, [first], marks, lease, series)
            self._set_going(self._log(state, [first], lease), lease, series, settings)

    def resume(self, run_id: str, action: Resumption) -> None:
        with self.lock(run_id):
            if (lease := self._leases.take(run_id)) is None:
                raise Refusal("This run has just been resumed elsewhere.", 409)
            log = self._reopen(lease)
            log.append(action)
            log.flush()
            self._set_going(log, lease, self._series(run_id), self._settings())

    def live(self, run_id: str) -> Dispatcher | None:
        """While this process is running it."""
        return live.dispatcher if (live := self._live.get(run_id)) else None

    def is_running(self, run_id: str) -> bool:
        """Even if its process has died, until it is recovered."""
        return self._leases.find(run_id) is not None

    def recover(self, run_id: str) -> None:
        """Gives a dead worker's run back to the queue, and ends any other that nobody is running.

        Refuses if there is no such run.
        """
        if run_id in self._live:
            return
        with self.lock(run_id):
            lease = self._leases.find(run_id)
            if lease is None and self._store.summary(run_id).status == "running":
                lease = self._leases.take(run_id)  # it was restored from a backup
            if lease is None or run_id in self._live:
                return
            if lease.owner != self._process.presence.id and self._leases.is_kept(lease):
                return
            if self._leases.passes_to_the_queue(lease):
                self._enqueue(lease)
            else:
                self._end(lease, "interrupted")

    def take(self, run_id: str) -> None:
        """A worker runs a queued run to its end, from wherever its log has got to."""
        with self.lock(run_id):
            if run_id in self._live:  # taken from us while we were silent, and not yet dropped
                return
            queued = self._leases.find(run_id)
            if queued is None or queued.owner != QUEUE:
                return
            if queued.stop_requested:
                self._end(queued, "cancelled")
                return
            if (lease := self._leases.take_over(queued)) is None:
                return
            log = self._reopen(lease)
            dispatcher = self._adopt(log, lease, self._series(run_id), self._settings())
        self._run(dispatcher)

    def offer(self, lease: Lease) -> None:
        self._process.offer(lease, background=_is_background(self._series(lease.name)))

    def cancel(self, run_id: str) -> None:
        """Returns once the run has stopped, whichever process it is in."""
        if live := self._live.get(run_id):
            live.dispatcher.stop("cancelled")
        else:
            self.recover(run_id)
            self._leases.request_stop(run_id)
            if (lease := self._leases.find(run_id)) and lease.owner == QUEUE:
                self._end(lease, "cancelled")
        _wait_until(lambda: not self.is_running(run_id))
        lease = self._leases.find(run_id)
        if lease and lease.stop_requested and run_id not in self._live:
            self._end(lease, "cancelled")  # a process that does not answer loses the run

    def close(self) -> None:
        """Marks this process's runs as interrupted, and wakes their streams."""
        for live in list(self._live.values()):
            live.dispatcher.stop("interrupted")
        _wait_until(lambda: not self._live, 0.7)
        self._closed.set()

    def entries(self, run_id: str, after: int) -> Iterator[list[Entry]]:
        """Batches of entries until the run's last one, with an empty batch as a heartbeat."""
        quiet_since = time.monotonic()
        with self._process.presence.listening(run_id) as wait_for_news:
            while not self._closed.is_set():
                if live := self._live.get(run_id):
                    log = live.dispatcher.log
                    while (batch := log.wait_after(after, HEARTBEAT_S)) is not None:
                        after += len(batch)
                        yield batch
                    if log.is_whole and run_id not in self._live:
                        return
                try:
                    self.recover(run_id)
                    running = self.is_running(run_id)
                except Refusal:
                    if live:  # its last event has already said why the store failed
                        return
                    raise
                batch = self._store.entries(run_id, after)
                if batch or time.monotonic() > quiet_since + HEARTBEAT_S:
                    after, quiet_since = after + len(batch), time.monotonic()
                    yield batch
                if not running:
                    return
                wait_for_news()

    def _set_going(self, log: RunLog, lease: Lease, series: str | None, settings: Settings) -> None:
        if self._process.delegates:
            self._enqueue(lease)
        elif not self._process.closing:
            dispatcher = self._adopt(log, lease, series, settings)
            threading.Thread(target=self._run, args=[dispatcher], name="run", daemon=True).start()

    def _adopt(
        self, log: RunLog, lease: Lease, series: str | None, settings: Settings
    ) -> Dispatcher:
        dispatcher = Dispatcher(log, settings, background=_is_background(series))
        self._live[lease.name] = _Live(dispatcher, lease)
        return dispatcher

    def _enqueue(self, lease: Lease) -> None:
        if queued := self._leases.take_over(lease, QUEUE):
            self.offer(queued)

    def _series(self, run_id: str) -> str | None:
        series: str | None = self._store.summary(run_id).series
        return series

    def _end(self, old: Lease, status: Status) -> None:
        with self.lock(old.name):
            if (lease := self._leases.take_over(old)) is None:
                return
            log = self._reopen(lease)
            if log.state.status == "running":
                log.append(events.RunFinished(status=status))
                log.flush()
            else:  # its process died just before resuming it
                self._leases.release(lease)

    def _run(self, dispatcher: Dispatcher) -> None:
        log, error = dispatcher.log, None
        status: Status = "finished"
        try:
            mode_of(log.state).run(dispatcher)
            dispatcher.wait()  # for the calls that a stage left behind as late
        except Stopped:
            status = dispatcher.stopped_as or "cancelled"
        except Refusal as refusal:
            status, error = "failed", refusal.message
        except Exception as bug:
            _logger.exception("Run %s failed", log.state.id)
            status, error = "failed", f"Consensus itself failed ({type(bug).__name__}: {bug})."
        try:
            dispatcher.hang_up()
            log.announce()
            if not (status == "interrupted" and self._process.delegates):  # a worker takes it over
                log.append(events.RunFinished(status=status, error=error))
            log.flush()
        except Refusal as refusal:
            _logger.error("Run %s could not be stored. %s", log.state.id, refusal.message)
        finally:
            with self.lock(log.state.id):
                if (live := self._live.get(log.state.id)) and live.dispatcher is dispatcher:
                    del self._live[log.state.id]
            log.close()

    def _reopen(self, lease: Lease) -> RunLog:
        history = self._store.entries(lease.name)
        return self._log(fold(lease.name, history), history, lease)

    def _log(self, state: RunState, history: Sequence[Entry], lease: Lease) -> RunLog:
        return RunLog(state, history, partial(self._store.append, lease=lease), announce)

    def _obey_stop_requests(self) -> None:
        while not self._closed.wait(POLL_S * 2):
            ours = {live.lease: live.dispatcher for live in self._live.copy().values()}
            with contextlib.suppress(Refusal):  # the runs themselves report a failing store
                for lease in self._leases.to_give_up(ours) if ours else ():
                    ours[lease].stop("cancelled")


def _is_background(series: str | None) -> bool:
    """Nobody waits for one row of a batch, so it gives way to a person's question."""
    return str(series).startswith(BATCH)


def _wait_until(done: Callable[[], bool], timeout_s: float = 2.0) -> None:
    deadline = time.monotonic() + timeout_s
    while not done() and time.monotonic() < deadline:
        time.sleep(0.01)
