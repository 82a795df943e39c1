"""Our own overhead through the API, page and command line, with models that answer at once."""

import subprocess
from functools import partial
from pathlib import Path
from typing import Any

from playwright.sync_api import Page, sync_playwright

from benchmarks.rig import PROGRAM, Json, Rig, running, timed
from consensus.config import court
from tests.browser.support import launch
from tests.fake import ballot
from tests.scripts import deliberating

LINE = "A line of the contract, of no great interest.\n"
CASES: dict[str, Json] = {
    "12 seats": {},
    "12 seats, 3 rounds": {"rounds": 3},
    "64 seats": {"seats": (court.SEATS * 6)[:64]},
    "64 seats, 3 rounds": {"seats": (court.SEATS * 6)[:64], "rounds": 3},
    "council": {"mode": "council"},
    "council of 60": {"mode": "council", "seats": court.SEATS * 5},
    "board": {"mode": "board"},
    "desk": {"mode": "desk"},
    "desk of 40": {"mode": "desk", "seats": (court.SEATS * 4)[:40]},
    "20,000-character document": {"documents": [{"name": "a.txt", "text": LINE * 435}]},
    "200,000-character document": {"documents": [{"name": "a.txt", "text": LINE * 4350}]},
}


def script(seen: Any) -> Any:
    vote = ballot("DISAGREE" if seen.route == "xai" else "AGREE")
    return deliberating(ballot="word " * 150 + vote, answer="word " * 300)(seen)


def from_the_command_line(rig: Rig, case: Json) -> None:
    home = Path(rig.environ["CONSENSUS_HOME"])
    flags = [f"--seat={seat}" for seat in case.get("seats", ())]
    for document in case.get("documents", ()):
        (home / document["name"]).write_text(document["text"])
        flags.append(f"--file={document['name']}")
    command = [
        *PROGRAM,
        "ask",
        "Is it?",
        "--json",
        "--no-stdin",
        "--budget=99",
        f"--mode={case.get('mode', 'vote')}",
        f"--rounds={case.get('rounds', 1)}",
    ]
    subprocess.run([*command, *flags], env=rig.environ, cwd=home, capture_output=True, check=True)


def open_in_page(page: Page, url: str) -> None:
    page.goto(url, wait_until="commit")
    page.wait_for_function("() => document.querySelector('.root.decided')")


def main() -> None:
    with running(script) as rig, sync_playwright() as playwright:
        page = launch(playwright).new_page()
        print(f"{'':28}{'API run':>10}{'page open':>12}{'command':>10}  (ms)")
        for name, case in CASES.items():
            body = {"question": "Is it?", "budget_usd": 99} | case
            api = timed(partial(rig.ask, **body), 3)
            run_id = rig.post("runs", **body)["id"]
            list(rig.follow(run_id))
            opening = timed(partial(open_in_page, page, f"{rig.url}/runs/{run_id}"))
            command = timed(partial(from_the_command_line, rig, case), 1)
            print(f"{name:28}{api:10.0f}{opening:12.0f}{command:10.0f}")
