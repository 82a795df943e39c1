"""The shared stages' options, and their part of the record."""

from typing import Annotated, Literal

from consensus.base.fields import AnyCase
from consensus.base.schema import Data, Schema
from consensus.base.text import ordinal
from consensus.runs.result import Result
from consensus.runs.state import CallStatus

PACE_MENU = {
    "steady": "Steady: leave slow reviews behind",
    "quick": "Quick: slow answers too",
    "patient": "Patient: wait for all",
}


class PaceOptions(Schema):
    pace: Annotated[Literal["steady", "quick", "patient"], AnyCase] = "steady"


class Ranked(Data):
    seat: str
    score: float
    ballots: int
    place: int
    tied: bool

    @property
    def label(self) -> str:
        return f"Tied {ordinal(self.place)}" if self.tied else ordinal(self.place)


class Review(Data):
    """Whom one seat read, and how it ranked them."""

    seat: str
    status: CallStatus
    shown: list[str]
    tiers: list[list[str]]
    late: bool  # it came after the chair had begun


class Chairing(Data):
    """The call that writes the synthesis."""

    seat: str
    model: str
    stage: str
    status: CallStatus
    heading: str
    stand_in: bool


class OpenResult(Result):
    ranking: list[Ranked] = []
    ranking_note: str | None = None
    chair_ranking: list[Ranked] | None = None  # as the chair saw it, if reviews came later
    reviews: list[Review] = []
    chairing: Chairing | None = None
    synthesis: str | None = None
    has_options: bool = False  # so that it could go on to a vote
    lead: str | None = None  # its answer in one sentence, or a board's gravest objection
