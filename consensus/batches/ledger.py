"""What the store holds of a batch's rows: how many have ended, at what cost, and with what gaps."""

from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

import sqlalchemy as sa

from consensus.groups.gaps import missing_seats
from consensus.runs.marks import Truth
from consensus.runs.result import Decided
from consensus.store.database import Database
from consensus.store.tables import runs


class Ending(NamedTuple):
    """Of some rows that ended alike."""

    rows: int
    verdict: str
    result: Decided
    truth: Truth | None


@dataclass
class Ledger:
    missing: dict[str, list[str]]  # by run, the seats that failed in a row that has ended
    begun: int = 0
    outcomes: int = 0
    cost_usd: float = 0
    settled: Counter[str] = field(default_factory=Counter)
    endings: list[Ending] = field(default_factory=list)

    @property
    def ended(self) -> int:
        return sum(ending.rows for ending in self.endings)


def read(database: Database, series: str, rounds: int) -> Ledger:
    found = Ledger(missing_seats(database, series, rounds))
    columns = runs.c["status", "verdict", "answer", "range", "truth", "settled"]
    sums = sa.func.count().label("rows"), sa.func.sum(runs.c.cost_usd).label("cost_usd")
    query = sa.select(*columns, *sums).where(runs.c.series == series).group_by(*columns)
    for group in database.rows(query):
        found.begun += group.rows
        if group.truth is not None:
            found.outcomes += group.rows
        found.cost_usd += group.cost_usd or 0
        if group.status == "finished":
            found.settled[group.settled] += group.rows
            result = Decided(answer=group.answer, range=group.range)
            found.endings.append(Ending(group.rows, group.verdict, result, group.truth))
    return found
