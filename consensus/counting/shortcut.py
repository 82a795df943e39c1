"""Learned thrift: stop once the cheap seats lead by enough to tell the whole council's answer."""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from itertools import count

from consensus.base.schema import Data

Votes = Mapping[str, str | None]  # by seat, of those that were asked
Lesson = tuple[Votes, object]  # with the whole council's answer

_STEP = 0.5  # between the margins that are tried. The most telling seat's vote counts as 1
_LEAST_WEIGHT = 0.4  # a seat that tells less is not worth its price
_OF_THE_ALLOWANCE = 0.9
# A few rows can't show a rare mistake. So the count at each margin leans on that at the margin
# before, as if a step left this share of the mistakes, and the first count starts high.
_UNSEEN, _LEFT_BY_A_STEP, _LEANING = 4, 0.6, 0.8


class Shortcut(Data):
    """An empty one saves nothing: the count goes on until the answer is certain."""

    weights: dict[str, float] = {}  # by seat, in the order of asking
    margin: float | None = None  # the lead that is enough. None if none is known to be
    audited: bool = False  # all these seats are asked, and then as many as the count needs

    def answer(self, votes: Votes) -> str | None:
        """Where it would stop, of seats that may have been asked beyond that."""
        held: dict[str, float] = defaultdict(float)
        for seat, weight in self.weights.items():
            if self.margin is None or seat not in votes:
                break
            if vote := votes[seat]:
                held[vote] += weight
                if _lead(held) >= self.margin:
                    return max(held, key=held.__getitem__)
        return None

    def next_wave(self, votes: Votes) -> list[str]:
        """The next seats, which would be enough if they all agreed. None, if that is past hope."""
        left = [seat for seat in self.weights if seat not in votes]
        if self.audited:
            return left
        held: dict[str, float] = defaultdict(float)
        for seat, vote in votes.items():
            if vote:
                held[vote] += self.weights.get(seat, 0)
        lead = _lead(held)
        for asked, seat in enumerate(left, 1):
            if (lead := lead + self.weights[seat]) >= (self.margin or math.inf):
                return left[:asked]
        return []


def cheap_seats(prices: Mapping[str, float]) -> list[str]:
    usual = sum(prices.values()) / len(prices)
    return [seat for seat, price in prices.items() if price <= usual * (1 + 1e-9)]


def learned(lessons: Sequence[Lesson], prices: Mapping[str, float], sure: float) -> Shortcut:
    """The least margin that should give the council's answer on the share `sure` of all rows."""
    telling = {seat: _log_odds(seat, lessons) for seat in cheap_seats(prices)}
    best = max(*telling.values(), 1e-9)
    worth = {
        s: round(odds / best, 3) for s, odds in telling.items() if odds >= _LEAST_WEIGHT * best
    }
    order = sorted(worth, key=lambda seat: (prices[seat] + 1e-12) / worth[seat] ** 2)
    found, expected = Shortcut(weights={seat: worth[seat] for seat in order}), 0.0
    for steps in count(1):
        found.margin = steps * _STEP
        if found.margin > sum(worth.values()):
            break
        wrong = sum(found.answer(votes) not in (None, answer) for votes, answer in lessons)
        leaning = (1 - _LEANING) * wrong + _LEANING * _LEFT_BY_A_STEP * expected
        expected = wrong + _UNSEEN if steps == 1 else max(wrong, leaning)
        if expected <= _OF_THE_ALLOWANCE * (1 - sure) * len(lessons):
            return found
    return Shortcut(weights=found.weights)


def _log_odds(seat: str, lessons: Sequence[Lesson]) -> float:
    agrees = Counter(votes[seat] == answer for votes, answer in lessons if votes.get(seat))
    return math.log((agrees[True] + 2) / (agrees[False] + 2))


def _lead(held: Mapping[str, float]) -> float:
    """Of the leader over all the others together."""
    return 2 * max(held.values(), default=0) - sum(held.values())
