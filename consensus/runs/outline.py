"""What a group shows of each of its votes. It is stored beside the log, which need not be read."""

from typing import Literal

from consensus.base.schema import Data
from consensus.runs.result import Reason

# Learned thrift either settles a row, or has it counted out: to learn from, or as an audit.
Settling = Literal["count", "learned", "sampled", "confirmed", "refuted"]


class Cited(Data):
    """A passage that code has found in a document, or a page that a seat's search found."""

    name: str
    passage: str | None = None
    url: str | None = None


class Outline(Data):
    shares: dict[str, float] = {}
    because: Reason | None = None
    against: Reason | None = None
    correction: str | None = None
    sources: list[Cited] = []
    sentence: str = ""
    failure: str | None = None  # why a seat, or the whole run, failed
