"""The stages of a vote, in order."""

import random
from collections.abc import Sequence
from typing import Any

from consensus import prompts
from consensus.asking import Asker, Job
from consensus.council import Seated
from consensus.counting.thrift import Unasked, next_wave, unknown_as_dearest
from consensus.counting.vote import settled
from consensus.estimate import Planned, price
from consensus.modes.stages import grounding
from consensus.modes.stages.answers import mask_for
from consensus.modes.vote import wording
from consensus.modes.vote.ballots import ballot_jobs, blocs, ends_the_argument, stage_of, voices
from consensus.reading.ballot import reasons_in
from consensus.runs.events import Brief, CallKey
from consensus.runs.state import RunState

_BALLOT_TOKENS = 500
_REASON_TOKENS = 150


def run(asker: Asker) -> None:
    state, council = asker.state, asker.state.brief.council
    for round_ in range(1, council.rounds + 1):
        if round_ == 1:
            jobs = ballot_jobs(state.brief, "answer", 1, council.seats)
        else:
            jobs = _argument(state, round_)
        # An argument needs every seat's reasons, so only the last round can leave seats out.
        if council.thrift and round_ == council.rounds:
            _ask_thriftily(asker, jobs, round_)
        else:
            asker.ask(jobs)
        if ends_the_argument(state, round_):
            break
    wording.run(asker, lambda: _prices(asker, 1))
    if state.resumed.ground or state.checks:
        last = voices(state, state.last_round("revise") or 1)
        spoke = {voice.id: voice.summary for voice in last if voice.summary}
        judges = [seat for seat in council.seats if seat.id in spoke]
        grounding.ask(asker, spoke.values(), judges)


def plan(brief: Brief) -> list[Planned]:
    seats = brief.council.seats
    longest = max(seats, key=lambda seat: len(seat.role or ""))
    first = prompts.render("ballot", brief=brief, seat=longest, question=brief.question).tokens
    output = min(_BALLOT_TOKENS, brief.council.max_tokens or _BALLOT_TOKENS)
    sizes = [first, *[first + _REASON_TOKENS * len(seats)] * (brief.council.rounds - 1)]
    return [Planned(seats, size, output, may_search=True) for size in sizes]


def _argument(state: RunState, round_: int) -> list[Job]:
    """Each seat reads the others' reasons with no names or votes, in an order of its own."""
    brief = state.brief
    mask = mask_for(brief)
    reasons = {
        voice.id: mask(reasons_in(state.latest[CallKey(voice.stage, voice.round, voice.id)].text))
        for voice in voices(state, round_ - 1)
        if voice.vote
    }

    def reading_for(seat: Seated) -> dict[str, Any]:
        others = [reason for author, reason in reasons.items() if author != seat.id and reason]
        random.Random(f"{state.id} {round_} {seat.id}").shuffle(others)
        return {"own": reasons[seat.id], "others": others}

    seats = [seat for seat in brief.council.seats if seat.id in reasons]
    return ballot_jobs(brief, stage_of(round_), round_, seats, extras=reading_for)


def _ask_thriftily(asker: Asker, jobs: Sequence[Job], round_: int) -> None:
    """Asks in waves, until the seats that are left could not change the verdict."""
    state, prices = asker.state, _prices(asker, round_)
    failed = [voice.id for voice in voices(state, round_) if voice.status == "failed"]
    unasked = {job.seat.id: job for job in asker.queue(jobs)}
    wave = failed if state.resumed.seats is None else state.resumed.seats  # asked for by the user
    while True:
        asker.send([unasked.pop(seat) for seat in wave if seat in unasked])
        asker.wait()
        asker.require_ended(jobs)
        standing = blocs(voices(state, round_), state.brief.council.weights)
        if not unasked or settled(list(standing.values())):
            break
        groups = [
            [
                Unasked(seat, prices[seat])
                for seat, job in unasked.items()
                if job.seat.provider == name
            ]
            for name in standing
        ]
        wave = next_wave(list(standing.values()), groups)
    asker.skip(unasked.values())


def _prices(asker: Asker, round_: int) -> dict[str, float]:
    """What each seat's ballot should cost."""
    brief = asker.state.brief
    stage, research = plan(brief)[round_ - 1], brief.council.research
    prices = {s.id: price(s, stage, asker.settings, search=research) for s in stage.seats}
    return unknown_as_dearest(prices)
