"""The parts of a result that every mode has: its rounds, their providers and their seats."""

from typing import Any, Literal, Self

from pydantic import computed_field

from consensus.base.schema import Data
from consensus.config import court
from consensus.reading.finding import Finding
from consensus.reading.quotes import Quote
from consensus.runs.brief import Seated
from consensus.runs.events import CallKey, Failure
from consensus.runs.state import CallStatus, RunState

Offer = Literal["argue", "harder", "wording", "research", "council", "ground", "pick"]
_STANDINGS = {
    "waiting": "Waiting",
    "running": "Thinking",
    "done": "Answered",
    "failed": "Failed",
    "skipped": "Not needed",
    "cancelled": "Stopped",
}
_OF_THE_SEAT = ("id", "provider", "model", "title", "name", "searches")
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
    stance: str | None = None
    split: bool = False
    tone: str | None = None  # the legend's name for its stance
    parts: list[tuple[str, int]] = []  # its seats' tones, where it has no one stance for them all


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
    vote: str | None = None
    tone: str | None = None  # the legend's name for its vote
    shown: str | None = None  # its vote for people, where that differs
    estimate: float | None = None
    range: tuple[float, float] | None = None
    labels: list[str] = []  # in a blind choice, what it knew as Option 1, Option 2…
    confidence: float | None = None
    summary: str | None = None
    correction: str | None = None
    quotes: list[Quote] = []
    error: Failure | None = None
    dissents: bool = False  # from its round's answer
    moved_from: str | None = None
    carried: bool = False  # its call failed, and its earlier vote stands
    searches: bool = False
    unknowns: list[str] | None = None
    abstains: bool | None = None
    envelope_lines: int = 0
    late: bool = False  # it answered after the later stages had begun, so they left it out
    busy_with: str | None = None  # the later stage that it is writing for now
    place: str | None = None  # "2nd", or "Tied 1st"

    @property
    def counts(self) -> bool:
        return self.vote is not None and not self.abstains

    @computed_field  # type: ignore[prop-decorator]
    @property
    def key(self) -> str | None:
        """To its labels, which goes wherever its words do."""
        return ", ".join(f"Option {n} = {name}" for n, name in enumerate(self.labels, 1)) or None

    @property
    def reason(self) -> str | None:
        return f"{self.summary} ({self.key})" if self.summary and self.key else self.summary

    @computed_field  # type: ignore[prop-decorator]
    @property
    def standing(self) -> str:
        """Its state in a few words."""
        vote = self.shown or self.vote
        if self.carried:
            return f"{vote}, carried over"
        if self.error:
            return f"Failed: {self.error.kind.replace('_', ' ')}"
        if self.moved_from:
            return f"{vote}, was {self.moved_from}"
        if self.busy_with:
            return _ACTIVITIES.get(self.busy_with, "Writing")
        if self.abstains and not vote:
            return "Abstains"
        if self.late:
            return "Late" if self.status == "done" else f"{_STANDINGS[self.status]}, late"
        return vote or self.place or _STANDINGS[self.status]


class Fragility(Data):
    sentence: str
    seats_to_overturn: int
    survives_equal_weights: bool
    pivotal_providers: list[str]
    failed_could_change: bool
    one_provider: bool


class Reason(Data):
    seat: str
    text: str


class Decided(Data):
    """What a vote has come to, and why."""

    answer: str | float | None = None
    shares: dict[str, float] = {}  # of the seats' weight cast
    range: tuple[float, float] | None = None
    because: Reason | None = None
    against: Reason | None = None


class Round(Decided):
    round: int
    verdict: str | None = None
    tone: str | None = None  # the legend's name for its verdict
    split: bool = False
    headline: str = ""
    sentence: str = ""
    turnout: str = ""
    weight: dict[str, float] = {}
    tones: dict[str, str] = {}  # of the stances or options in `weight`
    open_weight: float = 0  # of the providers that have not voted, and still may
    providers: list[Provider]
    seats: list[Voice]
    fragility: Fragility | None = None


class Mishap(Data):
    seat: str
    stage: str
    error: Failure


class Result(Data):
    """What a mode works out from the calls. Each mode adds fields of its own."""

    headline: str = ""
    sentence: str = ""
    caveat: str | None = None  # says that the run is partial, and is then the first line shown
    grounding: list[Finding] = []
    failures: list[Mishap] = []
    offers: list[Offer] = []
    rounds: list[Round] = []


_OF_A_VOICE = frozenset(Voice.model_fields)


def voice_in(state: RunState, key: CallKey, seat: Seated) -> Voice:
    turn = state.turn(key)
    unasked = "waiting" if state.status == "running" else "cancelled"
    reading = turn.reading if turn and turn.status == "done" else None
    read = vars(reading) if reading else {}
    return Voice(
        **{name: getattr(seat, name) for name in _OF_THE_SEAT},
        **{name: read[name] for name in read.keys() & _OF_A_VOICE},
        stage=key.stage,
        round=key.round,
        status=turn.status if turn else unasked,
        error=turn.error if turn else None,
    )
