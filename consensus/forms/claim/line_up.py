"""Looks for the cheapest models whose earned probability is right as often as everyone's."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations, islice
from typing import NamedTuple

import numpy as np

from consensus.counting.logit import Array
from consensus.forms.claim import track
from consensus.forms.claim.earned import Fit, Votes
from consensus.forms.claim.track import Truths

_MOST_MODELS = 16
_MOST_LINE_UPS = 1023  # every five or fewer of eleven models
_MOST_ROWS = 2000  # to choose on; more would only slow the search
_SPREADS = [0.25]


class Found(NamedTuple):
    models: list[str]
    chosen_on: int
    scored_on: int
    accuracy: float
    everyone: float  # the accuracy of all the models, on the same rows


def cheapest(votes: Votes, truths: Truths, prices: Mapping[str, float]) -> Found:
    """Chooses on half of the rows, and scores the choice on the rest."""
    rows = np.random.default_rng(0).permutation(len(truths))
    choosing, scoring = np.split(rows, [min(_MOST_ROWS, len(rows) // 2)])
    models = _search(votes.rows(choosing), truths[choosing], prices)

    def accuracy(seated: Votes) -> float:
        fit = Fit(seated.rows(choosing), truths[choosing])
        return _accuracy(fit.predict(seated.rows(scoring)), truths[scoring])

    return Found(models, len(choosing), len(scoring), accuracy(votes.only(models)), accuracy(votes))


def _search(votes: Votes, truths: Truths, prices: Mapping[str, float]) -> list[str]:
    """Thins the whole council, then tries the small line-ups that cost less, cheapest first."""
    # No shortfall is allowed here, since the first of many line-ups to pass was partly lucky.
    needed = _accuracy(track.earned(votes, truths, spreads=_SPREADS), truths)

    def does_as_well(models: Sequence[str]) -> bool:
        seated = votes.only(models)
        # Most fail even on the rows that they learned from, which takes one fit and not five.
        return (
            _accuracy(Fit(seated, truths, _SPREADS).predict(seated), truths) >= needed
            and _accuracy(track.earned(seated, truths, spreads=_SPREADS), truths) >= needed
        )

    def cost(models: Sequence[str]) -> tuple[float, int]:
        return sum(prices[model] for model in models), len(models)

    turnout = dict(zip(votes.models, (~np.isnan(votes.signs)).sum(axis=0), strict=True))
    kept = usual = sorted(votes.models, key=lambda model: -turnout[model])[:_MOST_MODELS]
    for model in sorted(usual, key=lambda model: -prices[model]):
        fewer = [other for other in kept if other != model]
        if fewer and does_as_well(fewer):
            kept = fewer
    small = islice(_smallest_first(usual), _MOST_LINE_UPS)
    cheaper = sorted((models for models in small if cost(models) < cost(kept)), key=cost)
    return next((list(models) for models in cheaper if does_as_well(models)), kept)


def _smallest_first(models: Sequence[str]) -> Iterator[Sequence[str]]:
    for size in range(1, len(models)):
        yield from combinations(models, size)


def _accuracy(chances: Array, truths: Truths) -> float:
    return float(track.credit(chances - 0.5, truths).mean())
