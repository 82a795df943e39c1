"""How a group's budget is shared among rows that go at once. A row's share is its run's own budget.

A reply that is cut short for want of money is paid for and useless. So shares are generous, and
under a tight budget fewer rows go at once.
"""

from llm_providers.budget import Budget, Need

# Times a row's estimate: what lets all its calls go at once, and all write to their limit.
_ENOUGH, _AMPLE = 3, 40
_SNUG = 2.2  # with which they go at once, but may write only twice as much as is usual
_SHARES = 16


class Shares:
    def __init__(self, limit_usd: float, spent_usd: float, dearest_usd: float | None) -> None:
        self.budget = Budget(limit_usd, spent_usd)
        self.spent_usd = spent_usd
        self._dearest = dearest_usd  # None until a row has shown what rows really cost

    @property
    def _left(self) -> float:
        return max(0, self.budget.limit_usd - self.spent_usd)

    def wants_a_trial(self, estimate: float, due: int) -> bool:
        """Whether one row should go ahead alone, with ample money, to show what rows cost."""
        return self._dearest is None and self._left / min(_SHARES, due) < _AMPLE * estimate

    def for_a_trial(self, estimate: float) -> Need:
        return Need(estimate, estimate, _AMPLE * estimate)

    def for_a_second_try(self, estimate: float) -> Need:
        """All that is left, once the other rows have ended."""
        return Need(estimate, self.budget.limit_usd, self.budget.limit_usd)

    def for_a_row(self, estimate: float, due: int, held: list[float]) -> Need:
        """`held` are the shares of the rows under way."""
        # If the money will run out anyway, it stops before a row that only some seats would get.
        runs_out = self.spent_usd > 0 and self._left < estimate * due
        enough = max(_ENOUGH * estimate, 2 * (self._dearest or 0), self._left / _SHARES / 4)
        share = (self._left - sum(held)) / min(due, max(_SHARES // 2, _SHARES - len(held)))
        return Need(estimate * (2 if runs_out else 1), enough, max(enough, share))

    def for_a_claim(self, estimate: float, expected: int, held: list[float]) -> Need:
        """Someone is waiting, so all that are `expected` should have room to go at once."""
        share = (self._left - sum(held)) / max(1, expected)
        return Need(estimate, _SNUG * estimate, max(_SNUG * estimate, share))

    def note(self, cost_usd: float, *, wanted_usd: float) -> None:
        """`wanted_usd` is what the row took, or what proved too little for it."""
        self.spent_usd += cost_usd
        self._dearest = max(self._dearest or 0, wanted_usd)
