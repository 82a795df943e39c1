"""Asking for a ballot, and seeing the ballots of a round as the count needs them."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import Any

from consensus.base.options import texts_of
from consensus.calls import prompts
from consensus.calls.dispatch import Job
from consensus.counting.blocs import PENDING, Bloc, Range, Vote, exact
from consensus.forms import form_of
from consensus.modes.stages.answers import quote_checker
from consensus.reading.ballot import Ballot
from consensus.runs.brief import Brief, Seated
from consensus.runs.events import CallKey
from consensus.runs.result import Voice, voice_in
from consensus.runs.state import RunState

ABSTAINS = "ABSTAIN"  # the tone of an abstention, whatever its word
BALLOT_TOKENS = 500
UNDECIDED = ("waiting", "running", "skipped", "cancelled")


def stage_of(round_: int) -> str:
    return "answer" if round_ == 1 else "revise"


def ballot_jobs(
    brief: Brief,
    stage: str,
    round_: int,
    seats: Iterable[Seated],
    *,
    subject: str | None = None,
    extras: Callable[[Seated], dict[str, Any]] = lambda seat: {},
) -> list[Job]:
    form, question = form_of(brief), subject or brief.question
    quotes_in = quote_checker(brief, question)
    options = texts_of(brief.council.options).values()

    def job(seat: Seated) -> Job:
        def prompt() -> prompts.Prompt:
            return form.prompt(seat, question, **extras(seat))

        def read(reply: str) -> Ballot | None:
            ballot = form.read(reply, seat)
            if ballot and brief.documents:
                heard = [*extras(seat).get("others", ()), *form.votes, *options]
                ballot.quotes = quotes_in(reply, heard)
            return ballot

        return Job(
            stage,
            round_,
            seat,
            prompt,
            read,
            partial(form.restate, seat, question),
            search=True,
            subject=subject,
            usual_tokens=BALLOT_TOKENS,
        )

    return [job(seat) for seat in seats]


def voices(state: RunState, round_: int) -> list[Voice]:
    """Each seat in a round. One that fails after the first keeps its earlier vote."""
    seats = state.brief.council.seats
    now = [voice_in(state, CallKey(stage_of(round_), round_, seat.id), seat) for seat in seats]
    form = form_of(state.brief)
    for voice in now:
        if voice.vote == form.abstention:
            voice.abstains, voice.tone = True, ABSTAINS
        elif voice.vote:
            form.complete(voice)
    if round_ == 1:
        return now
    merged = []
    for before, voice in zip(voices(state, round_ - 1), now, strict=True):
        if before.vote is None:
            merged.append(before)  # it never voted alone, so it takes no part in the argument
        elif voice.status == "failed":
            failure = {
                "status": "failed",
                "error": voice.error,
                "carried": True,
                "moved_from": None,
            }
            merged.append(before.model_copy(update=failure))
        else:
            if voice.vote not in (None, before.vote):
                voice.moved_from = before.shown or before.vote
            merged.append(voice)
    return merged


def blocs(
    seats: Sequence[Voice], weights: Mapping[str, float], pending: Sequence[str] = UNDECIDED
) -> dict[str, Bloc]:
    votes: dict[str, list[Vote]] = {voice.provider: [] for voice in seats}
    ranges: dict[str, list[Range | None]] = {name: [] for name in votes}
    for voice in seats:
        if voice.counts and voice.status not in pending:
            ranges[voice.provider].append(voice.range)
        cast = voice.vote if voice.counts else None
        votes[voice.provider].append(PENDING if voice.status in pending else cast)
    return {
        name: Bloc(exact(weights[name]), cast, ranges[name] if any(ranges[name]) else ())
        for name, cast in votes.items()
    }


def ends_the_argument(state: RunState, round_: int) -> bool:
    """Whether a round is the last: the last that was set, or unanimous with none owed after it."""
    if round_ >= state.brief.council.rounds:
        return True
    if round_ < max(state.least_rounds, state.last_round("revise")):
        return False
    seats = voices(state, round_)
    stances = {voice.vote for voice in seats if voice.counts}
    return len(stances) <= 1 and not any(voice.status in UNDECIDED for voice in seats)
