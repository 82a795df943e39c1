"""Gathering a repository, opening a long conversation, and writing a report."""

import subprocess
import tempfile
from contextlib import suppress
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

import requests
from playwright.sync_api import Page, sync_playwright

from benchmarks.rig import Rig, running, timed
from consensus.base.refusal import Refusal
from consensus.uploads.disk import Folder
from tests.browser.support import launch
from tests.fake import Reply, ballot

LINE = "def total(prices):  # in euros, €\n    return sum(prices)\n"
TURNS = 20
# From the start of the navigation until the tree, and any transcript, have been painted.
OPENED = """(selector) => new Promise((resolve) => {
  const look = () => requestAnimationFrame(() =>
    document.querySelector(".tree .root[data-verdict=AGREE]") && document.querySelector(selector)
      ? requestAnimationFrame(() => resolve(performance.now())) : look());
  look();
})"""


def repository(top: Path, files: int, lines: int) -> Path:
    for number in range(files):
        for folder in (top / f"src/part{number // 40}", top / f"node_modules/{number // 40}"):
            folder.mkdir(parents=True, exist_ok=True)
            (folder / f"{number}.py").write_text(f"# {number}\n{LINE * lines}", "utf-8")
    rules = ["node_modules/", *(f"*.kind{number}" for number in range(150))]
    (top / ".gitignore").write_text("\n".join(rules))
    subprocess.run(["git", "init", "--quiet", top], check=True)
    return top


def gather(top: Path) -> None:
    with suppress(Refusal):
        Folder(top).read()


def read_bare(top: Path) -> None:
    for file in top.glob("src/*/*"):
        file.read_bytes()


def folders() -> None:
    for files, lines, outcome in ((500, 8, "read"), (2000, 8, "read"), (2000, 80, "refused")):
        with tempfile.TemporaryDirectory() as scratch:
            top = repository(Path(scratch), files, lines)
            ours = timed(partial(gather, top), 3)
            plain = timed(partial(read_bare, top), 3)
        print(f"{files} files, {outcome}: {ours:.0f} ms, {ours / plain:.1f} times a bare read")


def script(seen: Any) -> Any:
    return Reply("It follows from the evidence. " * 20 + ballot(), chunk_characters=200)


def opens_in(page: Page, rig: Rig, run_id: str, selector: str) -> float:
    page.goto(f"{rig.url}/runs/{run_id}", wait_until="commit")
    return float(page.evaluate(OPENED, selector))


def threads() -> None:
    with running(script) as rig, sync_playwright() as playwright:
        lease = {"name": "lease.txt", "text": "The rent is due on the first. " * 1500}
        ids: list[str] = []
        for turn in range(TURNS + 1):  # the first stands alone
            more: Any = {"follows": ids[-1]} if turn > 1 else {"documents": [lease]}
            ids.append(rig.post("runs", question=f"Is {turn} so?", budget_usd=99, **more)["id"])
            list(rig.follow(ids[-1]))
        page = launch(playwright).new_page(viewport={"width": 1440, "height": 900})
        cases = ((ids[0], ".verdict"), (ids[-1], ".transcript"))
        samples = [[opens_in(page, rig, *case) for case in cases] for _ in range(12)][1:]
        first, last = map(median, zip(*samples, strict=True))
        print(f"Turn {TURNS} opens in {last:.0f} ms, {last / first:.2f} times a first turn")
        for name, run_id in (("one run", ids[0]), (f"{TURNS} turns", ids[-1])):
            get = partial(requests.get, f"{rig.url}/api/runs/{run_id}/html")
            print(f"The report of {name}: {timed(get):.0f} ms, {len(get().content) / 1e6:.1f} MB")


def main() -> None:
    folders()
    threads()
