"""The weighted median at both levels, and the early verdict, in exact arithmetic."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import lru_cache
from typing import Literal

from consensus.counting.blocs import Bloc, has_quorum, seated_weight, voted_weight

Stance = Literal["AGREE", "DISAGREE", "PARTIAL"]
Verdict = Literal["AGREE", "DISAGREE", "PARTIAL", "NO_QUORUM"]
STANCES: tuple[Stance, ...] = ("AGREE", "PARTIAL", "DISAGREE")
SIDES = {True: "AGREE", False: "DISAGREE"}  # the right answer, by how a claim turned out
LEANINGS = {"AGREE": 1.0, "DISAGREE": -1.0, "PARTIAL": 0.0}


def median(held: Mapping[Stance, Fraction] | Mapping[Stance, int]) -> Stance | None:
    cast = sum(held.values())
    if not cast:
        return None
    if 2 * held.get("AGREE", 0) > cast:
        return "AGREE"
    return "DISAGREE" if 2 * held.get("DISAGREE", 0) > cast else "PARTIAL"


def stance_of(bloc: Bloc) -> Stance | None:
    return _median_of(bloc.cast)


@lru_cache(maxsize=1024)
def _median_of(cast: tuple[str, ...]) -> Stance | None:
    return median({stance: cast.count(stance) for stance in STANCES})


def weight_by_stance(blocs: Sequence[Bloc]) -> dict[Stance, Fraction]:
    return {stance: seated_weight(b for b in blocs if stance_of(b) == stance) for stance in STANCES}


def count(blocs: Sequence[Bloc]) -> Verdict:
    """The verdict if no more votes come."""
    if not has_quorum(blocs):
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
