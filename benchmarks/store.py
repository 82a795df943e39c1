"""Pages and commands on a large store, with models that answer at once."""

import subprocess
from functools import partial
from pathlib import Path
from typing import Any

import requests
from playwright.sync_api import Page, sync_playwright

from benchmarks.rig import PROGRAM, Rig, running, timed
from consensus.config.settings import Settings
from consensus.engine import Engine
from tests.browser.support import launch
from tests.fake import Reply, ballot
from tests.scripts import deliberating

PATHS = ["runs", "runs?q=ocean+777", "runs?q=nowhere", "model-stats?leaderboard=1"]
WORDS = ["Is this ocean deep", "Fix this bug", "Write a poem", "Plan a trip", "Compare them"]


def script(seen: Any) -> Any:
    vote = Reply(ballot("DISAGREE" if hash((seen.seat, seen.prompt)) % 4 == 0 else "AGREE"))
    return deliberating(ballot=vote)(seen)


def fill(rig: Rig, first: int, last: int) -> None:
    """With real runs, imported again under other questions. One in ten is a council."""
    asked = [
        rig.post("runs", question=f"Is {n}?", mode="vote" if n % 10 else "council")
        for n in range(30)
    ]
    engine = Engine(lambda: Settings(rig.environ))
    records = [engine.finish(run["id"]).model_dump(mode="json") for run in asked]
    for number in range(first, last):
        marks = {"kind": ["factual", "code", "writing", "planning", "analysis"][number % 5]}
        truth = {"truth": number % 7 > 1} if number % 10 else {}
        changes = {"question": f"{WORDS[number % 5]} {number}", "marks": marks | truth}
        engine.import_record(records[number % len(records)] | changes)
    engine.close()


def open_page(page: Page, url: str, ready: str) -> None:
    page.goto(url, wait_until="commit")
    page.wait_for_function("(ready) => document.querySelector(ready)", arg=ready)


def main() -> None:
    with running(script) as rig, sync_playwright() as playwright:
        page, home = launch(playwright).new_page(), Path(rig.environ["CONSENSUS_HOME"])
        for first, size in ((0, 1000), (1000, 10_000)):
            fill(rig, first, size)
            print(f"{size:,} runs, in ms:")
            for path in [*PATHS, "track-record"]:
                fetch = partial(requests.get, f"{rig.url}/api/{path}")
                print(f"  /api/{path}: first {timed(fetch, 1):.0f}, then {timed(fetch):.0f}")
            for name, ready in (("history", ".list li"), ("fame", ".plot")):
                opening = partial(open_page, page, f"{rig.url}/{name}", ready)
                print(f"  page {name}: {timed(opening):.0f}")
            command = partial(
                subprocess.run,
                [*PROGRAM, "history"],
                env=rig.environ,
                cwd=home,
                capture_output=True,
            )
            print(f"  consensus history: {timed(command, 3):.0f}")
