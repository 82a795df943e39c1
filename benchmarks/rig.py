"""The real server, and the tests' fake provider, each in a process of its own."""

import json
import multiprocessing
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, replace
from multiprocessing.connection import Connection
from pathlib import Path
from statistics import median, quantiles
from typing import Any

import requests

from tests.fake import COURT, Fake, environ_for
from tests.support import ROOT, bare_environ

Json = dict[str, Any]
PROFILE: Json = json.loads(Path(__file__).with_name("latency.json").read_bytes())
PROGRAM = [sys.executable, str(ROOT / "app.py")]


@dataclass
class Rig:
    url: str
    environ: dict[str, str]
    provider_url: str
    pid: int
    _provider: Connection

    def post(self, path: str, **body: Any) -> Json:
        response = requests.post(f"{self.url}/api/{path}", json=body)
        assert response.ok, response.text
        answer: Json = response.json()
        return answer

    def follow(self, run_id: str) -> Iterator[Json]:
        """Each event, with the time at which it reached this client."""
        with requests.get(f"{self.url}/api/runs/{run_id}/events", stream=True) as response:
            for line in response.iter_lines(chunk_size=None):
                if line.startswith(b"data: "):
                    yield json.loads(line[6:]) | {"received": time.time()}

    def ask(self, **body: Any) -> tuple[float, list[Json]]:
        began = time.time()
        return began, list(self.follow(self.post("runs", **body)["id"]))

    def replies(self) -> dict[tuple[str, str], float]:
        """When the provider finished each reply, by the prompt's last line and the seat."""
        self._provider.send(None)
        found: dict[tuple[str, str], float] = self._provider.recv()
        return found


def _provide(script: Callable[[Any], Any], pipe: Connection) -> None:
    fake = Fake()
    fake.script = script
    pipe.send(fake.url)
    while pipe.recv() is None:
        pipe.send({(s.prompt.splitlines()[-1], s.seat): s.finished_at for s in fake.calls})


@contextmanager
def providing(script: Callable[[Any], Any], routes: Sequence[str] = COURT) -> Iterator[Rig]:
    """The provider and a new data folder, with no server yet."""
    ours, theirs = multiprocessing.Pipe()
    provider = multiprocessing.Process(target=_provide, args=(script, theirs), daemon=True)
    provider.start()
    try:
        with tempfile.TemporaryDirectory() as home:
            url = ours.recv()
            environ = bare_environ() | environ_for(url, *routes) | {"CONSENSUS_HOME": home}
            yield Rig("", environ, url, 0, ours)
    finally:
        provider.terminate()


@contextmanager
def started(command: Sequence[str], environ: dict[str, str]) -> Iterator[subprocess.Popen[str]]:
    home = environ["CONSENSUS_HOME"]
    with subprocess.Popen(
        command, env=environ, cwd=home, stdout=subprocess.PIPE, text=True
    ) as process:
        try:
            yield process
        finally:
            process.terminate()


@contextmanager
def serving(rig: Rig) -> Iterator[Rig]:
    with started([*PROGRAM, "serve", "--port", "0"], rig.environ) as server:
        assert server.stdout
        yield replace(rig, url=server.stdout.readline().split()[3], pid=server.pid)


@contextmanager
def running(script: Callable[[Any], Any], routes: Sequence[str] = COURT) -> Iterator[Rig]:
    with providing(script, routes) as provider, serving(provider) as rig:
        rig.ask(question="Warm up")
        yield rig


def at_once(number: int, action: Callable[[int], object]) -> float:
    """The seconds until all have ended."""
    with ThreadPoolExecutor(number) as pool:
        began = time.perf_counter()
        list(pool.map(action, range(number)))
        return time.perf_counter() - began


def process_figure(pid: int, name: str) -> int:
    """From Linux's /proc: `VmHWM` or `VmRSS` in kB, or `Threads`."""
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith(name))


def real_votes() -> list[list[str | None]]:
    """For each BoolQ question, the votes of the real models that the profile seats."""
    if "CONSENSUS_TEST_DATA" not in os.environ:
        print("Skipped: CONSENSUS_TEST_DATA is not set.")
        return []
    lines = Path(os.environ["CONSENSUS_TEST_DATA"], "boolq-votes.jsonl").read_bytes().splitlines()
    cast = [{v["model"]: v["vote"] for v in json.loads(line)["votes"]} for line in lines]
    return [[votes.get(seat["votes_of"]) for seat in PROFILE["vote"]["seats"]] for votes in cast]


def timed(action: Callable[[], object], repeats: int = 5) -> float:
    """The median, in milliseconds."""
    samples = []
    for _ in range(repeats):
        began = time.perf_counter()
        action()
        samples.append(time.perf_counter() - began)
    return 1000 * median(samples)


def p95(samples: Sequence[float]) -> float:
    return quantiles(samples, n=20, method="inclusive")[-1]
