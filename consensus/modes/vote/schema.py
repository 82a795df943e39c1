"""A vote's options, and its part of the record."""

from typing import Annotated, Any

from pydantic import Field

from consensus.base.fields import Rounds
from consensus.base.schema import Data, Schema
from consensus.counting.blocs import NO_QUORUM
from consensus.forms import FORMS
from consensus.runs.events import Failure
from consensus.runs.result import Fragility, Result
from consensus.runs.state import CallStatus

_VERDICTS: list[Any] = [*(vote for form in FORMS.values() for vote in form.votes), NO_QUORUM]
AnyVerdict = Annotated[str, Field(json_schema_extra={"enum": _VERDICTS})]


class VoteOptions(Schema):
    rounds: Rounds = 1
    thrift: bool = False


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


class VoteResult(Result):
    verdict: AnyVerdict | None = None
    split: bool = False
    first_verdict: AnyVerdict | None = None
    fragility: Fragility | None = None
    wording: Wording | None = None
