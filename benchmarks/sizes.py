"""Each feature at its usual size and at about ten times it, with models that answer at once."""

import subprocess
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

from playwright.sync_api import Page, sync_playwright

from benchmarks import checks, tables
from benchmarks.rig import PROGRAM, Json, Rig, running, timed
from consensus.config import court
from tests import pictures
from tests.batches.support import LABELS
from tests.browser.support import launch
from tests.checks.support import as_written, is_reading
from tests.fake import Reply, ballot
from tests.scripts import deliberating

LINE = "A line of the contract, of no great interest.\n"
_numbers = count(step=10_000)  # so that no check or table is answered from an earlier one


@dataclass
class Case:
    through_the_api: Callable[[Rig], str]  # gives the path of its page
    command: list[str]
    files: dict[str, bytes] = field(default_factory=dict)
    is_drawn: str = ".root.decided"


def script(seen: Any) -> Any:
    if is_reading(seen):
        return as_written(seen)
    if "Row " in seen.prompt:
        return tables.script(seen)
    if "ESTIMATE:" in seen.prompt:
        return Reply(f"ESTIMATE: {len(seen.seat)}\nRANGE: 1 to 90\nSUMMARY: About that many.")
    if "Plan 1" in seen.prompt:
        return Reply(ballot(f"Plan {1 + (seen.route == 'xai')}"))
    vote = ballot("DISAGREE" if seen.route == "xai" else "AGREE")
    return deliberating(ballot="word " * 150 + vote, answer="word " * 300)(seen)


def asking(body: Json, files: dict[str, bytes] | None = None, **material: Any) -> Case:
    def ask(rig: Rig) -> str:
        run_id = rig.post("runs", question="Is it?", budget_usd=99, **body, **material)["id"]
        assert list(rig.follow(run_id))[-1]["status"] == "finished"
        return f"runs/{run_id}"

    given = body | {"files": list(files or ())}
    flags = [
        f"--{name[:-1]}={each}" if isinstance(value, list) else f"--{name}={each}"
        for name, value in given.items()
        for each in (value if isinstance(value, list) else [value])
    ]
    return Case(ask, ["ask", "Is it?", "--json", "--no-stdin", *flags], files or {})


def seated(number: int, **body: Any) -> Case:
    return asking(body | {"seats": (court.SEATS * 6)[:number]})


def with_a_document(characters: int) -> Case:
    text = LINE * (characters // len(LINE))
    return asking({}, {"a.txt": text.encode()}, documents=[{"name": "a.txt", "text": text}])


def with_pictures(number: int) -> Case:
    drawn = (pictures.lettered(str(n), size=(1600, 1000)) for n in range(number))
    files = {f"{n}.png": pictures.saved(picture) for n, picture in enumerate(drawn)}
    return asking({}, files, images=pictures.given(*files.values()))


def checking(claims: int) -> Case:
    def draft() -> str:
        first = next(_numbers)
        return "\n\n".join(checks.draft_of([n]) for n in range(first, first + claims))

    def check(rig: Rig) -> str:
        return f"checks/{checks.checked(rig, text=draft())[2]['id']}"

    return Case(
        check, ["check", "a.md", "--yes", "--json"], {"a.md": draft().encode()}, ".sentence"
    )


def labelling(rows: int) -> Case:
    def label(rig: Rig) -> str:
        tables.asked(rig, table := tables.prepared(rig, rows, next(_numbers)))
        return f"tables/{table}"

    command = ["batch", "q.csv", "--column=body", "--out=out.xlsx"]
    command += [f"--option={label}" for label in LABELS]
    return Case(label, command, {"q.csv": tables.csv_of(rows, next(_numbers)).encode()}, ".heat")


def cases() -> dict[str, Case]:
    found: dict[str, Case] = {}
    for name, make, sizes in (
        ("seats", seated, (12, 64)),
        ("seats, 3 rounds", partial(seated, rounds=3), (12, 64)),
        ("options", lambda n: asking({"options": [f"Plan {i + 1}" for i in range(n)]}), (2, 20)),
        ("seats on a number", partial(seated, form="number"), (12, 64)),
        ("in a council", partial(seated, mode="council"), (6, 60)),
        ("on a board", partial(seated, mode="board"), (5, 50)),
        ("at the desk", partial(seated, mode="desk"), (4, 40)),
        ("side by side", partial(seated, mode="parallel"), (4, 40)),
        ("characters attached", with_a_document, (20_000, 200_000)),
        ("pictures", with_pictures, (1, 10)),
        ("claims in a draft", checking, (25, 250)),
        ("rows", labelling, (50, 500)),
    ):
        found |= {f"{size:,} {name}": make(size) for size in sizes}
    return found


def from_the_command_line(rig: Rig, case: Case) -> None:
    home = Path(rig.environ["CONSENSUS_HOME"])
    for name, data in case.files.items():
        (home / name).write_bytes(data)
    command = [*PROGRAM, *case.command, "--budget=999"]
    subprocess.run(command, env=rig.environ, cwd=home, capture_output=True, check=True)


def open_in_page(page: Page, url: str, is_drawn: str) -> None:
    page.goto(url, wait_until="commit")
    page.wait_for_function("(part) => document.querySelector(part)", arg=is_drawn)


def main() -> None:
    with running(script) as rig, sync_playwright() as playwright:
        page = launch(playwright).new_page()
        print(f"{'':28}{'API run':>10}{'page open':>12}{'command':>10}  (ms)")
        for name, case in cases().items():
            url = f"{rig.url}/{case.through_the_api(rig)}"
            api = timed(partial(case.through_the_api, rig), 3 if "/runs/" in url else 1)
            opening = timed(partial(open_in_page, page, url, case.is_drawn), 3)
            command = timed(partial(from_the_command_line, rig, case), 1)
            print(f"{name:28}{api:10.0f}{opening:12.0f}{command:10.0f}", flush=True)
