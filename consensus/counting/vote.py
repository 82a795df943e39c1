"""The weighted median at both levels, the quorum and the early verdict, in exact arithmetic."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, lru_cache
from typing import Literal

Stance = Literal["AGREE", "DISAGREE", "PARTIAL"]
Verdict = Literal["AGREE", "DISAGREE", "PARTIAL", "NO_QUORUM"]
Vote = Stance | Literal["PENDING"] | None  # None: it failed or abstained
STANCES: tuple[Stance, ...] = ("AGREE", "PARTIAL", "DISAGREE")


@dataclass(frozen=True)
class Bloc:
    """A provider's weight, which counts once, and the votes of its seats."""

    weight: Fraction
    votes: Sequence[Vote]

    @property
    def share(self) -> Fraction:
        return self.weight / len(self.votes)

    @cached_property
    def cast(self) -> list[Stance]:
        return [vote for vote in self.votes if vote is not None and vote != "PENDING"]

    @cached_property
    def stance(self) -> Stance | None:
        return median({stance: self.cast.count(stance) for stance in STANCES})

    def assuming(self, outcome: Vote) -> Bloc:
        if "PENDING" not in self.votes:
            return self
        return Bloc(self.weight, [outcome if vote == "PENDING" else vote for vote in self.votes])


@lru_cache(maxsize=256)
def exact(weight: float) -> Fraction:
    """The decimal that the user wrote, so that 0.1 + 0.2 ties with 0.3."""
    return Fraction(str(weight))


def median(held: Mapping[Stance, Fraction] | Mapping[Stance, int]) -> Stance | None:
    cast = sum(held.values())
    if not cast:
        return None
    if 2 * held.get("AGREE", 0) > cast:
        return "AGREE"
    return "DISAGREE" if 2 * held.get("DISAGREE", 0) > cast else "PARTIAL"


def weight_by_stance(blocs: Sequence[Bloc]) -> dict[Stance, Fraction]:
    return {stance: seated_weight(b for b in blocs if b.stance == stance) for stance in STANCES}


def seated_weight(blocs: Iterable[Bloc]) -> Fraction:
    return _total(bloc.weight.as_integer_ratio() for bloc in blocs)


def voted_weight(blocs: Iterable[Bloc]) -> Fraction:
    return _total(
        (b.weight.numerator * len(b.cast), b.weight.denominator * len(b.votes)) for b in blocs
    )


def count(blocs: Sequence[Bloc]) -> Verdict:
    """The verdict if no more votes come."""
    if 2 * voted_weight(blocs) <= seated_weight(blocs):
        return "NO_QUORUM"
    return median(weight_by_stance(blocs)) or "NO_QUORUM"


def settled(blocs: Sequence[Bloc]) -> Verdict | None:
    """The verdict, once nothing that the pending seats could do would change it or its name."""
    verdict = unshakable(blocs)
    if verdict != "PARTIAL":
        return verdict
    # These two are the extremes: one adds most to PARTIAL's share, and the other takes most away.
    names = {is_split([bloc.assuming(vote) for bloc in blocs]) for vote in ("PARTIAL", "AGREE")}
    return verdict if len(names) == 1 else None


def unshakable(blocs: Sequence[Bloc]) -> Verdict | None:
    """As `settled`, but the pending seats might still turn "partly true" into "split", or back."""
    verdict = count(blocs)
    for outcome in ("AGREE", "DISAGREE"):
        if count([bloc.assuming(outcome) for bloc in blocs]) != verdict:
            return None
    return verdict


def is_split(blocs: Sequence[Bloc]) -> bool:
    """Whether a PARTIAL result means "the seats disagree" rather than "partly true"."""
    partial = sum(bloc.share * bloc.cast.count("PARTIAL") for bloc in blocs)
    return 2 * partial <= voted_weight(blocs)


def _total(ratios: Iterable[tuple[int, int]]) -> Fraction:
    """Reduced once at the end, which is several times faster than adding Fractions."""
    above, below = 0, 1
    for numerator, denominator in ratios:
        above, below = above * denominator + numerator * below, below * denominator
    return Fraction(above, below)
