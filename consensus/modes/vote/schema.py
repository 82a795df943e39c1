"""A vote's options, and its part of the record."""

from typing import Annotated, Any, Literal

from pydantic import Field

from consensus.base.fields import AnyCase, Rounds, one_of
from consensus.base.options import Line, Option, Options
from consensus.base.schema import Data, Schema
from consensus.counting.blocs import NO_QUORUM
from consensus.forms import FORMS
from consensus.runs.events import Failure
from consensus.runs.result import Decided, Fragility, Result
from consensus.runs.state import CallStatus

_VERDICTS: list[Any] = [
    *(name for form in FORMS.values() for name in form.verdicts or form.votes),
    NO_QUORUM,
]
AnyVerdict = Annotated[str, Field(json_schema_extra={"enum": _VERDICTS})]
FormName = Annotated[str, Field(json_schema_extra={"enum": [*FORMS]}), AnyCase, one_of(FORMS)]


class VoteOptions(Schema):
    form: FormName | None = None
    options: Options = []
    unit: Line | None = None
    rounds: Rounds = 1
    thrift: bool = False
    corrections: bool = False  # a seat that finds a claim untrue says what is so


class WordingSeat(Data):
    id: str
    status: CallStatus
    vote: str | None
    opposite_vote: str | None
    summary: str | None
    error: Failure | None
    both_ways: bool


class Wording(Data):
    opposite: str | None
    error: Failure | None = None
    sentence: str | None = None  # None until the opposite has been put to the seats
    seats: list[WordingSeat] = []


class VoteResult(Decided, Result):
    options: list[Option] = []
    unrotated: list[str] = []  # the options that every seat saw in the same place
    unit: str | None = None
    understood: str | None = None  # what kind of question it was found to be, if that was left open
    verdict: AnyVerdict | None = None
    split: bool = False
    settled: Literal["count", "learned"] = "count"  # or by its table's shortcut
    correction: str | None = None
    first_verdict: AnyVerdict | None = None
    fragility: Fragility | None = None
    wording: Wording | None = None
