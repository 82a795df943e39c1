"""Keeps each document, picture and earlier turn once, under the hash of its content.

A run's first event names the hashes.
"""

import hashlib
import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import sqlalchemy as sa

from consensus.store.database import Database
from consensus.store.tables import attachments, run_attachments

Json = dict[str, Any]
_LOCK = 5064


def taken_out(started: str) -> tuple[str, dict[str, bytes]]:
    """A run's first event as it is stored, and the contents that it names, by hash."""
    event, contents = json.loads(started), {}
    for holder, name in _places(event):
        if name:
            content = holder.pop(name).encode()
        else:
            content = json.dumps(
                {key: holder.pop(key) for key in [*holder] if key != "id"}
            ).encode()
        holder["sha256"] = hashlib.sha256(content).hexdigest()
        contents[holder["sha256"]] = content
    return json.dumps(event, ensure_ascii=False) if contents else started, contents


def put_back(database: Database, started: str) -> str | None:
    """None if the run has been deleted meanwhile. Older runs have it all in the event."""
    event = json.loads(started)
    apart = [(holder, name) for holder, name in _places(event) if "sha256" in holder]
    if not apart:
        return started
    hashes = {holder["sha256"] for holder, _ in apart}
    rows = database.rows(attachments.select().where(attachments.c.sha256.in_(hashes)))
    texts = {row.sha256: row.content.decode() for row in rows}
    if len(texts) < len(hashes):
        return None
    for holder, name in apart:
        text = texts[holder.pop("sha256")]
        holder |= {name: text} if name else json.loads(text)
    return json.dumps(event, ensure_ascii=False)


def _places(event: Json) -> Iterator[tuple[Json, str | None]]:
    """What holds each bulky thing, and under which name. A turn is one all through."""
    for document in event["documents"]:
        yield document, "text"
        yield from ((image, "data") for image in document.get("images", ()))
    yield from ((turn, None) for turn in event["thread"])


def keep(
    database: Database, connection: sa.Connection, run_id: str, contents: Mapping[str, bytes]
) -> None:
    if contents and database.is_shared:  # or a deletion could take one that was found to be there
        connection.execute(sa.select(sa.func.pg_advisory_xact_lock_shared(_LOCK)))
    if hashes := sorted(contents):  # one order, so that writers never deadlock
        insert = database.insert(attachments).on_conflict_do_nothing()
        connection.execute(insert, [{"sha256": h, "content": contents[h]} for h in hashes])
        links = [{"run_id": run_id, "sha256": sha256} for sha256 in hashes]
        connection.execute(run_attachments.insert(), links)


@contextmanager
def deleting_runs(database: Database) -> Iterator[sa.Connection]:
    """A transaction, at the end of which the documents that no run holds are deleted too."""
    with database.writing() as connection:
        if database.is_shared:  # before any row is locked, or two deletions could deadlock
            connection.execute(sa.select(sa.func.pg_advisory_xact_lock(_LOCK)))
        yield connection
        held = sa.exists().where(run_attachments.c.sha256 == attachments.c.sha256)
        connection.execute(attachments.delete().where(~held))
