"""A row's time and memory beside the bare SDK calls, and the page of a 100,000-row table."""

import os
import signal
import sqlite3
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

import requests
from playwright.sync_api import sync_playwright

from benchmarks.baselines.plain import Plain
from benchmarks.rig import Rig, process_figure, running, timed
from consensus.batches.batch import AT_ONCE
from consensus.config import court
from tests.batches.support import LABELS, labelling
from tests.browser.support import launch
from tests.fake import Reply

SHORT, LONG, SLICE, MOST, REAL = 500, 20_000, 2000, 100_000, 200


def script(seen: Any) -> Any:
    if "Row " not in seen.prompt:
        return Reply()
    return labelling(lambda row, seat: LABELS[hash((row, seat)) % 9 < 1 + 7 * (row % 2)])(seen)


def csv_of(rows: int, first: int = 0) -> str:
    numbers = range(first, first + rows)
    lines = (f"{n},A message of about the usual length. Row {n},{LABELS[n % 2]}" for n in numbers)
    return "\n".join(["id,body,truth", *lines])


def prepared(rig: Rig, rows: int, first: int = 0) -> str:
    file = {"file": ("q.csv", csv_of(rows, first))}
    fields = {"template": "What is this? {{body}}", "options": LABELS}
    return str(requests.post(f"{rig.url}/api/batches", files=file, data=fields).json()["id"])


def asked(rig: Rig, table: str, **body: Any) -> float:
    began = time.perf_counter()
    rig.post(f"batches/{table}/start", budget_usd=9999, **body)
    while (now := requests.get(f"{rig.url}/api/batches/{table}").json())["status"] == "running":
        time.sleep(0.05 + min(2, (body.get("rows", now["rows"]) - now["done"]) / 100))
    return time.perf_counter() - began


def bare_ms(plain: Plain) -> float:
    with ThreadPoolExecutor(AT_ONCE) as pool:
        rows = partial(pool.map, lambda n: plain.ask_all(court.SEATS, f"Row {n}"), range(300))
        return timed(lambda: list(rows()), 1) / 300


def overhead() -> None:
    with running(script) as rig:
        (plain := Plain(rig.provider_url)).ask_all(court.SEATS, "Warm up")
        for rows, repeats in ((SHORT, 3), (LONG, 1)):
            tables = (prepared(rig, rows, n * rows) for n in range(repeats))
            times = [part for table in tables for part in beside_bare_calls(rig, plain, table)]
            ours, bare, more = map(median, zip(*times, strict=True))
            print(f"{rows:,} rows: {ours:.1f} ms a row, bare SDK calls {bare:.1f}, {more:+.1f}")


def beside_bare_calls(rig: Rig, plain: Plain, table: str) -> Iterator[tuple[float, float, float]]:
    """The machine's speed wanders, so the server is frozen now and then to time the bare calls."""
    before, counted, began = bare_ms(plain), 0, time.perf_counter()
    now = rig.post(f"batches/{table}/start", budget_usd=9999)
    while now["status"] == "running":
        due = min(now["rows"], counted + SLICE)
        time.sleep(0.05 + min(1.5, (due - now["done"]) / 100))
        now = requests.get(f"{rig.url}/api/batches/{table}").json()
        if now["done"] >= due > counted:
            ours = 1000 * (time.perf_counter() - began) / (now["done"] - counted)
            os.kill(rig.pid, signal.SIGSTOP)
            after, memory = bare_ms(plain), process_figure(rig.pid, "VmRSS") // 1024
            os.kill(rig.pid, signal.SIGCONT)
            bare, counted = (before + after) / 2, now["done"]
            print(f"  to row {counted:,}: {ours:.1f} ms a row, bare {bare:.1f} ms; {memory} MB")
            yield ours, bare, ours - bare
            before, began = after, time.perf_counter()


def fill(store: Path, table: str) -> None:
    """Copies the few rows that were really asked, since asking them all would take an hour."""
    with closing(sqlite3.connect(store)) as database, database:
        for name, key in (("runs", "id"), ("scores", "run_id")):
            real = database.execute(f"SELECT * FROM {name} WHERE {key} LIKE '{table}-%'").fetchall()
            if name == "runs":
                ids = [row[0] for row in real]
            by_run = {run: [row[1:] for row in real if row[0] == run] for run in ids}
            copies = (
                (f"{table}-{n + 1}", *row) for n in range(MOST) for row in by_run[ids[n % len(ids)]]
            )
            marks = ", ".join("?" * len(real[0]))
            database.executemany(f"INSERT OR IGNORE INTO {name} VALUES ({marks})", copies)


def long_page() -> None:
    with running(script) as rig, sync_playwright() as playwright:
        began, table = time.perf_counter(), prepared(rig, MOST)
        print(f"{MOST:,} rows are read and priced in {time.perf_counter() - began:.1f} s")
        asked(rig, table, rows=REAL)
        fill(Path(rig.environ["CONSENSUS_HOME"], "consensus.db"), table)
        asked(rig, table)
        page = launch(playwright).new_page()
        page.goto(f"{rig.url}/tables")
        page.locator(".title").wait_for()
        page.goto(f"{rig.url}/tables/{table}")
        for what, selector in (("opens", "progress"), ("rows", ".words"), ("figures", ".heat")):
            page.locator(selector).first.wait_for()
            print(f"  its page: {what} at {page.evaluate('performance.now()'):.0f} ms")
        for path in ("rows?view=doubtful", "results", "results?format=xlsx"):
            took = timed(partial(requests.get, f"{rig.url}/api/batches/{table}/{path}"), 1)
            print(f"  {path}: {took / 1000:.1f} s")


def main() -> None:
    long_page()
    overhead()
