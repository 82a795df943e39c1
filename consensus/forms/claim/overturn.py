"""The fewest seats that would have to vote differently for another verdict."""

from collections.abc import Sequence
from fractions import Fraction
from math import lcm

from consensus.counting.blocs import Bloc
from consensus.forms.claim.count import Stance, count, stance_of, weight_by_stance


def seats_to_overturn(blocs: Sequence[Bloc]) -> int | None:
    verdict = count(blocs)
    if verdict == "NO_QUORUM":
        return None
    held = weight_by_stance(blocs)
    half = sum(held.values(), Fraction(0)) / 2
    if verdict != "PARTIAL":
        leaving = [
            (bloc.cast.count(verdict) - len(bloc.cast) // 2, bloc.weight)
            for bloc in blocs
            if stance_of(bloc) == verdict
        ]
        return _fewest(leaving, held[verdict] - half, strictly=False)

    def joining(side: Stance) -> int:
        moves = [
            (len(bloc.cast) // 2 + 1 - bloc.cast.count(side), bloc.weight)
            for bloc in blocs
            if stance_of(bloc) not in (side, None)
        ]
        return _fewest(moves, half - held[side], strictly=True)

    return min(joining("AGREE"), joining("DISAGREE"))


def _fewest(moves: Sequence[tuple[int, Fraction]], needed: Fraction, *, strictly: bool) -> int:
    """A knapsack: each move takes some seats and shifts some weight."""
    scale = lcm(needed.denominator, *(weight.denominator for _, weight in moves))
    most_shifted = [0] * (sum(seats for seats, _ in moves) + 1)
    for seats, weight in moves:
        shift = int(weight * scale)
        for used in range(len(most_shifted) - 1, seats - 1, -1):
            most_shifted[used] = max(most_shifted[used], most_shifted[used - seats] + shift)
    target = int(needed * scale) + strictly
    return next(used for used, shifted in enumerate(most_shifted) if shifted >= target)
