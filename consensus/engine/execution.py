"""Who runs what: this process's live runs, the queue, and runs whose process has died."""

import contextlib
import logging
import secrets
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING
from weakref import WeakValueDictionary

from consensus.asking import Asker, Stopped
from consensus.fame.scores import scores_of
from consensus.modes import announce, mode_of
from consensus.refusal import Refusal
from consensus.runs import events
from consensus.runs.database import NEEDS_EXTRA, Database
from consensus.runs.events import Status
from consensus.runs.log import Entry, RunLog, fold
from consensus.runs.presence import POLL_S, Presence
from consensus.runs.state import RunState
from consensus.runs.store import BATCH, Store
from consensus.settings import Settings

if TYPE_CHECKING:
    from consensus.team.membership import Team

HEARTBEAT_S = 5.0
QUEUE = "queue"  # the owner of whatever waits for a worker
WEB, WORKER = "web-", "worker-"
_logger = logging.getLogger(__name__)


class Executor:
    """In a team, web processes and workers leave new runs to the queue; a command runs its own."""

    def __init__(self, settings: Callable[[], Settings] = Settings, role: str = "") -> None:
        self.settings = settings
        now = settings()
        self.database = Database(now.database, client=f"{role}{secrets.token_hex(8)}")
        self.store = Store(self.database, scores_of)
        self.team = _join_team(self.database) if self.database.is_shared else None
        self.presence: Team | Presence = self.team or Presence(now.home / "processes")
        self.delegates = bool(self.team and role)
        self.closing = False
        self._live: dict[str, Asker] = {}
        self._claims = WeakValueDictionary[str, contextlib.AbstractContextManager[object]]()
        self._claims_lock = threading.Lock()
        self._closed = threading.Event()
        threading.Thread(target=self._obey_stop_requests, daemon=True).start()

    def is_at_work(self, owner: str) -> bool:
        """Whether what this process or the queue holds will go on without the user."""
        if owner == self.presence.id or (self.team and owner.startswith((QUEUE, WORKER))):
            return True
        return self.presence.is_alive(owner)

    def is_running(self, run_id: str) -> bool:
        """A dead worker's run goes back to the queue. Any other dead process's waits for Resume."""
        if (owner := self.store.running_owner(run_id)) is None:
            return False
        if run_id in self._live or (self.team and owner == QUEUE):
            return True
        if owner != self.presence.id and self.presence.is_alive(owner):
            return True
        with self._claim(run_id):
            if run_id in self._live:
                return True
            if self.team and owner.startswith(WORKER):
                self._enqueue(run_id, owner)
            else:
                self._end_for(owner, run_id, "interrupted")
            return self.store.running_owner(run_id) is not None

    def take(self, run_id: str) -> None:
        """A worker runs a queued run to its end, from wherever its log has got to."""
        with self._claim(run_id):
            if run_id in self._live:  # taken from us while we were silent, and not yet dropped
                return
            if not self.store.claim(run_id, self.presence.id, from_owner=QUEUE):
                return
            if self.store.summary(run_id).stop_requested:
                self._end_for(self.presence.id, run_id, "cancelled")
                return
            asker = self._adopt(self._reopen(run_id))
        self._run(asker)

    def offer(self, run_id: str) -> None:
        """Tells the workers of a run that the queue holds."""
        if self.team:
            self.team.enqueue("run", run_id, background=self._is_background(run_id))

    def cancel(self, run_id: str) -> None:
        """Returns once the run has stopped, whichever process it is in."""
        if asker := self._live.get(run_id):
            asker.stop("cancelled")
        elif self.is_running(run_id):
            self.store.request_stop(run_id)
            with self._claim(run_id):
                self._end_for(QUEUE, run_id, "cancelled")
        _wait_until(lambda: not self.is_running(run_id))
        with self._claim(run_id):  # a process that does not answer loses the run
            run = self.store.summary(run_id)
            if run.stop_requested and run_id not in self._live:
                self._end_for(run.owner, run_id, "cancelled")

    def close(self) -> None:
        """Marks this process's runs as interrupted, and wakes their streams."""
        self.closing = True
        for asker in list(self._live.values()):
            asker.stop("interrupted")
        _wait_until(lambda: not self._live, 0.7)
        self._closed.set()
        self.presence.leave()
        self.database.close()

    def _claim(self, run_id: str) -> contextlib.AbstractContextManager[object]:
        """A lock, so that a run is ours both in the store and in `_live`, or in neither."""
        with self._claims_lock:
            return self._claims.setdefault(run_id, threading.RLock())

    def _entries(self, run_id: str, after: int) -> Iterator[list[Entry]]:
        quiet_since = time.monotonic()
        with self.presence.listening(run_id) as wait_for_news:
            while not self._closed.is_set():
                if asker := self._live.get(run_id):
                    while (batch := asker.log.wait_after(after, HEARTBEAT_S)) is not None:
                        after += len(batch)
                        yield batch
                try:
                    running = self.is_running(run_id)
                except Refusal:
                    if asker:  # its last event has already said why the store failed
                        return
                    raise
                batch = self.store.entries(run_id, after)
                if batch or time.monotonic() > quiet_since + HEARTBEAT_S:
                    after, quiet_since = after + len(batch), time.monotonic()
                    yield batch
                if not running:
                    return
                wait_for_news()

    def _dispatch(self, log: RunLog) -> None:
        """The run is ours in the store, and the caller holds its `_claim`."""
        if self.delegates:
            self._enqueue(log.state.id, self.presence.id)
        elif not self.closing:
            asker = self._adopt(log)
            threading.Thread(target=self._run, args=[asker], name="run", daemon=True).start()

    def _adopt(self, log: RunLog) -> Asker:
        background = self._is_background(log.state.id)
        asker = self._live[log.state.id] = Asker(log, self.settings(), background=background)
        return asker

    def _enqueue(self, run_id: str, owner: str) -> None:
        if self.team and self.store.claim(run_id, QUEUE, from_owner=owner):
            self.offer(run_id)

    def _is_background(self, run_id: str) -> bool:
        """Nobody waits for one row of a batch, so it gives way to a person's question."""
        return str(self.store.summary(run_id).series).startswith(BATCH)

    def _end_for(self, owner: str, run_id: str, status: Status) -> None:
        if self.store.claim(run_id, self.presence.id, from_owner=owner):
            log = self._reopen(run_id)
            log.append(events.RunFinished(status=status))
            log.flush()

    def _run(self, asker: Asker) -> None:
        log, error = asker.log, None
        status: Status = "finished"
        try:
            mode_of(log.state).run(asker)
            asker.wait()  # for the calls that a stage left behind as late
        except Stopped:
            status = asker.stopped_as or "cancelled"
        except Refusal as refusal:
            status, error = "failed", refusal.message
        except Exception as bug:
            _logger.exception("Run %s failed", log.state.id)
            status, error = "failed", f"Consensus itself failed ({type(bug).__name__}: {bug})."
        try:
            asker.hang_up()
            log.announce()
            if not (status == "interrupted" and self.delegates):  # another worker takes it over
                log.append(events.RunFinished(status=status, error=error))
            log.flush()
        except Refusal as refusal:
            _logger.error("Run %s could not be stored. %s", log.state.id, refusal.message)
        finally:
            with self._claim(log.state.id):
                if self._live.get(log.state.id) is asker:
                    del self._live[log.state.id]
            log.close()

    def _reopen(self, run_id: str) -> RunLog:
        history = self.store.entries(run_id)
        return self._log(fold(run_id, history), history)

    def _log(self, state: RunState, history: Sequence[Entry]) -> RunLog:
        return RunLog(state, history, partial(self.store.append, owner=self.presence.id), announce)

    def _obey_stop_requests(self) -> None:
        while not self._closed.wait(POLL_S * 2):
            live = self._live.copy()
            with contextlib.suppress(Refusal):  # the runs themselves report a failing store
                for run_id in self.store.to_stop(list(live), self.presence.id) if live else ():
                    live[run_id].stop("cancelled")


def _join_team(database: Database) -> Team:
    try:
        from consensus.team.membership import Team
    except ImportError:
        raise Refusal(NEEDS_EXTRA) from None
    return Team(database)


def _wait_until(done: Callable[[], bool], timeout_s: float = 2.0) -> None:
    deadline = time.monotonic() + timeout_s
    while not done() and time.monotonic() < deadline:
        time.sleep(0.01)
