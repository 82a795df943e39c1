"""What a series of runs has cost lately. Deleting a run does not give its money back."""

import time

import sqlalchemy as sa

from consensus.runs.database import Database
from consensus.runs.shelf import Shelf
from consensus.runs.tables import runs
from consensus.schema import Data

_MONTH_S = 30 * 86400


class _Deleted(Data):
    bills: list[tuple[float, float]] = []  # when, and how much


def note_deleted(database: Database, series: str, at: float, cost_usd: float) -> None:
    shelf = _shelf(database)
    shelf.add(series, _Deleted())
    shelf.change(series, lambda old: _Deleted(bills=[*_recent(old), (at, cost_usd)]))


def last_30_days(database: Database, series: str) -> float:
    recent = (runs.c.series == series) & (runs.c.created_at > time.time() - _MONTH_S)
    stored = database.rows(sa.select(sa.func.sum(runs.c.cost_usd)).where(recent))[0][0] or 0.0
    return stored + sum(cost for _, cost in _recent(_shelf(database).find(series) or _Deleted()))


def _shelf(database: Database) -> Shelf[_Deleted]:
    return Shelf(database, "deleted runs", _Deleted)


def _recent(deleted: _Deleted) -> list[tuple[float, float]]:
    return [bill for bill in deleted.bills if bill[0] > time.time() - _MONTH_S]
