"""A Bayesian conditional logit: which of a question's answers is the true one.

Some weights are shared and some are each model's own. How far the models differ is not fixed: the
fit is made under several spreads, and each counts by its evidence.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
FEWEST_OUTCOMES = 20
MOST_MODELS = 100  # the rarest beyond these count as new
SUREST = 0.99  # the most that a stated confidence counts for
ALIKE = 0.5  # the correlation of two models' votes that pooling assumes


class Cast(NamedTuple):
    """A seat's first vote, as it is learned from."""

    model: str
    vote: str | None
    confidence: float | None
    range: tuple[float, float] | None = None


class Rivals(NamedTuple):
    """A row for each wrong answer, question by question."""

    features: Array  # its own, less those of the true answer
    starts: NDArray[np.intp]  # each question's first row
    alike: Array  # how many wrong answers the row stands for

    def by_question(self, rows: Array) -> Array:
        return rows if len(rows) == len(self.starts) else np.add.reduceat(rows, self.starts)


class Posterior(NamedTuple):
    weights: Array
    covariance: Array
    log_evidence: float


def fit(rivals: Rivals, mean: Array, spreads: Sequence[Array]) -> tuple[list[Posterior], Array]:
    """A posterior for each of the priors' `spreads`, and the share that each has earned."""
    posteriors: list[Posterior] = []
    for spread in spreads:
        start = posteriors[-1].weights if posteriors else mean
        posteriors.append(_laplace(rivals, mean, spread**-2.0, start))
    evidence = np.array([posterior.log_evidence for posterior in posteriors])
    return posteriors, np.exp(evidence - np.logaddexp.reduce(evidence))


def tempered(features: Array, posterior: Posterior) -> Array:
    """Log-odds, drawn toward zero as far as the weights are in doubt."""
    variance = ((features @ posterior.covariance) * features).sum(axis=1)
    return np.asarray(features @ posterior.weights / np.sqrt(1 + np.pi * variance / 8))


def _laplace(rivals: Rivals, mean: Array, precision: Array, weights: Array) -> Posterior:
    """Newton's method, halving any step that overshoots."""
    features, sizes = rivals.features, np.diff(rivals.starts, append=len(rivals.alike))

    def odds(at: Array) -> Array:
        return np.asarray(rivals.alike * np.exp(np.minimum(features @ at, 600)))

    def loss(at: Array) -> float:
        misfit = np.log1p(rivals.by_question(odds(at))).sum()
        return float(misfit + precision @ (at - mean) ** 2 / 2)

    current = loss(weights)
    while True:
        against = odds(weights)
        chance = against / np.repeat(1 + rivals.by_question(against), sizes)
        weighted = features * chance[:, None]
        expected = rivals.by_question(weighted)
        gradient = chance @ features + precision * (weights - mean)
        curvature = weighted.T @ features - expected.T @ expected + np.diag(precision)
        step = np.linalg.solve(curvature, gradient)
        if gradient @ step < 1e-6:
            break
        while (lower := loss(weights - step)) > current:
            step = step / 2
        if lower == current:
            break
        weights, current = weights - step, lower
    occam = (np.log(precision).sum() - np.linalg.slogdet(curvature)[1]) / 2
    return Posterior(weights, np.linalg.inv(curvature).astype(float), occam - current)
