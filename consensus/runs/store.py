"""Reads and writes runs. Several processes may use one store at a time."""

import json
import time
from collections.abc import Callable, Sequence
from typing import Any

import sqlalchemy as sa

from consensus.refusal import Refusal
from consensus.runs.database import ConnectionLost, Database
from consensus.runs.log import Entry
from consensus.runs.record import Marks
from consensus.runs.state import RunState
from consensus.runs.tables import events, runs, scores
from consensus.schema import Data

Row = dict[str, Any]
CHANNEL = "consensus_runs"
_TITLE_LENGTH = 300
_DELETED_AT_A_TIME = 100  # others may write in between
_INSERT_EVENTS = events.insert()


class Listed(Data):
    """A run as the history lists it."""

    id: str
    created_at: float
    title: str
    mode: str
    status: str
    verdict: str | None
    split: bool
    cost_usd: float | None
    follows: str | None
    kind: str
    truth: bool | None
    outcome: str = ""


class Holder(Data):
    """A run that has its own copy of another's question and documents."""

    id: str
    question: str  # shortened, as in the history


_LISTED = [column for column in runs.c if column.name in Listed.model_fields]
_SUMMARY = runs.c["status", "owner", "veiled", "marks", "series", "created_at", "cost_usd"]


class Store:
    def __init__(self, database: Database, score: Callable[[RunState], list[Row]]) -> None:
        self._database, self._score = database, score

    def create(
        self,
        state: RunState,
        entries: Sequence[Entry],
        owner: str,
        marks: Marks,
        series: str | None = None,
    ) -> None:
        brief = state.brief
        searchable = [brief.question, *(document.name for document in brief.documents)]
        title = " ".join(brief.question[: _TITLE_LENGTH * 2].replace("\0", "").split())
        row = {
            "id": state.id,
            "created_at": state.created_at,
            "title": title if len(title) <= _TITLE_LENGTH else title[:_TITLE_LENGTH] + "…",
            "mode": brief.council.mode,
            "follows": brief.thread[-1].id if brief.thread else None,
            "series": series,
            "kind": marks.kind or brief.kind,
            "owner": owner,
            "stop_requested": False,
            "search_text": " ".join(searchable).casefold().replace("\0", ""),
        }
        same = (runs.c.created_at == state.created_at) & (runs.c.title == row["title"])
        with self._database.writing() as connection:
            # A second import of one run must not count twice in the Hall of Fame.
            scored = state.status != "running" and not connection.scalar(
                sa.exists().where(same).select()
            )
            connection.execute(runs.insert(), row | _marked(marks) | _summary(state))
            connection.execute(_INSERT_EVENTS, _rows(state, entries))
            if scored:
                self._rescore(connection, state.id, self._score(state))

    def append(self, state: RunState, entries: Sequence[Entry]) -> None:
        try:
            self._append(state, entries)
        except ConnectionLost:
            if self.entries(state.id, entries[0].seq - 1) != list(entries):
                self._append(state, entries)

    def _append(self, state: RunState, entries: Sequence[Entry]) -> None:
        """A number is stored once, so two processes can never both write one run."""
        types = {entry.type for entry in entries}
        scored = self._score(state) if "run.finished" in types else None
        with self._database.writing() as connection:
            connection.execute(_INSERT_EVENTS, _rows(state, entries))
            if types & {"verdict", "run.resumed", "run.finished"}:
                connection.execute(runs.update().where(runs.c.id == state.id), _summary(state))
            if scored is not None:
                self._rescore(connection, state.id, scored)
            if self._database.is_shared:
                connection.execute(sa.select(sa.func.pg_notify(CHANNEL, state.id)))

    def summary(self, run_id: str) -> Any:
        query = sa.select(*_SUMMARY)
        with self._database.reading() as connection:
            row = connection.execute(query.where(runs.c.id == run_id)).first()
        if row is None:
            raise _missing(run_id)
        return row

    def marks(self, run_id: str) -> Marks:
        return Marks.model_validate_json(self.summary(run_id).marks)

    def mark(self, run_id: str, marks: Marks, kind: str) -> None:
        with self._database.writing() as connection:
            sorted_as = {"kind": kind}
            connection.execute(runs.update().where(runs.c.id == run_id), _marked(marks) | sorted_as)
            connection.execute(scores.update().where(scores.c.run_id == run_id), sorted_as)

    def change_marks(self, run_id: str, changed: Callable[[Marks], Marks], kind: str) -> Marks:
        """Atomic across threads and processes. `kind` is the run's own, which a mark overrides."""
        this = runs.update().where(runs.c.id == run_id)
        with self._database.writing() as connection:
            # Reading by way of a write takes the lock first, in either store.
            text = connection.scalar(this.values(marks=runs.c.marks).returning(runs.c.marks))
            if text is None:
                raise _missing(run_id)
            marks = changed(Marks.model_validate_json(text))
            sorted_as = {"kind": marks.kind or kind}
            connection.execute(this, _marked(marks) | sorted_as)
            connection.execute(scores.update().where(scores.c.run_id == run_id), sorted_as)
        return marks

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
            if row.id in asked or row.follows in asked or asked & self._thread(row.id)
        ]

    def _thread(self, run_id: str) -> set[str]:
        first = sa.select(events.c.data).where(events.c.run_id == run_id, events.c.seq == 1)
        briefs = (json.loads(row.data) for row in self._database.rows(first))
        return {earlier["id"] for brief in briefs for earlier in brief["thread"]}

    def has_outcomes(self) -> bool:
        with self._database.reading() as connection:
            return bool(
                connection.scalar(sa.exists().where(runs.c.truth.in_([True, False])).select())
            )

    def entries(self, run_id: str, after: int = 0) -> list[Entry]:
        query = sa.select(events.c.seq, events.c.type, events.c.data)
        query = query.where(events.c.run_id == run_id, events.c.seq > after).order_by(events.c.seq)
        with self._database.reading() as connection:
            return [Entry(*row) for row in connection.execute(query)]

    def running_owner(self, run_id: str) -> str | None:
        """The process that should be running this run, or None if it has ended."""
        row = self.summary(run_id)
        return row.owner if row.status == "running" else None

    def running(self, *, asked_to_stop: bool = False) -> dict[str, str]:
        """Each run with its owner."""
        query = sa.select(runs.c.id, runs.c.owner).where(runs.c.status == "running")
        with self._database.reading() as connection:
            rows = connection.execute(
                query.where(runs.c.stop_requested) if asked_to_stop else query
            )
            return {row.id: row.owner for row in rows}

    def claim(self, run_id: str, owner: str, *, from_owner: str | None = None) -> bool:
        """Takes a run that has ended, or one whose owner has died. Only one claimant succeeds."""
        running = runs.c.status == "running"
        free = running & (runs.c.owner == from_owner) if from_owner else ~running
        change = runs.update().where(runs.c.id == run_id, free)
        with self._database.writing() as connection:
            anew = {} if from_owner else {"status": "running", "stop_requested": False}
            values = {"owner": owner, **anew}
            return bool(connection.execute(change, values).rowcount)

    def request_stop(self, run_id: str) -> None:
        with self._database.writing() as connection:
            connection.execute(runs.update().where(runs.c.id == run_id), {"stop_requested": True})

    def history(
        self,
        search: str = "",
        *,
        limit: int = 50,
        offset: int = 0,
        follows: str | None = None,
        series: str | None = None,
    ) -> list[Listed]:
        """Newest first. A run must hold every word of the search. Batches keep their own runs."""
        query = sa.select(*_LISTED).order_by(runs.c.created_at.desc(), runs.c.id)
        for word in search[:500].casefold().split():
            query = query.where(runs.c.search_text.contains(word, autoescape=True))
        if series:
            query = query.where(runs.c.series == series)
        else:
            query = query.where(~sa.func.coalesce(runs.c.series, "").startswith("batch:"))
        if follows:
            query = query.where(runs.c.follows == follows)
        with self._database.reading() as connection:
            rows = connection.execute(query.limit(limit).offset(offset))
            return [Listed(**row._asdict()) for row in rows]

    def delete(self, run_id: str) -> bool:
        ended = runs.delete().where(runs.c.id == run_id, runs.c.status != "running")
        with self._database.writing() as connection:
            return bool(connection.execute(ended).rowcount)

    def delete_series(self, series: str) -> None:
        """Deletes every run of a batch, and gives their room back to the disk."""
        some = sa.select(runs.c.id).where(runs.c.series == series).limit(_DELETED_AT_A_TIME)
        delete = runs.delete().where(runs.c.id.in_(some))
        while self._database.write(lambda connection: connection.execute(delete).rowcount):
            pass

    @staticmethod
    def _rescore(connection: sa.Connection, run_id: str, rows: list[Row]) -> None:
        connection.execute(scores.delete().where(scores.c.run_id == run_id))
        kind = connection.scalar(sa.select(runs.c.kind).where(runs.c.id == run_id))
        if rows:
            connection.execute(
                scores.insert(), [r | {"run_id": run_id, "kind": kind} for r in rows]
            )


def _missing(run_id: str) -> Refusal:
    return Refusal(f"There is no run '{run_id}'. The history lists those there are.", 404)


def _marked(marks: Marks) -> Row:
    row = {"truth": marks.truth, "tag": marks.tag, "marks": marks.model_dump_json()}
    return row | {"marked_at": time.time()}


def _summary(state: RunState) -> dict[str, Any]:
    return {
        "status": state.status,
        "verdict": state.verdict.verdict if state.verdict else None,
        "split": bool(state.tally and state.tally.split),
        "cost_usd": None if state.veiled else state.cost_usd,
        "veiled": state.veiled,
    }


def _rows(state: RunState, entries: Sequence[Entry]) -> list[dict[str, Any]]:
    return [{"run_id": state.id, **entry._asdict()} for entry in entries]
