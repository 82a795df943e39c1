"""From a request to a checked brief. Whatever can be refused is refused here, before any call."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from itertools import chain, cycle, zip_longest
from typing import Any

from consensus import reachable
from consensus.council import Ask, Council, Document, Mode, Seat, Seated
from consensus.engine import economy, seating
from consensus.estimate import Planned, estimate, too_small
from consensus.fame.kinds import kind_of
from consensus.library import Library, default_council
from consensus.modes import MODES
from consensus.refusal import MOST_CHARACTERS, Refusal
from consensus.runs.events import Brief, Earlier
from consensus.runs.record import Record
from consensus.settings import Settings
from consensus.text import dollars, listed

_CARRIED = {"timeout_s", "idle_timeout_s", "max_tokens", "temperature", "instructions"}


@dataclass(frozen=True)
class Draft:
    brief: Brief
    candidates: list[Seated]
    too_small: dict[str, int]
    refusal: Refusal | None  # the page shows who would sit even while the run can't start


def draft(ask: Ask, settings: Settings, library: Library, earlier: Record | None) -> Draft:
    """`earlier` is the run that it follows, or whose place it takes."""
    council = council_for(ask, library, earlier)
    if default_budget := "budget_usd" not in council.model_fields_set:
        council.budget_usd = settings.saved.budget_usd
    thread, documents = _context(ask, earlier)
    texts = [ask.question, council.instructions, *(document.text for document in documents)]
    _check_size([*texts, *(turn.question + turn.result for turn in thread)])
    if council.chair and not ask.chair and ask.providers is not None:
        (chair,) = reachable.as_seated([Seat(model=council.chair)], settings)
        council.chair = council.chair if chair.provider in ask.providers else None
    could_sit = seating.candidates(council, settings)
    brief = Brief(
        question=ask.question.strip(),
        council=seating.seat(could_sit, council, settings),
        documents=documents,
        thread=thread,
        today=date.today().isoformat(),
        kind=kind_of(ask.question, council.mode),
        default_budget=default_budget,
    )
    refusal = None
    try:
        if earlier and earlier.status == "running" and not ask.in_place_of:
            raise Refusal("The run to follow is still going. Wait for it, or stop it.", 409, "busy")
        if council.mode == "desk" and brief.council.seats:
            _address(brief, council, settings, library)
            _check_desk(brief, ask, earlier)
        seating.require_usable(brief.council, could_sit, settings)
        if ask.fit_budget:
            council = economy.fitted(council, brief.council, _plan(brief), settings)
            brief.council = seating.seat(seating.candidates(council, settings), council, settings)
    except Refusal as found:
        refusal = found
    stages = _plan(brief)
    brief.estimate = estimate(stages, brief.council, settings)
    cramped = too_small(stages, settings)
    try:
        _check_documents(brief, stages, cramped)
        check_budget(brief.estimate.cost_usd, council.budget_usd)
    except Refusal as found:
        refusal = refusal or found
    return Draft(brief, could_sit, cramped, refusal)


def check_budget(cost_usd: float | None, budget_usd: float, *, veiled: bool = False) -> None:
    if cost_usd and cost_usd > budget_usd:
        estimated = "would go" if veiled else f"is estimated at {dollars(cost_usd)},"
        raise Refusal(
            f"This run {estimated} over its budget of {dollars(budget_usd)}. "
            "Raise the budget, or ask less.",
            code="budget",
        )


def _plan(brief: Brief) -> list[Planned]:
    return MODES[brief.council.mode].plan(brief) if brief.council.seats else []


def council_for(ask: Ask, library: Library, earlier: Record | None = None) -> Council:
    """The named or built-in council, under whatever the request sets for itself."""
    given = {name: value for name, value in set_in(ask).items() if value is not None}
    base: Council = library.council(ask.council) if ask.council else default_council(ask.mode)
    if earlier and not ask.council and not ask.seats:
        base = seats_of(earlier, ask.mode if "mode" in ask.model_fields_set else earlier.mode)
    council = Council(**set_in(base) | given)
    council.weights = base.weights | ask.weights
    council.without = base.without + ask.without
    if council.mode != "vote" and not council.seats:
        council.seats = default_council(council.mode).seats
    if council.mode == "board" and council.seats:  # without personas it would be no board
        taken = {seat.persona for seat in council.seats}
        usual = [seat.persona for seat in default_council("board").seats or ()]
        spare = cycle([name for name in usual if name not in taken] or usual)
        council.seats = [
            seat
            if seat.role or seat.persona or seat.member
            else seat.model_copy(update={"persona": next(spare)})
            for seat in council.seats
        ]
    council.seats = council.seats and [library.dressed(seat) for seat in council.seats]
    return council


def set_in(council: Council) -> dict[str, Any]:
    """Only what it sets, so that the rest can still take the user's defaults."""
    return {n: getattr(council, n) for n in council.model_fields_set & set(Council.model_fields)}


