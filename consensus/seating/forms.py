"""Which form a vote takes: the one asked for, the one implied, or one that a seat is to find."""

from collections.abc import Sequence

from consensus.base.refusal import MOST_OPTIONS, Refusal
from consensus.calls.availability import obstacle
from consensus.calls.estimate import Planned, price
from consensus.config import court
from consensus.config.settings import Settings
from consensus.counting.thrift import unknown_as_dearest
from consensus.forms import AUTO, CHOICE, CLAIM, NUMBER
from consensus.forms.auto.plain_claims import is_plainly_a_claim
from consensus.modes import MODES
from consensus.requests.schema import Ask, Council
from consensus.runs.brief import Brief, Seated

_MOST_READERS = 3


def take_form(council: Council, ask: Ask, base: Council) -> None:
    """The request's beats that of its `base`, whose options and unit go only with its own form."""
    own = implied_form(ask)
    fallback = base if own in (None, implied_form(base)) else ask
    council.options, council.unit = ask.options or fallback.options, ask.unit or fallback.unit
    council.form = own or implied_form(base)


def check_form(council: Council, ask: Ask) -> None:
    if not MODES[council.mode].votes:
        if implied_form(ask) not in (None, AUTO):
            raise Refusal(
                f"Only a vote has a form, options or a unit, and this is a {council.mode}."
            )
    elif council.form == CHOICE and not council.options:
        raise Refusal(f"A choice needs its options. Give 2 to {MOST_OPTIONS}.")
    elif council.form != CHOICE and council.options:
        raise Refusal(f"A {council.form} has no options. Remove them, or ask it as a choice.")
    elif council.form != NUMBER and council.unit:
        raise Refusal(f"A {council.form} has no unit. Remove it, or ask for a number.")


def leave_to_be_found(brief: Brief, settings: Settings) -> None:
    """A plain claim goes straight to its vote. The rest is read by the cheapest able seats."""
    council = brief.council
    if council.form != AUTO:
        return
    council.auto = True
    if not brief.question or is_plainly_a_claim(brief.question):
        council.form = CLAIM
        return
    council.readers = [seat.id for seat in readers_among(council.seats, settings)]


def readers_among(seated: Sequence[Seated], settings: Settings) -> list[Seated]:
    """The cheapest able seat, and then those that stand in for it."""
    usual = Planned([], input_tokens=500, output_tokens=200)
    seats = [seat.model_copy(update={"effort": "default"}) for seat in seated]
    prices = unknown_as_dearest({s.id: price(s, usual, settings, search=False) for s in seats})

    def unfitness(seat: Seated) -> tuple[bool, bool, float, bool]:
        endpoint = settings.endpoints.get(seat.route)
        is_local = bool(endpoint and endpoint.runs_locally(seat.model_id))
        is_absent = bool(obstacle(seat.model, settings))
        return is_absent, is_local, prices[seat.id], seat.model != court.EMBEDDED_READER

    seats.sort(key=unfitness)
    first_of_route = {seat.route: seat.id for seat in reversed(seats)}  # a route's seats fail alike
    seats.sort(key=lambda seat: first_of_route[seat.route] != seat.id)
    return seats[:_MOST_READERS]


def implied_form(council: Council) -> str | None:
    if council.form not in (None, AUTO):
        return council.form
    return CHOICE if council.options else NUMBER if council.unit else council.form
