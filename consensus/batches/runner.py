"""Starts and pauses a batch, and settles which process works through it."""

import logging
import threading
import time

from consensus.batches.batch import Batch, Batches
from consensus.batches.progress import progress_of
from consensus.batches.sweep import Sweep
from consensus.engine.execution import QUEUE
from consensus.refusal import Refusal
from consensus.text import dollars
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
    engine = batches.engine
    owner = QUEUE if engine.delegates else engine.presence.id

    def claimed(batch: Batch) -> Batch:
        progress, before = progress_of(batches, batch), batch.council.budget_usd
        if progress.status == "running":
            code = ALREADY_STARTED if budget_usd in (None, before) else None
            raise Refusal("This batch is already going. Pause it first.", 409, code)
        needed = progress.cost_usd + progress.remaining_usd
        if budget_usd is None and progress.remaining_usd and needed > before:
            raise Refusal(
                f"This batch is estimated at {dollars(needed)}, over its budget of "
                f"{dollars(before)}. Give it a budget to stop at, such as "
                f"{dollars(progress.suggested_budget_usd)}.",
                code="budget",
            )
        batch.council.budget_usd = before if budget_usd is None else budget_usd
        anew = {"owner": owner, "starts": batch.starts + 1, "problem": None, "seconds_left": None}
        return batch.model_copy(update=anew)

    batches.shelf.change(batch_id, claimed)
    if engine.team and engine.delegates:
        engine.team.enqueue("batch", batch_id)
        return None
    return _launch(batches, batch_id)


def take(batches: Batches, batch_id: str) -> None:
    """A worker takes a batch from the queue."""
    if hand_over(batches, batch_id, QUEUE, batches.engine.presence.id):
        _launch(batches, batch_id)


def pause(batches: Batches, batch_id: str) -> None:
    """No new row starts. The rows under way finish, since they are being paid for."""
    batches.shelf.change(batch_id, lambda batch: batch.model_copy(update={"owner": None}))


def hand_over(batches: Batches, batch_id: str, old: str, new: str) -> bool:
    def changed(batch: Batch) -> Batch | None:
        anew = {"owner": new, "starts": batch.starts + 1}
        return batch.model_copy(update=anew) if batch.owner == old else None

    return batches.shelf.change(batch_id, changed) is not None


def _launch(batches: Batches, batch_id: str) -> threading.Thread:
    batch = batches.shelf.get(batch_id)
    thread = threading.Thread(target=_work, args=[batches, batch], name="batch", daemon=True)
    thread.start()
    return thread


def _work(batches: Batches, batch: Batch) -> None:
    problem: str | None = "Consensus itself failed. The server's terminal shows the cause."
    with _turns.setdefault(batch.id, threading.Lock()):  # a paused pass may still be finishing
        gate.forget()  # the user may have added credit since
        try:
            problem = _outlasting_the_store(batches, batch)
        finally:
            try:
                batches.report(batch, owner=None, problem=problem, seconds_left=None)
            except Refusal as refusal:
                if refusal.status == _STORE_FAILED:  # rather than that the batch was deleted
                    _logger.error("The batch %s has stopped. %s", batch.id, refusal.message)


def _outlasting_the_store(batches: Batches, batch: Batch) -> str | None:
    """A database server comes back by itself, and then the batch goes on where it was."""
    engine = batches.engine
    while not engine.closing:
        try:
            return Sweep(batches, batch).run()
        except Refusal as refusal:
            if refusal.status != _STORE_FAILED or not engine.database.is_shared:
                return refusal.message
            _logger.warning("%s", refusal.message)
            time.sleep(_RETRY_S)
    return None
