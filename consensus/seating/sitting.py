"""Decides who sits: from a council as it was asked for, to a Sitting."""

from collections import Counter
from collections.abc import Sequence

from consensus.base.refusal import Refusal
from consensus.base.text import listed
from consensus.calls.availability import obstacle
from consensus.config.settings import Settings
from consensus.forms import CLAIM
from consensus.modes import MODES
from consensus.modes.vote.schema import VoteOptions
from consensus.requests.schema import OPTIONS, Council, Seat
from consensus.runs.brief import CHAIR, Seated, Sitting
from consensus.seating.line_up import as_seated, built_in_models, nobody_sits
from llm_providers.routes import ROUTES


def candidates(council: Council, settings: Settings) -> list[Seated]:
    """Those who could sit if none were switched off."""
    named = [seat for seat in council.seats or () if seat.model]
    if len(named) < len(council.seats or [None]):
        named += [Seat(model=model, built_in=True) for model in built_in_models(settings)]
    return as_seated(named, settings, council)


def sitting_of(could_sit: Sequence[Seated], council: Council, settings: Settings) -> Sitting:
    """The result may have no seats; `require_usable` refuses that before a run."""
    known = {*ROUTES, *settings.endpoints, *(seated.provider for seated in could_sit)}
    for field, names in (("providers", council.providers or ()), ("weights", council.weights)):
        if unknown := [name for name in names if name not in known]:
            choices = listed(sorted({seated.provider for seated in could_sit}) or sorted(known))
            raise Refusal(f"{field} names '{unknown[0]}', which is not here. Use {choices}.")
    seats = [s for s in _with_models(could_sit, council, settings) if is_wanted(s, council)]
    weights = {
        s.provider: council.weights.get(s.provider, settings.weight(s.provider)) for s in seats
    }
    options = council.model_dump(include=OPTIONS) | {"blind": council.is_blind}
    options["effort"] = council.effort or MODES[council.mode].effort
    if not MODES[council.mode].votes:
        options |= VoteOptions().model_dump()
    elif council.form is None:
        options["form"] = CLAIM
    chair = _chair(seats, council, settings)
    return Sitting(**options | {"seats": seats, "chair": chair, "weights": weights})


def is_wanted(seated: Seated, council: Council) -> bool:
    kept = council.providers is None or seated.provider in council.providers
    return kept and not {seated.provider, seated.id} & set(council.without)


def _with_models(
    could_sit: Sequence[Seated], council: Council, settings: Settings
) -> Sequence[Seated]:
    """Gives each seat that names no model the least used provider's least used model."""
    if not council.seats or all(seat.model for seat in council.seats):
        return could_sit
    taken = list(could_sit[: sum(bool(seat.model) for seat in council.seats)])
    ready = [s for s in could_sit[len(taken) :] if is_wanted(s, council)]
    local = all(settings.endpoints[s.route].runs_locally(s.model_id) for s in ready)
    seats = []
    for seat in council.seats:
        if seat.model is None:
            unused = [s for s in ready if all(s.model != other.model for other in taken)]
            # A second seat for one model is worth having only under another role.
            enough = local and len(taken) >= MODES[council.mode].most_local_seats
            if enough or not (pool := unused or (ready if seat.role else [])):
                continue
            providers, models = Counter(s.provider for s in taken), Counter(s.model for s in taken)
            taken.append(min(pool, key=lambda s: (models[s.model], providers[s.provider])))
            seat = seat.model_copy(update={"model": taken[-1].model, "built_in": True})
        seats.append(seat)
    return as_seated(seats, settings, council)


def _chair(seats: Sequence[Seated], council: Council, settings: Settings) -> Seated | None:
    """The one named, unless its provider is switched off; otherwise the first seat's model."""
    if not (MODES[council.mode].chaired and seats):
        return None
    named = as_seated([Seat(model=council.chair)], settings, council) if council.chair else []
    choices = [s for s in named if s.provider not in council.without]
    choices += [s for s in seats if not obstacle(s.model, settings)] or seats
    chosen = choices[0].model_dump(include={"model", "provider", "effort"})
    return Seated(id=CHAIR, title="Chair", **chosen)


def require_usable(sitting: Sitting, could_sit: Sequence[Seated], settings: Settings) -> None:
    if could_sit and not sitting.seats:
        ready = listed(list(dict.fromkeys(seated.provider for seated in could_sit)), "or")
        raise Refusal(f"No provider that has a seat is switched on. Switch on {ready}.")
    if not sitting.seats:
        raise nobody_sits(settings)
    obstacles = [obstacle(seated.model, settings) for seated in sitting.seats]
    if obstacles[0] and all(obstacles):
        raise Refusal(f"No seat can be asked. {obstacles[0].message}")
    if sitting.chair and (trouble := obstacle(sitting.chair.model, settings)):
        raise Refusal(f"The chair can't be asked. {trouble.message}")
