"""Keeps each run's scores once, however often the run has been imported.

Copies of a run have the same time and title. One of them holds the scores for all.
"""

import time
from typing import Any

import sqlalchemy as sa

from consensus.store.tables import runs, scores

_THIS = runs.alias()
_COPIES = (  # with the run itself
    sa.select(*runs.c["id", "kind", "marked_at"])
    .join(_THIS, (runs.c.created_at == _THIS.c.created_at) & (runs.c.title == _THIS.c.title))
    .where(_THIS.c.id == sa.bindparam("run"))
)
_INSERT = scores.insert()
_FORGET = scores.delete().where(scores.c.run_id == sa.bindparam("run"))
_TOUCH = (
    runs.update()
    .where(runs.c.id == sa.bindparam("run"))
    .values(marked_at=runs.c.marked_at + sa.bindparam("later"))
)


def is_scored(connection: sa.Connection, run_id: str) -> bool:
    copies = connection.scalars(_COPIES, {"run": run_id}).all()
    return bool(connection.scalar(sa.exists().where(scores.c.run_id.in_(copies)).select()))


def rescore(connection: sa.Connection, run_id: str, rows: list[dict[str, Any]]) -> None:
    copies = connection.execute(_COPIES, {"run": run_id}).all()
    # What was learned from the old scores is kept until these times change. Their order stays,
    # since the last mark is the one that counts.
    later = time.time() - max(copy.marked_at or 0 for copy in copies)
    for statement in (_FORGET, _TOUCH):
        connection.execute(statement, [{"run": copy.id, "later": later} for copy in copies])
    if rows:
        own = {"run_id": run_id, "kind": next(c.kind for c in copies if c.id == run_id)}
        connection.execute(_INSERT, [row | own for row in rows])


def leave_to_a_copy(connection: sa.Connection, run_id: str) -> None:
    """For a run that is about to be deleted."""
    heir = connection.execute(_COPIES.where(runs.c.id != run_id), {"run": run_id}).first()
    if heir and not connection.scalar(sa.exists().where(scores.c.run_id == heir.id).select()):
        inherited = {"run_id": heir.id, "kind": heir.kind}
        connection.execute(scores.update().where(scores.c.run_id == run_id).values(inherited))
