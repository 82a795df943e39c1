"""The wording check: the same seats vote on the opposite, to catch those that agree with both."""

from collections.abc import Callable, Iterable
from functools import partial

from consensus import prompts
from consensus.asking import Asker, Job
from consensus.council import Seated
from consensus.modes.vote.ballots import UNDECIDED, ballot_jobs, voices
from consensus.runs.describe import voice_in
from consensus.runs.events import CallKey
from consensus.runs.record import Wording, WordingSeat
from consensus.runs.state import Call, RunState
from consensus.text import counted

# Each request is a new "round" of these stages, so that an edited opposite is asked afresh.
_DRAFT, _CHECK = "opposite", "wording"


def run(asker: Asker, prices: Callable[[], dict[str, float]]) -> None:
    state, asked, seats = asker.state, asker.state.resumed, voters(asker.state)
    begun = any(c.stage in (_DRAFT, _CHECK) and c.queued_at >= asked.at for c in state.calls)
    number = state.last_round(_DRAFT, _CHECK) + bool(asked.wording and not begun)
    if not number or not seats:
        return
    draft = _calls(state, _DRAFT, number)
    if draft or (asked.wording and not asked.opposite):
        writers = [seat for seat in seats if not draft or seat.id == draft[0].seat] or seats
        asker.ask([Job(_DRAFT, number, cheapest(writers, prices()), partial(prompt, state))])
    opposite = asked.opposite or _opposite(state, number)
    if opposite and (asked.wording == "check" or _calls(state, _CHECK, number)):
        asker.ask(ballot_jobs(state.brief, _CHECK, number, seats, subject=opposite))


def voters(state: RunState) -> list[Seated]:
    voted = {voice.id for voice in voices(state, 1) if voice.vote}
    return [seat for seat in state.brief.council.seats if seat.id in voted]


def cheapest(seats: Iterable[Seated], prices: dict[str, float]) -> Seated:
    """To write the opposite, which is too much for a small model if there is any other."""
    return min(seats, key=lambda seat: (seat.small, prices[seat.id]))


def prompt(state: RunState) -> prompts.Prompt:
    return prompts.render("opposite", brief=state.brief)


def result(state: RunState) -> Wording | None:
    number = state.last_round(_DRAFT, _CHECK)
    if not number:
        return None
    checked = {call.seat for call in _calls(state, _CHECK, number)}
    if not checked:
        return Wording(
            opposite=_opposite(state, number), error=_calls(state, _DRAFT, number)[0].error
        )
    seats = []
    for seat, first in zip(state.brief.council.seats, voices(state, 1), strict=True):
        if seat.id in checked:
            second = voice_in(state, CallKey(_CHECK, number, seat.id), seat)
            both_ways = first.vote == second.vote and first.vote in ("AGREE", "DISAGREE")
            fields = second.model_dump(include={"id", "status", "summary", "error"})
            seats.append(
                WordingSeat(
                    **fields, vote=first.vote, opposite_vote=second.vote, both_ways=both_ways
                )
            )
    which = " This compares their first votes, before they argued." * bool(
        state.last_round("revise")
    )
    return Wording(
        opposite=_opposite(state, number), seats=seats, sentence=_sentence(seats) + which
    )


def _calls(state: RunState, stage: str, number: int) -> list[Call]:
    return [call for key, call in state.latest.items() if (key.stage, key.round) == (stage, number)]


def _opposite(state: RunState, number: int) -> str | None:
    if checks := _calls(state, _CHECK, number):
        return checks[0].subject
    drafts = [call for call in _calls(state, _DRAFT, number) if call.status == "done"]
    return drafts[0].text.strip('"\u201c\u201d') if drafts else None


def _sentence(seats: list[WordingSeat]) -> str:
    answered = [seat for seat in seats if seat.opposite_vote]
    if any(seat.status in UNDECIDED for seat in seats):
        return f"{len(answered)} of {counted(len(seats), 'seat')} have voted on the opposite."
    if not answered:
        return "No seat voted on the opposite, so the wording was not tested."
    yes, no = (sum(s.both_ways and s.vote == vote for s in seats) for vote in ("AGREE", "DISAGREE"))
    among = f"Of {counted(len(answered), 'seat')} that answered both wordings"
    if not yes and not no:
        return f"{among}, none agreed with both or disagreed with both."
    findings = [f"{yes} agreed with both"] * bool(yes) + [f"{no} disagreed with both"] * bool(no)
    return f"{among}, {' and '.join(findings)}. Trust those votes less."
