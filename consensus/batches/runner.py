"""Starts and pauses a batch, and settles which process works through it."""

import logging
import threading
import time

from consensus.base.refusal import Refusal
from consensus.base.text import dollars
from consensus.batches.batch import Batch, Batches
from consensus.batches.progress import progress_of
from consensus.batches.sweep import Sweep
from consensus.store.leases import QUEUE, Lease
from llm_providers import gate

ALREADY_STARTED = "already_started"
_STORE_FAILED = 503
_RETRY_S = 1.0
_turns: dict[str, threading.Lock] = {}
_logger = logging.getLogger(__name__)


def start(
    batches: Batches, batch_id: str, budget_usd: float | None = None
) -> threading.Thread | None:
    """Starts or resumes it. The budget is for the whole batch, with what it has spent before.

    Gives the thread that does the work, unless that is left to a worker.
    """
    process = batches.engine.process

    def budgeted(batch: Batch) -> Batch:
        progress, before = progress_of(batches, batch), batch.council.budget_usd
        if progress.status == "running":
            now = batches.stored.get(batch.id)  # it may have been started since it was read
            raise _already_going(is_a_repeat=budget_usd in (None, now.council.budget_usd))
        needed = progress.cost_usd + progress.remaining_usd
        if budget_usd is None and progress.remaining_usd and needed > before:
            raise Refusal(
                f"This batch is estimated at {dollars(needed)}, over its budget of "
                f"{dollars(before)}. Give it a budget to stop at, such as "
                f"{dollars(progress.suggested_budget_usd)}.",
                code="budget",
            )
        batch.council.budget_usd = before if budget_usd is None else budget_usd
        return batch.model_copy(update={"problem": None, "seconds_left": None})

    name, leases = batches.stored.get(batch_id).id, batches.leases
    left_behind, owner = leases.find(name), QUEUE if process.delegates else None
    batches.stored.change(name, budgeted)
    lease = leases.take_over(left_behind, owner) if left_behind else None
    if (lease := lease or leases.take(name, owner)) is None:
        raise _already_going(is_a_repeat=True)
    if process.delegates:
        process.offer(lease)
        return None
    return _launch(batches, lease)


def take(batches: Batches, batch_id: str) -> None:
    """A worker takes a batch from the queue."""
    queued = batches.leases.find(batch_id)
    if queued and queued.owner == QUEUE and (lease := batches.leases.take_over(queued)):
        _launch(batches, lease)


def pause(batches: Batches, batch_id: str) -> None:
    """No new row starts. The rows under way finish, since they are being paid for."""
    batches.leases.revoke(batches.stored.get(batch_id).id)


def _already_going(*, is_a_repeat: bool) -> Refusal:
    code = ALREADY_STARTED if is_a_repeat else None
    return Refusal("This batch is already going. Pause it first.", 409, code)


def _launch(batches: Batches, lease: Lease) -> threading.Thread:
    thread = threading.Thread(target=_work, args=[batches, lease], name="batch", daemon=True)
    thread.start()
    return thread


def _work(batches: Batches, lease: Lease) -> None:
    problem: str | None = "Consensus itself failed. The server's terminal shows the cause."
    with _turns.setdefault(lease.name, threading.Lock()):  # a paused pass may still be finishing
        gate.forget()  # the user may have added credit since
        try:
            problem = _outlasting_the_store(batches, lease)
        finally:
            _let_go(batches, lease, problem)


def _let_go(batches: Batches, lease: Lease, problem: str | None) -> None:
    """A process that is closing keeps the lease, by which a worker knows to take over."""
    try:
        batches.report(lease, problem=problem, seconds_left=None)
        if not batches.engine.process.closing:
            batches.leases.release(lease)
    except Refusal as refusal:
        if refusal.status == _STORE_FAILED:  # rather than that the batch was deleted
            _logger.error("The batch %s has stopped. %s", lease.name, refusal.message)


def _outlasting_the_store(batches: Batches, lease: Lease) -> str | None:
    """A database server comes back by itself, and then the batch goes on where it was."""
    engine = batches.engine
    while not engine.process.closing:
        try:
            return Sweep(batches, lease).run()
        except Refusal as refusal:
            if refusal.status != _STORE_FAILED or not engine.database.is_shared:
                return refusal.message
            _logger.warning("%s", refusal.message)
            time.sleep(_RETRY_S)
    return None
