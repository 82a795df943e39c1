"""The desk's options, and its part of the record."""

from typing import Annotated, Literal

from pydantic import computed_field

from consensus.base.fields import AnyCase
from consensus.base.schema import Data, Schema
from consensus.counting.divergence import Standing
from consensus.modes.stages.schema import OpenResult
from consensus.reading.claims import Extracted
from consensus.reading.finding import Finding

_CLAIM_LABELS = {
    "confident_split": "Confident split",
    "split": "Split",
    "agreed": "Agreed",
    "denied": "All deny it",
    "some": "Only some",
}


class DeskOptions(Schema):
    style: Annotated[Literal["diff", "critique", "jury"], AnyCase] = "diff"
    gate: Annotated[Literal["off", "any", "most", "strong"], AnyCase] = "most"
    judge: Annotated[Literal["synthesis", "fastest", "record", "pick"], AnyCase] = "synthesis"
    online_checks: bool = False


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


class DeskResult(OpenResult):
    claims: list[Claim] = []
    claims_note: str | None = None
    gate: GateResult | None = None
    judgement: Judgement | None = None
