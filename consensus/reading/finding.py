"""What a check of one claim comes to."""

from typing import Literal

from pydantic import Field

from consensus.base.schema import Data

Support = Literal["supported", "contradicted", "unsupported", "unchecked"]


class Passage(Data):
    source: str
    text: str
    url: str = Field(pattern=r"^https?://")


class Finding(Data):
    claim: str
    verdict: Support
    source: str | None = None
    passage: str | None = None
    url: str | None = Field(default=None, pattern=r"^https?://")
    note: str | None = None  # why it is unsupported or unchecked
