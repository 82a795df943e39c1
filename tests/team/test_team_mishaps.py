"""Workers that freeze, a database that restarts, and backups made in mid-work."""

import io
import shutil
import signal
import threading
from collections import Counter
from contextlib import closing

import psycopg
import pytest
import sqlalchemy as sa

from consensus.config.settings import Settings
from consensus.engine import Engine
from consensus.setup.backup import back_up, restore
from consensus.store.leases import WEB
from consensus.store.tables import events, recent_calls, runs
from consensus.tasks.scheduler import Scheduler
from consensus.tasks.task import Plan
from consensus.web import create_app
from tests.batches.support import labelling
from tests.fake import Reply
from tests.support import GROK, LUNA, QUESTION, ROOT, User, eventually, votes

on_postgres = pytest.mark.parametrize("store", ["postgres"], indirect=True)
pytestmark = pytest.mark.usefixtures("one_sdk")


@pytest.fixture
def web(environ, tmp_path):
    """The user of a web process, which in a team leaves all calls to the workers."""
    engines = []

    def serve(role=WEB):
        engines.append(Engine(lambda: Settings(environ, tmp_path), role))
        user = User(create_app(engines[-1], ROOT).test_client())
        user.engine = engines[-1]
        return user

    yield serve
    for engine in engines:
        engine.close()


@pytest.fixture
def worker(spawn, tmp_path):
    def start(*flags):
        with (tmp_path / "stderr").open("a") as log:
            process = spawn("worker", *flags, stderr=log)
        assert "holds up to" in process.stdout.readline()
        return process

    return start


def start_batch(user, rows, seat=LUNA):
    user.post("packs", name="one", seats=[seat])
    claims = "\n".join(f"Claim {n}" for n in range(rows)).encode()
    file = {"file": (io.BytesIO(claims), "claims.txt")}
    path = f"batches/{user.client.post('/api/batches?council=one', data=file).json['id']}"
    user.post(f"{path}/start", 202)
    return path


def catch_at(connection, table):
    """Locks a table until the connection ends, and waits for a query to run into the lock."""
    connection.execute(f"LOCK TABLE {table}")
    waiting = "SELECT 1 FROM pg_locks WHERE relation = %s::regclass AND NOT granted"
    eventually(lambda: connection.execute(waiting, [table]).fetchone())


@on_postgres
@pytest.mark.timeout(180)
def test_a_worker_frozen_in_a_write_loses_its_runs_and_its_places(web, worker, fake, environ):
    environ["OPENAI_CONCURRENCY"] = "2"
    fake.script = votes(Reply(hold=(hold := threading.Event())))
    user, frozen = web(), worker()
    kept = [user.start(question, seats=[LUNA]) for question in ("One?", "Two?")]
    dropped = user.start("Dropped?", seats=[GROK])
    eventually(lambda: all(user.record(run)["seats"][0]["text"] for run in (*kept, dropped)), 90)
    kept.append(user.start("Waiting?", seats=[LUNA]))
    eventually(lambda: user.record(kept[-1])["calls"])
    with psycopg.connect(environ["CONSENSUS_DATABASE_URL"]) as connection:
        connection.execute("LOCK TABLE scores")
        user.engine.process.runs.request_stop(dropped)  # so that the worker writes its end
        catch_at(connection, "scores")
        frozen.send_signal(signal.SIGSTOP)
    fake.script = votes()
    worker()
    user.post(f"runs/{dropped}/cancel")
    assert user.record(dropped)["status"] == "cancelled"
    records = [user.finish(run) for run in kept]
    assert [record["verdict"] for record in records] == ["AGREE"] * 3
    assert records[0]["cost_usd"] > records[0]["calls"][-1]["cost_usd"]  # with the lost call's
    hold.set()
    frozen.send_signal(signal.SIGCONT)
    assert user.ask("Later?", seats=[LUNA])["verdict"] == "AGREE"
    assert [user.record(run) for run in kept] == records
    asked = Counter(seen.prompt.splitlines()[-1] for seen in fake.calls)
    assert asked == {"One?": 2, "Two?": 2, "Dropped?": 1, "Waiting?": 1, "Later?": 1}


def test_cancel_stops_a_run_whose_command_is_frozen(user, spawn, fake):
    fake.script = votes(Reply(hold=threading.Event()))
    frozen = spawn("ask", "--seat", LUNA, QUESTION, stdin=None)
    (run_id,) = [run["id"] for run in eventually(lambda: user.get("runs")["runs"], 60)]
    eventually(lambda: user.record(run_id)["seats"][0]["text"], 60)
    frozen.send_signal(signal.SIGSTOP)
    user.post(f"runs/{run_id}/cancel")
    assert user.record(run_id)["status"] == "cancelled"
    frozen.send_signal(signal.SIGCONT)
    eventually(lambda: fake.calls[0].hung_up)
    assert frozen.wait() != 0 and user.record(run_id)["status"] == "cancelled"


@on_postgres
@pytest.mark.timeout(180)
def test_a_batch_goes_on_through_restarts_of_postgres(web, worker, fake, environ, postgres):
    fake.script = votes(Reply(streaming_s=0.3))
    user = web()
    worker()
    batch = start_batch(user, 48)
    eventually(lambda: fake.calls, 60)
    for table in ("shelves", "runs"):
        with closing(psycopg.connect(environ["CONSENSUS_DATABASE_URL"])) as connection:
            catch_at(connection, table)
            postgres.control("restart")
    eventually(lambda: user.get(batch)["status"] != "running", 90)
    progress = user.get(batch)
    assert (progress["status"], progress["done"], progress["problem"]) == ("finished", 48, None)
    assert len(fake.calls) == 48


