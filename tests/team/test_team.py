import io
import json
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import pairwise

import pytest
import requests

from consensus.base.refusal import Refusal
from consensus.config.settings import Settings
from consensus.engine import Engine
from consensus.runs.log import fold
from tests.fake import Reply
from tests.scripts import deliberating
from tests.support import GROK, LUNA, eventually, votes

on_postgres = pytest.mark.parametrize("store", ["postgres"], indirect=True)
pytestmark = pytest.mark.usefixtures("one_sdk")


@pytest.fixture
def team(spawn, tmp_path):
    """Starts web processes and workers. Gives the first's addresses, and the second's processes."""

    def start(webs, workers, *flags):
        with (tmp_path / "stderr").open("a") as log:
            servers = [spawn("serve", "--port", 0, stderr=log) for _ in range(webs)]
            hands = [spawn("worker", *flags, stderr=log) for _ in range(workers)]
        assert all("holds up to" in hand.stdout.readline() for hand in hands)
        return [server.stdout.readline().split()[3] + "/api" for server in servers], hands

    return start


def start(site, question="Is it?", seats=(LUNA,)):
    response = requests.post(f"{site}/runs", json={"question": question, "seats": seats})
    assert response.status_code == 202, response.text
    return response.json()["id"]


def events(site, run_id):
    lines = requests.get(f"{site}/runs/{run_id}/events").text.splitlines()
    return [json.loads(line[6:]) for line in lines if line.startswith("data: ")]


@on_postgres
@pytest.mark.timeout(240)
def test_two_hundred_runs_each_finish_once_through_a_kill_and_a_restart(
    team, fake, engine, postgres
):
    (hold := threading.Event()).set()
    fake.script = votes(Reply(streaming_s=0.1), xai=Reply(streaming_s=0.5, hold=hold))
    sites, workers = team(2, 2, "--runs=10")
    with ThreadPoolExecutor(4) as pool:
        ids = list(pool.map(lambda n: start(sites[n % 2], f"Claim {n}", [LUNA, GROK]), range(200)))
    eventually(lambda: len(fake.calls) > 60)
    hold.clear()  # until both workers have their hands full
    eventually(lambda: sum(s.route == "xai" and not s.finished_at for s in fake.calls) == 20)
    workers[0].kill()
    hold.set()
    eventually(lambda: len(fake.calls) > 160)
    postgres.control("restart")
    eventually(lambda: not engine.store.running(), 150)
    asked, taken_over = Counter(seen.prompt.splitlines()[-1] for seen in fake.calls), 0
    for number, run_id in enumerate(ids):
        log = engine.store.entries(run_id)
        types, state = Counter(entry.type for entry in log), fold(run_id, log)
        assert (state.status, state.verdict.verdict) == ("finished", "AGREE")
        assert (types["run.finished"], types["call.finished"]) == (1, 2)
        queued = sum(len(json.loads(e.data)["seats"]) for e in log if e.type == "stage.started")
        assert asked[f"Claim {number}"] <= queued
        for key, call in state.latest.items():
            assert [c for c in state.calls if c.key == key and c.status == "done"] == [call]
        taken_over += types["stage.started"] > 1
    assert 0 < taken_over <= 20


@on_postgres
def test_any_web_process_streams_and_cancels_any_run_and_only_workers_call(team, fake):
    (first, second), _ = team(2, 0)
    waiting, dropped = start(first), start(first)
    requests.post(f"{second}/runs/{dropped}/cancel")
    assert events(second, dropped)[-1]["status"] == "cancelled" and fake.calls == []
    fake.script = votes(Reply(hold=threading.Event()))
    team(0, 1)
    with requests.get(f"{second}/runs/{waiting}/events", stream=True) as live:
        next(line for line in live.iter_lines(None) if b"call.text" in line)
    requests.post(f"{second}/runs/{waiting}/cancel")
    eventually(lambda: fake.calls[0].hung_up)
    fake.script = votes()
    requests.post(f"{first}/runs/{waiting}/resume")
    assert events(second, waiting)[-1]["status"] == "finished" and len(fake.calls) == 2
    file = {"file": ("q.txt", io.BytesIO(b"One\nTwo\nThree"))}
    batch = requests.post(f"{first}/batches", files=file).json()["id"]
    requests.post(f"{first}/batches/{batch}/start")
    eventually(lambda: requests.get(f"{second}/batches/{batch}").json()["status"] == "finished", 60)


