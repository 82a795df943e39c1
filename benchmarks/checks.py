"""A 900-word draft at the profile's speeds, the sentence splitter, and a 20,000-word page."""

import json
import math
import os
import random
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

import requests
from playwright.sync_api import sync_playwright

from benchmarks.baselines.plain import Plain
from benchmarks.rig import PROFILE, Json, Rig, real_votes, running, timed
from benchmarks.verdict import REASON, SCALE, waits
from consensus.config import court
from consensus.reading.sentences import sentences_in
from tests.browser.support import launch
from tests.checks.support import as_written, checking, claim_of, is_reading
from tests.fake import Reply, ballot

DRAFTS, CLAIMS = 5, 25
FILLER = "was noted in the yearly report of the town, and in several of the local papers"
FRAMES = """() => { window.gaps = []; let last = performance.now();
  requestAnimationFrame(function frame(now) { gaps.push(now - last); last = now;
    requestAnimationFrame(frame); }); }"""


def drafts() -> list[Json]:
    if "CONSENSUS_TEST_DATA" not in os.environ:
        print("Skipped: CONSENSUS_TEST_DATA is not set.")
        return []
    lines = Path(os.environ["CONSENSUS_TEST_DATA"], "drafts.jsonl").read_bytes().splitlines()
    return [json.loads(line) for line in lines]


def splitting() -> None:
    theirs = ours = same = 0
    for draft in drafts():
        given = [" ".join(sentence["text"].split()) for sentence in draft["sentences"]]
        found = [" ".join(draft["text"][a:b].split()) for a, b in sentences_in(draft["text"])]
        theirs, ours, same = (
            theirs + len(given),
            ours + len(found),
            same + sum(s in found for s in given),
        )
    print(f"Of the set's {theirs} sentences, {same} are exactly among our {ours}")


def at_real_speed(votes: list[list[str | None]], seen: Any) -> Any:
    """A claim's number is that of a question on which real models have voted."""
    index = court.SEATS.index(seen.seat)
    if is_reading(seen):
        reply, seat = as_written(seen), PROFILE["vote"]["seats"][index]
        first = seat["first_token_s"] * math.exp(random.gauss(0, PROFILE["first_token_sigma"]))
        writing = (len(reply.text) / 4 + PROFILE["vote"]["tokens"]) / seat["tokens_per_s"]
        return replace(reply, first_token_s=first, streaming_s=writing, chunk_characters=16)
    if not claim_of(seen).startswith("Item"):
        return Reply()
    number = claim_of(seen).split()[1]
    first, streaming = (wait / SCALE for wait in waits(number, index))
    text = REASON + ballot(votes[int(number)][index] or "ABSTAIN")
    return Reply(text, first_token_s=first, streaming_s=streaming)


def draft_of(numbers: list[int]) -> str:
    return " ".join(f"Item {n} {FILLER}. How little of this {FILLER[4:-7]}!" for n in numbers)


def checked(rig: Rig, **body: Any) -> tuple[float, float, Json]:
    """The seconds until every sentence is marked and until it has ended, and the result."""
    began, marked = time.perf_counter(), math.inf
    address = f"{rig.url}/api/checks/{rig.post('checks', fresh=True, budget_usd=99, **body)['id']}"
    while True:
        result, now = requests.get(address).json(), time.perf_counter() - began
        marked = (
            marked if any(s["mark"] == "waiting" for s in result["sentences"]) else min(marked, now)
        )
        if result["status"] != "running":
            return min(marked, now), now, result
        time.sleep(0.2)


def in_stages(plain: Plain, reader: str, text: str, claims: list[str]) -> None:
    """One call lists every claim, and then all the votes are held at once and waited for."""
    lines = (f"[{n}] {text[a:b]}" for n, (a, b) in enumerate(sentences_in(text), 1))
    plain.ask_all([reader], "\n".join(["You list the factual claims", *lines]))
    with ThreadPoolExecutor(len(claims)) as pool:
        list(pool.map(partial(plain.ask_all, court.SEATS), claims))


def speed(votes: list[list[str | None]]) -> None:
    rows = []
    with running(partial(at_real_speed, votes)) as rig:
        plain = Plain(rig.provider_url)
        plain.ask_all(court.SEATS, "Warm up")
        for seed in range(DRAFTS):
            text = draft_of(random.Random(seed).sample(range(len(votes)), CLAIMS))
            _, reading, listed = checked(rig, text=text, review=True)
            claims = [claim["claim"] for claim in listed["claims"]]
            reader = requests.get(f"{rig.url}/api/runs/{listed['id']}-read-1").json()["seats"][0][
                "model"
            ]
            one = timed(partial(rig.ask, question=claims[0]), 1) / 1000
            marked, ended, whole = checked(rig, text=text, thrift=False)
            thrift_marked, _, thrifty = checked(rig, text=text)
            stages = timed(partial(in_stages, plain, reader, text, claims), 1) / 1000
            rows.append(
                (
                    reading,
                    one,
                    marked,
                    ended,
                    stages,
                    thrift_marked,
                    thrifty["cost_usd"] / whole["cost_usd"],
                )
            )
            print(
                f"{len(text.split())} words:", *(f"{figure:.2f}" for figure in rows[-1]), flush=True
            )
    reading, one, marked, ended, stages, thrift_marked, share = map(median, zip(*rows, strict=True))
    print(
        f"Reading {reading:.1f} s, one vote {one:.1f} s, so {reading + 2 * one:.1f} s are allowed"
    )
    print(f"Every verdict in {marked:.1f} s, the last seat in {ended:.1f} s")
    print(f"In stages {stages:.1f} s, which is {stages / marked:.2f} times as long")
    print(f"With thrift {thrift_marked:.1f} s, at {share:.2f} of the cost")


def long_page() -> None:
    text = "\n\n".join(draft_of(list(range(n, n + 3))) for n in range(0, 570, 3))
    with running(at_once_script) as rig, sync_playwright() as playwright:
        _, took, result = checked(rig, text=text, seats=court.SEATS[4:7])
        print(f"{len(text.split()):,} words, {len(result['claims'])} claims, 3 seats: {took:.1f} s")
        for name, width, slower in (("desktop", 1440, 1), ("phone, CPU 4 times slower", 390, 4)):
            page = launch(playwright).new_page(viewport={"width": width, "height": 844})
            page.context.new_cdp_session(page).send(
                "Emulation.setCPUThrottlingRate", {"rate": slower}
            )
            page.goto(f"{rig.url}/checks/{result['id']}")
            page.locator(".sentence").first.wait_for()
            opened = page.evaluate("performance.now()")
            page.evaluate(FRAMES)
            for _ in range(40):
                page.mouse.wheel(0, 500)
                page.wait_for_timeout(30)
            scrolling = page.evaluate("gaps.splice(0).slice(1)")
            for _ in range(10):
                page.keyboard.press("j")
                page.wait_for_timeout(300)
            stepping = page.evaluate("gaps")
            print(
                f"{name}: opens in {opened:.0f} ms; worst frame {max(scrolling):.0f} ms,",
                end=" ",
            )
            print(f"as it scrolls, and {max(stepping):.0f} ms from doubt to doubt")


def at_once_script(seen: Any) -> Any:
    return checking()(seen)


def main() -> None:
    splitting()
    long_page()
    if votes := real_votes():
        speed(votes)
