"""How soon the verdict reaches an HTTP client, on real vote patterns and the latency profile."""

import math
import random
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from statistics import mean, median
from typing import Any

from benchmarks.baselines.plain import Plain
from benchmarks.rig import PROFILE, p95, real_votes, running, timed
from consensus.config import court
from consensus.counting.blocs import PENDING, Bloc, exact
from consensus.forms.claim.count import settled
from tests.fake import Reply, ballot

RUNS, AT_ONCE, SCALE = 100, 3, 0.1
REASON = "word " * 150  # with the ballot, about 200 tokens, sent four to a chunk


def waits(question: str, index: int) -> tuple[float, float]:
    """A seat's time to its first token, and then its time streaming."""
    chance = random.Random(question + court.SEATS[index])
    seat, stall = PROFILE["vote"]["seats"][index], PROFILE["stall"]
    first = seat["first_token_s"] * math.exp(chance.gauss(0, PROFILE["first_token_sigma"]))
    first += stall["extra_s"] * (chance.random() < stall["share_of_calls"])
    tokens = PROFILE["vote"]["tokens"] * math.exp(chance.gauss(0, PROFILE["length_sigma"]))
    return first * SCALE, tokens / seat["tokens_per_s"] * SCALE


def script(votes: list[list[str | None]], seen: Any) -> Any:
    question = seen.prompt.splitlines()[-1]
    if not question.isdigit():
        return Reply()
    index = court.SEATS.index(seen.seat)
    first, streaming = waits(question, index)
    text = REASON + ballot(votes[int(question)][index] or "ABSTAIN")
    return Reply(text, first_token_s=first, streaming_s=streaming)


def earliest_certain(question: str, votes: list[Any]) -> float:
    """When the verdict could be known, if nothing but the providers took any time."""
    ends = [sum(waits(question, index)) for index in range(len(votes))]
    for now in sorted(ends):
        cast: dict[str, list[Any]] = defaultdict(list)
        for seat, vote, end in zip(court.SEATS, votes, ends, strict=True):
            cast[seat.partition(":")[0]].append(vote if end <= now else PENDING)
        if settled([Bloc(exact(court.WEIGHTS.get(name, 1)), v) for name, v in cast.items()]):
            break
    return now


def main() -> None:
    if not (votes := real_votes()):
        return
    questions = list(map(str, random.Random(1).sample(range(len(votes)), RUNS)))
    with running(partial(script, votes)) as rig, ThreadPoolExecutor(AT_ONCE) as pool:
        runs = list(pool.map(lambda question: rig.ask(question=question), questions))
        replied, threads = rig.replies(), Plain(rig.provider_url)
        threads.ask_all(court.SEATS, "Warm up")
        plain = list(
            pool.map(lambda q: timed(partial(threads.ask_all, court.SEATS, q), 1) / 1000, questions)
        )
    lags, early, ideal = [], [], []
    for question, (began, events) in zip(questions, runs, strict=True):
        verdict = next(event for event in events if event["type"] == "verdict")
        settling = [e for e in events[: verdict["seq"]] if e["type"] == "call.finished"][-1]
        lags.append(1000 * (verdict["received"] - replied[question, settling["seat"]]))
        early.append(verdict["received"] - began)
        ideal.append(earliest_certain(question, votes[int(question)]))
    print(f"{RUNS} votes, {AT_ONCE} at a time, with all times scaled by {SCALE}")
    print(f"settling reply to verdict event: median {median(lags):.1f} ms, p95 {p95(lags):.1f} ms")
    for name, of in (("median", median), ("mean", mean), ("p95", p95)):
        ours, waiting, best = of(early), of(plain), of(ideal)
        print(
            f"{name}: verdict {ours:.3f} s, plain threads {waiting:.3f} s, {waiting / ours:.2f}x;",
            end=" ",
        )
        print(f"earliest certain {best:.3f} s, {1000 * (ours - best):+.0f} ms")