def _address(brief: Brief, council: Council, settings: Settings, library: Library) -> None:
    """`@Name` at the start leaves one seat, or one of the user's members, alone at the desk."""
    sitting = brief.council
    if not brief.question.startswith("@"):
        return
    names = {
        name: seat.as_named()
        for seat in reversed(sitting.seats)
        for name in (
            seat.provider,
            seat.id,
            seat.model_id,
            seat.name,
            *re.findall("[a-z]{3,}", seat.name.lower()),
        )
    } | {member.name: Seat(member=member.name) for member in library.members.all()}
    for name in sorted(names, key=len, reverse=True):
        if found := re.match(rf"@{re.escape(name)}[,:]?(?:\s+|$)", brief.question, re.IGNORECASE):
            changes = {"seats": [library.dressed(names[name])], "judge": "synthesis", "weights": {}}
            alone = council.model_copy(update=changes)
            brief.council = seating.seat(seating.candidates(alone, settings), alone, settings)
            brief.question = brief.question[found.end() :]
            return
    choices = listed([f"@{seat.name}" for seat in sitting.seats], "or")
    raise Refusal(f"No seat has that name. Use {choices}, or begin with something other than @.")


def _check_desk(brief: Brief, ask: Ask, earlier: Record | None) -> None:
    """A conversation that began with one seat, by its `@name`, goes on with that seat."""
    alone = ask.question.lstrip().startswith("@") or (
        earlier and earlier.mode == "desk" and len(earlier.council.seats) == 1
    )
    if len(brief.council.seats) < 2 and not alone:
        raise Refusal("The desk compares answers, so it needs two or more seats. Add one.")


def seats_of(earlier: Record, mode: Mode) -> Council:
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
    seats = [seat.as_named() for seat in before.seats]
    for seat in seats if earlier.picked else ():
        seat.title = None  # it was a letter
    return Council(
        **before.model_dump(include={"mode", "weights", "pace", "style", "gate", "judge"}),
        **limits,
        seats=seats,
        chair=before.chair.model if before.chair else None,
    )


def _context(ask: Ask, earlier: Record | None) -> tuple[list[Earlier], list[Document]]:
    if earlier is None:
        return [], ask.documents
    if ask.follows and ask.in_place_of:
        raise Refusal("A question can follow a run or take its place, but not both.")
    if earlier.veiled:
        raise Refusal("Pick an answer in the earlier run first, and then follow it up.", 409)
    if ask.in_place_of:
        return earlier.thread, ask.documents
    carried = earlier.documents if ask.carry_documents else []
    added = (document for document in ask.documents if document not in carried)
    return [*earlier.thread, _as_context(earlier)], [*carried, *added]


def _as_context(earlier: Record) -> Earlier:
    result = f"{earlier.verdict or 'No verdict'}. {earlier.sentence}"
    if earlier.mode != "vote":
        texts = [f"One answer:\n{seat.text}" for seat in earlier.seats if seat.status == "done"]
        result = earlier.synthesis or "\n\n".join(texts) or "No answer."
    return Earlier(id=earlier.id, question=earlier.question, result=result)


def _check_size(texts: Sequence[str]) -> None:
    if (size := sum(map(len, texts))) > MOST_CHARACTERS:
        raise Refusal(
            f"The question and documents hold {size:,} characters, and the limit is "
            f"{MOST_CHARACTERS:,}. Shorten them.",
            413,
        )
    try:
        "".join(texts).encode()
    except UnicodeEncodeError:
        raise Refusal("The text holds a broken character. Send it as UTF-8.") from None


def _check_documents(brief: Brief, stages: Sequence[Planned], cramped: dict[str, int]) -> None:
    for document in brief.documents:
        if not document.text.strip():
            raise Refusal(f"The document {document.name} is empty. Remove it.")
    if cramped:
        needed = max(stage.input_tokens for stage in stages)
        seats = listed([f"{seat} ({context:,})" for seat, context in cramped.items()])
        raise Refusal(
            f"The prompt is about {needed:,} tokens, too long for the context of {seats}. "
            "Nothing is ever cut: shorten it, or leave those seats out.",
            code="too_long",
        )
