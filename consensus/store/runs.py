"""Reads and writes runs. Several processes may use one store at a time."""

import time
from collections.abc import Callable, Sequence
from itertools import batched
from typing import Any, NamedTuple

import sqlalchemy as sa

from consensus.base.options import names_of
from consensus.base.refusal import Refusal
from consensus.base.text import folded
from consensus.runs import upgrades
from consensus.runs.log import Entry
from consensus.runs.marks import Marks
from consensus.runs.state import RunState
from consensus.store import attachments, disk, scoring
from consensus.store.database import Database
from consensus.store.leases import IS_HELD, Lease
from consensus.store.tables import events, leases, runs, scores

Row = dict[str, Any]
CHANNEL = "consensus_runs"
_TITLE_LENGTH = 300
_DELETED_AT_A_TIME = 100  # others may write in between
_INSERT_RUN, _INSERT_EVENTS, _INSERT_LEASE = runs.insert(), events.insert(), leases.insert()
_UNSCORED = dict.fromkeys(("outline", "votes", "share", "settled"))
_THIS_RUN = runs.c.id == sa.bindparam("run")
_SUMMARY = sa.select(
    *runs.c["status", "veiled", "marks", "series", "created_at", "cost_usd"]
).where(_THIS_RUN)
_UPDATE, _RELEASE = runs.update().where(_THIS_RUN), leases.delete().where(IS_HELD)
_HOLD, _HOLD_AND_TELL = (
    sa.select(found).where(IS_HELD).with_for_update(read=True)
    for found in (leases.c.name, sa.func.pg_notify(CHANNEL, leases.c.name))
)


class Scored(NamedTuple):
    rows: list[Row]  # of the `scores` table
    summary: Row  # what is added to its row of `runs`


