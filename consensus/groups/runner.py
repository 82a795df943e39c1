"""Settles which process works through a group, and does that work on a thread."""

import logging
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from consensus.base.refusal import Refusal
from consensus.groups.keeper import Keeper
from consensus.groups.sweep import Sweep
from consensus.store.leases import QUEUE, Lease
from llm_providers import gate

ALREADY_STARTED = "already_started"
_STORE_FAILED = 503
_RETRY_S = 1.0
_turns: dict[str, threading.Lock] = {}
_logger = logging.getLogger(__name__)


@dataclass
class Runner:
    keeper: Keeper[Any]
    sweep: Callable[[Any, Lease], Sweep[Any]]  # from the keeper and its lease

    def start(self, name: str, readied: Callable[[Any], Any]) -> threading.Thread | None:
        """`readied` changes the stored item, and must refuse one that is going.

        Gives the thread that does the work, unless that is left to a worker.
        """
        process, leases = self.keeper.engine.process, self.keeper.leases
        name = self.keeper.stored.get(name).id
        left_behind, owner = leases.find(name), QUEUE if process.delegates else None
        self.keeper.stored.change(name, readied)
        lease = leases.take_over(left_behind, owner) if left_behind else None
        if (lease := lease or leases.take(name, owner)) is None:
            raise self.already_going(is_a_repeat=True)
        if process.delegates:
            process.offer(lease)
            return None
        return self._launch(lease)

    def take(self, name: str) -> None:
        """A worker takes it from the queue."""
        queued = self.keeper.leases.find(name)
        if queued and queued.owner == QUEUE and (lease := self.keeper.leases.take_over(queued)):
            self._launch(lease)

    def already_going(self, *, is_a_repeat: bool) -> Refusal:
        code = ALREADY_STARTED if is_a_repeat else None
        return Refusal(f"This {self.keeper.kind} is already going. Pause it first.", 409, code)

    def _launch(self, lease: Lease) -> threading.Thread:
        thread = threading.Thread(target=self._work, args=[lease], name=lease.kind, daemon=True)
        thread.start()
        return thread

    def _work(self, lease: Lease) -> None:
        problem: str | None = "Consensus itself failed. The server's terminal shows the cause."
        with _turns.setdefault(lease.name, threading.Lock()):  # a paused pass may be finishing
            gate.forget()  # the user may have added credit since
            try:
                problem = self._outlasting_the_store(lease)
            finally:
                self._let_go(lease, problem)

    def _let_go(self, lease: Lease, problem: str | None) -> None:
        """A process that is closing keeps the lease, by which a worker knows to take over."""
        try:
            self.keeper.report(lease, problem=problem, seconds_left=None)
            if not self.keeper.engine.process.closing:
                self.keeper.leases.release(lease)
        except Refusal as refusal:
            if refusal.status == _STORE_FAILED:  # rather than that it was deleted
                _logger.error("The %s %s has stopped. %s", lease.kind, lease.name, refusal.message)

    def _outlasting_the_store(self, lease: Lease) -> str | None:
        """A database server comes back by itself, and then the work goes on where it was."""
        engine = self.keeper.engine
        while not engine.process.closing:
            try:
                return self.sweep(self.keeper, lease).run()
            except Refusal as refusal:
                if refusal.status != _STORE_FAILED or not engine.database.is_shared:
                    return refusal.message
                _logger.warning("%s", refusal.message)
                time.sleep(_RETRY_S)
        return None
