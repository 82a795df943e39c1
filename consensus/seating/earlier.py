"""What a request takes from an earlier run: its seats, its documents and its thread."""

from itertools import chain, cycle, zip_longest

from consensus.base.refusal import Refusal
from consensus.library import default_council
from consensus.records.record import Record
from consensus.requests.schema import Ask, Council, Seat
from consensus.runs.brief import Earlier, StoredDocument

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
    own = [StoredDocument(**dict(document)) for document in ask.documents]
    if earlier is None:
        return [], own
    if ask.follows and ask.in_place_of:
        raise Refusal("A question can follow a run or take its place, but not both.")
    if earlier.veiled:
        raise Refusal("Pick an answer in the earlier run first, and then follow it up.", 409)
    if ask.in_place_of:
        return earlier.thread, own
    carried = earlier.documents if ask.carry_documents else []
    added = (document for document in own if document not in carried)
    return [*earlier.thread, _as_context(earlier)], [*carried, *added]


def _as_context(earlier: Record) -> Earlier:
    result = f"{earlier.gist or 'No verdict'}. {earlier.sentence}"
    if not earlier.form:
        texts = [f"One answer:\n{seat.text}" for seat in earlier.seats if seat.status == "done"]
        result = earlier.synthesis or "\n\n".join(texts) or "No answer."
    return Earlier(id=earlier.id, question=earlier.question, result=result)