@on_postgres
def test_rate_and_concurrency_limits_hold_across_workers(team, fake, environ, engine):
    environ.update(OPENAI_CONCURRENCY="1", XAI_REQUESTS_PER_MINUTE="3")
    fake.script = votes(Reply(streaming_s=0.15))
    (site,), _ = team(1, 2, "--runs=4")
    for _ in range(8):
        start(site, seats=[LUNA, GROK])
    eventually(lambda: sum(bool(s.finished_at) for s in fake.calls if s.route == "openai") == 8, 60)
    time.sleep(0.5)
    turns = [seen for seen in fake.calls if seen.route == "openai"]
    assert all(a.finished_at <= b.received_at for a, b in pairwise(turns))
    assert sum(seen.route == "xai" for seen in fake.calls) == 3
    assert len({lease.owner for lease in engine.process.runs.all()} - {"queue"}) == 2


def test_a_backup_moves_everything_from_sqlite_to_postgres_and_back(
    user, command, environ, postgres, fake, tmp_path
):
    fake.script = deliberating()
    ids = [user.ask(mode=mode, seats=[GROK, LUNA])["id"] for mode in ("vote", "desk")]
    command("mark", ids[0], "true")
    user.post("members", name="Auditor")
    user.client.put("/api/personas/mine", json={"title": "Mine", "role": "Be brief."})

    def contents():
        return [command("show", run_id, "--json").stdout for run_id in ids], command("fame").stdout

    before = contents()
    assert (
        "2 runs" in command("backup", "one.db").stdout
        and command("backup", "one.db").exit_code == 2
    )
    environ.update(
        CONSENSUS_DATABASE_URL=postgres.new_database(), CONSENSUS_HOME=str(tmp_path / "b")
    )
    assert [command("restore", "one.db").stdout for _ in "12"] == [
        "Added 2 runs.\n",
        "Added 0 runs.\n",
    ]
    assert contents() == before
    command("backup", "two.db")
    del environ["CONSENSUS_DATABASE_URL"]
    environ["CONSENSUS_HOME"] = str(tmp_path / "c")
    command("restore", "two.db")
    assert contents() == before and (tmp_path / "c/personas/mine.md").exists()
    assert command("ask", "--preview", "--seat=@Auditor", "x").exit_code == 0
    (tmp_path / "junk.db").write_text("not a database, and long enough to look like one" * 9)
    assert "could not be copied" in command("restore", "junk.db").stderr


@pytest.mark.parametrize("url", ["mysql://u:hunter2@h/d", "hunter2", "{real}_missing"])
def test_a_bad_database_address_is_explained_without_its_password(postgres, environ, tmp_path, url):
    environ["CONSENSUS_DATABASE_URL"] = url.format(real=postgres.new_database())
    with pytest.raises(Refusal, match=r"not valid|does not exist") as refusal:
        Engine(lambda: Settings(environ, tmp_path))
    assert "hunter2" not in refusal.value.message


def test_a_space_in_the_database_address_reaches_the_queue_as_a_space(postgres, environ, tmp_path):
    address = postgres.new_database()
    joiner = "&" if "?" in address else "?"
    environ["CONSENSUS_DATABASE_URL"] = f"{address}{joiner}options=-c%20search_path%3Dpublic"
    with closing(Engine(lambda: Settings(environ, tmp_path))) as engine:
        assert engine.process.team.queue.check_connection()
