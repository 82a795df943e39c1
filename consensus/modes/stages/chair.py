"""The chair's calls, and the stand-ins that take over when it fails."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from consensus.calls import prompts
from consensus.calls.dispatch import Dispatcher, Job
from consensus.calls.estimate import Planned
from consensus.modes.stages import answers, reviews
from consensus.modes.stages.schema import Chairing
from consensus.runs.brief import CHAIR, Brief, Seated
from consensus.runs.state import CallRecord, RunState

SYNTHESIS_TOKENS = 700
_MOST_STAND_INS = 2


def synthesise(
    dispatcher: Dispatcher,
    seats: Sequence[Seated],
    template: str,
    amend: Callable[[Job], Job] = lambda job: job,
    **values: Any,
) -> None:
    """The chair reads the answers, best first, and the reviews so far. It sees no model's name."""
    state = dispatcher.state
    places = {ranked.seat: ranked for ranked in reviews.ranking(reviews.held(state))}
    seats = sorted(seats, key=lambda seat: places[seat.id].place if seat.id in places else 99)
    texts = answers.anonymous(state, seats)
    names = {seat.id: f"Answer {number}" for number, seat in enumerate(seats, 1)}
    values |= {
        "brief": state.brief,
        "answers": [(names[s.id], s.title, places.get(s.id), texts[s.id]) for s in seats],
        "critiques": list(reviews.critiques(state, names).values()),
    }

    def job(seat: Seated) -> Job:
        prompt = partial(prompts.render, template, seat=seat, **values)
        return amend(Job("chair", 1, seat, prompt, shown=list(names)))

    ask(dispatcher, job, seats)


def ask(
    dispatcher: Dispatcher, job_for: Callable[[Seated], Job], stand_ins: Sequence[Seated]
) -> None:
    state, chair = dispatcher.state, dispatcher.state.brief.council.chair
    others = {s.model: s for s in reversed(stand_ins) if chair is None or s.model != chair.model}
    in_line = [seat for seat in stand_ins if others.get(seat.model) is seat][:_MOST_STAND_INS]
    for seat in filter(None, [chair, *in_line]):
        job = job_for(seat)
        if any(
            turn.status == "done" and turn.round == job.round for turn in state.turns(job.stage)
        ):
            return
        dispatcher.ask([job])
        turn = state.turn(job.key)
        just_asked = turn and (turn.finished_at or 0) >= state.resumed.at
        if just_asked and turn and turn.error and turn.error.kind in ("budget", "unreadable"):
            return  # it has been asked twice, or nobody can be paid


def plan(brief: Brief, earlier: Sequence[Planned], writes: int = SYNTHESIS_TOKENS) -> Planned:
    """`earlier` are the stages whose words the chair reads."""
    written = sum(len(s.seats) * max(1, s.output_tokens - answers.THINKING_TOKENS) for s in earlier)
    chair = filter(None, [brief.council.chair])
    stage = answers.planned(brief, chair, earlier[0].input_tokens + written, writes)
    return replace(stage, stage="chair")


def turn(state: RunState, stage: str = "chair") -> CallRecord | None:
    """The attempt that counts: the one that finished, or else the latest."""
    turns = state.turns(stage)
    return max(turns, key=lambda call: (call.status == "done", call.queued_at), default=None)


def chairing(state: RunState, heading: str) -> Chairing | None:
    if (call := turn(state)) is None:
        return None
    redrafted = call.unreadable and call.key.restated in state.latest
    return Chairing(
        seat=call.seat,
        model=next(seat.model for seat in state.brief.council.everyone if seat.id == call.seat),
        stage=call.key.restated.stage if redrafted else call.stage,
        status=call.status,
        heading=heading,
        stand_in=call.seat != CHAIR,
    )
