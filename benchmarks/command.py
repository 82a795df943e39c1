"""A fresh `consensus ask` beside the same vote on a warm server, at the profile's real speeds."""

import json
import subprocess
import time
from functools import partial
from statistics import median
from typing import Any

from benchmarks.rig import PROGRAM, running
from benchmarks.verdict import REASON, SCALE, waits
from consensus.config import court
from tests.fake import COURT, Reply, ballot

VOTES = 5


def script(places: dict[str, int], seen: Any) -> Any:
    """A gateway's seats take the speeds of the court's, in the order of their first calls."""
    if not (question := seen.prompt.splitlines()[-1]).startswith("Item"):
        return Reply()
    own = seen.seat in court.SEATS
    place = court.SEATS.index(seen.seat) if own else places.setdefault(seen.seat, len(places))
    first, streaming = (wait / SCALE for wait in waits(question, place))
    return Reply(REASON + ballot(), first_token_s=first, streaming_s=streaming)


def main() -> None:
    for name, routes in (("one gateway key", ["openrouter"]), ("eight keys", COURT)):
        ends, verdicts = [], []
        with running(partial(script, {}), routes) as rig:
            for number in range(VOTES):
                question, began = f"Item {number} is true.", time.time()
                command = [*PROGRAM, "ask", "--no-stdin", "--json", question]
                ran = subprocess.run(command, env=rig.environ, capture_output=True, check=True)
                took, logged = time.time() - began, list(rig.follow(json.loads(ran.stdout)["id"]))
                sent, events = rig.ask(question=question)
                fresh, warm = (
                    next(e["at"] for e in log if e["type"] == "verdict") for log in (logged, events)
                )
                ends.append((took, events[-1]["received"] - sent))
                verdicts.append((fresh - began, warm - sent))
        for what, pairs in (("to its end", ends), ("to the verdict", verdicts)):
            fresh, warm = map(median, zip(*pairs, strict=True))
            ratio = median(a / b for a, b in pairs)
            print(f"{name}, {what}: command {fresh:.1f} s, warm server {warm:.1f} s, {ratio:.2f}x")
