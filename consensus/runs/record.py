"""The record of a run: what the API returns, the page draws and the JSON export holds."""

from typing import Any, Literal, Self

from pydantic import computed_field

from consensus import court
from consensus.council import Kind, Mode, Name
from consensus.counting.divergence import Standing
from consensus.counting.vote import Stance, Verdict
from consensus.grounding.finding import Finding
from consensus.reading.ballot import Choice
from consensus.reading.claims import Extracted
from consensus.reading.quotes import Quote
from consensus.runs.events import Brief, ClaimChecked, Failure, Link, Output, Status, Time
from consensus.runs.state import Call, CallStatus
from consensus.schema import Data, Schema
from consensus.text import ordinal

FORMAT = "consensus-run/1"
Offer = Literal["argue", "wording", "research", "council", "ground", "pick"]
_STANDINGS = {
    "waiting": "Waiting",
    "running": "Thinking",
    "done": "Answered",
    "failed": "Failed",
    "skipped": "Not needed",
    "cancelled": "Stopped",
}
_CLAIM_LABELS = {
    "confident_split": "Confident split",
    "split": "Split",
    "agreed": "Agreed",
    "denied": "All deny it",
    "some": "Only some",
}
_ACTIVITIES = {"review": "Reviewing", "revise": "Revising", "chair": "Standing in as chair"}


class Rank(Data):
    provider: str
    label: str
    rank: str
    weight: float

    @classmethod
    def of(cls, provider: str, weight: float, **more: Any) -> Self:
        titles = {"label": court.label(provider), "rank": court.rank(provider, weight)}
        return cls(provider=provider, weight=weight, **titles, **more)


class Provider(Rank):
    stance: Stance | None = None
    split: bool = False


class Voice(Data):
    """One seat in one round."""

    id: str
    provider: str
    model: str
    title: str | None = None
    name: str  # what it is called on screen
    stage: str
    round: int  # of the call that it speaks in, which is an earlier one if `carried`
    status: CallStatus
    vote: Choice | None = None
    confidence: float | None = None
    summary: str | None = None
    quotes: list[Quote] = []
    error: Failure | None = None
    moved_from: Choice | None = None
    carried: bool = False  # its call failed, and its earlier vote stands
    searches: bool = False
    unknowns: list[str] | None = None
    abstains: bool | None = None
    envelope_lines: int = 0
    late: bool = False  # it answered after the later stages had begun, so they left it out
    busy_with: str | None = None  # the later stage that it is writing for now
    place: str | None = None  # "2nd", or "Tied 1st"

    @computed_field  # type: ignore[prop-decorator]
    @property
    def standing(self) -> str:
        """Its state in a few words."""
        if self.carried:
            return f"{self.vote}, carried over"
        if self.error:
            return f"Failed: {self.error.kind.replace('_', ' ')}"
        if self.moved_from:
            return f"{self.vote}, was {self.moved_from}"
        if self.busy_with:
            return _ACTIVITIES.get(self.busy_with, "Writing")
        if self.abstains:
            return "Abstains"
        if self.late:
            return "Late" if self.status == "done" else f"{_STANDINGS[self.status]}, late"
        return self.vote or self.place or _STANDINGS[self.status]


class SeatRecord(Output, Voice):
    """A seat's last word, with its tokens and cost over the whole run."""


class Fragility(Data):
    sentence: str
    seats_to_overturn: int
    survives_equal_weights: bool
    pivotal_providers: list[str]
    failed_could_change: bool
    one_provider: bool


class Round(Data):
    round: int
    verdict: Verdict | None = None
    split: bool = False
    headline: str = ""
    sentence: str = ""
    turnout: str = ""
    weight: dict[Stance, float] = {}
    open_weight: float = 0  # of the providers that have not voted, and still may
    providers: list[Provider]
    seats: list[Voice]
    fragility: Fragility | None = None


class WordingSeat(Data):
    id: str
    status: CallStatus
    vote: Choice | None
    opposite_vote: Choice | None
    summary: str | None
    error: Failure | None
    both_ways: bool


class Wording(Data):
    opposite: str | None
    error: Failure | None = None
    sentence: str | None = None  # None until the opposite has been put to the seats
    seats: list[WordingSeat] = []


class Ranked(Data):
    seat: str
    score: float
    ballots: int
    place: int
    tied: bool

    @property
    def label(self) -> str:
        return f"{'Tied ' * self.tied}{ordinal(self.place)}"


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


class Claim(Extracted):
    standing: Standing
    grounding: Finding | None = None

    @computed_field  # type: ignore[prop-decorator]
    @property
    def label(self) -> str:
        return _CLAIM_LABELS[self.standing]


class GateResult(Data):
    open: bool
    sentence: str
    saved_usd: float | None = None


class Judgement(Data):
    seat: str
    sentence: str


class Mishap(Data):
    seat: str
    stage: str
    error: Failure


class Result(Data):
    """The part of a record that a mode works out from the calls."""

    headline: str = ""
    sentence: str = ""
    verdict: Verdict | None = None
    split: bool = False
    first_verdict: Verdict | None = None
    fragility: Fragility | None = None
    wording: Wording | None = None
    caveat: str | None = None  # says that the run is partial, and is then the first line shown
    ranking: list[Ranked] = []
    ranking_note: str | None = None
    chair_ranking: list[Ranked] | None = None  # as the chair saw it, if reviews came later
    reviews: list[Review] = []
    chairing: Chairing | None = None
    synthesis: str | None = None
    kill_criteria: list[str] = []
    claims: list[Claim] = []
    claims_note: str | None = None
    gate: GateResult | None = None
    grounding: list[Finding] = []
    judgement: Judgement | None = None
    failures: list[Mishap] = []
    offers: list[Offer] = []
    rounds: list[Round] = []


class Marks(Schema):
    """What the user has said of a run since. They are kept beside its log."""

    kind: Kind | None = None
    tag: Name | None = None
    truth: bool | None = None
    came_to_pass: list[str] = []  # of a board's kill criteria


class MarkChanges(Marks):
    ticks: dict[str, bool] = {}  # changes just these kill criteria, whatever else is ticked by now


class Earned(Data):
    """The chance that a vote's question is true, learned from outcomes."""

    p_agree: float
    outcomes: int
    sentence: str


class Heading(Data):
    format: Literal["consensus-run/1"]
    id: str
    mode: Mode
    status: Status
    error: str | None = None
    created_at: Time
    finished_at: Time | None = None
    checks: list[ClaimChecked] = []
    picked: str | None = None
    marks: Marks = Marks()


class Record(Result, Brief, Heading):
    follows: str | None = None
    veiled: bool = False  # models, times and costs are withheld until the user picks
    earned: Earned | None = None
    cost_usd: float | None = None
    cost_complete: bool = True  # false if some call that was sent has no known cost
    unpriced: list[str] = []  # the seats of those calls, which are outside the budget
    cost_estimated: bool = False  # in part, as some attempt did not report what it used
    cost_sentence: str = ""
    sources: list[Link] = []
    providers: list[Provider]
    seats: list[SeatRecord]
    calls: list[Call]

    @computed_field  # type: ignore[prop-decorator]
    @property
    def warning(self) -> str | None:
        weak = "Only small local models sit here. They are weak, so check anything that matters."
        return weak if all(seat.small for seat in self.council.seats) else None
