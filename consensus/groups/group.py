"""A group: ordinary runs that belong together, under one budget."""

from dataclasses import dataclass

from consensus.engine import Engine
from consensus.requests.schema import Ask
from consensus.runs.marks import Marks
from consensus.store import spending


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
        self, ask: Ask, share_usd: float, run_id: str = "", marks: Marks | None = None
    ) -> str:
        """Its share of the budget is the run's own budget."""
        ask = ask.model_copy(update={"budget_usd": share_usd})
        return self.engine.start(ask, run_id=run_id, series=self.series, marks=marks)

    def under_way(self) -> list[str]:
        """The runs whose cost is not known yet. They may outlast whatever began them."""
        return list(filter(self.engine.is_going, self.engine.store.running(self.series)))

    def delete(self) -> None:
        for run_id in self.under_way():
            self.engine.cancel(run_id)
        self.engine.store.delete_series(self.series)
