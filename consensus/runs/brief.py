"""What a run was asked, and of whom, as it is stored. Requests have schemas of their own."""

from itertools import chain, repeat
from typing import Literal

from pydantic import Field, PositiveInt, model_validator

from consensus.base.fields import (
    DEFAULT_BUDGET_USD,
    Effort,
    Kind,
    ModelName,
    Name,
    ProviderName,
    Role,
    Weight,
    short_name,
)
from consensus.base.options import Option
from consensus.base.refusal import MOST_SEATS
from consensus.base.schema import Data, is_empty
from consensus.base.text import listed
from consensus.counting.shortcut import Shortcut
from llm_providers.messages import Picture

CHAIR = "chair"  # the chair's seat id
HIDDEN = "hidden"  # the route and provider of every seat while a blind pick is pending


class Seated(Data):
    """A seat as it sits in one run."""

    id: str
    model: ModelName
    provider: ProviderName
    persona: Name | None = None
    member: Name | None = None
    title: Name | None = None
    role: Role | None = None
    searches: bool = False
    effort: Effort = "default"  # the council's, where its model has such a setting
    built_in: bool = True  # Consensus chose its model, and the user did not

    @property
    def route(self) -> str:
        return self.model.partition(":")[0]

    @property
    def model_id(self) -> str:
        return self.model.partition(":")[2]

    @property
    def name(self) -> str:
        return self.title or short_name(self.id)

    @property
    def small(self) -> bool:
        """An embedded model, which needs a short prompt and a grammar."""
        return self.route == "local"


class Sitting(Data):
    """A council with every choice made: who sits, their providers' weights, and every option."""

    mode: str
    form: str | None = None  # only a mode that votes has one
    options: list[Option] = []
    unit: str | None = None
    auto: bool = False  # the form was left for Consensus to find
    readers: list[str] = []  # the seats that are asked in turn to find it
    blind: bool = False  # the user is to pick an answer without knowing whose it is
    seats: list[Seated] = Field(max_length=MOST_SEATS)
    chair: Seated | None = None
    weights: dict[ProviderName, Weight] = {}
    research: bool = False
    flex: bool = False
    rereads: bool = False  # its seats will soon be sent its documents again
    budget_usd: float = DEFAULT_BUDGET_USD
    timeout_s: float = 600
    idle_timeout_s: float = 180
    max_tokens: int | None = None
    temperature: float | None = None
    effort: Effort = "default"
    instructions: str = ""
    # The modes' own options, which only they read.
    rounds: int = 1
    thrift: bool = False
    shortcut: Shortcut | None = Field(default=None, exclude_if=is_empty)  # a table has learned it
    corrections: bool = False
    pace: str = "steady"
    style: str = "diff"
    gate: str = "most"
    judge: str = "synthesis"
    online_checks: bool = False

    @property
    def everyone(self) -> list[Seated]:
        return [*self.seats, *filter(None, [self.chair])]

    @property
    def names(self) -> dict[str, str]:
        return {seat.id: seat.name for seat in self.everyone}

    @property
    def warning(self) -> str | None:
        weak = "Only small local models sit here. They are weak, so check anything that matters."
        return weak if all(seat.small for seat in self.seats) else None

    @model_validator(mode="after")
    def _is_whole(self) -> Sitting:
        if len({seat.id for seat in self.everyone}) < len(self.everyone):
            raise ValueError("two seats share an id")
        if {seat.provider for seat in self.seats} != set(self.weights):
            raise ValueError("the weights do not match the seats' providers")
        if not set(self.readers) <= set(self.names):
            raise ValueError("a reader has no seat")
        return self


class StoredImage(Data):
    """As every seat gets it: upright, with no metadata, and within every vendor's limits."""

    name: str
    data: str  # in Base64
    media_type: Literal["image/png", "image/jpeg"]
    width: PositiveInt
    height: PositiveInt

    @property
    def picture(self) -> Picture:
        return Picture(self.media_type, self.data, self.width * self.height)


class StoredDocument(Data):
    """A picture is a document with no text, and a scan is one with a picture for each page."""

    name: str
    text: str
    notes: list[str] = Field(default=[], exclude_if=is_empty)
    images: list[StoredImage] = Field(default=[], exclude_if=is_empty)


class Said(Data):
    """What a seat replied in an earlier turn."""

    seat: str
    model: str
    persona: str | None = None
    text: str
    key: str | None = None  # to its labels, in a blind choice


class Earlier(Data):
    """A run that this one follows. A turn that came from a chat client has no id."""

    id: str
    question: str
    result: str  # what the user was shown
    replies: list[Said] = Field(default=[], exclude_if=is_empty)
    side_by_side: bool = Field(default=False, exclude_if=is_empty)  # the result is those replies

    def reply_of(self, seat: Seated) -> Said | None:
        """Ids change with the mode, and a model may have had several seats."""
        own = [said for said in self.replies if said.model == seat.model]
        return max(own, key=lambda s: (s.persona == seat.persona, s.seat == seat.id), default=None)


class Unseated(Data):
    """A model that would have sat, but for the pictures."""

    model: str
    why: str


def sitting_out(unseated: list[Unseated]) -> str | None:
    by_cause: dict[str, list[str]] = {}
    for each in unseated:
        by_cause.setdefault(each.why, []).append(short_name(each.model))
    causes = "; ".join(f"{listed(names)} ({why})" for why, names in by_cause.items())
    return f"Sitting out: {causes}." if causes else None


class Estimate(Data):
    cost_usd: float | None  # of the seats whose price is known
    research_usd: float | None = None  # what research adds, or would add
    chair_usd: float | None = None  # of the last call, where that is the chair's
    unpriced: list[str] = []
    seconds: float
    calls: int
    sentence: str = ""


class Brief(Data):
    """What was asked, and of whom."""

    question: str
    council: Sitting
    documents: list[StoredDocument] = []
    thread: list[Earlier] = []
    # For each document in order, the number of the earlier turn that brought it, or 0.
    brought_by: list[int] = Field(default=[], exclude_if=is_empty)
    unseated: list[Unseated] = []
    today: str
    kind: Kind = "other"  # as it was sorted when it was asked
    wins: dict[str, tuple[int, PositiveInt]] = {}  # the user's picks and contests, for the judge
    estimate: Estimate | None = None
    default_budget: bool = False  # its budget was not its own, so what follows takes that day's

    @property
    def pictures(self) -> list[Picture]:
        return [image.picture for document in self.documents for image in document.images]

    @property
    def arrivals(self) -> list[tuple[StoredDocument, int]]:
        """Each document with the turn that brought it, which is 0 for this one."""
        turns = (turn if 0 < turn <= len(self.thread) else 0 for turn in self.brought_by)
        return list(zip(self.documents, chain(turns, repeat(0)), strict=False))

    @property
    def last_followed(self) -> str | None:
        return next((turn.id for turn in reversed(self.thread) if turn.id), None)
