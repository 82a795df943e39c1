"""Picks the cheapest seats that could settle a verdict.

The plan affects cost alone: the caller goes on asking until `settled` says that it may stop.
"""

from collections.abc import Sequence
from fractions import Fraction
from math import lcm

from consensus.counting.blocs import PENDING, Bloc, seated_weight, voted_weight
from consensus.counting.prices import Unasked
from consensus.forms.claim.count import Stance, count, stance_of

# Past this many partial plans, those with similar progress are merged. The court never gets there.
_MOST_PLANS = 160
_STEPS = 64
_PER_SEAT = 1e-9  # among free seats, ask fewer


_Plan = tuple[float, int, int, tuple[str, ...]]  # cost, weight won, weight voting, seats


def next_wave(blocs: Sequence[Bloc], unasked: Sequence[Sequence[Unasked]]) -> list[str]:
    """`unasked[i]` lists the pending seats of `blocs[i]`."""
    plans = [_cheapest(blocs, unasked, "AGREE", "DISAGREE")]
    plans.append(_cheapest(blocs, unasked, "DISAGREE", "AGREE"))
    useful = [plan for plan in plans if plan and plan[3]]
    return list(min(useful)[3]) if useful else [seat.seat for group in unasked for seat in group]


def _cheapest(
    blocs: Sequence[Bloc], unasked: Sequence[Sequence[Unasked]], side: Stance, other: Stance
) -> _Plan | None:
    """The cheapest seats that settle it by voting `side`, even if all the rest vote `other`."""
    at_best = [bloc.assuming(side) for bloc in blocs]
    reachable = count(at_best)
    if reachable not in (side, "PARTIAL"):
        return None
    good = (side,) if reachable == side else (side, "PARTIAL")
    scale = lcm(*(bloc.share.denominator for bloc in blocs))

    def units(weight: Fraction) -> int:
        return int(weight * scale)

    def wins(bloc: Bloc, asked: int) -> int:
        rest = bloc.votes.count(PENDING) - asked
        worst = Bloc(bloc.weight, [*bloc.cast, *[side] * asked, *[other] * rest])
        return units(bloc.weight) if stance_of(worst) in good else 0

    cast = units(seated_weight(bloc for bloc in at_best if stance_of(bloc)))
    to_win = cast // 2 + 1 if reachable == side else (cast + 1) // 2
    to_vote = max(0, units(seated_weight(blocs)) // 2 + 1 - units(voted_weight(blocs)))
    plans: dict[tuple[int, int], _Plan] = {(0, 0): (0.0, 0, 0, ())}
    for bloc, group in zip(blocs, unasked, strict=True):
        cheap_first = sorted(group, key=lambda seat: seat.price)
        extended: dict[tuple[int, int], _Plan] = {}
        for asked in range(len(group) + 1):
            price = sum(seat.price + _PER_SEAT for seat in cheap_first[:asked])
            names = tuple(seat.seat for seat in cheap_first[:asked])
            gain, turnout = wins(bloc, asked), units(bloc.share) * asked
            for cost, won, voting, seats in plans.values():
                now_won, now_voting = min(won + gain, to_win), min(voting + turnout, to_vote)
                rival = extended.get((now_won, now_voting))
                if rival is None or cost + price < rival[0]:
                    extended[now_won, now_voting] = cost + price, now_won, now_voting, seats + names
        plans = extended if len(extended) <= _MOST_PLANS else _thinned(extended, to_win + to_vote)
    return plans.get((to_win, to_vote))


def _thinned(plans: dict[tuple[int, int], _Plan], goal: int) -> dict[tuple[int, int], _Plan]:
    """Keeps the best value at each step of progress, and the furthest plan, which can finish."""
    dearest_first = sorted(plans, key=lambda progress: -plans[progress][0] / (sum(progress) + 1))
    best = {sum(progress) * _STEPS // goal: progress for progress in dearest_first}
    return {progress: plans[progress] for progress in (*best.values(), max(plans, key=sum))}
