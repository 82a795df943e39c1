"""A document is stored once, for just as long as some run holds it."""

from concurrent.futures import ThreadPoolExecutor

import pytest
import sqlalchemy as sa

from consensus.store.tables import attachments, events
from tests.support import HAIKU

pytestmark = pytest.mark.both_stores
LEASE = {"name": "lease.txt", "text": "The rent is 1,250 €.\0 No pets. " * 200}


def copies(engine):
    """Of the lease's text: among the attachments, and in events."""
    in_events = sa.select(events.c.seq).where(events.c.data.contains("No pets."))
    held = [row for row in engine.database.rows(attachments.select()) if b"No pets" in row.content]
    return len(held), len(engine.database.rows(in_events))


def test_a_thread_of_fifty_turns_holds_its_document_once(user, engine, fake):
    record = user.ask("Turn 1?", seats=[HAIKU], documents=[LEASE])
    for turn in range(2, 51):
        record = user.ask(f"Turn {turn}?", follows=record["id"])
    assert copies(engine) == (1, 0)
    assert record["documents"] == user.events(record["id"])[0]["documents"] == [LEASE]
    assert LEASE["text"] in fake.calls[-1].prompt


def test_it_goes_with_the_last_run_that_holds_it_under_any_name(user, engine):
    renamed = LEASE | {"name": "copy.txt"}
    first = user.ask(seats=[HAIKU], documents=[LEASE])
    second = user.ask(seats=[HAIKU], documents=[renamed, LEASE])
    engine.delete(first["id"])
    assert user.record(second["id"])["documents"] == [renamed, LEASE]
    engine.delete(second["id"])
    assert copies(engine) == (0, 0)


def test_deleting_one_run_never_takes_it_from_another_that_is_being_stored(user, engine):
    export = user.ask(seats=[HAIKU], documents=[LEASE])
    engine.delete(export["id"])

    def store_read_and_delete(_):
        run_id = engine.import_record(export)
        (document,) = engine.record(run_id).documents
        engine.delete(run_id)
        return document.text

    with ThreadPoolExecutor(3) as pool:
        assert set(pool.map(store_read_and_delete, range(45))) == {LEASE["text"]}
    assert copies(engine) == (0, 0)


def test_a_backup_holds_it(user, engine, command):
    record = user.ask(seats=[HAIKU], documents=[LEASE])
    assert command("backup", "all.db").exit_code == 0
    engine.delete(record["id"])
    assert command("restore", "all.db").exit_code == 0
    assert user.record(record["id"])["documents"] == [LEASE]
