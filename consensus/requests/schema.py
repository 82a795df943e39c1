"""The one schema for a council, shared by built-in files, API bodies and command-line flags."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from consensus.base.fields import (
    DEFAULT_BUDGET_USD,
    AnyCase,
    Budget,
    Effort,
    ModelName,
    Name,
    OutputLimit,
    ProviderName,
    Role,
    Seconds,
    Temperature,
    Weight,
    one_of,
)
from consensus.base.refusal import MOST_DOCUMENTS, MOST_PICTURES, MOST_SEATS
from consensus.base.schema import Schema, is_empty
from consensus.forms import CLAIM
from consensus.modes import DEFAULT_MODE, MODES
from consensus.modes.desk.schema import DeskOptions
from consensus.modes.stages.schema import PaceOptions
from consensus.modes.vote.schema import FormName, VoteOptions
from consensus.runs.brief import Seated, Sitting

ModeName = Annotated[str, Field(json_schema_extra={"enum": [*MODES]}), AnyCase, one_of(MODES)]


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

    @classmethod
    def of(cls, seated: Seated) -> Self:
        """What would ask for the same seat again."""
        return cls(**seated.model_dump(include=set(cls.model_fields)))


class Council(DeskOptions, PaceOptions, VoteOptions):
    """Who should sit, and how they are asked. It takes every mode's options."""

    mode: ModeName = DEFAULT_MODE
    weights: dict[ProviderName, Weight] = {}
    research: bool = False
    flex: bool = False  # the half-price tier, for the models that have one
    budget_usd: Budget = DEFAULT_BUDGET_USD
    timeout_s: Seconds = 600
    idle_timeout_s: Seconds = 180
    max_tokens: OutputLimit | None = None
    temperature: Temperature | None = None
    effort: Annotated[Effort, AnyCase] | None = None  # left out, the mode's own
    instructions: str = ""  # the user's own, such as a chat client's system message
    seats: Annotated[list[Seat], Field(min_length=1, max_length=MOST_SEATS)] | None = None
    chair: ModelName | None = None
    providers: list[ProviderName] | None = None
    without: list[str] = []  # providers or seat ids to leave out

    @property
    def is_blind(self) -> bool:
        return MODES[self.mode].is_blind(self)


OPTIONS = set(Council.model_fields) - {"seats", "chair", "providers", "without"}


def options_of(sitting: Sitting) -> dict[str, Any]:
    """What would ask for the same options again."""
    return sitting.model_dump(include=OPTIONS, exclude_none=True)


class Pack(Council):
    """A council under a name, as it is kept and as it travels in a file."""

    format: Literal["consensus-council/1"] = "consensus-council/1"
    name: Name
    description: Annotated[str, Field(max_length=500)] = ""


class Image(Schema):
    name: str = Field(min_length=1, max_length=300)
    data: str  # in Base64, or as a `data:` address
    # A record has these. They are found afresh.
    media_type: str | None = None
    width: int | None = None
    height: int | None = None


class Document(Schema):
    name: str = Field(min_length=1, max_length=300)
    text: str
    # What could not be read in the file, for the user. The seats find the same in the text.
    notes: list[str] = Field(default=[], max_length=20, exclude_if=is_empty)
    images: list[Image] = Field(default=[], max_length=MOST_PICTURES, exclude_if=is_empty)


class Turn(Schema):
    """One that took place elsewhere, as in a chat client."""

    question: str
    answer: str
    images: list[Image] = Field(default=[], max_length=MOST_PICTURES)


class Ask(Council):
    """The body of `POST /api/runs`."""

    question: str = ""
    council: str | None = None
    usual_form: FormName = CLAIM  # of a vote for which neither this nor its council gives one
    documents: list[Document] = Field(default=[], max_length=MOST_DOCUMENTS)
    images: list[Image] = Field(default=[], max_length=MOST_PICTURES)
    history: list[Turn] = Field(default=[], max_length=1000)
    follows: str | None = None
    carry_documents: bool = True  # those of the run that it follows, beside `documents`
    in_place_of: str | None = None  # a run whose earlier turns it takes, even if they are deleted
    fit_budget: bool = False  # seats with no model named get cheaper ones until the estimate fits
