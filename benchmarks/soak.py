"""2,000 runs with a fifth of all calls failing, and clients that hang up or never read."""

import random
import socket
import time
from collections import Counter, defaultdict, deque
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import requests

from benchmarks.rig import Json, Rig, process_figure, running
from consensus.config import court
from tests.fake import Reply, ballot
from tests.scripts import deliberating
from tests.support import rejection

RUNS, STEP, AT_ONCE = 2000, 250, 24
MODES = ["vote"] * 16 + ["council", "board", "desk", "parallel"]
FAULTS = [
    *(
        rejection(status, **{"Retry-After": "0"})
        for status in (400, 401, 402, 404, 413, 429, 500, 503)
    ),
    *(Reply(ending=ending) for ending in ("length", "refused", "error", "unfinished", "dropped")),
    *(Reply(""), Reply("No ballot here."), Reply(body="<html>"), Reply(first_token_s=30)),
]


def script(seen: Any) -> Any:
    fault = random.choice(FAULTS)
    if random.random() < 0.2 and (seen.route, fault.ending) != ("cohere", "refused"):  # it has none
        return fault
    vote = random.choice(["AGREE"] * 4 + ["DISAGREE"] * 3 + ["PARTIAL", "ABSTAIN"])
    return deliberating(ballot=Reply(ballot(vote)))(seen)


def recount(record: Json) -> str:
    """The rule, written again on purpose, so that the check does not rest on the code it checks."""

    def median(held: Counter[str]) -> str:
        return next((v for v in ("AGREE", "DISAGREE") if 2 * held[v] > held.total()), "PARTIAL")

    seats, stances, voted = defaultdict(list), Counter[str](), 0.0
    for seat in record["seats"]:
        seats[seat["provider"]].append(seat["vote"] if seat["status"] == "done" else None)
    weights = {provider["provider"]: provider["weight"] for provider in record["providers"]}
    for provider, votes in seats.items():
        if cast := Counter(vote for vote in votes if vote not in (None, "ABSTAIN")):
            stances[median(cast)] += weights[provider]
            voted += weights[provider] * cast.total() / len(votes)
    return median(stances) if 2 * voted > sum(weights.values()) else "NO_QUORUM"


def hold(rig: Rig, idlers: deque[socket.socket], number: int) -> str:
    seats, mode = random.sample(court.SEATS, 5), random.choice(MODES)
    body = {"mode": mode, "seats": seats, "thrift": number % 3 == 0, "idle_timeout_s": 2}
    run_id = rig.post("runs", question=f"Is it {number}?", **body)["id"]
    line = socket.create_connection(("127.0.0.1", urlsplit(rig.url).port))
    line.sendall(f"GET /api/runs/{run_id}/frames HTTP/1.1\r\nHost: localhost\r\n\r\n".encode())
    (idlers.append if number % 2 else socket.socket.close)(line)
    events = list(rig.follow(run_id))
    record = requests.get(f"{rig.url}/api/runs/{run_id}").json()
    announced = [event["verdict"] for event in events if event["type"] == "verdict"]
    assert events[-1]["type"] == "run.finished" and "itself failed" not in (record["error"] or "")
    assert mode != "vote" or announced == [record["verdict"]] == [recount(record)], run_id
    return str(record["verdict"] or record["status"])


def main() -> None:
    endings, idlers = Counter[str](), deque[socket.socket]()
    with running(script) as rig, ThreadPoolExecutor(AT_ONCE) as pool:
        for done in range(STEP, RUNS + 1, STEP):
            endings.update(pool.map(partial(hold, rig, idlers), range(done - STEP, done)))
            while idlers:
                idlers.pop().close()
            time.sleep(1)
            files = len(list(Path(f"/proc/{rig.pid}/fd").iterdir()))
            memory, threads = (process_figure(rig.pid, name) for name in ("VmRSS", "Threads"))
            print(
                f"{done:5} runs: {memory // 1024} MB, {threads} threads, {files} files", flush=True
            )
    print(dict(endings))
