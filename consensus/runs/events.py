"""Everything that can happen in a run. The stored log is a numbered list of these."""

from functools import cache
from typing import Annotated, Literal, NamedTuple

from pydantic import Field, PositiveInt, TypeAdapter

from consensus.council import Document, Kind, Sitting
from consensus.counting.vote import Stance, Verdict
from consensus.grounding.finding import Finding, Passage
from consensus.reading.answer import Answer
from consensus.reading.ballot import Ballot
from consensus.reading.claims import Checks, Claims
from consensus.reading.ranking import Ranking
from consensus.reading.report import Report
from consensus.schema import Data
from llm_providers.errors import ErrorKind

Status = Literal["running", "finished", "cancelled", "interrupted", "failed"]
Reading = Annotated[
    Ballot | Answer | Ranking | Report | Claims | Checks, Field(discriminator="kind")
]
Time = Annotated[float, Field(ge=0, le=1e11)]  # seconds since 1970


class Failure(Data):
    kind: ErrorKind
    message: str


class Link(Data):
    url: str = Field(pattern=r"^https?://")
    title: str | None = None


class Earlier(Data):
    """A run that this one follows."""

    id: str
    question: str
    result: str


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
    documents: list[Document] = []
    thread: list[Earlier] = []
    today: str
    kind: Kind = "other"  # as it was sorted when it was asked
    wins: dict[str, tuple[int, PositiveInt]] = {}  # the user's picks and contests, for the judge
    estimate: Estimate | None = None
    default_budget: bool = False  # its budget was not its own, so what follows takes that day's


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
    type: Literal["run.resumed"] = "run.resumed"
    seats: list[str] | None = None  # whose unfinished calls are asked again; None for everyone's
    rounds: int | None = None
    budget_usd: float | None = None
    max_tokens: int | None = None
    timeout_s: float | None = None
    idle_timeout_s: float | None = None
    request_key: str | None = None  # by which a repeat of the request is known
    wording: Literal["draft", "check"] | None = None
    opposite: str | None = None
    ground: bool = False
    online_checks: bool | None = None
    pick: str | None = None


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
    weight: dict[Stance, float]
    providers: dict[str, Stance | None]
    split: bool
    voted: int


class VerdictReached(Event):
    type: Literal["verdict"] = "verdict"
    round: int
    verdict: Verdict
    split: bool
    early: bool


AnyEvent = (
    RunStarted | RunResumed | RunFinished | StageStarted | CallStarted | CallText | CallRetrying
    | CallFinished | CallFailed | CallSkipped | CallSuperseded | ClaimChecked | Tally
    | VerdictReached
)  # fmt: skip


@cache
def _adapter() -> TypeAdapter[AnyEvent]:
    return TypeAdapter(Annotated[AnyEvent, Field(discriminator="type")])


def parse(data: str) -> AnyEvent:
    return _adapter().validate_json(data)
