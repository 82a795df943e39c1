"""The votes whose truth is known, and the earned probability that is learned from them."""

import threading
from collections.abc import Callable, Hashable
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np
import sqlalchemy as sa

from consensus.counting.earned import FEWEST_OUTCOMES, Cast, Fit, Votes
from consensus.runs.database import Database
from consensus.runs.record import Earned, Record
from consensus.runs.tables import runs, scores

ENOUGH_FOR_A_GROUP = 50
_TOO_CLOSE = 0.1
_KNOWN = runs.c.truth.is_not(None) & (runs.c.status != "running")


class Case(NamedTuple):
    run: str
    truth: bool
    tag: str | None
    kind: str
    casts: list[Cast]


class Outcomes:
    """What it works out is kept until an outcome changes."""

    def __init__(self, database: Database) -> None:
        self.database = database
        self._version: Any = None
        self._kept: dict[Hashable, Any] = {}
        self._lock = threading.Lock()

    def kept[Found](self, key: Hashable, work: Callable[[], Found]) -> Found:
        totals = sa.func.count(), sa.func.max(runs.c.marked_at), sa.func.count(runs.c.verdict)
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

    def cases(self, group: str | None = None) -> list[Case]:
        """`group` is a tag or a kind."""
        cases = self.kept("cases", self._load)
        return [
            case for case in cases if group is None or group.casefold() in (case.tag, case.kind)
        ]

    def earned(self, record: Record) -> Earned | None:
        """From the first, independent votes. A run's own outcome is left out of what is learned."""
        votes = Votes.of([[Cast(s.model, s.vote, s.confidence) for s in record.rounds[0].seats]])
        if not votes.models:
            return None
        for group in (*filter(None, [record.marks.tag]), record.marks.kind or record.kind, None):
            cases = [case for case in self.cases(group) if case.run != record.id]
            if len(cases) >= (ENOUGH_FOR_A_GROUP if group else FEWEST_OUTCOMES):
                break
        else:
            return None
        own = record.marks.truth is not None
        fit = fit_on(cases) if own else self.kept(("fit", group), lambda: fit_on(cases))
        chance = float(fit.predict(votes)[0])
        basis = f"{len(cases):,} of your {f'“{group}” ' if group else ''}outcomes"
        shown = f"{min(0.99, max(0.01, chance)):.0%}"
        close = "Too close to call: " if abs(chance - 0.5) < _TOO_CLOSE else "Earned probability: "
        sentence = f"{close}{shown} that it is true, learned from {basis}."
        return Earned(p_agree=round(chance, 4), outcomes=len(cases), sentence=sentence)

    def _load(self) -> list[Case]:
        heading = runs.c.id, runs.c.truth, runs.c.tag, runs.c.kind
        query = sa.select(*heading, scores.c.model, scores.c.vote, scores.c.confidence)
        query = query.join_from(runs, scores).where(_KNOWN, scores.c.status != "skipped")
        with self.database.reading() as connection:
            rows = connection.execute(query.order_by(runs.c.id)).all()
        cases = (
            Case(run, truth, tag and tag.casefold(), kind, [Cast(*row[4:]) for row in seats])
            for (run, truth, tag, kind), seats in groupby(map(tuple, rows), lambda row: row[:4])
        )
        return [case for case in cases if any(c.vote not in (None, "ABSTAIN") for c in case.casts)]


def fit_on(cases: list[Case]) -> Fit:
    truths = np.array([case.truth for case in cases], dtype=bool)
    return Fit(Votes.of([case.casts for case in cases]), truths)
