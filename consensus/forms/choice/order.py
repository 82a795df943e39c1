"""The order in which each seat sees the options, so that a liking for the first helps none."""

import re
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import lru_cache
from itertools import groupby

from consensus.counting.blocs import as_whole_numbers

_MOST_TRIES = 1500
_POINTS_AT_OTHERS = re.compile(
    r"\b(?:both|all|none|neither|either|any|each|two|some) (?:of )?(?:the )?(?:\w+ )?"
    r"(?:above|below|these|those|them|previous|preceding|foregoing|following)\b"
    r"|\b(?:both|all|none|neither) of the (?:other )?(?:options|answers|choices|others)\b"
    r"|\b(?:tod[ao]s|ningun[ao]|ambas|nenhuma?)\b.* anteriores|ci-dessus"
    r"|de ces (?:réponses|options)|\b(?:alle|keine|beide)\w* .*(?:oben|genannten)"
    r"|delle precedenti|перечисленн|以上[都皆均]|上記の",
    re.IGNORECASE,
)


def keeps_its_place(option: str) -> bool:
    """Such as "None of the above". A long text that merely has the words does not."""
    return len(option) < 100 and bool(_POINTS_AT_OTHERS.search(option))


def rotated(fixed: Sequence[bool], turn: int) -> list[int]:
    """The options' places. None passes a fixed one, which would change what that refers to."""
    order: list[int] = []
    for stays, stretch in _stretches(fixed):
        cut = 0 if stays else turn % len(stretch)
        order += stretch[cut:] + stretch[:cut]
    return order


def turns_needed(fixed: Sequence[bool]) -> int:
    return max((len(stretch) for stays, stretch in _stretches(fixed) if not stays), default=1)


@lru_cache(maxsize=64)
def dealt(weights: tuple[Fraction, ...], turns: int) -> list[int]:
    """Each seat's turn. The turns hold equal weight if they can, and then equally many seats."""
    if len(weights) < turns:
        return [seat * turns // len(weights) for seat in range(len(weights))]
    sizes = as_whole_numbers(weights)
    heaviest_first = sorted(range(len(sizes)), key=lambda seat: -sizes[seat])
    sizes, total = sorted(sizes, reverse=True), sum(sizes)
    even, share = -(-len(sizes) // turns), total // turns
    exact = [] if total % turns else [(share, even), (share, len(sizes))]
    limits = [*exact, (total, even)]  # the last can't fail
    found = next(filter(None, (_packed(sizes, turns, *limit) for limit in limits)))
    return [turn for _, turn in sorted(zip(heaviest_first, found, strict=True))]


def _packed(sizes: list[int], turns: int, most_weight: int, most_seats: int) -> list[int] | None:
    """A search that tries the lightest turn first, and gives up after `_MOST_TRIES` dead ends."""
    held = [(0, 0)] * turns  # weight and seats
    dead_ends: set[tuple[tuple[int, int], ...]] = set()

    def place(seat: int) -> list[int] | None:
        if seat == len(sizes):
            return []
        state = tuple(sorted(held))
        if state in dead_ends or len(dead_ends) > _MOST_TRIES:
            return None
        for weight, seats in dict.fromkeys(state):
            room = most_weight - weight - sizes[seat]
            if (room == 0 or room >= sizes[-1]) and seats < most_seats:
                turn = held.index((weight, seats))
                held[turn] = weight + sizes[seat], seats + 1
                if (rest := place(seat + 1)) is not None:
                    return [turn, *rest]
                held[turn] = weight, seats
        dead_ends.add(state)
        return None

    return place(0)


def _stretches(fixed: Sequence[bool]) -> Iterator[tuple[bool, list[int]]]:
    for stays, places in groupby(range(len(fixed)), fixed.__getitem__):
        yield stays, list(places)
