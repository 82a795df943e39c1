"""What a request takes from an earlier run: its seats, its documents and its thread."""

from itertools import chain, cycle, zip_longest
from typing import TypedDict

from consensus.base.options import names_of
from consensus.base.refusal import Refusal
from consensus.calls.conversation import side_by_side
from consensus.library import default_council
from consensus.modes.vote.reasons import passed_on
from consensus.records.record import Record
from consensus.requests.schema import Ask, Council, Seat
from consensus.runs.brief import Earlier, Said, StoredDocument
from consensus.seating.material import stored

_CARRIED = {"timeout_s", "idle_timeout_s", "max_tokens", "temperature", "instructions"}
_KEPT_IN_THE_SAME_MODE = {"mode", "weights", "pace", "style", "gate", "judge"}


def seats_of(earlier: Record, mode: str) -> Council:
    """Whatever goes on from a run goes to the same models: they alone saw its documents."""
    before = earlier.council
    limits = before.model_dump(include=_CARRIED)
    if not earlier.default_budget:
        limits["budget_usd"] = before.budget_usd
    if mode != before.mode:
        turns = ([s.model for s in before.seats if s.provider == name] for name in before.weights)
        models = dict.fromkeys(filter(None, chain(*zip_longest(*turns))))  # providers take turns
        roles = default_council(mode).seats or [Seat()] * len(models)
        pairs = zip(roles, cycle(models) if roles[0].persona else models, strict=False)
        built_in = {seat.model: seat.built_in for seat in before.seats}
        seats = [s.model_copy(update={"model": m, "built_in": built_in[m]}) for s, m in pairs]
        return Council(**limits, mode=mode, seats=seats)
    seats = [Seat.of(seat) for seat in before.seats]
    for seat in seats if earlier.picked else ():
        seat.title = None  # it was a letter
    return Council(
        **before.model_dump(include=_KEPT_IN_THE_SAME_MODE, exclude_none=True),
        **limits,
        seats=seats,
        chair=before.chair.model if before.chair else None,
    )


class Context(TypedDict):
    thread: list[Earlier]
    documents: list[StoredDocument]
    brought_by: list[int]


def context_of(ask: Ask, earlier: Record | None) -> Context:
    if earlier:
        _check_following(ask, earlier)
        thread = earlier.thread if ask.in_place_of else [*earlier.thread, as_turn(earlier)]
        its_own = 0 if ask.in_place_of else len(thread)
        before = [(document, turn or its_own) for document, turn in earlier.arrivals]
    else:
        thread = [Earlier(id="", question=t.question, result=t.answer) for t in ask.history]
        before = [(d, n) for n, turn in enumerate(ask.history, 1) for d in stored([], turn.images)]
    turns = {_content(document): turn for document, turn in before}
    is_carried = ask.carry_documents and not ask.in_place_of
    documents = [document for document, _ in before if is_carried]
    own = stored(ask.documents, ask.images)
    documents += [document for document in own if not (is_carried and _content(document) in turns)]
    brought_by = [turns.get(_content(document), 0) for document in documents] if thread else []
    return Context(thread=thread, documents=documents, brought_by=brought_by)


def _check_following(ask: Ask, earlier: Record) -> None:
    if ask.history:
        raise Refusal("A question can follow a run or bring a history, but not both.")
    if ask.follows and ask.in_place_of:
        raise Refusal("A question can follow a run or take its place, but not both.")
    if earlier.veiled:
        raise Refusal("Pick an answer in the earlier run first, and then follow it up.", 409)


def as_turn(record: Record) -> Earlier:
    personas = {seat.id: seat.persona for seat in record.council.seats}
    replies = [
        Said(
            seat=seat.id,
            model=seat.model,
            persona=personas[seat.id],
            text=passed_on(seat.text) if record.form else seat.text,
            key=seat.key,
        )
        for seat in record.seats
        if seat.text and (seat.status == "done" or seat.carried)
    ]
    shown = record.synthesis or side_by_side(replies) or "No answer."
    if record.form:
        options = names_of(record.options)
        lines = [
            f"{record.gist or 'No verdict'}. {record.sentence}",
            options and f"The options: {'; '.join(options)}",
            record.because and f"Because: {record.because.text}",
            record.against and f"Against: {record.against.text}",
        ]
        shown = "\n".join(line for line in lines if isinstance(line, str))
    return Earlier(
        id=record.id,
        question=record.question,
        result=shown,
        replies=replies,
        side_by_side=not (record.form or record.synthesis),
    )


def _content(document: StoredDocument) -> tuple[str, ...]:
    return document.name, document.text, *(image.data for image in document.images)
