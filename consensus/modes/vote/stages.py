"""The stages of a vote, in order."""

import random
from collections.abc import Sequence
from dataclasses import replace
from statistics import mean
from typing import Any

from consensus.calls.dispatch import Dispatcher, Job
from consensus.calls.estimate import Planned, price
from consensus.config.settings import Settings
from consensus.counting.thrift import Unasked, unknown_as_dearest
from consensus.forms import form_of
from consensus.modes.stages import grounding
from consensus.modes.stages.answers import mask_for
from consensus.modes.vote import learned, understanding, wording
from consensus.modes.vote.ballots import (
    BALLOT_TOKENS,
    ballot_jobs,
    blocs,
    ends_the_argument,
    stage_of,
    voices,
)
from consensus.modes.vote.reasons import passed_on, reasons_of
from consensus.runs.brief import Brief, Seated
from consensus.runs.events import GroundingAsked
from consensus.runs.result import Voice
from consensus.runs.state import RunState

_REASON_TOKENS = 150


def run(dispatcher: Dispatcher) -> None:
    if not understanding.ask(dispatcher):
        return
    state, council = dispatcher.state, dispatcher.state.brief.council
    for round_ in range(1, council.rounds + 1):
        if round_ == 1:
            jobs = ballot_jobs(state.brief, "answer", 1, council.seats)
        else:
            jobs = _argument(state, round_)
        # An argument needs every seat's reasons, so only the last round can leave seats out.
        if council.thrift and round_ == council.rounds:
            _ask_thriftily(dispatcher, jobs, round_)
        else:
            dispatcher.ask(jobs)
        if ends_the_argument(state, round_):
            break
    wording.run(dispatcher, lambda: _prices(state, dispatcher.settings, 1))
    if isinstance(state.resumed, GroundingAsked) or state.checks:
        last = voices(state, state.last_round("revise") or 1)
        spoke = {voice.id: voice.summary for voice in last if voice.summary}
        judges = [seat for seat in council.seats if seat.id in spoke]
        grounding.ask(dispatcher, spoke.values(), judges)


def plan(brief: Brief) -> list[Planned]:
    return [*understanding.plan(brief), *_plan_rounds(brief)]


def _plan_rounds(brief: Brief) -> list[Planned]:
    seats = brief.council.seats
    longest = max(seats, key=lambda seat: (not seat.small, len(seat.role or "")))
    first = form_of(brief).prompt(longest, brief.question).tokens
    output = min(BALLOT_TOKENS, brief.council.max_tokens or BALLOT_TOKENS)
    voting = Planned(seats, first, output, True, pictures=brief.pictures, thread=brief.thread)
    arguing = replace(voting, input_tokens=first + _REASON_TOKENS * len(seats), stage="revise")
    return [voting, *(replace(arguing, round=n) for n in range(2, brief.council.rounds + 1))]


def plan_next_round(state: RunState) -> list[Planned]:
    """From the reasons that it would pass on, and from how much the seats wrote last time."""
    held, seats = state.last_round("revise") or 1, state.brief.council.seats
    skipped = {voice.id for voice in voices(state, held) if voice.status == "skipped"}
    catching_up = replace(
        _plan_rounds(state.brief)[held - 1], seats=[s for s in seats if s.id in skipped]
    )
    jobs = _argument(state, held + 1)
    reads = jobs[0].prompt().tokens if jobs else catching_up.input_tokens
    reads += _REASON_TOKENS * len(skipped)
    written = [call.output_tokens for call in state.turns(stage_of(held)) if call.output_tokens]
    writes = max(catching_up.output_tokens, round(mean(written or [0])))
    arguing = [job.seat for job in jobs] + list(catching_up.seats)
    return [
        catching_up,
        replace(catching_up, seats=arguing, input_tokens=reads, output_tokens=writes),
    ]


def plan_wording(state: RunState, settings: Settings, *, draft: bool) -> list[Planned]:
    ballots = replace(_plan_rounds(state.brief)[0], seats=wording.voters(state))
    if not draft:
        return [ballots]
    writer = wording.cheapest(ballots.seats, _prices(state, settings, 1))
    return [Planned([writer], wording.prompt(state).tokens, ballots.output_tokens)]


def _argument(state: RunState, round_: int) -> list[Job]:
    """Each seat reads the others' reasons with no names or votes, in an order of its own."""
    brief = state.brief
    mask, form = mask_for(brief), form_of(brief)
    authors = {voice.id: voice for voice in voices(state, round_ - 1)}
    reasons = {
        seat: mask(passed_on(reason)) for seat, reason in reasons_of(state, round_ - 1).items()
    }

    def reading_for(seat: Seated) -> dict[str, Any]:
        others = [
            form.key_for(seat, authors[author]) + reason
            for author, reason in reasons.items()
            if author != seat.id and reason
        ]
        random.Random(f"{state.id} {round_} {seat.id}").shuffle(others)
        return {"own": reasons[seat.id], "others": others}

    seats = [seat for seat in brief.council.seats if seat.id in reasons]
    return ballot_jobs(brief, stage_of(round_), round_, seats, extras=reading_for)


def _ask_thriftily(dispatcher: Dispatcher, jobs: Sequence[Job], round_: int) -> None:
    """Asks in waves, until the seats that are left could not change the verdict."""
    state, prices = dispatcher.state, _prices(dispatcher.state, dispatcher.settings, round_)
    failed = [voice.id for voice in voices(state, round_) if voice.status == "failed"]
    unasked = {job.seat.id: job for job in dispatcher.queue(jobs)}
    named = state.retried_seats
    wave = failed if named is None else named  # asked for by the user
    while True:
        dispatcher.send([unasked.pop(seat) for seat in wave if seat in unasked])
        dispatcher.wait()
        dispatcher.require_ended(jobs)
        left = [Unasked(seat, prices[seat]) for seat in unasked]
        if not (wave := _next_wave(state.brief, voices(state, round_), left) if left else []):
            break
    dispatcher.skip(unasked.values())


def _next_wave(brief: Brief, seats: Sequence[Voice], unasked: list[Unasked]) -> list[str]:
    form, shortcut = form_of(brief), brief.council.shortcut
    standing = blocs(seats, brief.council.weights)
    every, open_seats = list(standing.values()), {each.seat for each in unasked}
    planned = shortcut.next_wave(learned.votes_of(seats)) if shortcut else []
    planned = [seat for seat in planned if seat in open_seats]
    if planned and shortcut and shortcut.audited:
        return planned
    if form.settled(every):
        # Learned thrift promises the council's answer, and a sure split may still lean either way.
        leanings = {form.answer([bloc.assuming(vote) for bloc in every]) for vote in form.leanings}
        return (
            [min(unasked, key=lambda each: each.price).seat]
            if shortcut and len(leanings) > 1
            else []
        )
    if learned.is_enough(brief, seats):
        return []
    providers = {voice.id: voice.provider for voice in seats}
    groups = [[each for each in unasked if providers[each.seat] == name] for name in standing]
    return planned or form.next_wave(every, groups)


def _prices(state: RunState, settings: Settings, round_: int) -> dict[str, float]:
    """What each seat's ballot should cost."""
    stage, council = _plan_rounds(state.brief)[round_ - 1], state.brief.council
    prices = {
        seat.id: price(seat, stage, settings, search=council.research, flex=council.flex)
        for seat in stage.seats
    }
    return unknown_as_dearest(prices)
