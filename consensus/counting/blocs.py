"""Providers' weights and their seats' votes, and the quorum, in exact arithmetic."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, lru_cache
from math import lcm

PENDING = "\0pending"  # no option can have this name
NO_QUORUM = "NO_QUORUM"
Vote = str | None  # None: it failed or abstained
Range = tuple[float, float]


@dataclass(frozen=True)
class Bloc:
    """A provider's weight, which counts once, and the votes of its seats."""

    weight: Fraction
    votes: Sequence[Vote]
    ranges: Sequence[Range | None] = ()  # for a number, beside each vote that was cast

    @property
    def share(self) -> Fraction:
        return self.weight / len(self.votes)

    @cached_property
    def voters_share(self) -> Fraction:
        """Where the weight is divided among the seats that voted."""
        return self.weight / len(self.cast) if len(self.cast) > 1 else self.weight

    @cached_property
    def cast(self) -> tuple[str, ...]:
        return tuple(vote for vote in self.votes if vote is not None and vote != PENDING)

    def assuming(self, outcome: Vote) -> Bloc:
        if PENDING not in self.votes:
            return self
        return Bloc(self.weight, [outcome if vote == PENDING else vote for vote in self.votes])


@lru_cache(maxsize=256)
def exact(weight: float) -> Fraction:
    """The decimal that the user wrote, so that 0.1 + 0.2 ties with 0.3."""
    return Fraction(str(weight))


def seated_weight(blocs: Iterable[Bloc]) -> Fraction:
    return _total(bloc.weight.as_integer_ratio() for bloc in blocs)


def voted_weight(blocs: Iterable[Bloc]) -> Fraction:
    return _total(
        (b.weight.numerator * len(b.cast), b.weight.denominator * len(b.votes)) for b in blocs
    )


def has_quorum(blocs: Sequence[Bloc]) -> bool:
    if all(len(bloc.cast) == len(bloc.votes) for bloc in blocs):
        return any(bloc.weight for bloc in blocs)
    return 2 * voted_weight(blocs) > seated_weight(blocs)


def as_whole_numbers(weights: Sequence[Fraction]) -> list[int]:
    """In the same proportions, as whole numbers are far quicker to add."""
    scale = lcm(*(weight.denominator for weight in weights))
    return [weight.numerator * (scale // weight.denominator) for weight in weights]


def in_figures(weight: Fraction) -> str:
    return f"{round(float(weight), 2):g}"


def _total(ratios: Iterable[tuple[int, int]]) -> Fraction:
    """Reduced once at the end, which is several times faster than adding Fractions."""
    above, below = 0, 1
    for numerator, denominator in ratios:
        above, below = above * denominator + numerator * below, below * denominator
    return Fraction(above, below)
