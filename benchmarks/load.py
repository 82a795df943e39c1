"""Fifty votes at once beside plain threads, and other requests while 500 streams are open."""

import socket
from contextlib import ExitStack
from functools import partial
from statistics import median
from typing import Any
from urllib.parse import urlsplit

import requests

from benchmarks.baselines.plain import Plain
from benchmarks.rig import Rig, at_once, p95, running, timed
from consensus.config import court
from tests.fake import Reply, ballot

AT_ONCE, REPEATS, STREAMS = 50, 5, 500
TEXT = "word" * 175 + "\n" + ballot()  # 200 tokens


def script(seen: Any) -> Any:
    if seen.prompt.endswith("Slowly"):
        return Reply(TEXT, streaming_s=60)
    return Reply(TEXT, first_token_s=0.5, streaming_s=1.5)


def vote(rig: Rig, held: list[Any], number: int) -> None:
    held.append(rig.ask(question=f"Is it {number}?")[1])


def open_streams(rig: Rig) -> None:
    runs = [rig.post("runs", question="Slowly", seats=court.SEATS[:3])["id"] for _ in range(10)]
    with ExitStack() as streams, requests.Session() as session:
        for number in range(STREAMS):
            line = streams.enter_context(
                socket.create_connection(("127.0.0.1", urlsplit(rig.url).port))
            )
            path = f"/api/runs/{runs[number % len(runs)]}/events"
            line.sendall(f"GET {path} HTTP/1.1\r\nHost: localhost\r\n\r\n".encode())
            assert line.recv(15) == b"HTTP/1.1 200 OK"
        for name, path in (
            ("health", "health"),
            ("history", "runs"),
            ("record", f"runs/{runs[0]}"),
        ):
            samples = [timed(partial(session.get, f"{rig.url}/api/{path}"), 1) for _ in range(500)]
            print(f"with {STREAMS} streams open, {name}: p95 {p95(samples):.1f} ms")


def main() -> None:
    with running(script) as rig:
        (threads := Plain(rig.provider_url)).ask_all(court.SEATS, "Warm up")
        times = []
        for _ in range(REPEATS):
            held: list[Any] = []
            ours = at_once(AT_ONCE, partial(vote, rig, held))
            for events in held:
                assert [event["seq"] for event in events] == list(range(1, len(events) + 1))
                assert sum(e["type"] == "call.finished" and e["text"] == TEXT for e in events) == 12
            plain = at_once(AT_ONCE, lambda _: threads.ask_all(court.SEATS, "Is it?"))
            times.append((ours, plain, plain / ours))
        ours, plain, ratio = map(median, zip(*times, strict=True))
        print(f"{AT_ONCE} votes at once (ideal 2 s): {ours:.2f} s, plain threads {plain:.2f} s")
        print(f"  {ratio:.2f}x, as the median of", *(f"{each[2]:.2f}" for each in times))
        open_streams(rig)
