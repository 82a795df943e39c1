"""Learns from outcomes how far to trust each model on a claim.

The log-odds of "true" is a shared weight on the pooled votes, plus each model's own departure from
it, both for the vote and for the vote times its confidence.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from consensus.counting import logit
from consensus.counting.logit import ALIKE, MOST_MODELS, SUREST, Array, Cast
from consensus.forms.claim.count import LEANINGS

SPREADS = (0.05, 0.12, 0.25, 0.5, 1.0)
# The priors of the lean toward "true", the pooled vote, the pooled confidence, and how that lean
# changes when the seats are divided.
_SHARED_MEAN = np.array([0.0, 1.0, 0.3, 0.0])
_SHARED_SPREAD = np.array([0.8, 0.6, 0.4, 0.25])
_CONFIDENCE_SPREAD = 0.4  # as a share of the votes' spread
_USUAL_LEAD = 1.5


@dataclass(frozen=True)
class Votes:
    """Questions by models. NaN is a vote that was not cast, or a confidence that was not given."""

    models: list[str]
    signs: Array
    logits: Array

    @classmethod
    def of(cls, questions: Sequence[Iterable[Cast]]) -> Votes:
        columns: dict[str, int] = {}
        cells = [
            (row, columns.setdefault(model, len(columns)), LEANINGS[vote], confidence)
            for row, question in enumerate(questions)
            for model, vote, confidence, _ in question
            if vote in LEANINGS
        ]
        table = np.array(cells, dtype=float).reshape(-1, 4)
        places = (table[:, 0] * len(columns) + table[:, 1]).astype(int)
        sure = np.clip(table[:, 3], 0.5, SUREST)

        def means(values: Array) -> Array:  # a model with several seats counts once
            known, size = ~np.isnan(values), len(questions) * len(columns)
            counts = np.bincount(places[known], minlength=size)
            sums = np.bincount(places[known], values[known], minlength=size)
            flat: Array = sums / np.where(counts, counts, np.nan)
            return flat.reshape(len(questions), len(columns))

        return cls(list(columns), means(table[:, 2]), means(np.log(sure / (1 - sure))))

    def rows(self, chosen: NDArray[np.bool_] | NDArray[np.intp]) -> Votes:
        return Votes(self.models, self.signs[chosen], self.logits[chosen])

    def only(self, models: Sequence[str]) -> Votes:
        chosen = [self.models.index(model) for model in models]
        return Votes(list(models), self.signs[:, chosen], self.logits[:, chosen])


class Fit:
    def __init__(
        self, votes: Votes, truths: NDArray[np.bool_], spreads: Sequence[float] = SPREADS
    ) -> None:
        self.outcomes = len(truths)
        turnout = (~np.isnan(votes.signs)).sum(axis=0)
        self.models = [votes.models[i] for i in np.argsort(-turnout, kind="stable")[:MOST_MODELS]]
        given = ~np.isnan(votes.logits)
        usual = np.nansum(votes.logits, axis=0) / np.maximum(1, given.sum(axis=0))
        self._usual = dict(
            zip(votes.models, np.where(given.any(axis=0), usual, np.nan), strict=True)
        )
        features, size = self._features(votes), len(self.models)
        mean = np.concatenate([_SHARED_MEAN, np.zeros(2 * size)])
        own = np.repeat([1, _CONFIDENCE_SPREAD], size)
        priors = [np.concatenate([_SHARED_SPREAD, spread * own]) for spread in spreads]
        against = features * np.where(truths, -1.0, 1.0)[:, None]
        rivals = logit.Rivals(against, np.arange(len(truths)), np.ones(len(truths)))
        self._posteriors, self._shares = logit.fit(rivals, mean, priors)

    def predict(self, votes: Votes) -> Array:
        """The chance of "true"."""
        features = self._features(votes)
        odds = np.array([logit.tempered(features, posterior) for posterior in self._posteriors])
        chance: Array = self._shares @ (0.5 * (1 + np.tanh(odds / 2)))
        return chance

    def influence(self) -> dict[str, float]:
        """The log-odds that each model's vote moves when all sit, at its usual confidence."""
        weights = self._shares @ np.array([posterior.weights for posterior in self._posteriors])
        pooled = weights[1] / (1 + ALIKE * (len(self.models) - 1))
        own = weights[len(_SHARED_MEAN) :]
        return {model: float(pooled + own[index]) for index, model in enumerate(self.models)}

    def _features(self, votes: Votes) -> Array:
        """A confidence counts against its model's usual one. A new model has the shared weights."""
        signs = np.nan_to_num(votes.signs)
        usual = np.array([self._usual.get(model, np.nan) for model in votes.models])
        surer = signs * np.nan_to_num(votes.logits - usual)
        voters = np.maximum(1, (~np.isnan(votes.signs)).sum(axis=1))
        pooling = 1 + ALIKE * (voters - 1)
        pooled = signs.sum(axis=1) / pooling
        shared = [
            np.ones(len(signs)),
            pooled,
            surer.sum(axis=1) / pooling,
            np.abs(pooled) - _USUAL_LEAD,
        ]
        known = np.array([[a == b for b in self.models] for a in votes.models], dtype=float)
        known = known.reshape(len(votes.models), len(self.models))
        return np.column_stack([*shared, signs @ known, surer @ known])
