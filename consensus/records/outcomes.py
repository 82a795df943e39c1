"""The votes whose truth is known, and the earned probability that is learned from them."""

import threading
from collections.abc import Callable, Hashable, Iterator
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np
import sqlalchemy as sa

from consensus.forms.claim.earned import FEWEST_OUTCOMES, Cast, Fit, Votes
from consensus.records.record import Earned, Record
from consensus.store.database import Database
from consensus.store.runs import BATCH
from consensus.store.tables import runs, scores

ENOUGH_FOR_A_GROUP = 50
_TOO_CLOSE = 0.1
_KNOWN = runs.c.truth.is_not(None) & (runs.c.status != "running")


class Case(NamedTuple):
    origin: tuple[float, str]  # when it was asked, and what: the same for a run and its imports
    truth: bool
    table: str | None  # the series of the batch that asked it
    tag: str | None
    kind: str
    casts: list[Cast]


class Scope(NamedTuple):
    """Outcomes that are learned from together. A table's rows speak only for it or their tag."""

    table: str | None = None
    tag: str | None = None
    kind: str | None = None

    def holds(self, case: Case) -> bool:
        if self.tag:
            return case.tag == self.tag.casefold() and self.table in (None, case.table)
        return case.table == self.table and self.kind in (None, case.kind)

    def in_words(self, size: int) -> str:
        group = f"“{self.tag or self.kind}” " if self.tag or self.kind else ""
        whose = "this table's" if self.table else "your"
        return f"{size:,} of {whose} {group}outcomes"


class Outcomes:
    """What it works out is kept until an outcome changes, or the votes of a run that has one."""

    def __init__(self, database: Database) -> None:
        self.database = database
        self._version: Any = None
        self._kept: dict[Hashable, Any] = {}
        self._lock = threading.Lock()

    def kept[Found](self, key: Hashable, work: Callable[[], Found]) -> Found:
        totals = sa.func.count(), sa.func.max(runs.c.marked_at)
        with self.database.reading() as connection:
            version = connection.execute(sa.select(*totals).where(_KNOWN)).one()
        with self._lock:
            if version != self._version:
                self._version, self._kept = version, {}
            kept = self._kept
        if key not in kept:
            kept[key] = work()
        found: Found = kept[key]
        return found

    def cases(self) -> list[Case]:
        return self.kept("cases", self._load)

    def earned(self, record: Record) -> Earned | None:
        """From the first, independent votes. A run's own outcome is left out of what is learned."""
        votes = Votes.of([[Cast(s.model, s.vote, s.confidence) for s in record.rounds[0].seats]])
        query = sa.select(runs.c.created_at, runs.c.title, runs.c.series).where(
            runs.c.id == record.id
        )
        with self.database.reading() as connection:
            run = connection.execute(query).first()
        if run is None or not votes.models:
            return None
        known = self.cases()
        others = [case for case in known if case.origin != (run.created_at, run.title)]
        scopes = _scopes(record, _table(run.series))
        pools = {scope: list(filter(scope.holds, others)) for scope in scopes}
        if (scope := _narrowest(pools)) is None:
            return None
        cases, own = pools[scope], len(others) < len(known)
        fit = _fit_on(cases) if own else self.kept(scope, lambda: _fit_on(cases))
        chance = float(fit.predict(votes)[0])
        shown = f"{min(0.99, max(0.01, chance)):.0%}"
        close = "Too close to call: " if abs(chance - 0.5) < _TOO_CLOSE else "Earned probability: "
        sentence = f"{close}{shown} that it is true, learned from {scope.in_words(len(cases))}."
        return Earned(p_agree=round(chance, 4), outcomes=len(cases), sentence=sentence)

    def _load(self) -> list[Case]:
        """Of a run and its imports, the last mark counts, with the votes of the one scored."""
        voted = runs.alias()
        twins = (voted.c.created_at == runs.c.created_at) & (voted.c.title == runs.c.title)
        heading = *runs.c["created_at", "title", "truth", "tag", "kind", "series", "id"], voted.c.id
        query = (
            sa.select(*heading, scores.c.model, scores.c.vote, scores.c.confidence)
            .join_from(runs, voted, twins)
            .join(scores, scores.c.run_id == voted.c.id)
            .where(_KNOWN, scores.c.status != "skipped")
            .order_by(runs.c.marked_at, runs.c.id, voted.c.id, scores.c.seat)
        )
        with self.database.reading() as connection:
            rows = connection.execute(query).all()
        cases: dict[tuple[float, str], Case] = {}
        for (at, title, truth, tag, kind, series, *_), seats in groupby(rows, lambda row: row[:8]):
            casts = [Cast(*row[8:]) for row in seats]
            twin = cases.get((at, title))
            table = _table(series) or (twin.table if twin else None)
            if any(cast.vote not in (None, "ABSTAIN") for cast in casts):
                cases[at, title] = Case(
                    (at, title), truth, table, tag and tag.casefold(), kind, casts
                )
        return [cases[origin] for origin in sorted(cases)]


def _fit_on(cases: list[Case]) -> Fit:
    truths = np.array([case.truth for case in cases], dtype=bool)
    return Fit(Votes.of([case.casts for case in cases]), truths)


def _table(series: str | None) -> str | None:
    return series if series and series.startswith(BATCH) else None


def _scopes(record: Record, table: str | None) -> Iterator[Scope]:
    """Those that may speak for a run, narrowest first."""
    tag = record.marks.tag
    if table:
        yield from (Scope(table, tag), Scope(table))
    if tag:
        yield Scope(tag=tag)
    yield from (Scope(kind=record.marks.kind or record.kind), Scope())


def _narrowest(pools: dict[Scope, list[Case]]) -> Scope | None:
    """The first that has plenty of outcomes, or else the fullest, if it has enough."""
    for scope, cases in pools.items():
        if len(cases) >= ENOUGH_FOR_A_GROUP:
            return scope
    fullest = max(reversed(pools), key=lambda scope: len(pools[scope]))
    return fullest if len(pools[fullest]) >= FEWEST_OUTCOMES else None
