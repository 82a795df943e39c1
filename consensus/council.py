"""The one schema for a council, shared by built-in files, API bodies and command-line flags."""

import re
from typing import Annotated, Any, Literal

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    StringConstraints,
    model_validator,
)

from consensus.refusal import MOST_ROUNDS, MOST_SEATS
from consensus.schema import Schema

Mode = Literal["vote", "council", "board", "desk", "parallel"]
Pace = Literal["steady", "quick", "patient"]
Style = Literal["diff", "critique", "jury"]
Gate = Literal["off", "any", "most", "strong"]
Judge = Literal["synthesis", "fastest", "record", "pick"]
Kind = Literal["code", "analysis", "writing", "factual", "planning", "other"]
DEFAULT_BUDGET_USD = 2.0
CHAIR = "chair"  # the chair's seat id
HIDDEN = "hidden"  # the route and provider of every seat while a blind pick is pending


def short_name(model: str) -> str:
    """Without its route and maker."""
    return model.partition(":")[2].rpartition("/")[2] or model


def _model_name(name: str) -> str:
    route, colon, model = name.partition(":")
    if not name.isprintable() or " " in route or not ("/" in route or (route and model)):
        raise ValueError("write a model as route:model, such as anthropic:claude-haiku-5-5")
    return name if "/" in route else f"{route.lower()}{colon}{model.strip()}"


def _name(name: str) -> str:
    if re.search(r"[\x00-\x1f\x7f-\x9f/\\]", name) or not name.strip("."):
        raise ValueError("a name is one line, with no slash in it")
    return name


def _folded(value: Any) -> Any:
    return value.strip().lower() if isinstance(value, str) else value


ModelName = Annotated[
    str, StringConstraints(strip_whitespace=True, max_length=200), AfterValidator(_model_name)
]
ProviderName = Annotated[
    str, StringConstraints(pattern=r"^\w[\w .-]{0,59}$"), BeforeValidator(_folded)
]
Weight = Annotated[float, Field(ge=0, le=1000)]
Seconds = Annotated[float, Field(gt=0, le=86400)]
OutputLimit = Annotated[int, Field(ge=1, le=1_000_000)]
Budget = Annotated[float, Field(ge=0)]
Name = Annotated[
    str,
    StringConstraints(strip_whitespace=True, min_length=1, max_length=80),
    AfterValidator(_name),
]
Role = Annotated[str, Field(max_length=20_000)]
AnyCase = BeforeValidator(_folded)


class Seat(Schema):
    model: ModelName | None = None  # left out, one of the models that are ready is chosen
    provider: ProviderName | None = None
    persona: Name | None = None  # supplies the title and the role, unless a role is given
    member: Name | None = None  # likewise, and the model too
    title: Name | None = None
    role: Role | None = None
    built_in: bool = False  # Consensus chose its model, and the user did not

    @model_validator(mode="before")
    @classmethod
    def _from_name(cls, value: Any) -> Any:
        return {"model": value} if isinstance(value, str) else value


class Options(Schema):
    mode: Annotated[Mode, AnyCase] = "vote"
    weights: dict[ProviderName, Weight] = {}
    rounds: int = Field(default=1, ge=1, le=MOST_ROUNDS)
    research: bool = False
    thrift: bool = False
    pace: Annotated[Pace, AnyCase] = "steady"
    style: Annotated[Style, AnyCase] = "diff"
    gate: Annotated[Gate, AnyCase] = "most"
    judge: Annotated[Judge, AnyCase] = "synthesis"
    online_checks: bool = False
    budget_usd: Budget = DEFAULT_BUDGET_USD
    timeout_s: Seconds = 600
    idle_timeout_s: Seconds = 180
    max_tokens: OutputLimit | None = None
    temperature: Annotated[float, Field(ge=0, le=2)] | None = None
    instructions: str = ""  # the user's own, such as a chat client's system message

    @property
    def is_blind(self) -> bool:
        """The user is to pick an answer without knowing whose it is."""
        return self.mode == "desk" and self.judge == "pick"


class Council(Options):
    seats: Annotated[list[Seat], Field(min_length=1, max_length=MOST_SEATS)] | None = None
    chair: ModelName | None = None
    providers: list[ProviderName] | None = None
    without: list[str] = []  # providers or seat ids to leave out


class Pack(Council):
    """A council under a name, as it is kept and as it travels in a file."""

    format: Literal["consensus-council/1"] = "consensus-council/1"
    name: Name
    description: Annotated[str, Field(max_length=500)] = ""


class Document(Schema):
    name: str = Field(min_length=1, max_length=300)
    text: str
    # What could not be read in the file, for the user. The seats find the same in the text.
    notes: list[str] = Field(default=[], max_length=20, exclude_if=lambda notes: not notes)


class Ask(Council):
    """The body of `POST /api/runs`."""

    question: str = ""
    council: str | None = None
    documents: list[Document] = Field(default=[], max_length=100)
    follows: str | None = None
    carry_documents: bool = True  # those of the run that it follows, beside `documents`
    in_place_of: str | None = None  # a run whose earlier turns it takes, even if they are deleted
    fit_budget: bool = False  # seats with no model named get cheaper ones until the estimate fits


class Seated(Seat):
    """A seat as it sits in one run."""

    id: str
    model: ModelName
    provider: ProviderName
    searches: bool = False
    built_in: bool = True  # unless a stored run says otherwise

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

    def as_named(self) -> Seat:
        return Seat(**self.model_dump(include=set(Seat.model_fields)))


class Sitting(Options):
    """A council with every choice made: who sits, and the weight of each of their providers."""

    seats: list[Seated] = Field(max_length=MOST_SEATS)
    chair: Seated | None = None

    @property
    def everyone(self) -> list[Seated]:
        return [*self.seats, *filter(None, [self.chair])]

    @property
    def names(self) -> dict[str, str]:
        return {seat.id: seat.name for seat in self.everyone}

    @model_validator(mode="after")
    def _is_whole(self) -> Sitting:
        if len({seat.id for seat in self.everyone}) < len(self.everyone):
            raise ValueError("two seats share an id")
        if {seat.provider for seat in self.seats} != set(self.weights):
            raise ValueError("the weights do not match the seats' providers")
        return self
