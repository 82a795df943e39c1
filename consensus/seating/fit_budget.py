"""Picks cheaper models for the seats that name none, until a run fits its budget."""

import math
from collections.abc import Sequence
from dataclasses import replace

from consensus.base.refusal import Refusal
from consensus.base.text import dollars
from consensus.calls.estimate import Planned, price, too_small
from consensus.config.settings import Settings
from consensus.requests.schema import Council, Seat
from consensus.runs.brief import CHAIR, Seated, Sitting
from consensus.seating.line_up import as_seated, built_in_models, ready_models
from consensus.seating.sight import why_unable
from consensus.seating.sitting import is_wanted


def fitted(
    council: Council, sitting: Sitting, stages: Sequence[Planned], settings: Settings
) -> Council:
    """Steps the dearest seat down, one model at a time, keeping providers apart while it can."""
    pinned = {seat.model for seat in council.seats or ()}
    offered = built_in_models if settings.saved.seats else ready_models
    others = [Seat(model=model, built_in=True) for model in offered(settings)]
    ready = as_seated(others, settings, council)
    shown = max(len(stage.pictures) for stage in stages)
    ready = [s for s in ready if is_wanted(s, council) and not why_unable(s, shown, settings)]

    def cost(place: Seated, model: Seated) -> float:
        own = [replace(stage, seats=[model]) for stage in stages if place in stage.seats]
        prices = [price(model, stage, settings, search=council.research) for stage in own]
        return math.inf if None in prices or too_small(own, settings) else sum(filter(None, prices))

    def may_change(place: Seated) -> bool:
        return council.chair is None if place.id == CHAIR else place.model not in pinned

    def menu_of(place: Seated) -> dict[str, tuple[float, str]]:
        choices = [place, *ready] if may_change(place) else [place]
        return {each.model: (cost(place, each), each.provider) for each in choices}

    menus = {place.id: menu_of(place) for place in sitting.everyone}
    chosen = {place.id: place.model for place in sitting.everyone}
    while (
        total := sum(menus[id_][model][0] for id_, model in chosen.items())
    ) > council.budget_usd:
        steps = []
        for id_, menu in menus.items():
            now = menu[chosen[id_]][0]
            used = {menus[other][m][1] for other, m in chosen.items() if other not in (id_, CHAIR)}
            steps += [
                (id_ == CHAIR or provider not in used, now, usd, id_, model)
                for model, (usd, provider) in menu.items()
                if usd < now
            ]
        if not steps and total == math.inf:
            raise Refusal("A seat's price is unknown, so no budget can be sure to hold. Change it.")
        if not steps:
            raise Refusal(
                f"No choice of models fits a budget of {dollars(council.budget_usd)}: the cheapest "
                f"is estimated at {dollars(total)}. Raise the budget, or seat fewer.",
                code="budget",
            )
        *_, id_, model = max(steps)
        chosen[id_] = model
    seats = [
        Seat.of(seat).model_copy(
            update={"model": chosen[seat.id], "provider": None, "built_in": True}
        )
        if chosen[seat.id] != seat.model
        else Seat.of(seat)
        for seat in sitting.seats
    ]
    return council.model_copy(update={"seats": seats, "chair": chosen.get(CHAIR)})
