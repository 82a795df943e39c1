"""From a request to a checked brief. Whatever can be refused is refused here, before any call."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from itertools import cycle
from typing import Any

from consensus.base.refusal import Refusal
from consensus.base.text import dollars, listed
from consensus.calls.estimate import Planned, estimate, too_small
from consensus.config.settings import Settings
from consensus.library import Library, default_council
from consensus.modes import MODES
from consensus.records.record import Record
from consensus.requests.schema import Ask, Council, Seat
from consensus.runs.brief import Brief, Seated
from consensus.seating.earlier import context_of, seats_of
from consensus.seating.fit_budget import fitted
from consensus.seating.forms import check_form, leave_to_be_found, take_form
from consensus.seating.kinds import kind_of
from consensus.seating.line_up import as_seated
from consensus.seating.material import check_size
from consensus.seating.sight import seat_those_who_see
from consensus.seating.sitting import candidates, require_usable, sitting_of


@dataclass(frozen=True)
class Draft:
    brief: Brief
    candidates: list[Seated]
    too_small: dict[str, int]
    refusal: Refusal | None  # the page shows who would sit even while the run can't start
    settings: Settings  # from which it was made


def draft_of(ask: Ask, settings: Settings, library: Library, earlier: Record | None) -> Draft:
    """`earlier` is the run that it follows, or whose place it takes."""
    council = council_for(ask, library, earlier)
    mode = MODES[council.mode]
    if default_budget := "budget_usd" not in council.model_fields_set:
        council.budget_usd = settings.saved.budget_usd
    context = context_of(ask, earlier)
    council.chair = chair_for(council, ask, settings)
    could_sit = candidates(council, settings)
    brief = Brief(
        question=ask.question.strip(),
        council=sitting_of(could_sit, council, settings),
        **context,
        today=date.today().isoformat(),
        kind=kind_of(ask.question, mode),
        default_budget=default_budget,
    )
    check_size(brief)
    refusal = None
    try:
        check_form(council, ask)
        if earlier and earlier.status == "running" and not ask.in_place_of:
            raise Refusal("The run to follow is still going. Wait for it, or stop it.", 409, "busy")
        addressed = mode.addressable and brief.question.startswith("@")
        if addressed and brief.council.seats:
            council = _address(brief, council, settings, library)
            seat_those_who_see(brief, council, brief.council.seats, settings)
        else:
            seat_those_who_see(brief, council, could_sit, settings)
        require_usable(brief.council, could_sit, settings)
        mode.check(brief, addressed or _began_with_one_seat(earlier, council))
        if ask.fit_budget and not addressed:
            council = fitted(council, brief.council, _plan(brief), settings)
            brief.council = sitting_of(candidates(council, settings), council, settings)
    except Refusal as found:
        refusal = found
    brief.council.rereads = brief.council.rounds > 1 or bool(brief.thread and brief.documents)
    leave_to_be_found(brief, settings)
    stages = _plan(brief)
    brief.estimate = estimate(stages, brief.council, settings)
    cramped = too_small(stages, settings)
    try:
        _check_documents(brief, stages, cramped)
        check_budget(brief.estimate.cost_usd, council.budget_usd)
    except Refusal as found:
        refusal = refusal or found
    return Draft(brief, could_sit, cramped, refusal, settings)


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
    base: Council = library.council(ask.council) if ask.council else default_council(ask.mode)
    if earlier and not ask.council and not ask.seats:
        base = seats_of(earlier, ask.mode if "mode" in ask.model_fields_set else earlier.mode)
    council = laid_over(base, ask)
    council.form = council.form or ask.usual_form
    if not council.seats:
        council.seats = default_council(council.mode).seats
    if MODES[council.mode].needs_roles and council.seats:
        taken = {seat.persona for seat in council.seats}
        usual = [seat.persona for seat in default_council(council.mode).seats or ()]
        spare = cycle([name for name in usual if name not in taken] or usual)
        council.seats = [
            seat
            if seat.role or seat.persona or seat.member
            else seat.model_copy(update={"persona": next(spare)})
            for seat in council.seats
        ]
    council.seats = council.seats and [library.dressed(seat) for seat in council.seats]
    return council


def laid_over(base: Council, ask: Ask) -> Council:
    given = {name: value for name, value in set_in(ask).items() if value is not None}
    council = Council(**set_in(base) | given)
    take_form(council, ask, base)
    council.weights = base.weights | ask.weights
    council.without = base.without + ask.without
    return council


def chair_for(council: Council, ask: Ask, settings: Settings) -> str | None:
    """A pack's chair gives way if the request leaves its provider out."""
    if not council.chair or ask.chair or ask.providers is None:
        return council.chair
    (chair,) = as_seated([Seat(model=council.chair)], settings)
    return council.chair if chair.provider in ask.providers else None


def set_in(council: Council) -> dict[str, Any]:
    """Only what it sets, so that the rest can still take the user's defaults."""
    return {n: getattr(council, n) for n in council.model_fields_set & set(Council.model_fields)}


def _address(brief: Brief, council: Council, settings: Settings, library: Library) -> Council:
    """`@Name` at the start leaves one seat, or one of the user's members, alone."""
    sitting = brief.council
    names = {
        name: Seat.of(seat)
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
            brief.council = sitting_of(candidates(alone, settings), alone, settings)
            brief.question = brief.question[found.end() :]
            return alone
    choices = listed([f"@{seat.name}" for seat in sitting.seats], "or")
    raise Refusal(f"No seat has that name. Use {choices}, or begin with something other than @.")


def _began_with_one_seat(earlier: Record | None, council: Council) -> bool:
    """Such a conversation goes on with that seat, with no need for its `@name`."""
    return earlier is not None and earlier.mode == council.mode and len(earlier.council.seats) == 1


def _check_documents(brief: Brief, stages: Sequence[Planned], cramped: dict[str, int]) -> None:
    for document in brief.documents:
        if not (document.text.strip() or document.images):
            raise Refusal(f"The document {document.name} is empty. Remove it.")
    if cramped:
        needed = max(stage.reads(seat) for stage in stages for seat in stage.seats)
        seats = listed([f"{seat} ({context:,})" for seat, context in cramped.items()])
        what, fix = "The prompt is", "shorten it"
        if brief.thread:
            what, fix = "The conversation has grown to", "begin a new one"
        raise Refusal(
            f"{what} about {needed:,} tokens, too long for the context of {seats}. "
            f"Nothing is ever cut: {fix}, or leave those seats out.",
            code="too_long",
        )
