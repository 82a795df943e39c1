"""The price of each paid action that a run offers, worked out just as the action checks it."""

import contextlib
from collections.abc import Callable

from consensus.base.refusal import Refusal
from consensus.base.schema import Data
from consensus.config.settings import Settings
from consensus.engine.actions import Action, Again, Argue, CheckWording, Ground, Resume
from consensus.forms import AUTO, CLAIM, NUMBER
from consensus.modes import DEFAULT_MODE, retries
from consensus.records.describe import record_of
from consensus.requests.schema import Ask
from consensus.runs.brief import Estimate
from consensus.runs.state import RunState
from consensus.seating.draft import Draft


class Prices(Data):
    """An action that can't be taken has no price."""

    argue: Estimate | None = None
    harder: Estimate | None = None
    opposite: Estimate | None = None  # having a model write it
    wording: Estimate | None = None
    ground: Estimate | None = None  # with look-ups online
    council: Estimate | None = None
    vote: Estimate | None = None  # on the options that a council or a board has weighed
    research: Estimate | None = None
    claim: Estimate | None = None  # asking again in that form, where it was left open
    number: Estimate | None = None
    resume: Estimate | None = None
    retry: dict[str, Estimate] = {}  # by seat


def prices(
    state: RunState, settings: Settings, draft: Callable[[Ask], Draft], without: list[str]
) -> Prices:
    """`without` are the providers that a new run would leave out."""
    if state.status == "running":
        return Prices()
    record = record_of(state)

    def of(action: Action | Again) -> Estimate | None:
        with contextlib.suppress(Refusal):
            if isinstance(action, Again):
                return draft(action(record)).brief.estimate
            return action.price(state, settings)
        return None

    offers: dict[str, dict[str, Action | Again]] = {
        "argue": {"argue": Argue()},
        "harder": {"harder": Again(effort="high", without=without)},
        "wording": {"opposite": CheckWording(draft=True), "wording": CheckWording()},
        "ground": {"ground": Ground(online_checks=True)},
        "council": {"council": Again(mode="council", without=without)},
        "research": {"research": Again(research=True, without=without)},
    }
    actions = {n: a for offer in record.offers for n, a in offers.get(offer, {}).items()}
    if record.has_options and not record.veiled:
        actions["vote"] = Again(mode=DEFAULT_MODE, form=AUTO, without=without)
    if record.council.auto:
        others = (form for form in (CLAIM, NUMBER) if form != record.form)
        actions |= {form: Again(form=form, without=without) for form in others}
    missing = dict.fromkeys(turn.seat for turn in retries.unfinished(state))
    if missing or state.status != "finished":
        actions["resume"] = Resume()
    return Prices(
        **{name: of(action) for name, action in actions.items()},
        retry={seat: found for seat in missing if (found := of(Resume(seats=[seat])))},
    )
