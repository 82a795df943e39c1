import gc
import os
import re
import shutil
import subprocess
import sys
import threading

import pytest
from hypothesis import settings as hypothesis_settings
from werkzeug.serving import make_server

from consensus.config.settings import Settings
from consensus.engine import Engine
from consensus.web import create_app
from llm_providers import call, gate
from tests.fake import COURT, Fake
from tests.postgres import Postgres
from tests.support import ROOT, User, bare_environ

gc.set_threshold(20_000)  # as the program does: with the SDKs loaded, collecting is slow
hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis_settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def short_backoff(monkeypatch):
    monkeypatch.setattr(call, "BACKOFF_S", 0.01)
    monkeypatch.setattr(call, "RATE_LIMIT_BACKOFF_S", 0.01)


@pytest.fixture
def fake():
    server = Fake()
    yield server
    server.close()
    gate.forget()  # a later test's server may get the same port


def pytest_collection_modifyitems(items):
    """The longest files go first, so that the processes end together."""
    items.sort(key=lambda item: not re.search("team/|browser/|real_servers", item.nodeid))


def pytest_generate_tests(metafunc):
    if metafunc.definition.get_closest_marker("both_stores"):
        metafunc.parametrize("store", ["sqlite", "postgres"], indirect=True)


@pytest.fixture(scope="session")
def postgres():
    if not shutil.which("initdb"):
        pytest.skip("PostgreSQL is not on PATH")
    server = Postgres()
    yield server
    server.close()


@pytest.fixture
def store(request):
    """The setting that chooses the store."""
    if getattr(request, "param", "sqlite") == "sqlite":
        return {}
    return {"CONSENSUS_DATABASE_URL": request.getfixturevalue("postgres").new_database()}


@pytest.fixture
def environ(fake, tmp_path, store):
    """What the product sees as its environment: the whole court, at the fake. Tests may edit it."""
    return {"CONSENSUS_HOME": str(tmp_path / "home"), **fake.environ(*COURT), **store}


@pytest.fixture
def only(environ, fake):
    """Takes away every key, then gives those of these routes."""

    def keep(*routes):
        for name in [name for name in environ if name.endswith("_API_KEY")]:
            del environ[name]
        environ.update(fake.environ(*routes))

    return keep


@pytest.fixture
def one_sdk(only):
    """A server loads the SDK of every route that has a key, which takes seconds."""
    only("openai", "xai")


@pytest.fixture
def engine(environ, tmp_path):
    opened = Engine(lambda: Settings(environ, tmp_path))
    yield opened
    opened.close()


@pytest.fixture
def user(engine):
    return User(create_app(engine, ROOT).test_client())


@pytest.fixture
def site(engine):
    server = make_server("127.0.0.1", 0, create_app(engine, ROOT), threaded=True)
    threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
    yield f"http://127.0.0.1:{server.port}"
    server.shutdown()


@pytest.fixture
def spawn(environ, tmp_path):
    """Starts the real program as a process of its own."""
    started = []

    def start(*arguments, **options):
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        command = [sys.executable, ROOT / "app.py", *map(str, arguments)]
        settings = {"env": bare_environ() | environ, "cwd": tmp_path, "text": True}
        started.append(subprocess.Popen(command, **pipes | settings | options))
        return started[-1]

    yield start
    for process in started:
        process.kill()
        process.wait()


@pytest.fixture
def command(engine, monkeypatch, tmp_path):
    """Runs a command in this process, which spares the SDKs' import time."""
    from click.testing import CliRunner

    from consensus.cli import cli
    from consensus.cli.session import Session

    monkeypatch.chdir(tmp_path)

    def run(*arguments, stdin=None):
        session = Session(ROOT)
        session.engine = Engine(engine.settings)
        options = {"obj": session, "input": stdin, "catch_exceptions": False}
        return CliRunner(env={"COLUMNS": "200"}).invoke(cli, list(map(str, arguments)), **options)

    return run


@pytest.fixture
def shared_data():
    if not os.environ.get("CONSENSUS_TEST_DATA"):
        pytest.skip("CONSENSUS_TEST_DATA is not set")
    return ROOT / os.environ["CONSENSUS_TEST_DATA"]
