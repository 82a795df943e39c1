"""What a request takes from an earlier run: its seats, its documents and its thread."""

from itertools import chain, cycle, zip_longest

from consensus.base.options import names_of
from consensus.base.refusal import Refusal
from consensus.calls.conversation import side_by_side
from consensus.library import default_council
from consensus.records.record import Record
from consensus.requests.schema import Ask, Council, Seat
from consensus.runs.brief import Earlier, Said, StoredDocument
from consensus.seating.material import documents_of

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


def context_of(ask: Ask, earlier: Record | None) -> tuple[list[Earlier], list[StoredDocument]]:
    own = documents_of(ask)
    if earlier is None:
        return [Earlier(id="", question=t.question, result=t.answer) for t in ask.history], own
    if ask.history:
        raise Refusal("A question can follow a run or bring a history, but not both.")
    if ask.follows and ask.in_place_of:
        raise Refusal("A question can follow a run or take its place, but not both.")
    if earlier.veiled:
        raise Refusal("Pick an answer in the earlier run first, and then follow it up.", 409)
    if ask.in_place_of:
        return earlier.thread, own
    thread = [*earlier.thread, as_turn(earlier)]
    known = {
        _content(document): document.model_copy(update={"turn": document.turn or len(thread)})
        for document in earlier.documents
    }
    documents = dict(known) if ask.carry_documents else {}
    for document in own:
        documents.setdefault(_content(document), known.get(_content(document), document))
    return thread, list(documents.values())


def as_turn(record: Record) -> Earlier:
    personas = {seat.id: seat.persona for seat in record.council.seats}
    replies = [
        Said(
            seat=seat.id, model=seat.model, persona=personas[seat.id], text=seat.text, key=seat.key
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
