"""What a series of runs has cost. For 30 days, deleting a run does not give its money back."""

import time

import sqlalchemy as sa

from consensus.base.schema import Data
from consensus.store.database import Database
from consensus.store.named import NamedItems
from consensus.store.tables import runs

MONTH_S = 30 * 86400


class _Deleted(Data):
    bills: list[tuple[float, float]] = []  # when, and how much


def note_deleted(database: Database, series: str, at: float, cost_usd: float) -> None:
    items = _bills(database)
    items.add(series, _Deleted())
    items.change(series, lambda old: _Deleted(bills=[*_recent(old), (at, cost_usd)]))


def spent_since(database: Database, series: str, since: float) -> float:
    recent = (runs.c.series == series) & (runs.c.created_at > since)
    stored = database.rows(sa.select(sa.func.sum(runs.c.cost_usd)).where(recent))[0][0] or 0.0
    deleted = _bills(database).find(series) or _Deleted()
    return stored + sum(cost for at, cost in deleted.bills if at > since)


def _bills(database: Database) -> NamedItems[_Deleted]:
    return NamedItems(database, "deleted runs", _Deleted)


def _recent(deleted: _Deleted) -> list[tuple[float, float]]:
    return [bill for bill in deleted.bills if bill[0] > time.time() - MONTH_S]
