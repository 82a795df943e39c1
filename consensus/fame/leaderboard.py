"""Wins, time and cost for each model and kind of question, and the line-up that they suggest."""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import Any, Literal

import sqlalchemy as sa

from consensus.base.fields import Kind
from consensus.base.schema import Data
from consensus.base.text import counted
from consensus.calls.availability import locate, obstacle
from consensus.config.settings import Settings
from consensus.counting.intervals import Rate
from consensus.seating.line_up import NO_SEAT, ready_models
from consensus.store.database import Database
from consensus.store.tables import scores

Contest = Literal["picks", "peers"]
_FREE_HEAD_START = 0.1
_FEWEST_CONTESTS = 3
_LINE_UP = 4
_AVERAGED = (scores.c.picked, scores.c.ranked_first, scores.c.seconds, scores.c.cost_usd)
_RUNS_OF_A_MODEL = sa.func.sum(scores.c.counts_as_run)
# A member's seat may be its model's second, which the model's own count leaves out.
_RUNS_OF_A_MEMBER = sa.func.count(scores.c.run_id.distinct()).filter(
    scores.c.status.in_(["done", "failed"])
)


class Entrant(Data):
    model: str
    kind: Kind | None  # None for all kinds together
    runs: int
    abstentions: int
    picks: Rate  # the user's blind picks
    peers: Rate  # first places in the models' rankings of each other
    mean_seconds: float | None
    mean_cost_usd: float | None  # of the answers whose cost is known


class Leaderboard(Data):
    by: Contest
    leaderboard: list[Entrant]
    by_kind: list[Entrant]


class Suggestion(Data):
    seats: list[str]
    sentence: str


def leaderboard(
    database: Database, kind: Kind | None = None, by: Contest | None = None, member: str = ""
) -> Leaderboard:
    """Without `by`, the user's picks set the order if there are any."""
    sums = [total(column) for column in _AVERAGED for total in (sa.func.sum, sa.func.count)]
    counts = _RUNS_OF_A_MEMBER if member else _RUNS_OF_A_MODEL, sa.func.sum(scores.c.abstained)
    query = sa.select(scores.c.model, scores.c.kind, *counts, *sums)
    query = query.where(scores.c.kind == kind) if kind else query
    query = query.where(scores.c.member == member.casefold()) if member else query
    with database.reading() as connection:
        rows = connection.execute(query.group_by(scores.c.model, scores.c.kind)).all()
    by_kind = [_entrant(row[0], row[1], [row[2:]]) for row in rows if row[2]]
    of_model = defaultdict(list)
    for row in rows:
        of_model[row[0]].append(row[2:])
    overall = [_entrant(model, kind, totals) for model, totals in of_model.items()]
    contest = by or ("picks" if any(entrant.picks.contests for entrant in overall) else "peers")

    def order(entrant: Entrant) -> tuple[float, ...]:
        rate = getattr(entrant, contest).rate
        figures = None if rate is None else -rate, entrant.mean_cost_usd, entrant.mean_seconds
        return tuple(math.inf if figure is None else figure for figure in figures)

    return Leaderboard(
        by=contest,
        leaderboard=sorted((entrant for entrant in overall if entrant.runs), key=order),
        by_kind=sorted(by_kind, key=order),
    )


def suggest(board: Leaderboard, settings: Settings) -> Suggestion:
    """A free model is preferred unless a paid one wins over ten points more often."""
    rates: dict[str, Rate] = {e.model: getattr(e, board.by) for e in board.leaderboard}
    proven = {model: r.rate or 0 for model, r in rates.items() if r.contests >= _FEWEST_CONTESTS}
    models = dict.fromkeys([*proven, *ready_models(settings)])
    ready = [model for model in models if not obstacle(model, settings)]

    def merit(model: str) -> tuple[bool, float, bool]:
        endpoint, model_id = locate(model, settings)
        free = endpoint.is_free(model_id)
        return model in proven, round(proven.get(model, 0) + _FREE_HEAD_START * free, 9), free

    seats = sorted(ready, key=merit, reverse=True)[:_LINE_UP]
    source = "your blind picks" if board.by == "picks" else "the models' rankings of each other"
    known = sum(model in proven for model in seats)
    sentence = f"Chosen by {source}, with free models preferred."
    if known < len(seats):
        sentence += (
            f" {counted(len(seats) - known, 'seat')} had fewer than {_FEWEST_CONTESTS} contests,"
            " so there is no evidence for them yet."
        )
    return Suggestion(seats=seats, sentence=sentence if seats else NO_SEAT)


def _entrant(model: str, kind: Kind | None, rows: Sequence[Sequence[Any]]) -> Entrant:
    totals = [sum(filter(None, column)) for column in zip(*rows, strict=True)]
    runs, abstentions, picked, picks, first, rankings, seconds, timed, cost, priced = totals
    return Entrant(
        model=model,
        kind=kind,
        runs=runs,
        abstentions=abstentions,
        picks=Rate.of(picked, picks),
        peers=Rate.of(first, rankings),
        mean_seconds=seconds / timed if timed else None,
        mean_cost_usd=cost / priced if priced else None,
    )
