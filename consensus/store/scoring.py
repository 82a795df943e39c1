"""Keeps each run's scores once, however often the run has been imported.

Copies of a run have the same time and title. One of them holds the scores for all.
"""

import time
from typing import Any

import sqlalchemy as sa

from consensus.store.tables import runs, scores


def is_scored(connection: sa.Connection, run_id: str) -> bool:
    scored = sa.exists().where(scores.c.run_id.in_(_copies(run_id)))
    return bool(connection.scalar(scored.select()))


def rescore(connection: sa.Connection, run_id: str, rows: list[dict[str, Any]]) -> None:
    copies = connection.execute(_copies(run_id).add_columns(runs.c.kind, runs.c.marked_at)).all()
    kinds = {copy.id: copy.kind for copy in copies}
    connection.execute(scores.delete().where(scores.c.run_id.in_(kinds)))
    # What was learned from the old scores is kept until these times change. Their order stays,
    # since the last mark is the one that counts.
    later = runs.c.marked_at + (time.time() - max(copy.marked_at or 0 for copy in copies))
    connection.execute(runs.update().where(runs.c.id.in_(kinds)).values(marked_at=later))
    if rows:
        own = {"run_id": run_id, "kind": kinds[run_id]}
        connection.execute(scores.insert(), [row | own for row in rows])


def leave_to_a_copy(connection: sa.Connection, run_id: str) -> None:
    """For a run that is about to be deleted."""
    others = _copies(run_id).add_columns(runs.c.kind).where(runs.c.id != run_id)
    heir = connection.execute(others).first()
    if heir and not connection.scalar(sa.exists().where(scores.c.run_id == heir.id).select()):
        inherited = {"run_id": heir.id, "kind": heir.kind}
        connection.execute(scores.update().where(scores.c.run_id == run_id).values(inherited))


def _copies(run_id: str) -> sa.Select[str]:
    """With the run itself."""
    this = runs.alias()
    same = (runs.c.created_at == this.c.created_at) & (runs.c.title == this.c.title)
    return sa.select(runs.c.id).join(this, same).where(this.c.id == run_id)
