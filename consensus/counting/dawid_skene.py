"""Finds how far to trust each seat from the seats' agreement alone (Dawid and Skene, 1979)."""

import numpy as np
from numpy.typing import NDArray

from consensus.counting.logit import Array

_MOST_STEPS, _CLOSE_ENOUGH = 200, 1e-6
_AS_IF_SEEN = 20  # votes, by which a seat's habits for one answer lean on its overall accuracy
_FIRST_GUESS = 0.7, 4  # a seat's accuracy, and the votes that this counts for


def chances(
    votes: NDArray[np.intp], times: Array, possible: NDArray[np.bool_], *, same_options: bool
) -> Array:
    """For each question, each option's chance. They are too sure to be shown as probabilities.

    `votes` has an option's number for each question and seat, or -1. A question stands for
    `times` such ones, and only its `possible` options can be the answer. Where all have the
    `same_options`, a seat's liking for one is learned too.
    """
    size, seats = possible.shape[1], votes.shape[1]
    each = np.arange(size + 1)
    slots = np.where(votes < 0, size, votes)
    found = np.stack([(slots == option).sum(axis=1) for option in each[:-1]], axis=1) + 1e-9
    found = _shares(found * possible)
    rivals = max(1.0, size - 1 if same_options else times @ possible.sum(axis=1) / times.sum() - 1)
    for _ in range(_MOST_STEPS):
        weighted = found * times[:, None]
        seen = np.array(
            [
                [np.bincount(slots[:, seat], column, size + 1)[:size] for column in weighted.T]
                for seat in range(seats)
            ]
        )  # by seat, true answer and vote
        usual, worth = _FIRST_GUESS
        right = (np.trace(seen, axis1=1, axis2=2) + usual * worth) / (seen.sum(axis=(1, 2)) + worth)
        right = right[:, None, None]
        habits = np.where(np.eye(size), right, (1 - right) / rivals)
        log_odds = np.zeros_like(found)
        if same_options:
            habits = _shares(seen + _AS_IF_SEEN * habits)
            log_odds += np.log(weighted.sum(axis=0) + 1)
        evidence = np.pad(np.log(habits), ((0, 0), (0, 0), (0, 1)))
        for seat in range(seats):
            log_odds += evidence[seat].T[slots[:, seat]]
        log_odds = np.where(possible, log_odds, -np.inf)
        before, found = found, _shares(np.exp(log_odds - log_odds.max(axis=1, keepdims=True)))
        if times @ np.abs(found - before).sum(axis=1) < _CLOSE_ENOUGH * times.sum():
            break
    return found


def _shares(amounts: Array) -> Array:
    return np.asarray(amounts / amounts.sum(axis=-1, keepdims=True))
