"""Works through a batch, a few rows at a time, until it is done, paused or out of money."""

import contextlib
import threading
from collections.abc import Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait

import sqlalchemy as sa

from consensus.batches.batch import AT_ONCE, Batch, Batches, marks_of
from consensus.council import Ask
from consensus.engine.execution import QUEUE
from consensus.engine.sequels import Resume
from consensus.refusal import Refusal
from consensus.runs.record import Marks, Record
from consensus.runs.tables import runs
from consensus.text import dollars

_MOST_FAILURES_IN_A_ROW = 10
_CHECK_S = 0.25
_SUPERSEDED = "paused"
_turns: dict[str, threading.Lock] = {}


def start(batches: Batches, batch_id: str, budget_usd: float | None = None) -> None:
    """Starts or resumes it. The budget is for the whole batch, with what it has spent before."""
    engine = batches.engine
    owner = QUEUE if engine.delegates else engine.presence.id

    def claimed(batch: Batch) -> Batch:
        progress = batches.progress(batch)
        if progress.status == "running":
            raise Refusal("This batch is already going.", 409)
        batch.council.budget_usd = batch.council.budget_usd if budget_usd is None else budget_usd
        needed = progress.cost_usd + batch.row_usd * (batch.rows - progress.done)
        if needed > batch.council.budget_usd and budget_usd is None and progress.done < batch.rows:
            raise Refusal(
                f"This batch is estimated at {dollars(needed)}, over its budget of "
                f"{dollars(batch.council.budget_usd)}. Give one, such as "
                f"--budget {needed * 1.2 + 0.01:.2f} (budget_usd). It stops when that is spent.",
                code="budget",
            )
        return batch.model_copy(update={"owner": owner, "problem": None})

    batches.shelf.change(batch_id, claimed)
    if engine.team and engine.delegates:
        engine.team.enqueue("batch", batch_id)
    else:
        _launch(batches, batch_id)


def take(batches: Batches, batch_id: str) -> None:
    """A worker takes a batch from the queue."""
    if hand_over(batches, batch_id, QUEUE, batches.engine.presence.id):
        _launch(batches, batch_id)


def pause(batches: Batches, batch_id: str) -> None:
    """No new row starts. The rows under way finish, since they are being paid for."""
    batches.shelf.change(batch_id, lambda batch: batch.model_copy(update={"owner": None}))


def hand_over(
    batches: Batches, batch_id: str, old: str, new: str | None, **fields: str | None
) -> bool:
    def changed(batch: Batch) -> Batch | None:
        return batch.model_copy(update={"owner": new, **fields}) if batch.owner == old else None

    return batches.shelf.change(batch_id, changed) is not None


def _launch(batches: Batches, batch_id: str) -> None:
    threading.Thread(target=_work, args=[batches, batch_id], name="batch", daemon=True).start()


def _work(batches: Batches, batch_id: str) -> None:
    problem: str | None = "Consensus itself failed. The server's terminal shows the cause."
    with _turns.setdefault(batch_id, threading.Lock()):  # a paused pass may still be finishing
        try:
            problem = _Pass(batches, batches.shelf.get(batch_id)).run()
        except Refusal as refusal:
            problem = refusal.message
        finally:
            if problem != _SUPERSEDED and not batches.engine.closing:
                with contextlib.suppress(Refusal):
                    hand_over(batches, batch_id, batches.engine.presence.id, None, problem=problem)


class _Pass:
    def __init__(self, batches: Batches, batch: Batch) -> None:
        self._batches, self._batch, self._engine = batches, batch, batches.engine
        query = sa.select(runs.c.id, runs.c.status, runs.c.verdict, runs.c.cost_usd)
        with self._engine.database.reading() as connection:
            rows = connection.execute(query.where(runs.c.series == batch.series)).all()
        self._costs: dict[str, float] = {row.id: row.cost_usd or 0 for row in rows}
        self._done = {r.id for r in rows if r.status == "finished" and r.verdict != "NO_QUORUM"}
        self._spent = sum(self._costs.values())
        self._failures: list[str] = []

    def run(self) -> str | None:
        """Returns why it stopped short, if it did."""
        batch, due, flying = self._batch, self._due(), set[Future[Record]]()
        with ThreadPoolExecutor(AT_ONCE) as pool:
            row = next(due, None)
            while row or flying:
                if self._engine.closing or not self._is_ours():
                    return _SUPERSEDED
                if len(self._failures) >= _MOST_FAILURES_IN_A_ROW:
                    return (
                        f"It stopped after {len(self._failures)} failed rows. {self._failures[-1]}"
                    )
                left = batch.council.budget_usd - self._spent
                while row and len(flying) < AT_ONCE and left >= batch.row_usd * (len(flying) + 1):
                    flying.add(pool.submit(self._hold, *row, left))
                    row = next(due, None)
                if not flying:
                    return f"Its budget of {dollars(batch.council.budget_usd)} is spent."
                ended, flying = wait(flying, _CHECK_S, FIRST_COMPLETED)
                for future in ended:
                    self._count(future.result())
        return self._failures[-1] if self._failures else None

    def _is_ours(self) -> bool:
        return self._batches.shelf.get(self._batch.id).owner == self._engine.presence.id

    def _due(self) -> Iterator[tuple[str, str, Marks]]:
        sheet = self._batches.sheets.get(self._batch.id)
        for index, row in enumerate(zip(sheet.questions(), marks_of(sheet), strict=True)):
            if (run_id := self._batch.run_id(index)) not in self._done:
                yield run_id, *row

    def _hold(self, run_id: str, question: str, marks: Marks, left: float) -> Record:
        engine = self._engine
        if run_id not in self._costs:
            ask = Ask(**dict(self._batch.council) | {"budget_usd": left}, question=question)
            engine.start(ask, run_id=run_id, series=self._batch.series, marks=marks)
        elif not engine.is_running(run_id):
            engine.resume(run_id, Resume(budget_usd=left + self._costs[run_id]))
        return engine.finish(run_id)

    def _count(self, record: Record) -> None:
        self._spent += (record.cost_usd or 0) - self._costs.get(record.id, 0)
        causes = [record.error, *(seat.error and seat.error.message for seat in record.seats)]
        cause = next(filter(None, causes), None)
        failed = record.verdict in (None, "NO_QUORUM")
        self._failures = [*self._failures, cause] if failed and cause else []
