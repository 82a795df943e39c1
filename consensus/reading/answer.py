"""Finds the envelope that a desk's answer is asked to end with. What is malformed stays None."""

import json
import re
from typing import Literal, NamedTuple

from pydantic import Field

from consensus.base.schema import Data
from consensus.reading.ballot import read_confidence
from consensus.reading.lines import plain
from consensus.reading.quotes import Quote

_FIELD = re.compile(r"(?:[-*#] ?){0,4}(confidence|unknowns|abstains?) ?: ?(.*)", re.IGNORECASE)
_JSON_TAIL = re.compile(r"^(?:```(?:json)?\n)?(\{[^{}]*\})(?:\n```)?\Z", re.MULTILINE)
_BARE_FIGURE = re.compile(r"[\d.,/% ]+")
_LONGEST_ENVELOPE = 3000
_ABSTAINS = {"yes": True, "true": True, "no": False, "false": False}


class Answer(Data):
    kind: Literal["answer"] = "answer"
    confidence: float | None = Field(default=None, ge=0, le=1)
    unknowns: list[str] | None = None
    abstains: bool | None = None
    quotes: list[Quote] = []
    envelope_lines: int = 0  # how many of the reply's last lines a page may fold away


class _Entry(NamedTuple):
    label: str
    value: str
    line: int

    @property
    def name(self) -> str:
        return "abstain" if self.label.lower() == "abstains" else self.label.lower()

    @property
    def is_read_whole(self) -> bool:
        """Whether the record holds all that it says."""
        if self.name == "confidence":
            return read_confidence(self.value) is not None and bool(
                _BARE_FIGURE.fullmatch(self.value)
            )
        return self.name == "unknowns" or _abstains(self.value) is not None


def read_envelope(reply: str) -> Answer:
    reply = reply.rstrip()
    entries = _json_entries(reply) or _closing_entries(reply)
    fields = {entry.name: entry.value for entry in entries}
    unknowns = None
    if listed := fields.get("unknowns"):
        parts = (part.strip(" .") for part in listed.split(";"))
        unknowns = [part for part in parts if part.lower() not in ("", "none", "n/a")]
    return Answer(
        envelope_lines=_lines_to_fold(reply, entries),
        confidence=read_confidence(fields.get("confidence", "")),
        unknowns=unknowns,
        abstains=_abstains(fields.get("abstain", "")),
    )


def without_envelope(reply: str) -> str:
    lines = reply.rstrip().split("\n")
    return "\n".join(lines[: len(lines) - read_envelope(reply).envelope_lines])


def _lines_to_fold(reply: str, entries: list[_Entry]) -> int:
    """A line that says more than was read stays, and so does a lone one in the answer's style."""
    said_more = max((entry.line for entry in entries if not entry.is_read_whole), default=-1)
    folded = [entry for entry in entries if entry.line > said_more]
    if not folded or (len(folded) == 1 and not folded[0].label.isupper()):
        return 0
    body = "\n".join(reply.split("\n")[: folded[-1].line]).rstrip().removesuffix("\n---").rstrip()
    return reply.count("\n") - body.count("\n") if body else 0


def _closing_entries(reply: str) -> list[_Entry]:
    """Last first. Only the closing lines count, so a "Confidence:" further up is the answer's."""
    entries, items = list[_Entry](), list[str]()
    for index, line in reversed(list(enumerate(map(plain, reply.split("\n"))))):
        field = _FIELD.fullmatch(line)
        if field and (not items or field[1].lower() == "unknowns"):
            entry = _Entry(field[1], "; ".join(filter(None, [field[2], *reversed(items)])), index)
            if any(entry.name == later.name for later in entries):
                break
            entries.append(entry)
            items = []
        elif line.startswith(("- ", "* ")) and not field:
            items.append(line[2:])
        elif line.strip("-"):
            break
    return entries


def _json_entries(reply: str) -> list[_Entry]:
    """JSON with other keys, or with only one of ours, is part of the answer."""
    if not (found := _JSON_TAIL.search(reply, max(0, len(reply) - _LONGEST_ENVELOPE))):
        return []
    try:
        given = json.loads(found[1])
    except ValueError, RecursionError:
        return []
    if len(given) < 2 or not all(_FIELD.fullmatch(f"{label}:") for label in given):
        return []
    line = reply.count("\n", 0, found.start())
    return [
        _Entry(label, "; ".join(map(str, v or ["none"])) if isinstance(v, list) else str(v), line)
        for label, v in given.items()
        if v is not None
    ]


def _abstains(value: str) -> bool | None:
    return _ABSTAINS.get(value.lower().rstrip("."))
