"""Reads a ballot on a claim."""

import re
import unicodedata
from typing import Literal

from consensus.reading.ballot import Ballot, fact_and_answer, read_confidence
from consensus.reading.own_ballot import own_ballot
from consensus.reading.vote_lines import Layout

Choice = Literal["AGREE", "DISAGREE", "PARTIAL", "ABSTAIN"]
CHOICE_WORD = re.compile(r"\b(?:(?:dis)?agree|partial|abstain)\b", re.IGNORECASE)
LAYOUT = Layout("vote", "confidence", "summary", bare=CHOICE_WORD.pattern)
_CORRECTION = re.compile(
    r"(?:^[-*_# ]{0,6}(?i:correction)|(?<=[.!\u3002] )CORRECTION)[*_]{0,2}:[*_]{0,2}[ \t]*\n?(.*)",
    re.MULTILINE,
)
_A_VOTE = re.compile(r"\b(?:VOTE|(?:DIS)?AGREE|PARTIAL|ABSTAIN|CONFIDENCE:|SUMMARY:)")
_NO_CORRECTION = re.compile(
    r"\W*(?:none|n/?a|(?:none|not?) (?:\w+ )?(?:needed|applicable))?\W*$|only if it is",
    re.IGNORECASE,
)
_LONGEST_CORRECTION = 2000
_FIRMLY = r"(?:i )?(?:(?:strongly|fully|firmly|completely) )?"
_CHOICES: dict[Choice, str] = {
    "PARTIAL": r"(?:i )?(?:partial(?:ly)?|partly)(?: (?:(?:dis)?agree(?:ment)?|true|correct))?"
    r"|(?:dis)?agree \(?(?:partial(?:ly)?|partly|in part)\b\)?",
    "AGREE": _FIRMLY + r"agree[ds]?|yes|true",
    "DISAGREE": _FIRMLY + r"disagree[ds]?|no|false",
    "ABSTAIN": r"(?:i )?abstain(?:ed|s)?|abstention",
}


def read_ballot(reply: str) -> Ballot | None:
    found = own_ballot(reply, LAYOUT, _choice, _mentioned, lambda said: len(_mentioned(said)) >= 3)
    if found is None:
        return None
    confidence = read_confidence(found.fields.get("confidence", ""))
    return Ballot(vote=found.vote, confidence=confidence, summary=found.fields.get("summary"))


def read_correcting_ballot(reply: str) -> Ballot | None:
    """A line with a vote in it is a seat correcting itself, and stays for the vote to be read."""
    offered = [found for found in _CORRECTION.finditer(reply) if not _A_VOTE.search(found[1])]
    if not offered:
        return read_ballot(reply)
    last = offered[-1]
    if ballot := read_ballot(reply[: last.start()] + reply[last.end() :]):
        text = last[1].strip(" *_\r")
        text = text[1:-1] if re.fullmatch(r'["\u201c][^"\u201c]*["\u201d]', text) else text
        is_one = ballot.vote in ("DISAGREE", "PARTIAL") and not _NO_CORRECTION.match(text)
        ballot.correction = text if is_one and len(text) <= _LONGEST_CORRECTION else None
    return ballot


def read_small_ballot(reply: str) -> Ballot | None:
    """The form that a grammar holds an embedded model to."""
    votes: dict[str, Choice] = {"Yes": "AGREE", "No": "DISAGREE", "Partly": "PARTIAL"}
    fact, answer = fact_and_answer(reply)
    return Ballot(vote=votes[answer], summary=fact) if answer in votes else None


def _mentioned(text: str) -> set[str]:
    return {word.upper() for word in CHOICE_WORD.findall(text)}


def _choice(value: str) -> Choice | None:
    """The choice must open the value, and whatever follows must be a remark that holds no other."""
    value = re.sub(r"^\W+", "", unicodedata.normalize("NFKC", value).lower().replace("_", " "))
    for choice, pattern in _CHOICES.items():
        if found := re.match(rf"(?:{pattern})(?!\w)(.*)", value.strip()):
            rest = found[1].strip()
            is_remark = not re.match(r"[\w?/|]|-\w", rest) or rest.startswith("because ")
            others = _mentioned(rest) - {choice}
            hedged = re.match(r"\W*(?:(?:and|or|but) (?:no|yes|true|false)|not)\W*$", rest)
            if is_remark and not others and not hedged:
                return choice
    return None