@pytest.mark.both_stores
def test_a_persons_question_goes_before_a_throttled_batch(web, worker, fake, environ, store):
    environ["OPENAI_CONCURRENCY"] = "1"
    hold = threading.Event()
    fake.script = lambda seen: Reply(hold=hold if seen is fake.calls[0] else None)
    user = web()
    if store:
        worker("--runs=2")
    start_batch(user, 8)
    eventually(lambda: fake.calls, 90)
    healthy = user.start("Elsewhere?", seats=[GROK])
    eventually(lambda: user.record(healthy)["verdict"] == "AGREE")
    user = web(role="") if store else user  # it makes its own calls, as a command does
    run_id = user.start(seats=[LUNA, GROK])
    eventually(lambda: user.record(run_id)["seats"][1]["vote"])
    if store:
        eventually(lambda: user.engine.database.rows(recent_calls.select()))  # it says it waits
    hold.set()
    user.finish(run_id)
    assert QUESTION in [seen for seen in fake.calls if seen.route == "openai"][1].prompt


@pytest.mark.both_stores
def test_what_was_going_at_a_backup_waits_after_a_restore(
    web, worker, fake, environ, store, request, tmp_path
):
    fake.script = votes(Reply(hold=(hold := threading.Event())))
    user = web()
    batch, run_id = start_batch(user, 2), user.start(seats=[LUNA])
    overdue = Plan(name="Daily", question="Overdue?", council="one", schedule={"every": "daily"})
    Scheduler(user.engine, lambda: 1.6e9).save(overdue)
    eventually(lambda: store or len(fake.calls) == 3)
    back_up(user.engine, tmp_path / "backup.db")
    hold.set()
    fake.script, paid = votes(), len(fake.calls)
    if store:
        environ["CONSENSUS_DATABASE_URL"] = request.getfixturevalue("postgres").new_database()
    environ["CONSENSUS_HOME"] = str(tmp_path / "new")
    user = web()
    restore(user.engine, tmp_path / "backup.db")
    if store:
        worker()
    Scheduler(user.engine).tick()
    assert user.ask("Unrelated?", seats=[LUNA])["verdict"] == "AGREE"
    assert user.record(run_id)["status"] == "interrupted"
    assert "restored from a backup" in user.get(batch)["problem"] and len(fake.calls) == paid + 1
    user.post(f"{batch}/start", 202)
    eventually(lambda: user.get(batch)["status"] == "finished")
    assert len(fake.calls) == paid + 3


@pytest.mark.both_stores
def test_deleting_a_large_batch_frees_the_disk(environ, store, tmp_path, request):
    (home := tmp_path / "home").mkdir()
    shutil.copy(ROOT / "tests/data/released/8dc1c81/consensus.db", home)
    user, engine = map(request.getfixturevalue, ("user", "engine"))
    kept, batch = user.ask(seats=[LUNA]), start_batch(user, 1)
    eventually(lambda: user.get(batch)["status"] == "finished")

    def size():
        if store:
            return engine.database.rows(sa.text("SELECT pg_database_size(current_database())"))[0][
                0
            ]
        return sum(file.stat().st_size for file in home.glob("consensus.db*"))

    before, first = size(), f"{batch.removeprefix('batches/')}-1"
    numbers = sa.select(sa.literal(2).label("n")).cte(recursive=True)
    numbers = numbers.union_all(sa.select(numbers.c.n + 1).where(numbers.c.n < 5000))
    for key in (runs.c.id, events.c.run_id):
        new_id = key + sa.cast(numbers.c.n, sa.String)
        copies = sa.select(*(new_id if column is key else column for column in key.table.c))
        copies = copies.join_from(key.table, numbers, sa.true()).where(key == first)
        engine.database.change(key.table.insert().from_select(key.table.c.keys(), copies))
    assert size() > before + 10**7
    assert user.client.delete(f"/api/{batch}").status_code == 200
    assert size() < before + 10**6 and user.record(kept["id"])["seats"] == kept["seats"]


@on_postgres
@pytest.mark.timeout(180)
def test_a_tables_learning_outlives_its_worker(web, worker, fake):
    fake.script, user, doomed = labelling(lambda *_: "AGREE"), web(), worker()
    seats = [LUNA, LUNA, LUNA, "openai:gpt-6.2-sol", GROK]
    user.post("packs", name="five", seats=seats, weights={"openai": 1, "xai": 2})
    file = {"file": (io.BytesIO("\n".join(f"Row {n}" for n in range(200)).encode()), "q.txt")}
    made = user.client.post("/api/batches?council=five&sure=0.9", data=file).json
    user.post(f"{(path := f'batches/{made["id"]}')}/start", 202, budget_usd=9)
    eventually(lambda: user.get(path)["audit"]["learned"] > 5, 120)
    doomed.kill()
    before = len(fake.calls)
    worker()
    done = eventually(lambda: (now := user.get(path))["status"] == "finished" and now, 120)
    counted_out = [seen for seen in fake.calls[before:] if seen.seat == GROK]
    assert done["audit"]["learned"] > 50 and len(counted_out) < 30
