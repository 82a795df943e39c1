"""Lists of runs: the history, a conversation, and the runs that hold copies of another."""

import json
from collections.abc import Collection
from itertools import batched
from typing import Any

import sqlalchemy as sa

from consensus.base.schema import Data
from consensus.base.text import folded
from consensus.runs.marks import Truth
from consensus.store.database import Database
from consensus.store.tables import events, runs

BATCH = "batch:"  # how the series of a batch's rows begins
CHECK = "check:"


class Conversation(Data):
    title: str  # its first question
    turns: int
    cost_usd: float | None


class Listed(Data):
    """A run as the history lists it."""

    id: str
    created_at: float
    title: str
    mode: str
    form: str | None
    status: str
    options: list[str] | None
    unit: str | None
    verdict: str | None
    answer: str | float | None
    split: bool
    cost_usd: float | None
    follows: str | None
    kind: str
    truth: Truth | None
    outcome: str = ""
    tone: str | None = None  # the legend's name for its verdict
    thread: str | None
    conversation: Conversation | None = None  # where a run stands for its whole thread


class Holder(Data):
    """A run that holds another's question and documents too."""

    id: str
    question: str  # shortened, as in the history


_LISTED = [column for column in runs.c if column.name in Listed.model_fields]


class Listing:
    def __init__(self, database: Database) -> None:
        self._database = database

    def history(
        self,
        search: str = "",
        *,
        limit: int = 50,
        offset: int = 0,
        follows: str | None = None,
        series: str | None = None,
        threads: bool = False,
    ) -> list[Listed]:
        """Newest first. A run must hold every word of the search. Groups keep their own runs.

        With `threads`, a conversation is listed once, by the newest of its runs that matches.
        """
        query = sa.select(*_LISTED).order_by(runs.c.created_at.desc(), runs.c.id)
        query = query.where(*_matches(runs, search))
        own = sa.func.coalesce(runs.c.series, "")
        if series:
            query = query.where(runs.c.series == series)
        else:
            query = query.where(*(~own.startswith(kind) for kind in (BATCH, CHECK)))
        if follows:
            query = query.where(runs.c.follows == follows)
        if threads:
            later = runs.alias()
            same = later.c.thread == sa.func.coalesce(runs.c.thread, runs.c.id)
            newer = later.c.created_at > runs.c.created_at
            query = query.where(~sa.exists().where(same, newer, *_matches(later, search)))
        found = self._listed(query.limit(limit).offset(offset))
        for run in found if threads else ():
            if len(turns := self.conversation(run.id)) > 1:
                run.conversation = summed(turns)
        return found

    def conversation(self, run_id: str) -> list[Listed]:
        """Every run of its thread, on whichever branch, oldest first."""
        this = runs.alias()
        first = sa.select(sa.func.coalesce(this.c.thread, this.c.id)).where(this.c.id == run_id)
        same = (runs.c.thread == first.scalar_subquery()) | (runs.c.id == first.scalar_subquery())
        return self._listed(sa.select(*_LISTED).where(same).order_by(runs.c.created_at))

    def outlined(self, run_ids: Collection[str]) -> list[Any]:
        """Those that exist, each with how it stands and any `outline` of its vote."""
        columns = runs.c["id", "created_at", "status", "verdict", "answer", "split", "outline"]
        queries = (
            sa.select(*columns).where(runs.c.id.in_(some))
            for some in batched(run_ids, 500, strict=False)
        )
        return [row for query in queries for row in self._database.rows(query)]

    def holders(self, run_id: str) -> list[Holder]:
        """The runs that asked the same again, and the follow-ups of any of them. Oldest first."""
        this = runs.alias()
        same = (runs.c.title == this.c.title) & (runs.c.search_text == this.c.search_text)
        again = sa.select(runs.c.id).join(this, same)
        again = again.where(this.c.id == run_id, runs.c.series.is_(None))
        asked = {run_id, *(row.id for row in self._database.rows(again))}
        # `follows` would lose the way at a deleted run, but a brief has its whole thread.
        query = sa.select(runs.c.id, runs.c.title, runs.c.follows).order_by(runs.c.created_at)
        query = query.where(runs.c.id != run_id, runs.c.id.in_(asked) | runs.c.follows.is_not(None))
        return [
            Holder(id=row.id, question=row.title)
            for row in self._database.rows(query)
            if row.id in asked or row.follows in asked or asked & set(self.earlier(row.id))
        ]

    def earlier(self, run_id: str) -> list[str]:
        """The runs that it follows, oldest first. Some may have been deleted."""
        first = sa.select(events.c.data).where(events.c.run_id == run_id, events.c.seq == 1)
        briefs = (json.loads(row.data) for row in self._database.rows(first))
        return [turn["id"] for brief in briefs for turn in brief["thread"]]

    def _listed(self, query: Any) -> list[Listed]:
        return [Listed(**row._asdict()) for row in self._database.rows(query)]


def summed(turns: list[Listed]) -> Conversation:
    costs = [turn.cost_usd for turn in turns if turn.cost_usd is not None]
    return Conversation(
        title=turns[0].title, turns=len(turns), cost_usd=sum(costs) if costs else None
    )


def _matches(table: sa.FromClause, search: str) -> list[sa.ColumnElement[bool]]:
    words = folded(search[:500]).split()
    return [table.c.search_text.contains(word, autoescape=True) for word in words]
