"""Balanced reading orders, and the Borda count of the rankings that come back."""

import random
from collections import defaultdict
from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import NamedTuple


class Preference(NamedTuple):
    tiers: Sequence[Sequence[str]]  # best first; those in one tier are tied
    shown: int  # how many answers the reviewer read, which it may not all have ranked


class Placing(NamedTuple):
    seat: str
    score: Fraction
    ballots: int
    place: int
    tied: bool


def reading_orders(seats: Sequence[str], seed: str) -> dict[str, list[str]]:
    """For each seat, all the others, so that every answer holds every position once."""
    ring = random.Random(seed).sample(list(seats), len(seats))
    return {seat: ring[index + 1 :] + ring[:index] for index, seat in enumerate(ring)}


def tally(ballots: Iterable[Preference]) -> list[Placing]:
    """A score is the share of its rivals that an answer beat, on the ballots that ranked it."""
    points: dict[str, list[Fraction]] = defaultdict(list)
    for tiers, shown in ballots:
        below = shown
        for tier in tiers:
            below -= len(tier)
            for seat in tier:
                points[seat].append((below + Fraction(len(tier) - 1, 2)) / (shown - 1))
    scores = {seat: sum(won, Fraction(0)) / len(won) for seat, won in points.items()}
    best_first = sorted(scores.values(), reverse=True)
    return [
        Placing(
            seat, score, len(points[seat]), best_first.index(score) + 1, best_first.count(score) > 1
        )
        for seat, score in sorted(scores.items(), key=lambda pair: (-pair[1], pair[0]))
    ]
