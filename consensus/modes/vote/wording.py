"""The wording check: the same seats vote on the opposite, to catch those that agree with both."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial

from consensus.base.text import counted
from consensus.calls import prompts
from consensus.calls.dispatch import Dispatcher, Job
from consensus.forms import form_of
from consensus.modes.vote.ballots import UNDECIDED, ballot_jobs, voices
from consensus.modes.vote.schema import Wording, WordingSeat
from consensus.runs.brief import Seated
from consensus.runs.events import CallKey, OppositeAsked, WordingChecked
from consensus.runs.result import voice_in
from consensus.runs.state import CallRecord, RunState

# Each request is a new "round" of these stages, so that an edited opposite is asked afresh.
_DRAFT, _CHECK = "opposite", "wording"


def run(dispatcher: Dispatcher, prices: Callable[[], dict[str, float]]) -> None:
    state, last, seats = dispatcher.state, dispatcher.state.resumed, voters(dispatcher.state)
    asked = isinstance(last, OppositeAsked | WordingChecked)
    given = last.opposite if isinstance(last, WordingChecked) else None
    begun = any(c.stage in (_DRAFT, _CHECK) and c.queued_at >= last.at for c in state.calls)
    number = state.last_round(_DRAFT, _CHECK) + (asked and not begun)
    if not number or not seats:
        return
    draft = _calls(state, _DRAFT, number)
    if draft or (asked and not given):
        writers = [seat for seat in seats if not draft or seat.id == draft[0].seat] or seats
        dispatcher.ask([Job(_DRAFT, number, cheapest(writers, prices()), partial(prompt, state))])
    opposite = given or _opposite(state, number)
    if opposite and (isinstance(last, WordingChecked) or _calls(state, _CHECK, number)):
        dispatcher.ask(ballot_jobs(state.brief, _CHECK, number, seats, subject=opposite))


def voters(state: RunState) -> list[Seated]:
    voted = {voice.id for voice in voices(state, 1) if voice.vote}
    return [seat for seat in state.brief.council.seats if seat.id in voted]


def cheapest(seats: Iterable[Seated], prices: dict[str, float]) -> Seated:
    """To write the opposite, which is too much for a small model if there is any other."""
    return min(seats, key=lambda seat: (seat.small, prices[seat.id]))


def prompt(state: RunState) -> prompts.Prompt:
    asking = form_of(state.brief).opposite()
    assert asking, "the check is offered only where the form has an opposite"
    return asking


def result(state: RunState) -> Wording | None:
    number = state.last_round(_DRAFT, _CHECK)
    if not number:
        return None
    checked = {call.seat for call in _calls(state, _CHECK, number)}
    if not checked:
        return Wording(
            opposite=_opposite(state, number), error=_calls(state, _DRAFT, number)[0].error
        )
    seats, leanings = [], form_of(state.brief).leanings
    for seat, first in zip(state.brief.council.seats, voices(state, 1), strict=True):
        if seat.id in checked:
            second = voice_in(state, CallKey(_CHECK, number, seat.id), seat)
            both_ways = first.vote == second.vote and bool(leanings.get(first.vote or ""))
            fields = second.model_dump(include={"id", "status", "summary", "error"})
            seats.append(
                WordingSeat(
                    **fields, vote=first.vote, opposite_vote=second.vote, both_ways=both_ways
                )
            )
    sentence = _sentence(seats, leanings)
    if state.last_round("revise"):
        sentence += " This compares their first votes, before they argued."
    return Wording(opposite=_opposite(state, number), seats=seats, sentence=sentence)


def _calls(state: RunState, stage: str, number: int) -> list[CallRecord]:
    return [call for key, call in state.latest.items() if (key.stage, key.round) == (stage, number)]


def _opposite(state: RunState, number: int) -> str | None:
    if checks := _calls(state, _CHECK, number):
        return checks[0].subject
    drafts = [call for call in _calls(state, _DRAFT, number) if call.status == "done"]
    return drafts[0].text.strip('"\u201c\u201d') if drafts else None


def _sentence(seats: list[WordingSeat], leanings: Mapping[str, float]) -> str:
    answered = [seat for seat in seats if seat.opposite_vote]
    if any(seat.status in UNDECIDED for seat in seats):
        return f"{len(answered)} of {counted(len(seats), 'seat')} have voted on the opposite."
    if not answered:
        return "No seat voted on the opposite, so the wording was not tested."
    both_ways = [leanings[seat.vote] for seat in seats if seat.both_ways and seat.vote]
    yes, no = both_ways.count(1), both_ways.count(-1)
    among = f"Of {counted(len(answered), 'seat')} that answered both wordings"
    if not yes and not no:
        return f"{among}, none agreed with both or disagreed with both."
    findings = [f"{n} {did} with both" for n, did in ((yes, "agreed"), (no, "disagreed")) if n]
    return f"{among}, {' and '.join(findings)}. Trust those votes less."
