"""The cheapest seats that could settle a claim, on whichever side that costs less."""

from collections.abc import Sequence
from fractions import Fraction

from consensus.counting.blocs import PENDING, Bloc, seated_weight
from consensus.counting.thrift import Unasked, Wave, cheapest_wave, everyone
from consensus.forms.claim.count import Stance, count, stance_of


def next_wave(blocs: Sequence[Bloc], unasked: Sequence[Sequence[Unasked]]) -> list[str]:
    waves = [_cheapest(blocs, unasked, "AGREE", "DISAGREE")]
    waves.append(_cheapest(blocs, unasked, "DISAGREE", "AGREE"))
    best = min(filter(None, waves), default=None)
    return list(best.seats) if best else everyone(unasked)


def _cheapest(
    blocs: Sequence[Bloc], unasked: Sequence[Sequence[Unasked]], side: Stance, other: Stance
) -> Wave | None:
    """Those that settle it by voting `side`, even if all the rest vote `other`."""
    at_best = [bloc.assuming(side) for bloc in blocs]
    reachable = count(at_best)
    if reachable not in (side, "PARTIAL"):
        return None
    good = (side,) if reachable == side else (side, "PARTIAL")

    def wins(bloc: Bloc, asked: int) -> Fraction:
        rest = bloc.votes.count(PENDING) - asked
        worst = Bloc(bloc.weight, [*bloc.cast, *[side] * asked, *[other] * rest])
        return bloc.weight if stance_of(worst) in good else Fraction(0)

    cast = seated_weight(bloc for bloc in at_best if stance_of(bloc))
    return cheapest_wave(blocs, unasked, wins, cast / 2, strictly=reachable == side)
