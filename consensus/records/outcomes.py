"""The votes whose truth is known, and the earned probability that is learned from them."""

import threading
from collections.abc import Callable, Hashable, Iterator
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np
import sqlalchemy as sa

from consensus.base.options import names_of
from consensus.counting.logit import FEWEST_OUTCOMES, Cast
from consensus.forms import CHOICE, CLAIM
from consensus.forms.choice import earned as choices
from consensus.forms.claim.earned import Fit, Votes
from consensus.records.record import Earned, Record
from consensus.runs.marks import Truth
from consensus.runs.result import Decided
from consensus.store.database import Database
from consensus.store.listing import BATCH
from consensus.store.tables import runs, scores

ENOUGH_FOR_A_GROUP = 50
_TOO_CLOSE = 0.2
_KNOWN = runs.c.truth.is_not(None) & (runs.c.status != "running")


class Case(NamedTuple):
    origin: tuple[float, str]  # when it was asked, and what: the same for a run and its imports
    form: str
    options: list[str]
    result: Decided
    truth: Truth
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

    def cases(self, form: str | None = None) -> list[Case]:
        every = self.kept("cases", self._load)
        return [case for case in every if form in (None, case.form)]

    def earned(self, record: Record) -> Earned | None:
        """From the first, independent votes. A run's own outcome is left out of what is learned."""
        casts = [Cast(s.model, s.vote, s.confidence) for s in record.rounds[0].seats if s.counts]
        query = sa.select(runs.c.created_at, runs.c.title, runs.c.series).where(
            runs.c.id == record.id
        )
        with self.database.reading() as connection:
            run = connection.execute(query).first()
        if run is None or not casts or record.form not in (CLAIM, CHOICE):
            return None
        known = self.cases(record.form)
        others = [case for case in known if case.origin != (run.created_at, run.title)]
        scopes = _scopes(record, _table(run.series))
        pools = {scope: list(filter(scope.holds, others)) for scope in scopes}
        if (scope := _narrowest(pools)) is None:
            return None
        cases, own = pools[scope], len(others) < len(known)
        source = f"learned from {scope.in_words(len(cases))}."

        def learned[Found](fit_on: Callable[[list[Case]], Found]) -> Found:
            return fit_on(cases) if own else self.kept((record.form, scope), lambda: fit_on(cases))

        if record.form == CHOICE:
            asked = choices.Question(names_of(record.options), casts)
            return _of_a_choice(learned(fit_on_choices).predict(asked), len(cases), source)
        chance = float(learned(_fit_on_claims).predict(Votes.of([casts]))[0])
        sentence = f"{_in_words(chance, 1 - chance)} that it is true, {source}"
        return Earned(p_agree=round(chance, 4), outcomes=len(cases), sentence=sentence)

    def _load(self) -> list[Case]:
        """Of a run and its imports, the last mark counts, with the votes of the one scored."""
        voted = runs.alias()
        twins = (voted.c.created_at == runs.c.created_at) & (voted.c.title == runs.c.title)
        heading = [*runs.c["created_at", "title", "truth", "tag", "kind", "series", "id"]]
        heading += [voted.c.id.label("voted"), *voted.c["form", "options", "answer", "range"]]
        query = (
            sa.select(*heading, *scores.c["model", "vote", "confidence", "abstained"])
            .add_columns(scores.c.range.label("own_range"))
            .join_from(runs, voted, twins)
            .join(scores, scores.c.run_id == voted.c.id)
            .where(_KNOWN, scores.c.status != "skipped")
            .order_by(runs.c.marked_at, runs.c.id, voted.c.id, scores.c.seat)
        )
        with self.database.reading() as connection:
            rows = connection.execute(query).all()
        cases: dict[tuple[float, str], Case] = {}
        for _, group in groupby(rows, lambda row: row[6:8]):
            run = (seats := list(group))[0]
            casts = [
                Cast(model, None if abstained else vote, confidence, range_)
                for model, vote, confidence, abstained, range_ in (row[-5:] for row in seats)
            ]
            twin = cases.get(origin := (run.created_at, run.title))
            if any(cast.vote for cast in casts):
                cases[origin] = Case(
                    origin,
                    run.form,
                    run.options or [],
                    Decided(answer=run.answer, range=run.range),
                    run.truth,
                    _table(run.series) or (twin.table if twin else None),
                    run.tag and run.tag.casefold(),
                    run.kind,
                    casts,
                )
        return [cases[origin] for origin in sorted(cases)]


def fit_on_choices(cases: list[Case]) -> choices.Fit:
    questions = [choices.Question(case.options, case.casts) for case in cases]
    return choices.Fit(questions, [str(case.truth) for case in cases])


def _fit_on_claims(cases: list[Case]) -> Fit:
    truths = np.array([case.truth for case in cases], dtype=bool)
    return Fit(Votes.of([case.casts for case in cases]), truths)


def _of_a_choice(chances: dict[str, float], outcomes: int, source: str) -> Earned:
    first, second, *_ = sorted(chances, key=lambda name: -chances[name])
    sentence = f"{_in_words(chances[first], chances[second])} that “{first}” is right, {source}"
    rounded = {name: round(chance, 4) for name, chance in chances.items()}
    return Earned(p=rounded, outcomes=outcomes, sentence=sentence)


def _in_words(chance: float, rival: float) -> str:
    opening = "Too close to call" if abs(chance - rival) < _TOO_CLOSE else "Earned probability"
    return f"{opening}: {min(0.99, max(0.01, chance)):.0%}"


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
