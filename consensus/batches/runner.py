"""Starts a batch, under a budget that the user has seen."""

import threading

from consensus.base.refusal import Refusal
from consensus.base.text import dollars
from consensus.batches.batch import Batch, Batches
from consensus.batches.progress import progress_of
from consensus.batches.sweep import BatchSweep
from consensus.groups.runner import Runner


def runner_of(batches: Batches) -> Runner:
    return Runner(batches, BatchSweep)


def start(
    batches: Batches, batch_id: str, budget_usd: float | None = None, trial: int | None = None
) -> threading.Thread | None:
    """Starts or resumes it. The budget is for the whole batch, with what it has spent before.

    A `trial` asks only so many random rows.
    """
    runner = runner_of(batches)

    def budgeted(batch: Batch) -> Batch:
        progress, before = progress_of(batches, batch), batch.council.budget_usd
        if progress.status == "running":
            now = batches.stored.get(batch.id)  # it may have been started since it was read
            raise runner.already_going(is_a_repeat=budget_usd in (None, now.council.budget_usd))
        needed = progress.cost_usd + progress.remaining_usd
        if budget_usd is None and not trial and progress.remaining_usd and needed > before:
            raise Refusal(
                f"This batch is estimated at {dollars(needed)}, over its budget of "
                f"{dollars(before)}. Give it a budget to stop at, such as "
                f"{dollars(progress.suggested_budget_usd)}.",
                code="budget",
            )
        batch.council.budget_usd = before if budget_usd is None else budget_usd
        return batch.model_copy(update={"problem": None, "seconds_left": None, "trial": trial})

    return runner.start(batch_id, budgeted)
