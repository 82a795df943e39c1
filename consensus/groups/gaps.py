"""The seats that a group's ended runs lack, as they failed."""

import json
from collections import defaultdict

import sqlalchemy as sa

from consensus.store.database import Database
from consensus.store.tables import FAILED, events, runs, scores


def missing_seats(database: Database, series: str, rounds: int) -> dict[str, list[str]]:
    ended = (runs.c.series == series) & (runs.c.status == "finished")
    # From the few failures to their runs, and not from a long table's runs to their many scores.
    in_the_series = sa.select(ended).where(runs.c.id == scores.c.run_id).scalar_subquery()
    failed = sa.select(scores.c.run_id, scores.c.seat).where(FAILED, in_the_series)
    found: dict[str, set[str]] = defaultdict(set)
    for score in database.rows(failed):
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
