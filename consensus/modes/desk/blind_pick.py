"""A blind pick. Until the user has chosen, all that leaves the engine is this stand-in log."""

import random

from consensus.modes.retries import announce
from consensus.modes.stages.answers import mask_for
from consensus.reading.answer import Answer
from consensus.reading.masking import Mask
from consensus.reading.ranking import labels
from consensus.runs.brief import HIDDEN, Seated, Sitting
from consensus.runs.events import Failure, Reading
from consensus.runs.export import Export, replay
from consensus.runs.log import Entry
from consensus.runs.state import RunState

_STAGES = ("answer", "review", "revise", "claims", "ground")


def lettered(council: Sitting) -> Sitting:
    """Answer A, B, C. The order is drawn once, from a seed that no client knows, and is stored."""
    shuffled = random.SystemRandom().sample(council.seats, len(council.seats))
    seats = [
        seat.model_copy(update={"id": f"Answer {label}", "title": f"Answer {label}"})
        for label, seat in zip(labels(len(shuffled)), shuffled, strict=True)
    ]
    return council.model_copy(update={"seats": seats})


def letter_of(seat: str) -> str:
    return seat.rpartition(" ")[2]


def over(state: RunState) -> tuple[RunState, list[Entry]]:
    return replay(state.id, _scrubbed(state), announce)


def _scrubbed(state: RunState) -> Export:
    """The answers come all at once and in one order, or their timing would give them away."""
    council, mask, at = state.brief.council, mask_for(state.brief), state.created_at
    anonymous = {
        "seats": list(map(_anonymous, council.seats)),
        "chair": council.chair and _anonymous(council.chair),
        "weights": {HIDDEN: 1},
    }
    calls = [
        call.model_copy(
            update=dict.fromkeys(("input_tokens", "output_tokens", "cost_usd"))
            | dict.fromkeys(("queued_at", "started_at", "finished_at"), at)
            | {"text": mask(call.text), "thinking": "", "citations": [], "retries": []}
            | {"cost_estimated": False, "notes": []}
            | {"reading": _masked(call.reading, mask)}
            | {"error": call.error and _without_its_source(call.error)}
        )
        for call in state.latest.values()
    ]
    calls.sort(key=lambda c: (_STAGES.index(c.stage.partition(".")[0]), c.stage, c.seat))
    ended = state.status != "running"
    return Export(
        **dict(state.brief)
        | {"council": council.model_copy(update=anonymous), "estimate": None, "unseated": []}
        | {"thread": [turn.model_copy(update={"replies": []}) for turn in state.brief.thread]},
        format="consensus-run/1",
        id=state.id,
        mode=council.mode,
        status=state.status,
        error=state.error and "The cause is shown once you have picked.",
        created_at=at,
        calls=calls if ended else [],
        checks=[c.model_copy(update={"at": at}) for c in state.checks.values()] if ended else [],
    )


def _masked(reading: Reading | None, mask: Mask) -> Reading | None:
    """Claims and rankings were drawn from masked text already."""
    if not isinstance(reading, Answer):
        return reading
    quotes = [quote.model_copy(update={"text": mask(quote.text)}) for quote in reading.quotes]
    unknowns = reading.unknowns and list(map(mask, reading.unknowns))
    return reading.model_copy(update={"quotes": quotes, "unknowns": unknowns})


def _anonymous(seat: Seated) -> Seated:
    return Seated(id=seat.id, title=seat.title, model=f"{HIDDEN}:{HIDDEN}", provider=HIDDEN)


def _without_its_source(error: Failure) -> Failure:
    cause = error.kind.replace("_", " ")
    return Failure(kind=error.kind, message=f"It failed ({cause}). More is shown after your pick.")
