"""Finds everything in a reply that has the form of a ballot, and notes what stands around it."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from consensus.reading.lines import lines_of, plain, visible

CHOICE_WORD = re.compile(r"\b(?:(?:dis)?agree|partial|abstain)\b", re.IGNORECASE)
_FIELD = re.compile(
    r"(?:(?:my|final|revised|corrected|updated) ){0,2}(vote|confidence|summary)"
    r"(?: level| score)?(?: ?\(0.100\))? ?(?:[:=|\u2013\u2014]|- |$) ?(.*)",
    re.IGNORECASE,
)
_NEXT_FIELD = re.compile(r"(?<=[ ,;|])(?=(?:confidence|summary) ?:)", re.IGNORECASE)
_AFTER_SENTENCE = re.compile(r"(?<=[.!\u3002]) ?(?=VOTE ?:)")
_JSON_OBJECT = re.compile(r"^[ \t]{0,8}(\{[^{}]*\})[ \t]*$", re.MULTILINE)
_FENCE = re.compile(r'```|~~~|"""|</?(?:think|thinking|document|quote|blockquote)\b[^>]*>$')
_SET_OFF = re.compile(r"(?: {4}|\t)|\s*`[^`]*`\s*$")
_QUOTATION = "…"  # stands for a quoted line, which is what the line before it introduced


class Line(NamedTuple):
    text: str
    set_off: bool  # fenced, indented or written as code


@dataclass
class VoteLine:
    """A vote line, with the fields and the prose that follow it."""

    vote: str
    label: str = ""  # the vote's own line. A bare word has none
    set_off: bool = False
    introduction: str = ""  # the line of prose before it
    fields: dict[str, str] = field(default_factory=dict)
    prose: list[str] = field(default_factory=list)


def vote_lines_in(reply: str) -> list[VoteLine]:
    """The first has no vote: it holds whatever comes before any."""
    lines = [VoteLine("")]
    awaited, previous = None, ""
    for line, set_off in _own_lines(reply):
        name, value = _field(line)
        if awaited and not name:
            name, value = awaited, line
        awaited = name if name and not value else None
        if name == "vote" and value:
            lines.append(VoteLine(value, line, set_off, previous))
        elif name and value:
            lines[-1].fields.setdefault(name, value)
        elif not name and _is_bare_vote(line):
            lines.append(VoteLine(line, "", set_off, previous))
        elif not name:
            lines[-1].prose.append(line)
        previous = previous if awaited else "" if name else line
    return lines


def prose_and_summary(reply: str) -> tuple[str, str]:
    """All but the vote and the confidence. A line that holds no field stays as it was written."""
    prose, summaries, awaited = [], [], None
    for line in lines_of(_JSON_OBJECT.sub(_json_as_lines, reply)):
        parts = _parts(_plain(line))
        for part in filter(None, parts):
            name, value = _field(part)
            if awaited and not name:
                name, value = awaited, part
            awaited = name if name and not value else None
            if name == "summary":
                summaries.append(value)
            elif not (name or _is_bare_vote(part)):
                prose.append(line if len(parts) == 1 else part)
    return "\n".join(prose), " ".join(filter(None, summaries))


def _own_lines(reply: str) -> Iterator[Line]:
    fenced = False
    for line in lines_of(_JSON_OBJECT.sub(_json_as_lines, visible(reply))):
        opening = line.strip()
        if _FENCE.match(opening):
            fenced = not fenced
        elif opening.startswith((">", "~~")):
            yield Line(_QUOTATION, set_off=True)
        else:
            set_off = fenced or bool(_SET_OFF.match(line))
            yield from (Line(part, set_off) for part in _parts(_plain(line)) if part)


def _json_as_lines(found: re.Match[str]) -> str:
    try:
        fields = {name.lower(): value for name, value in json.loads(found[1]).items()}
    except ValueError, RecursionError:
        return found[0]
    if "vote" not in fields:
        return found[0]
    names = [name for name in ("vote", "confidence", "summary") if fields.get(name) is not None]
    return "\n".join(f"{name}: {' '.join(str(fields[name]).split())}" for name in names)


def _plain(line: str) -> str:
    """A line without its Markdown. The summary's own characters are left as they are."""
    line = re.sub(r"^(?:[#*_|\u2022+]|-(?!\d)|\d[.)] | )+", "", plain(line))
    return re.sub(r"^(\w{1,12}:?)(?:\*|__?)(:?)", r"\1\2", line).strip(" |")


def _parts(line: str) -> list[str]:
    """Splits a ballot written on one line, or begun at the end of the last sentence."""
    name = _field(line)[0]
    if name is None and not re.search('["\u201c\u00ab\u300c]', line):
        prose, *ballots = _AFTER_SENTENCE.split(line)
        return [prose, *(part for ballot in ballots for part in _split_fields(ballot))]
    return _split_fields(line) if name in ("vote", "confidence") else [line]


def _split_fields(line: str) -> list[str]:
    return [part.strip(" ,;|") for part in _NEXT_FIELD.split(line, maxsplit=2)]


def _field(line: str) -> tuple[str | None, str]:
    found = _FIELD.fullmatch(line)
    return (found[1].lower(), found[2].strip()) if found else (None, "")


def _is_bare_vote(line: str) -> bool:
    return bool(CHOICE_WORD.fullmatch(line.rstrip(".!*_")))
