"""Finds the ballot in a reply. Words in prose never vote, and the last ballot wins."""

import json
import re
import unicodedata
from dataclasses import dataclass, field
from typing import Literal

from pydantic import Field

from consensus.reading.lines import own_lines, plain
from consensus.reading.quotes import Quote
from consensus.schema import Data
from llm_providers.think_tags import split_thinking

Choice = Literal["AGREE", "DISAGREE", "PARTIAL", "ABSTAIN"]


class Ballot(Data):
    kind: Literal["ballot"] = "ballot"
    vote: Choice
    confidence: float | None = Field(default=None, ge=0, le=1)
    summary: str | None = None
    quotes: list[Quote] = []


_FIRMLY = r"(?:i )?(?:(?:strongly|fully|firmly|completely) )?"
_CHOICES: dict[Choice, str] = {
    "PARTIAL": r"(?:i )?(?:partial(?:ly)?|partly)(?: (?:(?:dis)?agree(?:ment)?|true|correct))?"
    r"|(?:dis)?agree \(?(?:partial(?:ly)?|partly|in part)\b\)?",
    "AGREE": _FIRMLY + r"agree[ds]?|yes|true",
    "DISAGREE": _FIRMLY + r"disagree[ds]?|no|false",
    "ABSTAIN": r"(?:i )?abstain(?:ed|s)?|abstention",
}
_CHOICE_WORD = re.compile(r"\b(?:(?:dis)?agree|partial|abstain)\b", re.IGNORECASE)
_FIELD = re.compile(
    r"(?:(?:my|final|revised|corrected|updated) ){0,2}(vote|confidence|summary)"
    r"(?: level| score)?(?: ?\(0.100\))? ?(?:[:=|\u2013\u2014]|- |$) ?(.*)",
    re.IGNORECASE,
)
_NEXT_FIELD = re.compile(r"(?<=[ ,;|])(?=(?:confidence|summary) ?:)", re.IGNORECASE)
_AFTER_SENTENCE = re.compile(r"(?<=[.!\u3002]) ?(?=VOTE ?:)")
_INTRODUCES_QUOTE = re.compile(
    r"\b(?:said|says|reads?|wrote|writes|states|stated|quoted?|contains?|example)\b.{0,30}:$", re.I
)
_JSON_OBJECT = re.compile(r"^[ \t]{0,8}(\{[^{}]*\})[ \t]*$", re.MULTILINE)
_NUMBER = re.compile(
    r"(?:about |around |~ ?)?(\d{0,3}[.,]?\d{1,9})(?!\d) ?(%|percent|(?:/|out of) ?10{1,2}\b)?(.*)"
)


@dataclass
class _Draft:
    vote: str
    labelled: bool
    fields: dict[str, str] = field(default_factory=dict)


def read_ballot(reply: str) -> Ballot | None:
    lines = _own_lines(split_thinking(reply)[0])
    drafts: list[_Draft] = []
    early: dict[str, str] = {}  # fields that come before any vote
    awaited, quoting, previous = None, False, ""
    for line in lines:
        name, value = _field(line)
        if awaited and not name:
            name, value = awaited, line
        awaited = name if name and not value else None
        if name == "vote" and value:
            quoting = _echoes_the_form(value) or bool(drafts and _INTRODUCES_QUOTE.search(previous))
            drafts += [] if quoting else [_Draft(value, True, {} if drafts else early)]
        elif name and value and not quoting:
            (drafts[-1].fields if drafts else early)[name] = value
        elif not name and _is_bare_vote(line):
            quoting = False
            drafts.append(_Draft(line, labelled=False))
        previous = line
    ballots = [draft for draft in drafts if draft.labelled or draft.fields]
    if not ballots and len(drafts) == 1 and (drafts[0].vote.isupper() or len(lines) == 1):
        ballots = drafts
    vote = _choice(ballots[-1].vote) if ballots else None
    if vote is None:
        return None
    fields = ballots[-1].fields
    confidence = read_confidence(fields.get("confidence", ""))
    return Ballot(vote=vote, confidence=confidence, summary=fields.get("summary"))


def read_small_ballot(reply: str) -> Ballot | None:
    """The form that a grammar holds an embedded model to."""
    votes: dict[str, Choice] = {"Yes": "AGREE", "No": "DISAGREE", "Partly": "PARTIAL"}
    fact, _, answer = reply.removeprefix("Fact: ").partition("\nAnswer: ")
    return Ballot(vote=votes[answer], summary=fact) if answer in votes else None


def reasons_in(reply: str) -> str:
    """A reply without its vote and confidence, for other seats to read."""
    kept = []
    for line in _JSON_OBJECT.sub(_json_as_lines, reply).splitlines():
        for part in _parts(_plain(line)):
            name, value = _field(part)
            if name == "summary" or not (name or _is_bare_vote(part)):
                kept.append(value if name else part)
    return "\n".join(filter(None, kept))


def _own_lines(answer: str) -> list[str]:
    lines = own_lines(_JSON_OBJECT.sub(_json_as_lines, answer))
    return [part for line in lines for part in _parts(_plain(line)) if part]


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
    line = re.sub(r"^(?:[#*_|\u2022+-]|\d[.)] | )+", "", plain(line))
    return re.sub(r"^(\w{1,12}:?)[*_](:?)", r"\1\2", line).strip(" |")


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


def _echoes_the_form(value: str) -> bool:
    return len({word.lower() for word in _CHOICE_WORD.findall(value)}) >= 3


def _is_bare_vote(line: str) -> bool:
    return bool(_CHOICE_WORD.fullmatch(line.rstrip(".!*_")))


def _choice(value: str) -> Choice | None:
    """The choice must open the value, and whatever follows must be a remark that holds no other."""
    value = re.sub(r"^\W+", "", unicodedata.normalize("NFKC", value).lower().replace("_", " "))
    for choice, pattern in _CHOICES.items():
        if found := re.match(rf"(?:{pattern})(?!\w)(.*)", value.strip()):
            rest = found[1].strip()
            is_remark = not re.match(r"[\w?/|]|-\w", rest) or rest.startswith("because ")
            others = {word.upper() for word in _CHOICE_WORD.findall(rest)} - {choice}
            hedged = re.match(r"\W*(?:(?:and|or|but) (?:no|yes|true|false)|not)\W*$", rest)
            if is_remark and not others and not hedged:
                return choice
    return None


def read_confidence(value: str) -> float | None:
    found = _NUMBER.match(unicodedata.normalize("NFKC", value).lower().lstrip("*_[("))
    if not found or re.match(r" ?(?:[-\u2013/]|to|or) ?\d", found[3]):
        return None
    number, unit = float(found[1].replace(",", ".")), found[2] or ""
    if not unit and found[1] == "1":
        return None  # one in a hundred, or certain?
    scale = 10 if unit.endswith("10") else 100 if unit or number > 1 else 1
    return round(number / scale, 4) if number <= scale else None
