"""The answer stage, and the answers as later stages may read them."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial

from consensus.base.refusal import Refusal
from consensus.calls import prompts
from consensus.calls.dispatch import Dispatcher, Job
from consensus.calls.estimate import Planned
from consensus.config import court
from consensus.reading.answer import Answer, read_envelope, without_envelope
from consensus.reading.masking import Mask
from consensus.reading.passages import Source
from consensus.reading.quotes import Quote, check_quotes, without_quotes
from consensus.runs.brief import Brief, Seated
from consensus.runs.events import CallKey
from consensus.runs.state import CallRecord, RunState

ANSWER_TOKENS, THINKING_TOKENS = 600, 300


def ask(dispatcher: Dispatcher, *, hurry: bool = False) -> list[Seated]:
    """Returns the seats whose answers the later stages work on."""
    state, brief = dispatcher.state, dispatcher.state.brief
    read = reader(brief)
    dispatcher.ask(
        [
            Job("answer", 1, seat, partial(_prompt, brief, seat), read, search=True)
            for seat in brief.council.seats
        ],
        hurry=hurry,
    )
    calls = state.turns("answer")
    if not any(call.status == "done" for call in calls):
        causes = dict.fromkeys(call.error.message for call in calls if call.error)
        raise Refusal(f"No seat answered. {' '.join(list(causes)[:3])}")
    # Once a later call is paid for, its answers are fixed, and one that comes after it is late.
    fixed = read_later(call for call in state.latest.values() if call.status == "done")
    answered = fixed or {call.seat for call in calls if takes_a_position(call)}
    return [seat for seat in brief.council.seats if seat.id in answered]


def plan(brief: Brief) -> Planned:
    seats = brief.council.seats
    longest = max(seats, key=lambda seat: len(seat.role or ""))
    stage = planned(brief, seats, _prompt(brief, longest).tokens, ANSWER_TOKENS)
    return replace(stage, may_search=True, thread=brief.thread)


def planned(brief: Brief, seats: Iterable[Seated], reads: int, writes: int) -> Planned:
    output = writes + THINKING_TOKENS
    output = min(output, brief.council.max_tokens or output)
    return Planned(list(seats), reads, output, pictures=brief.pictures)


def reader(brief: Brief) -> Callable[..., Answer]:
    """It may be given `heard`: the other seats' words that were in the prompt."""
    quotes_in = quote_checker(brief, brief.question)

    def read(reply: str, heard: Iterable[str] = ()) -> Answer:
        answer = read_envelope(reply) if _asks_for_an_envelope(brief) else Answer()
        answer.quotes = quotes_in(reply, heard)
        return answer

    return read


def quote_checker(brief: Brief, question: str) -> Callable[[str, Iterable[str]], list[Quote]]:
    """A seat may quote what else it has heard. A passage that another made up is still checked."""
    documents = Source(document.text for document in brief.documents)
    earlier = [text for turn in brief.thread for text in (turn.question, turn.result)]

    def quotes_in(reply: str, heard: Iterable[str]) -> list[Quote]:
        if not brief.documents:
            return []
        besides = Source([question, *map(without_quotes, [*earlier, *heard])])
        # What is not in the text may be in a picture.
        return [q for q in check_quotes(reply, documents, besides) if q.found or not brief.pictures]

    return quotes_in


def takes_a_position(call: CallRecord) -> bool:
    abstains = isinstance(call.reading, Answer) and call.reading.abstains
    return call.status == "done" and not abstains


def read_later(calls: Iterable[CallRecord]) -> set[str]:
    """The seats that these calls of later stages take in."""
    seats = set()
    for call in calls:
        seats.update(call.shown)
        if call.shown and call.stage == "review":
            seats.add(call.seat)
    return seats


def last_word(state: RunState, seat: str) -> CallRecord:
    """A seat's revised answer if it has one, and otherwise its first."""
    revised = state.latest.get(CallKey("revise", 3, seat))
    first = state.latest[CallKey("answer", 1, seat)]
    return revised if revised and revised.status == "done" else first


def written(state: RunState, seat: str, *, revised: bool = True) -> str:
    call = last_word(state, seat) if revised else state.latest[CallKey("answer", 1, seat)]
    return without_envelope(call.text) if _asks_for_an_envelope(state.brief) else call.text


def anonymous(state: RunState, seats: Iterable[Seated], *, revised: bool = True) -> dict[str, str]:
    mask = mask_for(state.brief)
    return {seat.id: mask(written(state, seat.id, revised=revised)) for seat in seats}


def mask_for(brief: Brief) -> Mask:
    seats = brief.council.seats
    # With all the names of the court, most line-ups share one set of patterns, which are large.
    models = (*court.SEATS, *(seat.model for seat in seats))
    return Mask(models, (seat.title for seat in seats if seat.title))


def _asks_for_an_envelope(brief: Brief) -> bool:
    return brief.council.mode == "desk"


def _prompt(brief: Brief, seat: Seated) -> prompts.Prompt:
    return prompts.render("answer", brief=brief, seat=seat)
