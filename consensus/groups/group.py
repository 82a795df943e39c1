"""A group: ordinary runs that belong together, under one budget."""

from dataclasses import dataclass, replace

import sqlalchemy as sa

from consensus.engine import Engine
from consensus.groups.gaps import missing_seats
from consensus.runs.marks import Marks
from consensus.seating.draft import Draft, check_budget
from consensus.store import spending
from consensus.store.tables import runs


@dataclass
class Standing:
    """Of the runs that a group has begun, by id."""

    paid: dict[str, float]
    missing: dict[str, list[str]]  # the seats that failed in those that have ended
    whole: set[str]  # those that have finished, and lack no seat
    without_quorum: set[str]


@dataclass
class Group:
    engine: Engine
    series: str  # what its runs are stored under
    budget_usd: float
    since: float = 0  # runs begun before this don't count toward the budget

    @property
    def spent_usd(self) -> float:
        """By the runs that have ended."""
        return spending.spent_since(self.engine.database, self.series, self.since)

    @property
    def left_usd(self) -> float:
        return max(0, self.budget_usd - self.spent_usd)

    def start(
        self, draft: Draft, share_usd: float, run_id: str = "", marks: Marks | None = None
    ) -> str:
        """Its share of the budget is the run's own budget."""
        brief = draft.brief
        brief.council.budget_usd, brief.default_budget = share_usd, False
        if not draft.refusal or draft.refusal.code == "budget":
            check_budget(brief.estimate.cost_usd if brief.estimate else None, share_usd)
            draft = replace(draft, refusal=None)
        return self.engine.launch(draft, run_id, self.series, marks)

    def standing(self, rounds: int) -> Standing:
        query = sa.select(*runs.c["id", "status", "verdict", "cost_usd"])
        stored = self.engine.database.rows(query.where(runs.c.series == self.series))
        missing = missing_seats(self.engine.database, self.series, rounds)
        return Standing(
            paid={run.id: run.cost_usd or 0.0 for run in stored},
            missing=missing,
            whole={run.id for run in stored if run.status == "finished"} - missing.keys(),
            without_quorum={run.id for run in stored if run.verdict == "NO_QUORUM"},
        )

    def under_way(self) -> list[str]:
        """The runs whose cost is not known yet. They may outlast whatever began them."""
        return list(filter(self.engine.is_going, self.engine.store.running(self.series)))

    def delete(self) -> None:
        for run_id in self.under_way():
            self.engine.cancel(run_id)
        self.engine.store.delete_series(self.series)
