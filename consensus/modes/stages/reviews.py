"""Blind review: each seat reads the others' answers, and criticises or also ranks them."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from consensus.base.refusal import MOST_SEATS
from consensus.calls import prompts
from consensus.calls.dispatch import Dispatcher, Job
from consensus.calls.estimate import Planned
from consensus.counting import borda
from consensus.modes.stages import answers
from consensus.modes.stages.schema import Ranked, Review
from consensus.reading.ranking import Ranking, critique_in, labels, read_ranking
from consensus.runs.brief import Brief, Seated
from consensus.runs.state import RunState

REVIEW_TOKENS = 250
FEWEST_TO_RANK = 3
_MENTION = re.compile(
    r"\bResponses? ([A-Z]{1,2})\b((?:(?:,|,? and|,? or) [A-Z]{1,2}\b(?! [a-z]))*)"
)


def ask(
    dispatcher: Dispatcher, seats: Sequence[Seated], *, rank: bool, hurry: bool = False
) -> None:
    state, brief = dispatcher.state, dispatcher.state.brief
    texts = answers.anonymous(state, seats, revised=False)
    orders = borda.reading_orders(list(texts), state.id)
    if rank and len(seats) < FEWEST_TO_RANK:  # one answer can't be ranked, so each sees its own too
        orders = {seat: [*others, seat] for seat, others in orders.items()}

    def job(seat: Seated) -> Job:
        letters = _letters(brief, orders[seat.id])
        responses = {letters[other]: texts[other] for other in orders[seat.id]}
        values = {"brief": brief, "seat": seat, "responses": responses, "rank": rank}
        return Job(
            "review",
            2 if brief.council.mode == "desk" else 1,
            seat,
            partial(prompts.render, "review", **values),
            partial(_read_ranking, letters=list(letters.values())) if rank else None,
            lambda reply: prompts.render("review-restate", reply=reply, **values),
            shown=list(letters),
        )

    dispatcher.ask([job(seat) for seat in seats], hurry=hurry)


def revise(dispatcher: Dispatcher, seats: Sequence[Seated]) -> None:
    """Each seat reads what the others said of the answers, and writes its own again."""
    state, read = dispatcher.state, answers.reader(dispatcher.state.brief)
    jobs = []
    for seat in seats:
        said = critiques(state, {seat.id: "your answer"})
        if others := [text for reviewer, text in said.items() if reviewer != seat.id]:
            own = answers.written(state, seat.id, revised=False)
            values = {"brief": state.brief, "seat": seat, "own": own, "critiques": others}
            prompt = partial(prompts.render, "answer", **values)
            jobs.append(Job("revise", 3, seat, prompt, partial(read, heard=others)))
    dispatcher.ask(jobs)


def plan(brief: Brief, first: Planned) -> Planned:
    reads = first.input_tokens + answers.ANSWER_TOKENS * (len(first.seats) - 1)
    return replace(answers.planned(brief, first.seats, reads, REVIEW_TOKENS), stage="review")


def critiques(state: RunState, names: dict[str, str]) -> dict[str, str]:
    """Each finished review, with its reader's own labels turned into these names of the seats."""
    mask, found = answers.mask_for(state.brief), {}
    for call in state.turns("review"):
        named = {
            letter: names.get(seat) for seat, letter in _letters(state.brief, call.shown).items()
        }

        def rename(mention: re.Match[str], named: dict[str, str | None] = named) -> str:
            mentioned = re.findall(r"\b[A-Z]{1,2}\b", mention[0])
            return " and ".join(named.get(label) or "another answer" for label in mentioned)

        critique = critique_in(call.text) if isinstance(call.reading, Ranking) else call.text
        if call.status == "done" and critique:
            found[call.seat] = _MENTION.sub(rename, mask(critique))
    return found


def held(state: RunState, chair_began: float | None = None) -> list[Review]:
    reviews = []
    for call in state.turns("review"):
        seat_of = dict(zip(labels(len(call.shown)), call.shown, strict=True))
        ranked = call.status == "done" and isinstance(call.reading, Ranking) and call.reading.tiers
        tiers = [[seat_of[label] for label in tier if label in seat_of] for tier in ranked or ()]
        late = chair_began is not None and (call.finished_at or chair_began + 1) > chair_began
        reviews.append(
            Review(seat=call.seat, status=call.status, shown=call.shown, tiers=tiers, late=late)
        )
    return reviews


def ranking(reviews: Sequence[Review]) -> list[Ranked]:
    ballots = (borda.Preference(r.tiers, len(r.shown)) for r in reviews if len(r.shown) > 1)
    return [
        Ranked(**standing._asdict() | {"score": round(float(standing.score), 4)})
        for standing in borda.tally(ballots)
    ]


def _letters(brief: Brief, shown: Sequence[str]) -> dict[str, str]:
    """What a reviewer knows each seat's answer as, in the order of the letters.

    In a blind pick the user knows the answers by letters too, so those are the ones used.
    """
    seats = [seat.id for seat in brief.council.seats] if brief.council.blind else shown
    lettered = zip(seats, labels(len(seats)), strict=True)
    return {seat: letter for seat, letter in lettered if seat in shown}


def _read_ranking(reply: str, letters: Sequence[str]) -> Ranking | None:
    """A ranking is stored by places in `shown`: A is the first there, whatever its letter."""
    stored = dict(zip(letters, labels(len(letters)), strict=True))
    found = read_ranking(reply, MOST_SEATS)
    if found is None or any(letter not in stored for tier in found.tiers for letter in tier):
        return None
    return Ranking(tiers=[[stored[letter] for letter in tier] for tier in found.tiers])
