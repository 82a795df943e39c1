"""The chair's first word, and 150 councils at once, beside the peer and plain threads."""

import json
import re
from collections.abc import Callable
from functools import partial
from statistics import median
from typing import Any

from benchmarks.baselines import peer
from benchmarks.baselines.plain import Plain
from benchmarks.rig import PROFILE, Rig, at_once, process_figure, running, timed
from tests.fake import Reply
from tests.scripts import ranking, stage_of

SCALE, AT_ONCE = 0.1, 150
MODELS = [f"maker{number}/model{number}" for number in range(6)]
SEATS = [f"openrouter:{model}" for model in MODELS]
Timing = Callable[[int, int], tuple[float, float]]


def as_profiled(seat: int, tokens: int) -> tuple[float, float]:
    speed = PROFILE["council"]["seats"][seat]
    return speed["first_token_s"] * SCALE, tokens / speed["tokens_per_s"] * SCALE


def alike(seat: int, tokens: int) -> tuple[float, float]:
    return 0.5, 1.5


def script(timing: Timing, seen: Any) -> Any:
    """Each program gets replies of the same length and speed, in the form that it asks for."""
    if seen.model not in MODELS:
        return Reply()
    stage, prompt = stage_of(seen), seen.prompt
    stage = (
        "review" if "You are evaluating" in prompt else "chair" if "Chairman" in prompt else stage
    )
    tokens = PROFILE["council"]["tokens"][stage]
    text, letters = "word" * tokens, sorted(set(re.findall(r"Response ([A-F])\b", prompt)))
    waits = dict(
        zip(("first_token_s", "streaming_s"), timing(MODELS.index(seen.model), tokens), strict=True)
    )
    if seen.body.get("stream"):
        return Reply(f"{text}\n{ranking(letters)}" if stage == "review" else text, **waits)
    labels = [f"Response {letter}" for letter in letters]
    verdict = json.dumps({"ranking": labels, "scores": dict.fromkeys(labels, 7)})
    message = {"content": f"{text}\n```json\n{verdict}\n```" if stage == "review" else text}
    usage = {"prompt_tokens": 300, "completion_tokens": tokens, "total_tokens": 300 + tokens}
    return Reply(
        body={"choices": [{"message": message, "finish_reason": "stop"}], "usage": usage}, **waits
    )


def first_word_s(rig: Rig, pace: str) -> float:
    began, events = rig.ask(question="Which?", mode="council", seats=SEATS, pace=pace)
    spoken = next(e for e in events if e["type"] == "call.text" and e["stage"] == "chair")
    return float(spoken["received"] - began)


def hold(rig: Rig, number: int) -> None:
    _, events = rig.ask(question=f"Which of {number}?", mode="council", seats=SEATS, pace="patient")
    assert sum(event["type"] == "call.finished" for event in events) == 13


def main() -> None:
    with running(partial(script, as_profiled), ["openrouter"]) as rig:
        with peer.serving(rig, MODELS) as rival:
            theirs = timed(partial(rival.ask, "Which?"), 3) / 1000
        plain = timed(partial(Plain(rig.provider_url).council, SEATS, "Which?"), 3) / 1000
        print(f"the chair's first word, times x {SCALE}: peer {theirs:.2f} s, plain {plain:.2f} s")
        for pace in ("steady", "quick"):
            ours = median(first_word_s(rig, pace) for _ in range(3))
            print(f"  {pace}: {ours:.2f} s, {theirs / ours:.2f}x and {plain / ours:.2f}x sooner")
    with running(partial(script, alike), ["openrouter"]) as rig:
        hold(rig, 0)
        ours, memory = at_once(AT_ONCE, partial(hold, rig)), process_figure(rig.pid, "VmHWM")
        with peer.serving(rig, MODELS) as rival:
            rival.ask("Warm up")
            theirs = at_once(AT_ONCE, lambda number: rival.ask(f"Which of {number}?"))
            their_memory = process_figure(rival.pid, "VmHWM")
    print(f"{AT_ONCE} councils at once (ideal 6 s): {ours:.2f} s in {memory // 1024} MB")
    print(f"  peer {theirs:.2f} s in {their_memory // 1024} MB, {theirs / ours:.2f}x")
