"""A seat's ballot, whatever the form of the question, and the confidence that comes with it."""

import re
import unicodedata
from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from consensus.base.schema import Data, is_empty
from consensus.reading.quotes import Quote

_LONGEST_SUMMARY = 1000  # one sentence is asked for, so more than this is a loop
_NUMBER = re.compile(
    r"(?:about |around |~ ?)?(\d{0,3}[.,]?\d{1,9})(?!\d) ?(%|percent|(?:/|out of) ?10{1,2}\b)?(.*)"
)


def _shortened(summary: str) -> str:
    if len(summary) <= _LONGEST_SUMMARY:
        return summary
    note = f"… [shortened from {len(summary):,} characters]"
    return summary[: _LONGEST_SUMMARY - len(note)].rstrip() + note


class Ballot(Data):
    kind: Literal["ballot"] = "ballot"
    vote: str  # a stance, an option's name, or an estimate as a program writes it
    range: tuple[float, float] | None = None
    labels: list[str] = []  # the options' names, in the order in which this seat saw them numbered
    confidence: float | None = Field(default=None, ge=0, le=1)
    summary: Annotated[str, AfterValidator(_shortened)] | None = None
    correction: str | None = Field(default=None, exclude_if=is_empty)
    quotes: list[Quote] = []


def read_confidence(value: str) -> float | None:
    found = _NUMBER.match(unicodedata.normalize("NFKC", value).lower().lstrip("*_[("))
    if not found or re.match(r" ?(?:[-\u2013/]|to|or) ?\d", found[3]):
        return None
    number, unit = float(found[1].replace(",", ".")), found[2] or ""
    if not unit and found[1] == "1":
        return None  # one in a hundred, or certain?
    scale = 10 if unit.endswith("10") else 100 if unit or number > 1 else 1
    return round(number / scale, 4) if number <= scale else None


def fact_and_answer(reply: str) -> tuple[str, str]:
    """The two lines that a grammar holds an embedded model to. Any other reply has no answer."""
    fact, _, answer = reply.removeprefix("Fact: ").partition("\nAnswer: ")
    return fact, answer
