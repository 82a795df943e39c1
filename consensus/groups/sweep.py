"""One pass through a group's runs, several at a time, until it is done, paused or out of money."""

import time
from abc import ABC, abstractmethod
from collections import deque
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait

from consensus.base.fields import short_name
from consensus.base.refusal import Refusal
from consensus.base.text import dollars
from consensus.counting.blocs import NO_QUORUM
from consensus.groups.group import Standing
from consensus.groups.keeper import Keeper, Kept
from consensus.groups.row import Row
from consensus.groups.shares import Shares
from consensus.modes import retries
from consensus.requests.schema import Ask
from consensus.runs.state import RunState
from consensus.seating.draft import Draft
from consensus.store.leases import Lease
from llm_providers.budget import Need

_MOST_OPEN = 32  # with the rows that only wait for a rate limit
_MOST_FAILURES_IN_A_ROW = 10
_CHECK_S, _REPORT_S = 0.1, 1.0


class Sweep[Item: Kept](ABC):
    at_once = 8
    noun = "row"

    def __init__(self, keeper: Keeper[Item], lease: Lease) -> None:
        self._keeper, self._lease, self.engine = keeper, lease, keeper.engine
        self.item = keeper.stored.get(lease.name)
        self.group = keeper.group(self.item)
        self._settings = self.engine.settings()
        self.due: deque[Row] = deque()
        self.open: dict[Future[RunState | None], Row] = {}
        self.ended = 0
        self.began_at = self._reported_at = time.monotonic()
        self.shares = Shares(0, 0, None)
        self._pinched: set[Row] = set()  # their share was too small, so they get all that is left
        self._out_of_money = False
        self._causes: dict[str, str] = {}  # by seat, why it last failed
        self._failures = 0

    @abstractmethod
    def load(self, standing: Standing) -> None:
        """Finds the rows that are `due`."""

    @abstractmethod
    def request(self, row: Row) -> Ask: ...

    @abstractmethod
    def need(self, row: Row) -> Need | None:
        """Its share of the budget. None while it should wait."""

    @abstractmethod
    def learn_from(self, row: Row, state: RunState) -> None:
        """A row has ended, which may make others due."""

    def seconds_left(self) -> float | None:
        return None

    def draft(self, row: Row) -> Draft:
        if row.draft is None:
            self._settings = self._settings.current()
            row.draft = self.engine.draft(self.request(row), self._settings)
            # Those that begin together all pay to fill a vendor's cache, so many must follow.
            row.draft.brief.council.rereads |= (
                self.ended + len(self.open) + len(self.due) > 1.5 * self.at_once
            )
        return row.draft

    def estimate(self, row: Row) -> float:
        whole = self.draft(row).brief.estimate
        return (whole and whole.cost_usd) or 0

    def report(self, **fields: object) -> None:
        self._keeper.report(self._lease, **fields)

    def run(self) -> str | None:
        """Returns what went wrong, if anything did."""
        for run_id in self.group.under_way():
            self.engine.wait(run_id)  # only then is it known what they have left of the budget
        self.load(standing := self.group.standing(self.item.council.rounds))
        dearest = max((standing.paid[run_id] for run_id in standing.whole), default=None)
        self.shares = Shares(self.group.budget_usd, sum(standing.paid.values()), dearest)
        self.began_at = time.monotonic()
        with ThreadPoolExecutor(_MOST_OPEN) as pool:
            while self.open or self._may_go_on():
                started = self._has_room() and self._may_go_on() and self._start_next(pool)
                ended, _ = wait(self.open, 0 if started else _CHECK_S, FIRST_COMPLETED)
                for future in ended:
                    self._count(self.open.pop(future), future.result())
                if time.monotonic() > self._reported_at + _REPORT_S:
                    self._reported_at = time.monotonic()
                    news = {"problem": self._trouble(), "seconds_left": self.seconds_left()}
                    self.report(**news)
        return " ".join(filter(None, [self._why_it_stopped(), self._trouble()])) or None

    def _may_go_on(self) -> bool:
        if not self.due or self._out_of_money or self._failures >= _MOST_FAILURES_IN_A_ROW:
            return False
        return self._keeper.is_ours(self._lease)

    def _has_room(self) -> bool:
        busy = sum(not row.is_idle for row in self.open.values())
        return busy < self.at_once and len(self.open) < _MOST_OPEN

    def _start_next(self, pool: ThreadPoolExecutor) -> bool:
        row, alone, until = self.due[0], not self.open, time.monotonic() + _CHECK_S
        is_pinched = row in self._pinched
        need = self.shares.for_a_second_try(self.estimate(row)) if is_pinched else self.need(row)
        if need is None:
            return False
        grant = self.shares.budget.reserve(need, lambda: not alone and time.monotonic() > until)
        if grant is None:
            self._out_of_money |= alone
            return False
        row.grant_usd = grant
        self.open[pool.submit(self._ask, self.due.popleft(), self.draft(row), need)] = row
        return True

    def _ask(self, row: Row, draft: Draft, need: Need) -> RunState | None:
        """None if its share would not cover it."""
        cost = row.grant_usd  # unless the run says otherwise
        try:
            state = row.ask(self.group, draft)
            cost = row.added_cost(state)
            return state
        except Refusal as refusal:
            if refusal.code != "budget":
                raise
            cost = 0
            return None
        finally:
            self.shares.budget.settle(need, cost)

    def _count(self, row: Row, state: RunState | None) -> None:
        errors = {t.seat: t.error for t in retries.unfinished(state) if t.error} if state else {}
        is_short = any(error.kind == "budget" for error in errors.values())
        if state:
            cost = row.added_cost(state)
            self.shares.note(cost, wanted_usd=row.grant_usd if is_short else cost)
            row.paid_usd, row.missing = state.cost_usd or 0, list(errors)
        if state is None or is_short:
            self._out_of_money |= row in self._pinched
            self._pinched.add(row)
            self.due.appendleft(row)
            return
        self.ended += 1
        causes = {short_name(seat): error.message for seat, error in errors.items()}
        causes |= {f"A {self.noun}": state.error} if state.error and not errors else {}
        self._causes |= causes
        has_no_quorum = state.verdict and state.verdict.verdict == NO_QUORUM
        failed = causes and (state.status != "finished" or has_no_quorum)
        self._failures = self._failures + 1 if failed else 0
        self.learn_from(row, state)

    def _trouble(self) -> str | None:
        """Each cause once, for the first seat that met it."""
        seats = {cause: seat for seat, cause in reversed(self._causes.items())}
        return " ".join([f"{seat} failed: {cause}" for cause, seat in seats.items()][:3]) or None

    def _why_it_stopped(self) -> str | None:
        if self._failures >= _MOST_FAILURES_IN_A_ROW and self.due:
            return f"It stopped after {self._failures} failed {self.noun}s."
        if not self._out_of_money:
            return None
        budget = f"budget of {dollars(self.group.budget_usd)}"
        if not (spent := self.shares.spent_usd):
            return f"Its {budget} is too little for one question. Raise it."
        return (
            f"Of its {budget}, {dollars(spent)} is spent, and the rest is too little for "
            "another question. Raise it."
        )
