"""What the store holds of a batch's rows: how many have ended, at what cost, and with what gaps."""

import json
from collections import Counter, defaultdict
from dataclasses import dataclass, field

import sqlalchemy as sa

from consensus.store.database import Database
from consensus.store.tables import events, runs, scores


@dataclass
class Ledger:
    missing: dict[str, list[str]]  # by run, the seats that failed in a row that has ended
    begun: int = 0
    outcomes: int = 0
    cost_usd: float = 0
    endings: Counter[tuple[str, bool | None]] = field(default_factory=Counter)  # verdict and truth

    @property
    def ended(self) -> int:
        return self.endings.total()


def read(database: Database, series: str, rounds: int) -> Ledger:
    found = Ledger(missing_seats(database, series, rounds))
    columns = runs.c.status, runs.c.verdict, runs.c.truth
    sums = sa.func.count().label("rows"), sa.func.sum(runs.c.cost_usd).label("cost_usd")
    query = sa.select(*columns, *sums).where(runs.c.series == series).group_by(*columns)
    for group in database.rows(query):
        found.begun += group.rows
        if group.truth is not None:
            found.outcomes += group.rows
        found.cost_usd += group.cost_usd or 0
        if group.status == "finished":
            found.endings[group.verdict, group.truth] += group.rows
    return found


def missing_seats(database: Database, series: str, rounds: int) -> dict[str, list[str]]:
    ended = (runs.c.series == series) & (runs.c.status == "finished")
    failed = sa.select(scores.c.run_id, scores.c.seat).join(runs)
    found: dict[str, set[str]] = defaultdict(set)
    for score in database.rows(failed.where(ended, scores.c.status == "failed")):
        found[score.run_id].add(score.seat)
    if rounds > 1:  # the scores hold the first round alone
        later = events.alias()
        asked_again = sa.exists().where(
            later.c.run_id == events.c.run_id,
            later.c.seq > events.c.seq,
            later.c.type == "run.resumed",
        )
        failures = sa.select(events.c.run_id, events.c.data).join(runs)
        for event in database.rows(
            failures.where(ended, events.c.type == "call.failed", ~asked_again)
        ):
            if (call := json.loads(event.data))["stage"].startswith("revise"):
                found[event.run_id].add(call["seat"])
    return {run_id: sorted(seats) for run_id, seats in found.items()}
