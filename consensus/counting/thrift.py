"""Picks the cheapest seats that could settle a verdict.

The plan affects cost alone: the caller goes on asking until its form says that it may stop.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from math import lcm
from typing import NamedTuple

from consensus.counting.blocs import Bloc, seated_weight, voted_weight

# Past this many partial plans, those with similar progress are merged. The court never gets there.
_MOST_PLANS = 160
_STEPS = 64
_PER_SEAT = 1e-9  # among free seats, ask fewer

_Partial = tuple[float, tuple[str, ...]]  # its cost and its seats
_Plans = dict[tuple[int, int], _Partial]  # by the weight won and the weight voting


@dataclass(frozen=True)
class Unasked:
    seat: str
    price: float


class Wave(NamedTuple):
    cost: float
    seats: tuple[str, ...]


def unknown_as_dearest(prices: Mapping[str, float | None]) -> dict[str, float]:
    dearest = max(filter(None, prices.values()), default=1.0)
    return {name: dearest if price is None else price for name, price in prices.items()}


def everyone(unasked: Sequence[Sequence[Unasked]]) -> list[str]:
    return [each.seat for group in unasked for each in group]


def cheapest_wave(
    blocs: Sequence[Bloc],
    unasked: Sequence[Sequence[Unasked]],
    gain: Callable[[Bloc, int], Fraction],
    needed: Fraction,
    *,
    strictly: bool = True,
) -> Wave | None:
    """The cheapest seats that make a quorum, and whose gains pass what is `needed`.

    `unasked[i]` lists the pending seats of `blocs[i]`, and `gain` is told how many are asked.
    """
    gains = [
        [gain(bloc, asked) for asked in range(len(group) + 1)]
        for bloc, group in zip(blocs, unasked, strict=True)
    ]
    weights = [needed, *(bloc.share for bloc in blocs), *(each for row in gains for each in row)]
    scale = lcm(*(weight.denominator for weight in weights))

    def units(weight: Fraction) -> int:
        return int(weight * scale)

    to_win = max(0, units(needed) + strictly)
    to_vote = max(0, units(seated_weight(blocs)) // 2 + 1 - units(voted_weight(blocs)))
    plans: _Plans = {(0, 0): (0.0, ())}
    for bloc, group, row in zip(blocs, unasked, gains, strict=True):
        cheap_first = sorted(group, key=lambda seat: seat.price)
        extended: _Plans = {}
        for asked, gained in enumerate(map(units, row)):
            price = sum(seat.price + _PER_SEAT for seat in cheap_first[:asked])
            names = tuple(seat.seat for seat in cheap_first[:asked])
            turnout = units(bloc.share) * asked
            for (won, voting), (cost, seats) in plans.items():
                progress = min(won + gained, to_win), min(voting + turnout, to_vote)
                rival = extended.get(progress)
                if rival is None or cost + price < rival[0]:
                    extended[progress] = cost + price, seats + names
        plans = extended if len(extended) <= _MOST_PLANS else _thinned(extended, to_win + to_vote)
    found = plans.get((to_win, to_vote))
    return Wave(*found) if found and found[1] else None


def _thinned(plans: _Plans, goal: int) -> _Plans:
    """Keeps the best value at each step of progress, and the furthest plan, which can finish."""
    dearest_first = sorted(plans, key=lambda progress: -plans[progress][0] / (sum(progress) + 1))
    best = {sum(progress) * _STEPS // goal: progress for progress in dearest_first}
    return {progress: plans[progress] for progress in (*best.values(), max(plans, key=sum))}
