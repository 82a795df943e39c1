"""Finds the envelope that an open answer may end with. What is missing or malformed stays None."""

import json
import re
from typing import Literal

from pydantic import Field

from consensus.reading.ballot import read_confidence
from consensus.reading.lines import plain
from consensus.reading.quotes import Quote
from consensus.schema import Data

_FIELD = re.compile(r"(?:[-*#] ?){0,4}(confidence|unknowns|abstains?) ?: ?(.*)", re.IGNORECASE)
_JSON_TAIL = re.compile(r"(?:```(?:json)?\n)?(\{[^{}]*\})(?:\n```)?\Z")
_LONGEST_ENVELOPE = 3000
_ABSTAINS = {"yes": True, "true": True, "no": False, "false": False}


class Answer(Data):
    kind: Literal["answer"] = "answer"
    confidence: float | None = Field(default=None, ge=0, le=1)
    unknowns: list[str] | None = None
    abstains: bool | None = None
    quotes: list[Quote] = []
    envelope_lines: int = 0  # how many of the reply's last lines a page may fold away


def read_envelope(reply: str) -> Answer:
    body, fields = _split(reply)
    unknowns = None
    if listed := fields.get("unknowns"):
        parts = (part.strip(" .") for part in listed.split(";"))
        unknowns = [part for part in parts if part.lower() not in ("", "none", "n/a")]
    return Answer(
        envelope_lines=reply.rstrip().count("\n") - body.count("\n"),
        confidence=read_confidence(fields.get("confidence", "")),
        unknowns=unknowns,
        abstains=_ABSTAINS.get(fields.get("abstain", "").lower().rstrip(".")),
    )


def without_envelope(reply: str) -> str:
    return _split(reply)[0]


def _split(reply: str) -> tuple[str, dict[str, str]]:
    """Only the closing lines count, so a "Confidence:" in the middle of an answer stays in it."""
    reply = reply.rstrip()
    if found := _JSON_TAIL.search(reply, max(0, len(reply) - _LONGEST_ENVELOPE)):
        fields = _json_fields(found[1])
        return (reply[: found.start()].rstrip() if fields else reply), fields
    lines, fields = reply.split("\n"), {}
    end, items = len(lines), list[str]()
    for index in reversed(range(len(lines))):
        line = plain(lines[index])
        field = _FIELD.fullmatch(line)
        if field and (not items or field[1].lower() == "unknowns"):
            value = "; ".join(filter(None, [field[2], *reversed(items)]))
            fields.setdefault(_name(field[1]), value)
            end, items = index, []
        elif line.startswith(("- ", "* ")) and not field:
            items.append(line[2:])
        elif line.strip("-"):
            break
    return "\n".join(lines[:end]).rstrip().removesuffix("\n---").rstrip(), fields


def _json_fields(text: str) -> dict[str, str]:
    try:
        fields = {_name(name): value for name, value in json.loads(text).items()}
    except ValueError, RecursionError:
        return {}
    if not fields.keys() <= {"confidence", "unknowns", "abstain"}:
        return {}  # it is part of the answer
    return {
        name: "; ".join(map(str, value or ["none"])) if isinstance(value, list) else str(value)
        for name, value in fields.items()
        if value is not None
    }


def _name(field: str) -> str:
    return "abstain" if field.lower().startswith("abstain") else field.lower()
