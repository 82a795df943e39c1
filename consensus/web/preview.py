"""What the page shows before a run: who would sit, at what cost, and what stands in the way."""

from consensus.base.schema import Data
from consensus.config import court
from consensus.config.settings import Settings
from consensus.records.describe import record_of
from consensus.records.record import Record
from consensus.requests.schema import Council, Seat
from consensus.runs.events import RunStarted
from consensus.runs.result import Rank
from consensus.runs.state import RunState
from consensus.seating.draft import Draft
from consensus.seating.line_up import absence, as_seated
from consensus.seating.sitting import sitting_of


class Toggle(Rank):
    ready: bool
    absence: str | None  # why it is not ready, in a few words


class Problem(Data):
    message: str
    code: str | None


class Preview(Data):
    record: Record  # of a run that has not begun; with nobody ready, of the court that could sit
    toggles: list[Toggle]
    too_small: list[str]
    problem: Problem | None
    offline: bool


def preview(draft: Draft, settings: Settings) -> Preview:
    brief = draft.brief.model_copy(update={"question": "", "documents": [], "thread": []})
    whole_court = as_seated([Seat(model=m) for m in court.SEATS], settings)
    if not draft.candidates:
        brief.council = sitting_of(whole_court, Council(), settings)
    ready = [seated.provider for seated in draft.candidates]
    toggles = [
        Toggle.of(
            name,
            brief.council.weights.get(name, settings.weight(name)),
            ready=name in ready,
            absence=None if name in ready else absence(name, settings),
        )
        for name in dict.fromkeys([*ready, *(seated.provider for seated in whole_court)])
    ]
    refusal = draft.refusal
    return Preview(
        record=record_of(RunState("", RunStarted(**dict(brief)))),
        toggles=toggles,
        offline=settings.offline,
        too_small=list(draft.too_small),
        problem=Problem(message=refusal.message, code=refusal.code) if refusal else None,
    )
