"""One pass through a batch's rows, a few at a time, until it is done, paused or out of money."""

import time
from collections import deque
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait

import sqlalchemy as sa

from consensus.base.fields import short_name
from consensus.base.refusal import Refusal
from consensus.base.text import dollars
from consensus.batches import ledger, pace
from consensus.batches.batch import AT_ONCE, Batches
from consensus.batches.columns import marks_of
from consensus.batches.row import Row
from consensus.groups.shares import Shares
from consensus.records.record import Record
from consensus.requests.schema import Ask
from consensus.store.leases import Lease
from consensus.store.tables import runs
from llm_providers.budget import Need

_MOST_OPEN = 32  # with the rows that only wait for a rate limit
_MOST_FAILURES_IN_A_ROW = 10
_CHECK_S, _REPORT_S = 0.1, 1.0


class Sweep:
    def __init__(self, batches: Batches, lease: Lease) -> None:
        self._batches, self._lease, self._engine = batches, lease, batches.engine
        self._batch = batches.stored.get(lease.name)
        self._group = batches.group(self._batch)
        self._due: deque[Row] = deque()
        self._open: dict[Future[Record | None], Row] = {}
        self._pinched: set[Row] = set()  # their share was too small, so they get all that is left
        self._out_of_money = False
        self._causes: dict[str, str] = {}  # by seat, why it last failed
        self._failures = self._ended = 0
        self._models: list[str] = []
        self._shares = self._load()
        self._began_at = self._reported_at = time.monotonic()

    def run(self) -> str | None:
        """Returns what went wrong, if anything did."""
        with ThreadPoolExecutor(_MOST_OPEN) as pool:
            while self._open or self._may_go_on():
                started = self._has_room() and self._may_go_on() and self._start_next(pool)
                ended, _ = wait(self._open, 0 if started else _CHECK_S, FIRST_COMPLETED)
                for future in ended:
                    self._count(self._open.pop(future), future.result())
                if time.monotonic() > self._reported_at + _REPORT_S:
                    self._reported_at = time.monotonic()
                    news = {"problem": self._trouble(), "seconds_left": self._seconds_left()}
                    self._batches.report(self._lease, **news)
        return " ".join(filter(None, [self._why_it_stopped(), self._trouble()])) or None

    def _load(self) -> Shares:
        """Finds the rows that are due, and what the others have left for them."""
        batch, database = self._batch, self._engine.database
        for run_id in self._group.under_way():
            self._engine.wait(run_id)  # only then is it known what they have left of the budget
        query = sa.select(runs.c.id, runs.c.status, runs.c.verdict, runs.c.cost_usd)
        stored = database.rows(query.where(runs.c.series == batch.series))
        paid = {run.id: run.cost_usd or 0.0 for run in stored}
        missing = ledger.missing_seats(database, batch.series, batch.council.rounds)
        whole = {run.id for run in stored if run.status == "finished"} - missing.keys()
        sheet = self._batches.sheets.get(batch.id)
        rows = [
            Row(run_id, question, marks, paid.get(run_id), missing.get(run_id, []))
            for index, (question, marks) in enumerate(
                zip(sheet.questions(), marks_of(sheet, batch.council), strict=True)
            )
            if (run_id := batch.run_id(index)) not in whole
        ]
        # These go last, or rows that always fail would stop every pass before the rest.
        failed = {run.id for run in stored if run.verdict == "NO_QUORUM"}
        self._due = deque(sorted(rows, key=lambda row: row.run_id in failed))
        asked = {seat.partition("#")[0] for row in rows for seat in row.missing or batch.models}
        self._models = [model for model in batch.models if model in asked] * batch.council.rounds
        dearest = max((paid[run_id] for run_id in whole), default=None)
        return Shares(self._group.budget_usd, sum(paid.values()), dearest)

    def _may_go_on(self) -> bool:
        if not self._due or self._out_of_money or self._failures >= _MOST_FAILURES_IN_A_ROW:
            return False
        return self._batches.is_ours(self._lease)

    def _has_room(self) -> bool:
        busy = sum(not row.is_idle for row in self._open.values())
        return busy < AT_ONCE and len(self._open) < _MOST_OPEN

    def _start_next(self, pool: ThreadPoolExecutor) -> bool:
        row, alone, until = self._due[0], not self._open, time.monotonic() + _CHECK_S
        if (need := self._need(row)) is None:
            return False
        grant = self._shares.budget.reserve(need, lambda: not alone and time.monotonic() > until)
        if grant is None:
            self._out_of_money |= alone
            return False
        row.grant_usd = grant
        self._open[pool.submit(self._ask, self._due.popleft(), need)] = row
        return True

    def _request(self, row: Row) -> Ask:
        return Ask(**dict(self._batch.council), question=row.question)

    def _estimate(self, row: Row) -> float:
        """Of what the row still lacks."""
        whole = self._engine.draft(self._request(row)).brief.estimate
        usual = self._batch.row_usd
        share = sum(map(self._batch.usd_of, row.missing)) / usual if row.missing and usual else 1
        return share * ((whole and whole.cost_usd) or 0)

    def _need(self, row: Row) -> Need | None:
        """None while it waits to see what the first row costs."""
        shares, estimate, due = self._shares, self._estimate(row), len(self._due)
        if row in self._pinched:
            return shares.for_a_second_try(estimate)
        under_way = self._open.values()
        if shares.wants_a_trial(estimate, due) and not any(other.is_idle for other in under_way):
            return None if under_way else shares.for_a_trial(estimate)
        return shares.for_a_row(estimate, due, [other.grant_usd for other in under_way])

    def _ask(self, row: Row, need: Need) -> Record | None:
        """None if its share would not cover it."""
        cost = row.grant_usd  # unless the record says otherwise
        try:
            record = row.ask(self._group, self._request(row))
            cost = row.added_cost(record)
            return record
        except Refusal as refusal:
            if refusal.code != "budget":
                raise
            cost = 0
            return None
        finally:
            self._shares.budget.settle(need, cost)

    def _count(self, row: Row, record: Record | None) -> None:
        errors = {seat.id: seat.error for seat in record.seats if seat.error} if record else {}
        is_short = any(error.kind == "budget" for error in errors.values())
        if record:
            cost = row.added_cost(record)
            self._shares.note(cost, wanted_usd=row.grant_usd if is_short else cost)
            row.paid_usd, row.missing = record.cost_usd or 0, list(errors)
        if record is None or is_short:
            self._out_of_money |= row in self._pinched
            self._pinched.add(row)
            self._due.appendleft(row)
            return
        self._ended += 1
        causes = {short_name(seat): error.message for seat, error in errors.items()}
        causes |= {"A row": record.error} if record.error else {}
        self._causes |= causes
        failed = causes and record.verdict in (None, "NO_QUORUM")
        self._failures = self._failures + 1 if failed else 0

    def _seconds_left(self) -> float | None:
        return pace.seconds_left(
            self._engine.settings(),
            [] if self._batch.council.thrift else self._models,  # thrift may not ask the slow ones
            began_at=self._began_at,
            ended=self._ended if self._ended >= AT_ONCE else 0,  # the first rows end together
            left=len(self._due) + len(self._open),
        )

    def _trouble(self) -> str | None:
        """Each cause once, for the first seat that met it."""
        seats = {cause: seat for seat, cause in reversed(self._causes.items())}
        return " ".join([f"{seat} failed: {cause}" for cause, seat in seats.items()][:3]) or None

    def _why_it_stopped(self) -> str | None:
        if self._failures >= _MOST_FAILURES_IN_A_ROW and self._due:
            return f"It stopped after {self._failures} failed rows."
        if not self._out_of_money:
            return None
        budget = f"budget of {dollars(self._batch.council.budget_usd)}"
        if not (spent := self._shares.spent_usd):
            return f"Its {budget} is too little for one question. Raise it."
        return (
            f"Of its {budget}, {dollars(spent)} is spent, and the rest is too little for "
            "another question. Raise it."
        )
