"""How far a share that was seen in a few trials can be trusted."""

from math import sqrt

from consensus.base.schema import Data

_Z = 1.96


def wilson(wins: float, trials: float) -> tuple[float, float]:
    """The 95% Wilson score interval."""
    if not trials:
        return 0.0, 1.0
    centre = wins + _Z**2 / 2
    spread = _Z * sqrt(max(0, wins * (trials - wins)) / trials + _Z**2 / 4)
    return max(0.0, (centre - spread) / (trials + _Z**2)), min(
        1.0, (centre + spread) / (trials + _Z**2)
    )


class Rate(Data):
    wins: float
    contests: int
    rate: float | None
    low: float
    high: float

    @classmethod
    def of(cls, wins: float, contests: int) -> Rate:
        low, high = wilson(wins, contests)
        rate = wins / contests if contests else None
        return cls(wins=round(wins, 2), contests=contests, rate=rate, low=low, high=high)

    @property
    def words(self) -> str:
        return f"{self.rate or 0:.1%} ({self.low:.1%} to {self.high:.1%})"
