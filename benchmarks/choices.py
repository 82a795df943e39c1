"""Choices on real votes: what thrift costs, what outcomes earn, and how long the count takes."""

import json
import os
import random
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from statistics import fmean

from benchmarks.rig import PROFILE, timed
from benchmarks.thrift import GROUPS, PRICES, standing, weak_points
from consensus.config import court
from consensus.counting import plurality
from consensus.counting.blocs import PENDING, Bloc, Vote, exact
from consensus.counting.logit import Cast
from consensus.counting.thrift import Unasked
from consensus.forms.choice.earned import Fit, Question
from consensus.forms.choice.order import dealt

OPTIONS = [f"option {number}" for number in range(20)]
SPLITS, LEARNED_FROM = 30, 50
Row = tuple[Question, str]


def real_choices() -> list[Row]:
    lines = Path(os.environ["CONSENSUS_TEST_DATA"], "sciq-votes.jsonl").read_bytes().splitlines()
    return [
        (
            Question(
                row["options"], [Cast(v["model"], v["vote"], v["confidence"]) for v in row["votes"]]
            ),
            row["truth"],
        )
        for row in map(json.loads, lines)
    ]


def as_the_court(question: Question) -> dict[str, Vote]:
    votes = {cast.model: cast.vote for cast in question.cast}
    seats = zip(court.SEATS, PROFILE["vote"]["seats"], strict=True)
    return {seat: votes.get(profile["votes_of"]) for seat, profile in seats}


def thrift(rows: Sequence[Row]) -> None:
    spent, waves, changed = 0.0, 0, 0
    for question, _ in rows:
        everyone, asked = as_the_court(question), dict[str, Vote]()
        while len(asked) < len(everyone) and not plurality.is_certain(standing(asked)):
            left = [[Unasked(s, PRICES[s]) for s in g if s not in asked] for g in GROUPS.values()]
            asked |= {seat: everyone[seat] for seat in plurality.next_wave(standing(asked), left)}
            waves += 1
        spent += sum(PRICES[seat] for seat in asked)
        changed += plurality.leaders(standing(asked)) != plurality.leaders(standing(everyone))
    share = spent / len(rows) / sum(PRICES.values())
    print(f"Thrift: {changed} answers changed, {share:.3f} of the cost, {waves / len(rows)} waves")


def earned(name: str, rows: Sequence[Row]) -> None:
    chance, learned, fixed = random.Random(1), [], []
    for _ in range(SPLITS):
        shuffled = chance.sample(rows, len(rows))
        known, rest = shuffled[:LEARNED_FROM], shuffled[LEARNED_FROM:]
        fit = Fit([question for question, _ in known], [truth for _, truth in known])
        for question, truth in rest:
            chances = fit.predict(question)
            learned.append(max(chances, key=chances.__getitem__) == truth)
            ahead = plurality.leaders(standing(as_the_court(question))) or question.options
            fixed.append((truth in ahead) / len(ahead))
    print(f"{name}: earned from {LEARNED_FROM} {fmean(learned):.2%}, ranks {fmean(fixed):.2%}")


def half_guessing(rows: Sequence[Row]) -> list[Row]:
    """Every other model votes at random, and is drawn to the same wrong answer half the time."""
    chance, spoiled = random.Random(2), []
    for question, truth in rows:
        lure = chance.choice(question.options)
        casts = [
            cast._replace(vote=chance.choice([lure, chance.choice(question.options)]))
            if number % 2 == 0
            else cast
            for number, cast in enumerate(question.casts)
        ]
        spoiled.append((Question(question.options, casts), truth))
    return spoiled


def assess(blocs: list[Bloc]) -> object:
    ahead = plurality.leaders(blocs)
    points = weak_points(lambda others: plurality.leaders(others) == ahead, blocs)
    return plurality.seats_to_overturn(blocs, OPTIONS), points


def main() -> None:
    if "CONSENSUS_TEST_DATA" in os.environ:
        thrift(rows := real_choices())
        earned("SciQ", rows)
        earned("SciQ with half the models guessing", half_guessing(rows))
    chance = random.Random(1)
    for providers in (1, 8, 32, 64):
        size = 64 // providers
        weights = [exact(round(chance.uniform(0.5, 5), 2)) for _ in range(providers)]
        unasked = [[Unasked(f"{w} {s}", chance.random()) for s in range(size)] for w in weights]
        waiting = [Bloc(weight, [PENDING] * size) for weight in weights]
        cast = [Bloc(weight, chance.choices(OPTIONS, k=size)) for weight in weights]
        shares = tuple(weight / size for weight in weights for _ in range(size))
        steps: dict[str, Callable[[], object]] = {
            "order": partial(dealt.__wrapped__, shares, len(OPTIONS)),
            "count and certainty": partial(plurality.is_certain, cast),
            "plan": partial(plurality.next_wave, waiting, unasked),
            "fragility": partial(assess, cast),
        }
        times = ", ".join(f"{name} {timed(step):.1f} ms" for name, step in steps.items())
        print(f"64 seats under {providers} providers, 20 options: {times}")
