"""Real votes: learned thrift through the command line, and weights that need no truths."""

import csv
import json
import os
import random
import subprocess
from collections import Counter
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import Any

from benchmarks.baselines import statistics
from benchmarks.rig import PROFILE, PROGRAM, Json, providing
from benchmarks.thrift import PRICES, standing
from consensus.config import court
from consensus.counting import plurality
from consensus.counting.agreement import alpha, kappa
from consensus.counting.intervals import wilson
from consensus.counting.logit import Cast
from consensus.fame.answers import by_agreement
from consensus.forms.choice.earned import Question
from consensus.forms.claim import ClaimForm
from tests.batches.support import labelling

Votes = list[str | None]


def lines_of(name: str) -> list[Json]:
    text = Path(os.environ["CONSENSUS_TEST_DATA"], f"{name}-votes.jsonl").read_bytes()
    return [json.loads(line) for line in text.splitlines()]


def as_the_court(line: Json) -> Votes:
    cast = {vote["model"]: vote["vote"] for vote in line["votes"]}
    return [cast.get(seat["votes_of"]) for seat in PROFILE["vote"]["seats"]]


def whole_answer(line: Json) -> Any:
    blocs = standing(dict(zip(court.SEATS, as_the_court(line), strict=True)))
    if "options" not in line:
        return ClaimForm.__new__(ClaimForm).answer(blocs)
    ahead = plurality.leaders(blocs)
    return ahead[0] if len(ahead) == 1 else None


def vote_of(votes: list[Votes], row: int, seat: str) -> str:
    return votes[row][court.SEATS.index(seat)] or "ABSTAIN"


def replay(votes: list[Votes], seen: Any) -> Any:
    return labelling(partial(vote_of, votes))(seen)


def learned_thrift(name: str, lines: list[Json]) -> None:
    with providing(partial(replay, list(map(as_the_court, lines)))) as rig:
        home = Path(rig.environ["CONSENSUS_HOME"])
        (home / "q.txt").write_text("\n".join(f"{name}: Row {n}" for n in range(len(lines))))
        options = [f"--option={option}" for option in lines[0].get("options", ())]
        command = [*PROGRAM, "batch", "q.txt", *options, "--sure=0.99", "--budget=999", "--yes"]
        subprocess.run(command, env=rig.environ, cwd=home, check=True, capture_output=True)
        with (home / "q.results.csv").open(encoding="utf-8-sig") as file:
            rows = list(csv.DictReader(file))
    same = fmean(
        (row["answer"] or None) == whole_answer(line) for row, line in zip(rows, lines, strict=True)
    )
    cost = fmean(float(row["cost_usd"]) for row in rows) / sum(PRICES.values())
    print(f"{name}: the whole council's answer on {same:.2%} of rows, for {cost:.3f} of the cost")


def with_no_truths(name: str, lines: list[Json]) -> None:
    models = sorted({vote["model"] for line in lines for vote in line["votes"]})
    cast = ({vote["model"]: vote["vote"] for vote in line["votes"]} for line in lines)
    rows: list[Votes] = [[votes.get(model) for model in models] for votes in cast]
    truths = [line["truth"] for line in lines]
    theirs = statistics.of_votes(rows)
    for who, answers in (
        ("ours", answered(rows, lines[0].get("options", []))),
        ("crowd-kit", theirs["answers"]),
        ("fixed ranks", list(map(whole_answer, lines))),
    ):
        print(f"{name}, {who}: {right(answers, truths):.2%} right")
    pairs = Counter((row[0], row[1]) for row in rows if row[0] and row[1])
    same = sum(times for (one, other), times in pairs.items() if one == other)
    ours = [
        alpha(([*filter(None, row)], 1) for row in rows),
        kappa(pairs),
        *wilson(same, pairs.total()),
    ]
    standard = [theirs["alpha"], theirs["kappa"], *theirs["wilson"]]
    gap = max(abs(a - b) for a, b in zip(ours, standard, strict=True))
    print(f"  alpha, kappa and the interval are within {gap:.0e} of the standard libraries'")


def poor_panel() -> None:
    """Half of the seats that weigh most are near chance."""
    skills = [0.05, 0.93, 0.05, 0.8, 0.05, 0.8, 0.75, 0.5, 0.4, 0.6, 0.4, 0.5]
    chance, options = random.Random(1), list("ABCD")
    truths = chance.choices(options, k=2000)
    rows: list[Votes] = [
        [truth if chance.random() < skill else chance.choice(options) for skill in skills]
        for truth in truths
    ]
    ours, best = right(answered(rows, options), truths), right([row[1] for row in rows], truths)
    print(f"A simulated poor panel: ours {ours:.1%} right, its best seat {best:.1%}")


def answered(rows: list[Votes], options: list[str]) -> Votes:
    casts = ([Cast(str(seat), vote, None) for seat, vote in enumerate(row)] for row in rows)
    return by_agreement([Question(options, each) for each in casts])


def right(answers: list[Any], truths: list[str]) -> float:
    return fmean(answer == truth for answer, truth in zip(answers, truths, strict=True))


def main() -> None:
    poor_panel()
    if "CONSENSUS_TEST_DATA" not in os.environ:
        print("Skipped the rest: CONSENSUS_TEST_DATA is not set.")
        return
    for name in ("boolq", "sciq"):
        with_no_truths(name, lines := lines_of(name))
        learned_thrift(name, lines)
        learned_thrift(f"{name}, sorted", sorted(lines, key=lambda line: str(whole_answer(line))))
