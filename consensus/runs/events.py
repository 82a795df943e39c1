"""Everything that can happen in a run. The stored log is a numbered list of these."""

from functools import cache
from typing import Annotated, Literal, NamedTuple

from pydantic import Field, TypeAdapter

from consensus.base.schema import Data
from consensus.reading.answer import Answer
from consensus.reading.ballot import Ballot
from consensus.reading.claims import Checks, Claims
from consensus.reading.finding import Finding, Passage
from consensus.reading.found_claims import FoundClaims
from consensus.reading.ranking import Ranking
from consensus.reading.report import Report
from consensus.reading.understanding import Understanding
from consensus.runs.brief import Brief
from llm_providers.errors import ErrorKind

Status = Literal["running", "finished", "cancelled", "interrupted", "failed"]
Reading = Annotated[
    Ballot | Answer | Ranking | Report | Claims | Checks | Understanding | FoundClaims,
    Field(discriminator="kind"),
]
Time = Annotated[float, Field(ge=0, le=1e11)]  # seconds since 1970


class Failure(Data):
    kind: ErrorKind
    message: str


class Link(Data):
    url: str = Field(pattern=r"^https?://")
    title: str | None = None


class Output(Data):
    """What a call brought, whether or not it succeeded."""

    text: str = ""
    thinking: str = ""
    citations: list[Link] = []
    notes: list[str] = []  # such as a setting that the model would not take
    input_tokens: int | None = None
    output_tokens: int | None = None
    cost_usd: float | None = None
    cost_estimated: bool = False  # the provider did not say what some attempt used


class CallKey(NamedTuple):
    stage: str
    round: int
    seat: str

    @property
    def restated(self) -> CallKey:
        return self._replace(stage=f"{self.stage}.restate")


class Event(Data):
    seq: int = 0
    at: Time = 0


class RunStarted(Brief, Event):
    type: Literal["run.started"] = "run.started"


class RunResumed(Event):
    """An ended run goes on. Each `action` is an event of its own."""

    type: Literal["run.resumed"] = "run.resumed"
    budget_usd: float | None = None
    request_key: str | None = None  # by which a repeat of the request is known


class Retried(RunResumed):
    action: Literal["retry"] = "retry"
    seats: list[str] | None = None  # whose unfinished calls are asked again; None for everyone's
    without_shortcut: bool = False
    max_tokens: int | None = None
    timeout_s: float | None = None
    idle_timeout_s: float | None = None


class RoundAdded(RunResumed):
    action: Literal["argue"] = "argue"
    rounds: int


class OppositeAsked(RunResumed):
    action: Literal["opposite"] = "opposite"


class WordingChecked(RunResumed):
    action: Literal["wording"] = "wording"
    opposite: str | None = None  # left out, a model writes it


class GroundingAsked(RunResumed):
    action: Literal["ground"] = "ground"
    online_checks: bool


class Picked(RunResumed):
    action: Literal["pick"] = "pick"
    pick: str


Resumption = Annotated[
    Retried | RoundAdded | OppositeAsked | WordingChecked | GroundingAsked | Picked,
    Field(discriminator="action"),
]


class RunFinished(Event):
    type: Literal["run.finished"] = "run.finished"
    status: Status
    error: str | None = None


class StageStarted(Event):
    """These seats now wait to be asked."""

    type: Literal["stage.started"] = "stage.started"
    stage: str
    round: int
    seats: list[str]
    subject: str | None = None  # what the stage is about, where that is not the question
    shown: dict[str, list[str]] = {}  # whose answers each seat reads, in the order of their labels


class CallEvent(Event):
    stage: str
    round: int
    seat: str

    @property
    def key(self) -> CallKey:
        return CallKey(self.stage, self.round, self.seat)


class CallProgress(CallEvent):
    cost_usd: float | None = None  # an estimate, which stands if the call is never ended


class CallStarted(CallProgress):
    type: Literal["call.started"] = "call.started"


class CallText(CallProgress):
    type: Literal["call.text"] = "call.text"
    text: str = ""
    thinking: str = ""


class CallRetrying(CallProgress):
    """The attempt failed. Another `call.started` follows, and the text begins again."""

    type: Literal["call.retrying"] = "call.retrying"
    error: Failure
    wait_s: float


class CallFinished(Output, CallEvent):
    type: Literal["call.finished"] = "call.finished"
    reading: Reading | None = None
    unreadable: bool = False  # a `.restate` call follows


class CallFailed(Output, CallEvent):
    type: Literal["call.failed"] = "call.failed"
    error: Failure


class CallSkipped(CallEvent):
    type: Literal["call.skipped"] = "call.skipped"


class CallSuperseded(CallEvent):
    """What it read has changed since, as a retried seat has joined. It no longer counts."""

    type: Literal["call.superseded"] = "call.superseded"


class ClaimChecked(Event):
    """A claim has been calculated or looked up. A `ground` call then weighs any passages."""

    type: Literal["claim.checked"] = "claim.checked"
    finding: Finding
    passages: list[Passage] = []
    final: bool  # looking again would add nothing


class Tally(Event):
    type: Literal["tally"] = "tally"
    round: int
    weight: dict[str, float]
    providers: dict[str, str | None]
    split: bool
    voted: int
    answer: str | float | None = None  # if no more votes come
    range: tuple[float, float] | None = None


class VerdictReached(Event):
    type: Literal["verdict"] = "verdict"
    round: int
    verdict: str
    answer: str | float | None = None
    split: bool
    early: bool


AnyEvent = (
    RunStarted | Resumption | RunFinished | StageStarted | CallStarted | CallText | CallRetrying
    | CallFinished | CallFailed | CallSkipped | CallSuperseded | ClaimChecked | Tally
    | VerdictReached
)  # fmt: skip


@cache
def _adapter() -> TypeAdapter[AnyEvent]:
    return TypeAdapter(Annotated[AnyEvent, Field(discriminator="type")])


def parse(data: str) -> AnyEvent:
    return _adapter().validate_json(data)
