"""What outcomes say of the ways to count votes. Whatever is learned is cross-validated."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from consensus.counting.blocs import Bloc, Vote, exact
from consensus.counting.learning import Rows, cross_validated
from consensus.counting.logit import Array, Cast
from consensus.forms.claim.count import LEANINGS, STANCES, count
from consensus.forms.claim.earned import Fit, Votes

Truths = NDArray[np.bool_]
AS_GOOD = 0.01  # a point of accuracy
_FEWEST_SHARED = 10


def credit(leanings: Array, truths: Truths) -> Array:
    """1 for right and 0 for wrong; a tie, PARTIAL or no vote is half right."""
    toward_truth: Array = np.sign(np.nan_to_num(leanings)) * np.where(truths, 1, -1)
    return (1 + toward_truth) / 2


def earned(votes: Votes, truths: Truths, **options: Sequence[float]) -> Array:
    def learn(train: Rows, test: Rows) -> Array:
        return Fit(votes.rows(train), truths[train], **options).predict(votes.rows(test))

    return cross_validated(len(truths), learn)


def commonest(truths: Truths) -> Array:
    """Always the same answer: what a way of counting must beat to be of any use."""
    return np.full(len(truths), 1.0 if 2 * truths.sum() >= len(truths) else -1.0)


def best_single(votes: Votes, truths: Truths) -> Array:
    credits = np.array([credit(signs, truths) for signs in votes.signs.T])

    def learn(train: Rows, test: Rows) -> Array:
        chosen: Array = votes.signs[test, credits[:, train].mean(axis=1).argmax()]
        return chosen

    return cross_validated(len(truths), learn)


def counted(
    questions: Sequence[Sequence[Cast]], providers: Mapping[str, str], weights: Mapping[str, float]
) -> Array:
    """The verdicts that the product's own rule gives under these weights."""

    @cache
    def verdict(ballots: tuple[tuple[str, str | None], ...]) -> float:
        blocs: dict[str, list[Vote]] = defaultdict(list)
        for provider, vote in ballots:
            blocs[provider].append(next((stance for stance in STANCES if stance == vote), None))
        return LEANINGS.get(count([Bloc(exact(weights[p]), v) for p, v in blocs.items()]), 0.0)

    return np.array([verdict(tuple((providers[c.model], c.vote) for c in q)) for q in questions])


def error_correlations(votes: Votes, truths: Truths) -> Iterator[tuple[str, str, float]]:
    wrong = [credit(signs, truths) < 1 for signs in votes.signs.T]
    voted = ~np.isnan(votes.signs.T)
    for a, b in combinations(range(len(votes.models)), 2):
        first, second = (wrong[i][voted[a] & voted[b]] for i in (a, b))
        if len(first) >= _FEWEST_SHARED and first.std() and second.std():
            yield votes.models[a], votes.models[b], float(np.corrcoef(first, second)[0, 1])


def independent_votes(voters: float, correlation: float) -> float:
    """Kish's effective sample size."""
    return voters / (1 + (voters - 1) * max(0, correlation))
