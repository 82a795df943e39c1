"""What every way of learning from outcomes shares: cross-validation, and ranks from influence."""

from collections.abc import Callable, Mapping

import numpy as np
from numpy.typing import NDArray

from consensus.counting.logit import Array

Rows = NDArray[np.intp]
FOLDS = 5
_HEAVIEST = 3


def cross_validated(size: int, learn: Callable[[Rows, Rows], Array]) -> Array:
    """`learn` gets the rows to learn from and the rows to answer."""
    answers = np.zeros(size)
    folds = np.array_split(np.random.default_rng(0).permutation(size), FOLDS)
    for test in folds:
        answers[test] = learn(np.setdiff1d(np.arange(size), test), test)
    return answers


def ranks(influences: Mapping[str, float], providers: Mapping[str, str]) -> dict[str, float]:
    """Each provider's earned influence, on the scale of the ranks."""
    held = dict.fromkeys(providers.values(), 0.0)
    for model, influence in influences.items():
        held[providers[model]] += influence
    most = max(held.values())
    if most <= 0:
        return dict.fromkeys(held, 1.0)
    return {name: round(2 * _HEAVIEST * max(0, weight) / most) / 2 for name, weight in held.items()}
