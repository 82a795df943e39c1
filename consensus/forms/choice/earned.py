"""Learns from outcomes how far to trust each model on a choice.

An option's score is a shared weight on the votes for it and on their confidence, plus each of its
voters' own departure from that weight.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

import numpy as np

from consensus.counting import logit
from consensus.counting.logit import ALIKE, MOST_MODELS, SUREST, Array, Cast

SPREADS = (0.05, 0.15, 0.4, 1.0, 2.0)
_SHARED_MEAN = np.array([1.5, 0.3])  # of the pooled votes, and of their confidence
_SHARED_SPREAD = np.array([1.0, 0.4])


class Question(NamedTuple):
    options: Sequence[str]
    casts: Sequence[Cast]

    @property
    def cast(self) -> list[Cast]:
        return [cast for cast in self.casts if cast.vote in self.options]


class Fit:
    def __init__(self, questions: Sequence[Question], truths: Sequence[str]) -> None:
        casts = [cast for question in questions for cast in question.cast]
        turnout = Counter(cast.model for cast in casts).most_common(MOST_MODELS)
        self.models = {model: column for column, (model, _) in enumerate(turnout)}
        sureness = defaultdict(list)
        for cast in casts:
            if cast.confidence is not None:
                sureness[cast.model].append(_log_odds(cast.confidence))
        self._usual = {model: fmean(given) for model, given in sureness.items()}

        rows, starts, alike = [], [], list[int]()
        for question, truth in zip(questions, truths, strict=True):
            features = self._features(question)
            right = features.pop(truth, self._blank())
            starts.append(len(alike))
            rows += [wrong - right for wrong in features.values()]
            alike += [1] * len(features)
            if unvoted := len(question.options) - 1 - len(features):
                rows.append(-right)
                alike.append(unvoted)
        rivals = logit.Rivals(np.array(rows), np.array(starts), np.array(alike, dtype=float))
        own = np.ones(len(self.models))
        priors = [np.concatenate([_SHARED_SPREAD, spread * own]) for spread in SPREADS]
        mean = np.concatenate([_SHARED_MEAN, 0 * own])
        self._posteriors, self._shares = logit.fit(rivals, mean, priors)
        self._weights = self._shares @ np.array([each.weights for each in self._posteriors])

    def predict(self, question: Question) -> dict[str, float]:
        voted = self._features(question)
        features = np.array([voted.get(option, self._blank()) for option in question.options])
        behind = features - features[np.argmax(features @ self._weights)]
        odds = np.exp([logit.tempered(behind, posterior) for posterior in self._posteriors])
        chances = self._shares @ (odds / odds.sum(axis=1, keepdims=True))
        return dict(zip(question.options, map(float, chances), strict=True))

    def influence(self) -> dict[str, float]:
        """The log-odds that each model's vote moves when all sit, at its usual confidence."""
        pooled = self._weights[0] / (1 + ALIKE * (len(self.models) - 1))
        own = self._weights[len(_SHARED_MEAN) :]
        return {model: float(pooled + own[column]) for model, column in self.models.items()}

    def _blank(self) -> Array:
        return np.zeros(len(_SHARED_MEAN) + len(self.models))

    def _features(self, question: Question) -> dict[str, Array]:
        """Of the options that have votes. A model with several seats counts once."""
        seats = Counter(cast.model for cast in question.cast)
        pooling = 1 + ALIKE * (len(seats) - 1)
        features: dict[str, Array] = defaultdict(self._blank)
        for model, vote, confidence, _ in question.cast:
            row, share = features[vote or ""], 1 / seats[model]
            row[0] += share / pooling
            if confidence is not None and model in self._usual:
                row[1] += share * (_log_odds(confidence) - self._usual[model]) / pooling
            if model in self.models:
                row[len(_SHARED_MEAN) + self.models[model]] += share
        return dict(features)


def _log_odds(confidence: float) -> float:
    sure = min(SUREST, max(1 - SUREST, confidence))
    return math.log(sure / (1 - sure))
