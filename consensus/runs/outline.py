"""What a group shows of each of its votes. It is stored beside the log, which need not be read."""

from consensus.base.schema import Data
from consensus.runs.result import Reason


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
