"""The weighted median of the seats' estimates, and the range of their pooled distributions."""

import math
from bisect import bisect_left
from collections.abc import Sequence
from decimal import Decimal
from statistics import NormalDist
from typing import NamedTuple

from consensus.counting.blocs import Bloc, Range, as_whole_numbers, has_quorum

_TAIL = 0.1  # beyond each end of a range
_NORMAL = NormalDist()
_TO_THE_END = _NORMAL.inv_cdf(1 - _TAIL)  # in standard deviations


class _Guess(NamedTuple):
    estimate: float
    weight: int
    low: float
    high: float

    def chance_below(self, value: float) -> float:
        """Each side is half of a normal curve, which ends its range at the 10th or 90th."""
        reach = self.estimate - self.low if value < self.estimate else self.high - self.estimate
        if not reach:
            return float(value >= self.estimate)
        return _NORMAL.cdf(_TO_THE_END * (value - self.estimate) / reach)


def median(blocs: Sequence[Bloc]) -> float | None:
    """None without a quorum."""
    return _median_of(_guesses(blocs)) if has_quorum(blocs) else None


def extremes(blocs: Sequence[Bloc]) -> list[float | None]:
    """The lowest and the highest that the pending seats could make it."""
    return [median([bloc.assuming(vote) for bloc in blocs]) for vote in ("-inf", "inf")]


def pooled_range(blocs: Sequence[Bloc]) -> Range | None:
    if (middle := median(blocs)) is None:
        return None
    guesses = _guesses(blocs)
    low, high = _percentile(guesses, _TAIL), _percentile(guesses, 1 - _TAIL)
    if high > low:  # more digits would claim a precision that nobody gave
        digits = 2 - math.floor(math.log10(high - low))
        given = {value for guess in guesses for value in (guess.low, guess.high)}
        low, high = (end if end in given else _rounded(end, digits) for end in (low, high))
    return min(low, middle), max(high, middle)


def seats_to_leave(blocs: Sequence[Bloc], bounds: Range) -> int:
    """The fewest seats whose other estimates would take the median out of these bounds."""

    def to_pass(bound: float, way: int) -> int:
        guesses = _guesses(blocs)
        behind = [n for n, guess in enumerate(guesses) if way * guess.estimate <= way * bound]
        heaviest_first = sorted(behind, key=lambda n: (-guesses[n].weight, way * guesses[n][0]))
        for moved, index in enumerate(heaviest_first, 1):
            guesses[index] = guesses[index]._replace(estimate=way * math.inf)
            if way * _median_of(guesses) > way * bound:
                return moved
        return len(guesses)

    return min(to_pass(bounds[0], -1), to_pass(bounds[1], 1))


def _guesses(blocs: Sequence[Bloc]) -> list[_Guess]:
    guesses = []
    for bloc, share in zip(blocs, as_whole_numbers([b.voters_share for b in blocs]), strict=True):
        ranges = bloc.ranges or [None] * len(bloc.cast)
        for estimate, range_ in zip(map(float, bloc.cast), ranges, strict=True):
            if share:
                guesses.append(_Guess(estimate, share, *(range_ or (estimate, estimate))))
    return guesses


def _median_of(guesses: Sequence[_Guess]) -> float:
    ordered, total, below = sorted(guesses), sum(guess.weight for guess in guesses), 0
    for index, guess in enumerate(ordered):
        below += guess.weight
        if 2 * below > total:
            return guess.estimate
        if 2 * below == total:  # in decimals, so that 0.1 and 0.2 give 0.15
            ends = (Decimal(repr(each.estimate)) for each in ordered[index : index + 2])
            return float(sum(ends) / 2)
    raise AssertionError("a quorum has weight")


def _percentile(guesses: Sequence[_Guess], share: float) -> float:
    total = sum(guess.weight for guess in guesses)

    def excess(value: float) -> float:
        return sum(g.weight / total * g.chance_below(value) for g in guesses) - share

    # It lies between the seats' own ends, which may be orders of magnitude apart.
    knots = sorted({value for guess in guesses for value in (guess.low, guess[0], guess.high)})
    index = min(len(knots) - 1, bisect_left(knots, -1e-9, key=excess))
    below, above = knots[max(0, index - 1)], knots[index]
    if excess(above) > 1e-9:
        while not math.isclose(below, above, rel_tol=1e-9, abs_tol=1e-300):
            middle = (below + above) / 2
            below, above = (middle, above) if excess(middle) < 0 else (below, middle)
    return above


def _rounded(value: float, digits: int) -> float:
    """A low end that is far smaller than the range's width keeps two digits of its own."""
    own = 1 - math.floor(math.log10(abs(value))) if value else digits
    return round(value, max(digits, own))
