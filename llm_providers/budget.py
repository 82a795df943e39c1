"""A ceiling on spending. Work reserves the most that it can cost, and settles when it ends."""

import threading
from collections.abc import Callable
from dataclasses import dataclass

_CHECK_S = 0.05


@dataclass(frozen=True, eq=False)
class Need:
    """What one piece of work asks for, in dollars. It must keep within what it is granted."""

    least: float  # with less, it is not worth starting
    enough: float  # rather than take less, it waits for others to settle
    most: float  # more would be of no use


class Budget:
    """Shared by the calls of a run, or by the runs of a batch. Any thread may use it."""

    def __init__(self, limit_usd: float, spent_usd: float = 0) -> None:
        self.limit_usd = limit_usd
        self._spent = spent_usd
        self._expected: set[Need] = set()
        self._held: dict[Need, float] = {}
        self._changed = threading.Condition()

    @property
    def is_kept(self) -> bool:
        """Some spending is allowed, and work that could not be bounded has not gone over."""
        return self.limit_usd > 0 and self._spent <= self.limit_usd

    def expect(self, *needs: Need) -> None:
        """Says what is about to be reserved, so that the first to come leaves room for the rest."""
        with self._changed:
            self._expected.update(needs)

    def reserve(self, need: Need, given_up: Callable[[], bool] = lambda: False) -> float | None:
        """Waits for a grant. None if no other work is left to free one, or the caller gives up."""
        with self._changed:
            self._expected.add(need)
            while self._held and need.enough > self._free() and not given_up():
                self._changed.wait(_CHECK_S)
            free, wanted = self._free(), sum(other.enough for other in self._expected)
            self._expected.discard(need)
            self._changed.notify_all()
            if free < need.least or given_up():
                return None
            share = free * need.enough / wanted if wanted else free
            self._held[need] = grant = min(free, need.most, max(need.enough, share))
            return grant

    def extend(self, need: Need, more_usd: float) -> bool:
        """Adds to a grant if there is room now. Two that both waited for more would never end."""
        with self._changed:
            if fits := need in self._held and more_usd <= self._free():
                self._held[need] += more_usd
            return fits

    def settle(self, need: Need, cost_usd: float = 0) -> None:
        """Counts what the work cost, and frees the rest. It also withdraws work never begun."""
        with self._changed:
            self._expected.discard(need)
            self._held.pop(need, None)
            self._spent += cost_usd
            self._changed.notify_all()

    def _free(self) -> float:
        return max(0.0, self.limit_usd - self._spent - sum(self._held.values()))
