"""The first step of a check: one seat lists the claims in a stretch of numbered sentences.

The question is that stretch. The other seats only stand in if the first fails.
"""

import re
from collections.abc import Collection, Mapping
from functools import partial

from consensus.base.refusal import Refusal
from consensus.base.text import counted
from consensus.calls import prompts
from consensus.calls.dispatch import Dispatcher, Job
from consensus.calls.estimate import Planned
from consensus.modes.mode import About, Mode
from consensus.reading.found_claims import FoundClaims, read_found_claims
from consensus.runs.brief import Brief, Seated
from consensus.runs.events import CallKey
from consensus.runs.result import Provider, Result, Round, voice_in
from consensus.runs.state import CallRecord, RunState
from llm_providers.tokens import tokens_in

NAME = "reader"
_STAGE = "read"
_NUMBERED = re.compile(r"^\[([0-9]{1,6})\] (.*)", re.MULTILINE)
_THINKING_TOKENS = 300


def stretch(before: str, sentences: Mapping[int, str]) -> str:
    lines = [f"[{number}] {' '.join(text.split())}" for number, text in sentences.items()]
    return "\n".join([f"What came before: {' '.join(before.split())}\n"] * bool(before) + lines)


def found_in(calls: list[CallRecord]) -> FoundClaims:
    found = FoundClaims()
    for call in calls:
        if call.status == "done" and isinstance(call.reading, FoundClaims):
            found.claims += call.reading.claims
            found.no_claim += call.reading.no_claim
    return found


def run(dispatcher: Dispatcher) -> None:
    state = dispatcher.state
    asked = {int(number) for number, _ in _NUMBERED.findall(state.brief.question)}
    if not _ask(dispatcher, 1, asked):
        causes = dict.fromkeys(turn.error.message for turn in state.turns(_STAGE) if turn.error)
        raise Refusal(f"No seat could read it. {' '.join(causes)}")
    first = [call for call in state.calls if call.round == 1]
    if skipped := asked - found_in(first).settled:
        _ask(dispatcher, 2, skipped)


def _ask(dispatcher: Dispatcher, round_: int, numbers: Collection[int]) -> bool:
    state = dispatcher.state

    def is_done() -> bool:
        return any(turn.status == "done" and turn.round == round_ for turn in state.turns(_STAGE))

    for seat in state.brief.council.seats:
        if not is_done():
            dispatcher.ask([_job(state.brief, seat, round_, numbers)])
    return is_done()


def _job(brief: Brief, seat: Seated, round_: int, numbers: Collection[int]) -> Job:
    prompt = partial(_prompt, brief, numbers)
    read = partial(read_found_claims, asked=numbers)
    writes = _writes(brief)
    return Job(
        _STAGE,
        round_,
        seat,
        prompt,
        read,
        lambda reply: prompt(reply=reply),
        usual_tokens=writes,
        easy=True,
    )


def _prompt(brief: Brief, numbers: Collection[int], **unreadable: str) -> prompts.Prompt:
    """The sentences that are not asked about stay, as context."""
    text = _NUMBERED.sub(lambda m: m[0] if int(m[1]) in numbers else f"({m[2]})", brief.question)
    return prompts.render("find-claims", stretch=text, numbers=sorted(numbers), **unreadable)


def _writes(brief: Brief) -> int:
    return (
        2 * sum(tokens_in(line[0]) for line in _NUMBERED.finditer(brief.question))
        + _THINKING_TOKENS
    )


def plan(brief: Brief) -> list[Planned]:
    reads = _prompt(brief, ()).tokens
    return [Planned(brief.council.seats[:1], reads, _writes(brief), stage=_STAGE)]


def result(state: RunState) -> Result:
    council = state.brief.council
    voices = [voice_in(state, CallKey(_STAGE, 1, seat.id), seat) for seat in council.seats]
    for voice in voices:
        if state.status == "finished" and voice.status in ("cancelled", "failed"):
            voice.status, voice.error = "skipped", None  # another has done its work
    providers = [Provider.of(name, weight) for name, weight in council.weights.items()]
    headline = counted(len(found_in(state.calls).claims), "claim")
    return Result(
        headline=headline,
        rounds=[Round(round=1, headline=headline, providers=providers, seats=voices)],
    )


MODE = Mode(
    about=About("", "", "", []), plan=plan, run=run, result=result, effort="low", offered=False
)
