"""Keeps each document once, under the hash of its content. A run's first event names the hash."""

import hashlib
import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

import sqlalchemy as sa

from consensus.store.database import Database
from consensus.store.tables import attachments, run_attachments

_LOCK = 5064


def taken_out(started: str) -> tuple[str, dict[str, bytes]]:
    """A run's first event as it is stored, and its documents' contents by hash."""
    event, contents = json.loads(started), {}
    for document in event["documents"]:
        content = document.pop("text").encode()
        document["sha256"] = hashlib.sha256(content).hexdigest()
        contents[document["sha256"]] = content
    return json.dumps(event, ensure_ascii=False) if contents else started, contents


def put_back(database: Database, started: str) -> str | None:
    """None if the run has been deleted meanwhile. Older runs have their documents in the event."""
    event = json.loads(started)
    apart = [document for document in event["documents"] if "sha256" in document]
    if not apart:
        return started
    hashes = {document["sha256"] for document in apart}
    rows = database.rows(attachments.select().where(attachments.c.sha256.in_(hashes)))
    texts = {row.sha256: row.content.decode() for row in rows}
    if len(texts) < len(hashes):
        return None
    for document in apart:
        document["text"] = texts[document.pop("sha256")]
    return json.dumps(event, ensure_ascii=False)


def keep(
    database: Database, connection: sa.Connection, run_id: str, contents: Mapping[str, bytes]
) -> None:
    if contents and database.is_shared:  # or a deletion could take one that was found to be there
        connection.execute(sa.select(sa.func.pg_advisory_xact_lock_shared(_LOCK)))
    for sha256, content in sorted(contents.items()):  # one order, so that writers never deadlock
        insert = database.insert(attachments).on_conflict_do_nothing()
        connection.execute(insert, {"sha256": sha256, "content": content})
        connection.execute(run_attachments.insert(), {"run_id": run_id, "sha256": sha256})


@contextmanager
def deleting_runs(database: Database) -> Iterator[sa.Connection]:
    """A transaction, at the end of which the documents that no run holds are deleted too."""
    with database.writing() as connection:
        if database.is_shared:  # before any row is locked, or two deletions could deadlock
            connection.execute(sa.select(sa.func.pg_advisory_xact_lock(_LOCK)))
        yield connection
        held = sa.exists().where(run_attachments.c.sha256 == attachments.c.sha256)
        connection.execute(attachments.delete().where(~held))
