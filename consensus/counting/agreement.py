"""How much more raters agree than chance would have them. A missing vote is no dissent."""

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence

Units = Iterable[tuple[Sequence[str], int]]  # the votes cast on a row, and how many rows had them


def alpha(units: Units, *, numbers: bool = False) -> float | None:
    """Krippendorff's, for categories or on an interval scale. None if all votes are the same."""
    spread = _squared_gaps if numbers else _unlike_pairs
    everyone, within = Counter[str](), 0.0
    for votes, times in units:
        if len(votes) > 1:
            within += times * spread(held := Counter(votes)) / (len(votes) - 1)
            for vote, number in held.items():
                everyone[vote] += times * number
    return 1 - (everyone.total() - 1) * within / spread(everyone) if len(everyone) > 1 else None


def kappa[Vote: Hashable](pairs: Mapping[tuple[Vote, Vote], int]) -> float | None:
    """Cohen's, from how often each pair of votes was given."""
    first, second = Counter[Vote](), Counter[Vote]()
    for (one, other), times in pairs.items():
        first[one] += times
        second[other] += times
    rows, same = first.total(), sum(times for (one, other), times in pairs.items() if one == other)
    by_chance = sum(times * second[vote] for vote, times in first.items())
    return (same * rows - by_chance) / (rows**2 - by_chance) if rows**2 > by_chance else None


def _unlike_pairs(votes: Counter[str]) -> float:
    return votes.total() ** 2 - sum(number**2 for number in votes.values())


def _squared_gaps(votes: Counter[str]) -> float:
    mean = sum(float(vote) * number for vote, number in votes.items()) / votes.total()
    return 2 * votes.total() * sum(n * (float(vote) - mean) ** 2 for vote, n in votes.items())