class Store:
    def __init__(self, database: Database, score: Callable[[RunState], Scored]) -> None:
        self._database, self._score = database, score

    def create(
        self,
        state: RunState,
        entries: Sequence[Entry],
        marks: Marks,
        lease: Lease | None = None,
        series: str | None = None,
    ) -> None:
        """A run that is still going comes with its lease."""
        brief = state.brief
        searchable = [brief.question, *(document.name for document in brief.documents)]
        title = " ".join(brief.question[: _TITLE_LENGTH * 2].replace("\0", "").split())
        row = {
            "id": state.id,
            "created_at": state.created_at,
            "title": title if len(title) <= _TITLE_LENGTH else title[:_TITLE_LENGTH] + "…",
            "mode": brief.council.mode,
            "follows": brief.last_followed,
            "thread": next((turn.id for turn in brief.thread if turn.id), None),
            "series": series,
            "kind": marks.kind or brief.kind,
            "search_text": folded(" ".join(searchable)).replace("\0", ""),
        }
        row |= _marked(marks) | _summary(state) | {"spent": {}}
        started, contents = attachments.taken_out(entries[0].data)
        stored = [entries[0]._replace(data=started), *entries[1:]]

        def insert(connection: sa.Connection) -> None:
            connection.execute(_INSERT_RUN, row)
            connection.execute(_INSERT_EVENTS, _rows(state, stored))
            attachments.keep(self._database, connection, state.id, contents)
            if lease:
                connection.execute(_INSERT_LEASE, lease._asdict())
            if state.status != "running" and not scoring.is_scored(connection, state.id):
                scoring.rescore(connection, state.id, self._score(state).rows)

        self._database.write(insert, lambda: self._has(state.id, stored))

    def append(self, state: RunState, entries: Sequence[Entry], lease: Lease) -> None:
        """Only under the run's lease, so it never has two writers. The last event releases that."""
        types = {entry.type for entry in entries}
        scored = self._score(state) if "run.finished" in types else None
        hold, held = _HOLD_AND_TELL if self._database.is_shared else _HOLD, lease._asdict()

        def insert(connection: sa.Connection) -> None:
            if not connection.execute(hold, held).first():
                raise Refusal("Another process has stopped this run, or taken it over.", 409)
            connection.execute(_INSERT_EVENTS, _rows(state, entries))
            if types & {"verdict", "run.resumed", "run.finished"}:
                summary = _summary(state) | (scored.summary if scored else _UNSCORED)
                summary["spent"] = {} if state.veiled else state.cost_by_provider
                connection.execute(_UPDATE, summary | {"run": state.id})
            if scored is not None:
                scoring.rescore(connection, state.id, scored.rows)
                connection.execute(_RELEASE, held)

        self._database.write(insert, lambda: self._has(state.id, entries))

    def summarize(self, state: RunState) -> None:
        """For a run that ended before its summary had all of today's columns."""
        summary = _summary(state) | self._score(state).summary
        self._database.change(runs.update().where(runs.c.id == state.id).values(summary))

    def _has(self, run_id: str, entries: Sequence[Entry]) -> bool:
        stored = self._events(run_id, entries[0].seq - 1)
        return [row.data for row in stored] == [entry.data for entry in entries]

    def summary(self, run_id: str) -> Any:
        if not (rows := self._database.rows(_SUMMARY, {"run": run_id})):
            raise _missing(run_id)
        return rows[0]

    def marks(self, run_id: str) -> Marks:
        return Marks.model_validate_json(self.summary(run_id).marks)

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

    def has_outcomes(self) -> bool:
        marked = sa.select(runs.c.id).where(runs.c.truth >= sa.literal("", sa.Text))
        return bool(self._database.rows(marked.limit(1)))

    def picks(self, kind: str) -> dict[str, tuple[int, int]]:
        """By model, how often the user picked it blind, and out of how many contests."""
        sums = sa.func.sum(scores.c.picked).label("won"), sa.func.count().label("contests")
        contested = (scores.c.kind == kind) & scores.c.picked.is_not(None)
        query = sa.select(scores.c.model, *sums).where(contested).group_by(scores.c.model)
        return {row.model: (int(row.won), row.contests) for row in self._database.rows(query)}

    def entries(self, run_id: str, after: int = 0) -> list[Entry]:
        """In today's version, and with their documents."""
        found = []
        for seq, type_, data, version in self._events(run_id, after):
            whole = attachments.put_back(self._database, data) if seq == 1 else data
            if whole is None:
                raise _missing(run_id)
            found.append(Entry(seq, type_, upgrades.upgraded(type_, whole, version)))
        return found

    def _events(self, run_id: str, after: int) -> Sequence[Any]:
        query = sa.select(*events.c["seq", "type", "data", "version"]).order_by(events.c.seq)
        return self._database.rows(query.where(events.c.run_id == run_id, events.c.seq > after))

    def running(self, series: str | None = None) -> list[str]:
        """By their logs. The processes of some may have died."""
        query = sa.select(runs.c.id).where(runs.c.status == "running")
        query = query.where(runs.c.series == series) if series else query
        return [row.id for row in self._database.rows(query)]

    def created_at(self, run_id: str) -> float | None:
        """None if there is no such run."""
        rows = self._database.rows(sa.select(runs.c.created_at).where(runs.c.id == run_id))
        return rows[0].created_at if rows else None

    def delete(self, run_id: str) -> bool:
        held = sa.exists().where(leases.c.kind == "run", leases.c.name == run_id)
        ended = (runs.c.id == run_id) & ~held
        with attachments.deleting_runs(self._database) as connection:
            if connection.scalar(sa.exists().where(ended).select()):
                scoring.leave_to_a_copy(connection, run_id)
            return bool(connection.execute(runs.delete().where(ended)).rowcount)

    def delete_series(self, series: str) -> None:
        """Deletes every run of a batch, and gives their room back to the disk."""
        rows = self._database.rows(sa.select(runs.c.id).where(runs.c.series == series))
        for some in batched((row.id for row in rows), _DELETED_AT_A_TIME, strict=False):
            with attachments.deleting_runs(self._database) as connection:
                connection.execute(runs.delete().where(runs.c.id.in_(some)))
        if rows:
            disk.reclaim(self._database, len(rows))


def _missing(run_id: str) -> Refusal:
    return Refusal(f"There is no run '{run_id}'. The history lists those there are.", 404)


def _marked(marks: Marks) -> Row:
    row = {"truth": marks.truth, "reviewed": marks.reviewed, "tag": marks.tag}
    return row | {"marks": marks.model_dump_json(), "marked_at": time.time()}


def _summary(state: RunState) -> dict[str, Any]:
    council, tally = state.brief.council, state.tally if state.verdict else None
    return {
        "status": state.status,
        "form": council.form,
        "options": names_of(council.options) or None,
        "unit": council.unit,
        "answer": tally and tally.answer,
        "range": tally and tally.range,
        "verdict": state.verdict.verdict if state.verdict else None,
        "split": bool(state.tally and state.tally.split),
        "cost_usd": None if state.veiled else state.cost_usd,
        "veiled": state.veiled,
    }


def _rows(state: RunState, entries: Sequence[Entry]) -> list[dict[str, Any]]:
    return [
        {"run_id": state.id, "version": upgrades.VERSION, **entry._asdict()} for entry in entries
    ]
