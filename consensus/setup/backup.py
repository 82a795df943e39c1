"""Moves everything between stores. A backup is a SQLite store, so migrations keep it open."""

import tempfile
import time
from contextlib import closing
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from consensus.base.refusal import Refusal
from consensus.batches.batch import Batch
from consensus.checks.check import Check
from consensus.engine import Engine
from consensus.library.personas import Persona
from consensus.store import attachments, tables
from consensus.store.database import Database, copy_sqlite
from consensus.store.named import NamedItems
from consensus.store.tables import events, leases, runs, scores, shelves
from consensus.tasks.task import Task

_RUNS_AT_A_TIME = 100
_PERSONAS = "persona"


def back_up(engine: Engine, file: Path) -> int:
    """Returns the number of runs. Keys and settings stay with their machine."""
    if file.exists():
        raise Refusal(f"{file} is already there. Choose a new name.")
    try:
        with tempfile.TemporaryDirectory(dir=file.parent) as folder:
            with closing(Database(draft := Path(folder, "backup.db"))) as backup:
                copied = _copy(engine.database, backup)
                for persona in engine.library.personas.all():
                    if persona.own:
                        NamedItems(backup, _PERSONAS, Persona).put(persona.name, persona)
            draft.rename(file)
    except OSError as error:
        raise Refusal(f"{file} can't be written: {error.strerror}.") from None
    return copied


def restore(engine: Engine, file: Path) -> int:
    """Adds what the store lacks, and overwrites nothing. Returns the number of runs added."""
    personas = engine.library.personas
    with tempfile.TemporaryDirectory() as folder:
        copy_sqlite(file, copy := Path(folder, file.name))  # it may need migrating
        with closing(Database(copy)) as backup:
            own = {persona.name for persona in personas.all() if persona.own}
            for persona in NamedItems(backup, _PERSONAS, Persona).all():
                if persona.name not in own:
                    personas.save(persona.name, persona)
            _bring_to_rest(backup)
            return _copy(backup, engine.database)


def _bring_to_rest(backup: Database) -> None:
    """Restoring pays for nothing: what was going waits for Resume, and a task for its next slot."""
    with backup.writing() as connection:
        held = connection.execute(leases.delete().returning(leases.c.kind, leases.c.name)).all()
    for kind, schema in (("batch", Batch), ("check", Check)):
        groups: NamedItems[Any] = NamedItems(backup, kind, schema)
        for group in (group for group in groups.all() if (kind, group.id) in held):
            group.problem = "It was restored from a backup. Resume it to go on."
            groups.put(group.id, group)
    tasks = NamedItems(backup, "task", Task)
    for task in tasks.all():
        task.missed += task.take_slots(time.time())
        tasks.put(task.plan.name, task)


def _copy(source: Database, target: Database) -> int:
    with target.reading() as connection:
        present = set(connection.scalars(sa.select(runs.c.id)))
    with source.reading() as reader:
        # One snapshot, so that no run is caught between two of its tables.
        reader.exec_driver_sql(
            "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ" if source.is_shared else "BEGIN"
        )
        ids = [run_id for run_id in reader.scalars(sa.select(runs.c.id)) if run_id not in present]
        for start in range(0, len(ids), _RUNS_AT_A_TIME):
            chosen = ids[start : start + _RUNS_AT_A_TIME]
            with target.writing() as writer:
                for key in (runs.c.id, events.c.run_id, scores.c.run_id):
                    if rows := _rows(reader, key.table.select().where(key.in_(chosen))):
                        writer.execute(key.table.insert(), rows)
                links = tables.run_attachments.c
                query = sa.select(links.run_id, tables.attachments).where(links.run_id.in_(chosen))
                query = query.where(links.sha256 == tables.attachments.c.sha256)
                for run_id, sha256, content in reader.execute(query):
                    attachments.keep(target, writer, run_id, {sha256: content})
        with target.writing() as writer:
            for row in _rows(reader, shelves.select().where(shelves.c.shelf != _PERSONAS)):
                writer.execute(target.insert(shelves).on_conflict_do_nothing(), row)
            for row in _rows(reader, leases.select()):
                writer.execute(leases.insert(), row)
    return len(ids)


def _rows(connection: sa.Connection, query: Any) -> list[dict[str, Any]]:
    return [dict(row) for row in connection.execute(query).mappings()]
