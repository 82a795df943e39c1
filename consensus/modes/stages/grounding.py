"""Checks claims: by calculator, then, if it is switched on, by look-ups that a model weighs."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from functools import partial

from consensus.calls import prompts
from consensus.calls.dispatch import Dispatcher, Job
from consensus.calls.estimate import Planned
from consensus.grounding.arithmetic import calculate
from consensus.modes.stages import answers, chair
from consensus.reading.claims import Checks, read_checks
from consensus.reading.finding import Finding
from consensus.runs.brief import Brief, Seated
from consensus.runs.events import ClaimChecked
from consensus.runs.state import RunState

_PASSAGE_TOKENS, _RULING_TOKENS = 1200, 60  # for each claim


def ask(
    dispatcher: Dispatcher,
    claims: Iterable[str],
    judges: Sequence[Seated],
    opinions: Collection[str] = (),
) -> None:
    from consensus.grounding.sources import Sources  # `requests` is slow to import

    state, sources = dispatcher.state, Sources(dispatcher.settings.contact)

    def online() -> bool:
        return state.brief.council.online_checks and not dispatcher.settings.offline

    def check(claim: str) -> ClaimChecked:
        finding = calculate(claim)
        if finding or claim in opinions or not online():
            off = "Offline mode is on." if dispatcher.settings.offline else "Online checks are off."
            note = "It is an opinion." if claim in opinions else off
            found = finding or Finding(claim=claim, verdict="unchecked", note=note)
            return ClaimChecked(finding=found, final=bool(finding) or claim in opinions)
        finding, passages = sources.look_up(claim)
        return ClaimChecked(
            finding=finding, passages=passages, final=finding.verdict != "unchecked"
        )

    for claim in dict.fromkeys(claims):
        if claim not in state.checks or (online() and not state.checks[claim].final):
            dispatcher.log.append(dispatcher.aside(partial(check, claim)))
    weighed = _weighed(state)
    cases = [
        (checked.finding, checked.passages)
        for claim, checked in state.checks.items()
        if checked.passages and claim not in weighed
    ]
    if cases:
        round_ = sum(turn.status == "done" for turn in state.turns("ground")) + 1
        prompt = partial(prompts.render, "ground", cases=cases)
        read = partial(read_checks, cases=cases)
        chair.ask(dispatcher, lambda seat: Job("ground", round_, seat, prompt, read), judges)


def plan(brief: Brief, judge: Iterable[Seated], claims: int) -> Planned:
    stage = answers.planned(brief, judge, claims * _PASSAGE_TOKENS, claims * _RULING_TOKENS)
    return replace(stage, stage="ground", pictures=())


def is_worth_asking(state: RunState) -> bool:
    """Nothing has been looked up yet, or a look-up or its weighing failed."""
    weighed = _weighed(state)
    return not state.brief.council.online_checks or any(
        not checked.final or (checked.passages and claim not in weighed)
        for claim, checked in state.checks.items()
    )


def findings(state: RunState) -> dict[str, Finding]:
    found = {claim: checked.finding for claim, checked in state.checks.items()}
    turn = chair.turn(state, "ground")
    why = f": {turn.error.message}" if turn and turn.error else " yet."
    for claim, checked in state.checks.items():
        if checked.passages:
            note = f"Passages were found, but no model has weighed them{why}"
            found[claim] = Finding(claim=claim, verdict="unchecked", note=note)
    return found | _weighed(state)


def _weighed(state: RunState) -> dict[str, Finding]:
    """A ruling holds for the passages that it saw, and not for those of a later look-up."""
    return {
        finding.claim: finding
        for turn in state.turns("ground")
        if turn.status == "done" and isinstance(turn.reading, Checks)
        for finding in turn.reading.findings
        if finding.claim in state.checks and state.checks[finding.claim].at <= turn.queued_at
    }
