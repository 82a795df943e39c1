"""History, export and import, and one store shared between processes."""

import json
import sqlite3
import threading
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from markdown_it import MarkdownIt

from consensus.base.refusal import Refusal
from consensus.store import tables
from consensus.store.database import Database
from tests.fake import Reply, ballot
from tests.support import GROK, HAIKU, LUNA, SONNET, eventually, rejection, votes


def titles(user, search=""):
    return [run["title"] for run in user.get(f"runs?q={search}")["runs"]]


@pytest.mark.both_stores
def test_history_is_searched_by_words_in_any_case_and_runs_can_be_deleted(user):
    first = user.ask("Ist ÖL 100% leichter?", seats=[HAIKU])
    user.ask("Is oil lighter?", seats=[HAIKU])
    assert titles(user) == ["Is oil lighter?", "Ist ÖL 100% leichter?"]
    assert titles(user, "leichter öl") == titles(user, "%25") == ["Ist ÖL 100% leichter?"]
    assert user.client.delete(f"/api/runs/{first['id']}").status_code == 200
    assert titles(user) == ["Is oil lighter?"]
    assert user.client.get(f"/api/runs/{first['id']}").status_code == 404


def eventful_run(user, fake):
    fake.script = votes(xai=rejection(500), openai=Reply("Unclear."), gemini="DISAGREE")
    record = user.ask(thrift=True, documents=[{"name": "note", "text": "Words."}])
    fake.script = votes(gemini="DISAGREE")
    record = user.then(user.then(record, "resume", seats=[LUNA]), "argue")
    return user.then(record, "wording", opposite="Is it not?")


@pytest.mark.both_stores
def test_an_export_imports_as_the_same_run(user, fake):
    record = eventful_run(user, fake)
    calls = len(fake.calls)
    imported = user.record(user.post("runs/import", 201, **record)["id"])
    assert imported | {"id": record["id"]} == record
    assert imported["id"] != record["id"]
    assert len(fake.calls) == calls


@pytest.mark.both_stores
def test_an_import_is_recounted_rather_than_believed(user):
    forged = user.ask(seats=[HAIKU]) | {"verdict": "DISAGREE"}
    assert user.record(user.post("runs/import", 201, **forged)["id"])["verdict"] == "AGREE"


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        (lambda record: record.update(format="consensus-run/2"), "newer"),
        (lambda record: record.pop("format"), "not a consensus-run/1"),
        (lambda record: record.pop("calls"), "calls"),
        (lambda record: record["calls"][0].update(seat="stranger"), "calls.0"),
        (lambda record: record["calls"][0].update(status="failed"), "calls.0"),
        (lambda record: record["calls"][0].update(citations=[{"url": "javascript:x"}]), "url"),
        (lambda record: record["council"].update(weights={}), "weights"),
        (lambda record: record["council"].update(mode="seance"), "mode"),
        (lambda record: record["council"].update(form=None), "does not suit its mode"),
        (lambda record: record["council"].update(rounds=9), "rounds"),
        (lambda record: record["calls"][0]["reading"].update(vote="MAYBE"), "no such vote"),
    ],
)
def test_a_damaged_export_is_refused_with_its_cause(user, damage, words):
    record = user.ask(seats=[HAIKU])
    damage(record)
    assert words in user.post("runs/import", 400, **record)["error"]["message"]
    assert len(titles(user)) == 1


def test_markup_stays_text_in_the_markdown_export(user, fake):
    hostile = "<img src=x> ![a](http://x/y) [b](javascript:c) \\<b> | \x1b[2J"
    reply = ballot(reason=hostile) + "\n\n[d]: http://x\n\n# Heading\n```\nif a<b: c[0](1)"
    fake.script = lambda seen: Reply(reply)
    record = user.ask(hostile, seats=[HAIKU, GROK], documents=[{"name": hostile, "text": "x"}])
    text = user.client.get(f"/api/runs/{record['id']}/markdown").text
    page = MarkdownIt("commonmark").enable("table").render(text)
    assert not any(part in page for part in ("<img", "<a ", "<b>", "\x1b"))
    assert (page.count("<h3>"), page.count("<td>"), page.count("if a&lt;b: c[0](1)")) == (2, 12, 2)
    assert "verdict: AGREE" in text


@pytest.mark.both_stores
def test_a_killed_run_waits_as_interrupted_and_resumes_without_paying_twice(user, fake, spawn):
    fake.script = votes(anthropic=Reply(hold=threading.Event()))
    process = spawn("ask", "Is it?", "--seat", SONNET, "--seat", LUNA)
    (run,) = eventually(lambda: user.get("runs")["runs"])
    eventually(lambda: user.record(run["id"])["seats"][1]["vote"] and len(fake.calls) == 2)
    assert user.record(run["id"])["status"] == "running"
    process.kill()
    process.wait()
    eventually(lambda: user.get("runs")["runs"][0]["status"] == "interrupted")
    fake.script = votes()
    assert user.then(run, "resume")["verdict"] == "AGREE"
    assert sorted(seen.seat for seen in fake.calls) == [SONNET, SONNET, LUNA]


@pytest.mark.both_stores
def test_a_run_in_another_process_can_be_followed_and_stopped(user, fake, spawn):
    fake.script = votes(Reply(hold=threading.Event()))
    process = spawn("ask", "Is it?", "--seat", LUNA, "--json")
    eventually(lambda: fake.calls)
    (run,) = user.get("runs")["runs"]
    threading.Timer(0.2, user.post, [f"runs/{run['id']}/cancel"]).start()
    assert user.events(run["id"])[-1]["status"] == "cancelled"
    assert json.loads(process.communicate()[0])["status"] == "cancelled"
    assert process.returncode == 1


@pytest.mark.both_stores
def test_the_migrations_build_exactly_the_tables(engine):
    with engine.database.reading() as connection:
        ours = {"include_name": lambda name, *_: "procrastinate" not in (name or "")}
        context = MigrationContext.configure(connection, opts=ours)
        assert compare_metadata(context, tables.metadata) == []
        assert context.get_current_revision() == tables.HEAD


def test_a_newer_or_damaged_store_is_refused_and_left_alone(tmp_path):
    newer, damaged = tmp_path / "newer.db", tmp_path / "damaged.db"
    Database(newer).close()
    with closing(sqlite3.connect(newer)) as connection, connection:
        connection.execute("UPDATE alembic_version SET version_num = '9999'")
    damaged.write_bytes(b"not a database" * 100)
    for file, words in ((newer, "newer Consensus"), (damaged, "left as it is")):
        before = file.read_bytes()
        with pytest.raises(Refusal, match=words):
            Database(file)
        assert file.read_bytes() == before
