"""Finds everything in a reply that has the form of a ballot, and notes what stands around it."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from consensus.reading.lines import lines_of, plain, visible

_JSON_OBJECT = re.compile(r"^[ \t]{0,8}(\{[^{}]*\})[ \t]*$", re.MULTILINE)
_FENCE = re.compile(r'```|~~~|"""|</?(?:think|thinking|document|quote|blockquote)\b[^>]*>$')
_SET_OFF = re.compile(r"(?: {4}|\t)|\s*`[^`]*`\s*$")
_BULLETS = re.compile(r"^(?:[#*_|\u2022]|[-+](?!\d)|\d[.)] | )+")
_EMPHASIS = re.compile(r"^(\w{1,12}:?)(?:\*|__?)(:?)")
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


class Layout:
    """The labels of a form's ballot. The first is that of the vote itself."""

    def __init__(self, *labels: str, bare: str = "(?!)") -> None:
        """`bare` matches the words that are a vote even with no label."""
        self._labels, self._vote, self._bare = labels, labels[0], re.compile(bare, re.IGNORECASE)
        self._field = re.compile(
            rf"(?:(?:my|final|revised|corrected|updated|best|80%) ){{0,2}}({'|'.join(labels)})"
            r"(?: level| score)?(?: ?\((?:0.100|80 ?%[a-z ]{0,12})\))?"
            r" ?(?:[:=|\u2013\u2014]|- |$) ?(.*)",
            re.IGNORECASE,
        )
        self._next_field = re.compile(
            rf"(?<=[ ,;|])(?=(?:{'|'.join(labels[1:])}) ?:)", re.IGNORECASE
        )
        self._after_sentence = re.compile(rf"(?<=[.!\u3002]) ?(?={self._vote.upper()} ?:)")

    def vote_lines_in(self, reply: str) -> list[VoteLine]:
        """The first has no vote: it holds whatever comes before any."""
        lines = [VoteLine("")]
        awaited, previous = None, ""
        for line, set_off in self._own_lines(reply):
            name, value = self._labelled(line)
            if awaited and not name:
                name, value = awaited, line
            awaited = name if name and not value else None
            if name == self._vote and value:
                lines.append(VoteLine(value, line, set_off, previous))
            elif name and value:
                lines[-1].fields.setdefault(name, value)
            elif not name and self._is_bare_vote(line):
                lines.append(VoteLine(line, "", set_off, previous))
            elif not name:
                lines[-1].prose.append(line)
            previous = previous if awaited else "" if name else line
        return lines

    def reasons_in(self, reply: str) -> str:
        """The prose and the summary. A line that holds no field stays as it was written."""
        prose, summaries, awaited = [], [], None
        for line in lines_of(_JSON_OBJECT.sub(self._json_as_lines, reply)):
            parts = self._parts(_plain(line))
            for part in filter(None, parts):
                name, value = self._labelled(part)
                if awaited and not name:
                    name, value = awaited, part
                awaited = name if name and not value else None
                if name == "summary":
                    summaries.append(value)
                elif not (name or self._is_bare_vote(part)):
                    prose.append(line if len(parts) == 1 else part)
        return "\n".join(filter(None, ["\n".join(prose), " ".join(filter(None, summaries))]))

    def _own_lines(self, reply: str) -> Iterator[Line]:
        fenced = False
        for line in lines_of(_JSON_OBJECT.sub(self._json_as_lines, visible(reply))):
            opening = line.strip()
            if _FENCE.match(opening):
                fenced = not fenced
            elif opening.startswith((">", "~~")):
                yield Line(_QUOTATION, set_off=True)
            else:
                set_off = fenced or bool(_SET_OFF.match(line))
                yield from (Line(part, set_off) for part in self._parts(_plain(line)) if part)

    def _json_as_lines(self, found: re.Match[str]) -> str:
        try:
            fields = {name.lower(): value for name, value in json.loads(found[1]).items()}
        except ValueError, RecursionError:
            return found[0]
        if self._vote not in fields:
            return found[0]
        names = [name for name in self._labels if fields.get(name) is not None]
        return "\n".join(f"{name}: {' '.join(str(fields[name]).split())}" for name in names)

    def _parts(self, line: str) -> list[str]:
        """Splits a ballot written on one line, or begun at the end of the last sentence."""
        name = self._labelled(line)[0]
        if name is None and not re.search('["\u201c\u00ab\u300c]', line):
            prose, *ballots = self._after_sentence.split(line)
            return [prose, *(part for ballot in ballots for part in self._split_fields(ballot))]
        return [line] if name in (None, "summary") else self._split_fields(line)

    def _split_fields(self, line: str) -> list[str]:
        parts = self._next_field.split(line, maxsplit=len(self._labels) - 1)
        return [part.strip(" ,;|") for part in parts]

    def _labelled(self, line: str) -> tuple[str | None, str]:
        found = self._field.fullmatch(line)
        return (found[1].lower(), found[2].strip()) if found else (None, "")

    def _is_bare_vote(self, line: str) -> bool:
        return bool(self._bare.fullmatch(line.rstrip(".!*_")))


def _plain(line: str) -> str:
    """A line without its Markdown. The summary's own characters are left as they are."""
    return _EMPHASIS.sub(r"\1\2", _BULLETS.sub("", plain(line))).strip(" |")
