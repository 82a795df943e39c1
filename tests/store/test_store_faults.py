"""A store that fails says why and destroys nothing, and what a release stored still opens."""

import errno
import sqlite3
import threading
from contextlib import closing

import pytest
import sqlalchemy as sa

from consensus.base import atomic_write
from consensus.base.refusal import Refusal
from consensus.store import database
from tests.fake import Reply, ballot
from tests.support import HAIKU, LUNA, eventually, votes


@pytest.fixture
def impose(engine):
    """Has SQLite itself fail, by a pragma on every connection from now on."""
    pool, pragmas = engine.database._engine, []
    sa.event.listen(pool, "checkout", lambda raw, *_: [raw.execute(f"PRAGMA {p}") for p in pragmas])
    return pragmas.append


def test_a_full_disk_fails_the_run_with_its_cause_and_it_resumes_later(user, fake, impose):
    kept = user.ask(seats=[HAIKU])
    fake.script = votes(
        openai=Reply("word " * 20_000 + "\n" + ballot(), hold_headers=(hold := threading.Event()))
    )
    run_id = user.start(seats=[HAIKU, LUNA])
    eventually(lambda: user.record(run_id)["seats"][0]["vote"])
    with user.client.get(f"/api/runs/{run_id}/events") as stream:
        chunks = iter(stream.response)
        next(chunk for chunk in chunks if b"call.finished" in chunk)
        impose("max_page_count = 1")
        hold.set()
        assert b"Free some disk space" in b"".join(chunks)
    assert "Free some disk space" in user.refused(503, "word " * 20_000, seats=[HAIKU])
    assert user.record(kept["id"]) == kept
    impose("max_page_count = 1000000")
    assert user.then({"id": run_id}, "resume")["verdict"] == "AGREE"
    assert [seen.seat for seen in fake.calls].count(HAIKU) == 2


def test_a_read_only_store_is_read_and_nothing_is_paid_for(user, fake, impose):
    kept = user.ask(seats=[HAIKU])
    impose("query_only = ON")
    assert "writable" in user.refused(503) and len(fake.calls) == 1
    assert user.record(kept["id"]) == kept


def test_a_locked_store_is_named_and_works_once_it_is_free(user, fake, impose, engine):
    impose("busy_timeout = 50")
    with closing(sqlite3.connect(engine.database.name)) as other:
        other.execute("BEGIN IMMEDIATE")
        assert "has it locked" in user.refused(503) and fake.calls == []
    assert user.ask(seats=[HAIKU])["verdict"] == "AGREE"


def test_a_store_is_copied_aside_before_it_is_migrated(user, engine, monkeypatch, tmp_path):
    run_id = user.ask(seats=[HAIKU])["id"]
    monkeypatch.setattr(database, "HEAD", "9000")
    database.Database(tmp_path / "home/consensus.db").close()
    with closing(sqlite3.connect(tmp_path / "home/consensus.before-9000.db")) as copy:
        assert copy.execute("SELECT id FROM runs").fetchall() == [(run_id,)]


def test_a_stream_ends_cleanly_when_the_store_takes_no_more(user, fake, impose):
    fake.script = votes(Reply(hold=(hold := threading.Event())))
    with user.client.get(f"/api/runs/{user.start(seats=[HAIKU])}/events") as stream:
        chunks = iter(stream.response)
        next(chunk for chunk in chunks if b"call.text" in chunk)
        impose("query_only = ON")
        hold.set()
        assert b"writable" in list(chunks)[-1]


def test_a_file_that_cannot_be_saved_whole_stays_as_it_was(tmp_path):
    def until_the_disk_is_full():
        yield "new"
        raise OSError(errno.ENOSPC, "No space left on device")

    atomic_write.save(file := tmp_path / "kept.md", ["old"])
    with pytest.raises(Refusal, match="No space"):
        atomic_write.save(file, until_the_disk_is_full())
    assert file.read_text() == "old" and list(tmp_path.iterdir()) == [file]


def test_a_saved_file_keeps_its_permissions(tmp_path):
    (file := tmp_path / "results.csv").touch(mode=0o600)
    atomic_write.save(file, ["new"])
    assert (file.read_text(), file.stat().st_mode & 0o777) == ("new", 0o600)
