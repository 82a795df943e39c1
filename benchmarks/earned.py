"""The earned probability on real votes, beside a plain recipe with one fixed prior."""

import json
import os
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from benchmarks.rig import timed
from benchmarks.thrift import PRICES
from consensus.counting.logit import Array, Cast
from consensus.forms.claim import line_up
from consensus.forms.claim.earned import Fit, Votes

SPLITS = 100
Truths = NDArray[np.bool_]
Learner = Callable[[Votes, Truths, Votes], Array]


def ours(train: Votes, truths: Truths, test: Votes) -> Array:
    return Fit(train, truths).predict(test)


def recipe(train: Votes, truths: Truths, test: Votes) -> Array:
    """Each seat's vote and vote x logit(confidence): a shared weight, and its own spread of 0.3."""

    def features(votes: Votes) -> Array:
        signs = np.nan_to_num(votes.signs)
        sure = signs * np.nan_to_num(votes.logits)
        return np.column_stack([np.ones(len(signs)), signs.mean(1), sure.mean(1), signs, sure])

    x = features(train)
    precision = np.diag([1, 0.25, 0.25] + [0.3**-2] * (x.shape[1] - 3))
    weights = np.zeros(x.shape[1])
    for _ in range(25):
        p = 1 / (1 + np.exp(-x @ weights))
        curvature = (x.T * (p * (1 - p))) @ x + precision
        weights -= np.linalg.solve(curvature, x.T @ (p - truths) + precision @ weights)
    chance: Array = 1 / (1 + np.exp(-features(test) @ weights))
    return chance


def measures(chance: Array, truths: Truths) -> list[float]:
    right = (chance > 0.5) == truths
    bins = np.minimum(9, (chance * 10).astype(int))
    calibration = np.abs(np.bincount(bins, chance - truths)).sum() / len(truths)
    surest = np.argsort(-np.abs(chance - 0.5))[: len(truths) // 2]
    return [right.mean(), ((chance - truths) ** 2).mean(), calibration, right[surest].mean()]


def compare(name: str, votes: Votes, truths: Truths, size: int) -> None:
    line = f"{name:24}{size:6}"
    for learner in (ours, recipe):
        found = []
        for seed in range(SPLITS):
            train, test = np.array_split(np.random.default_rng(seed).permutation(len(truths)), 2)
            chance = learner(votes.rows(train[:size]), truths[train[:size]], votes.rows(test))
            found.append(measures(chance, truths[test]))
        accuracy, brier, calibration, surest = np.mean(found, axis=0)
        line += f"  |{accuracy:7.2%}{brier:7.4f}{calibration:7.3f}{surest:7.1%}"
    print(line)


def harder(votes: Votes, truths: Truths) -> Iterator[tuple[str, Votes, Truths]]:
    """Cases that no setting was chosen on."""
    chance = np.random.default_rng(7)
    yield "four models only", votes.only(votes.models[1::3]), truths
    absent = np.where(chance.random(votes.signs.shape) < 0.4, np.nan, 1)
    yield (
        "40% of votes absent",
        Votes(votes.models, votes.signs * absent, votes.logits * absent),
        truths,
    )
    yield "no confidences", Votes(votes.models, votes.signs, votes.logits * np.nan), truths
    flipped = votes.signs * np.where(np.arange(len(votes.models)) < 2, -1, 1)
    yield "two seats inverted", Votes(votes.models, flipped, votes.logits), truths
    simulated = chance.random(3000) < 0.5
    skill = np.linspace(0.1, 1.6, 8)
    evidence = np.outer(2 * simulated - 1, skill) + chance.normal(0, 0.8, (3000, 1))
    evidence += chance.normal(0, 0.7, evidence.shape)
    panel = Votes(list("abcdefgh"), np.sign(evidence), 1.5 + np.abs(evidence) / 2)
    yield "simulated, uneven skill", panel, simulated


def cheapest(votes: Votes, truths: Truths) -> None:
    """The court's prices are dealt to the models at random, and the rows are shuffled."""
    found = []
    for seed in range(SPLITS):
        chance = np.random.default_rng(seed)
        prices = dict(zip(votes.models, chance.permutation(list(PRICES.values())), strict=False))
        rows = chance.permutation(len(truths))
        best = line_up.cheapest(votes.rows(rows), truths[rows], prices)
        share = sum(prices[model] for model in best.models) / sum(prices.values())
        found.append([share, len(best.models), best.accuracy, best.everyone])
    share, seats, accuracy, everyone = np.mean(found, axis=0)
    print(f"cheapest line-up: {seats:.1f} seats at {share:.1%} of the cost", end=", ")
    print(f"{accuracy:.2%} right on other rows, against {everyone:.2%} for all")


def main() -> None:
    if "CONSENSUS_TEST_DATA" not in os.environ:
        print("Skipped: CONSENSUS_TEST_DATA is not set.")
        return
    file = Path(os.environ["CONSENSUS_TEST_DATA"], "boolq-votes.jsonl")
    lines = [json.loads(line) for line in file.read_bytes().splitlines()]
    casts = [[Cast(v["model"], v["vote"], v.get("confidence")) for v in q["votes"]] for q in lines]
    votes, truths = Votes.of(casts), np.array([line["truth"] == "AGREE" for line in lines])
    print(f"{SPLITS} half splits. Accuracy, Brier, calibration error, surest half: ours | recipe")
    for size in (50, 200, 1500):
        compare("BoolQ", votes, truths, size)
    for case in harder(votes, truths):
        compare(*case, 200)
    cheapest(votes, truths)
    many, outcomes = (casts * 4)[:10_000], np.tile(truths, 4)[:10_000]
    print(f"a fit on 10,000 outcomes: {timed(lambda: Fit(Votes.of(many), outcomes)):.0f} ms")
