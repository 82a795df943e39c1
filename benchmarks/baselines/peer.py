"""llm-council-core's own HTTP server, in its own environment, with the fake as its gateway."""

import json
import socket
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import requests

from benchmarks.baselines.environment import installed
from benchmarks.rig import Rig, started

VERSION = "0.53.0"


@dataclass
class Peer:
    url: str
    pid: int
    start_s: float

    def ask(self, question: str) -> None:
        response = requests.post(f"{self.url}/v1/council/run", json={"prompt": question})
        assert response.ok and "word" in response.json()["stage3"]["response"], response.text[:500]


@contextmanager
def serving(rig: Rig, models: list[str]) -> Iterator[Peer]:
    programs = installed(f"peer-{VERSION}", f"llm-council-core[http]=={VERSION}")
    home = Path(rig.environ["CONSENSUS_HOME"])
    gateway = {"enabled": True, "base_url": f"{rig.provider_url}/openrouter/chat/completions"}
    (home / "peer.yaml").write_text(
        json.dumps({"gateways": {"providers": {"openrouter": gateway}}})
    )
    environ = rig.environ | {
        "HOME": str(home),
        "LLM_COUNCIL_CONFIG": str(home / "peer.yaml"),
        "LLM_COUNCIL_OFFLINE": "true",
        "LLM_COUNCIL_MODELS": ",".join(models),
        "LLM_COUNCIL_CHAIRMAN": models[0],
    }
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [str(programs / "uvicorn"), "llm_council.http_server:app", f"--port={port}"]
    began, url = time.perf_counter(), f"http://127.0.0.1:{port}"
    with started([*command, "--log-level=error"], environ) as server:
        while server.poll() is None:
            with suppress(requests.ConnectionError):
                requests.get(f"{url}/health")
                break
            time.sleep(0.02)
        yield Peer(url, server.pid, time.perf_counter() - began)
