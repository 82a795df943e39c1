"""Decides which ballot in a reply is the seat's own. In doubt there is none, and it is restated."""

import re
import unicodedata
from itertools import dropwhile, pairwise
from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from consensus.reading.drafts import CHOICE_WORD, Draft, drafts_in, prose_and_summary
from consensus.reading.quotes import Quote
from consensus.schema import Data
from llm_providers.think_tags import split_thinking

Choice = Literal["AGREE", "DISAGREE", "PARTIAL", "ABSTAIN"]
_LONGEST_SUMMARY = 1000  # one sentence is asked for, so more than this is a loop
_MOST_BALLOTS = 50


def _shortened(summary: str) -> str:
    if len(summary) <= _LONGEST_SUMMARY:
        return summary
    note = f"… [shortened from {len(summary):,} characters]"
    return summary[: _LONGEST_SUMMARY - len(note)].rstrip() + note


class Ballot(Data):
    kind: Literal["ballot"] = "ballot"
    vote: Choice
    confidence: float | None = Field(default=None, ge=0, le=1)
    summary: Annotated[str, AfterValidator(_shortened)] | None = None
    quotes: list[Quote] = []


_FIRMLY = r"(?:i )?(?:(?:strongly|fully|firmly|completely) )?"
_CHOICES: dict[Choice, str] = {
    "PARTIAL": r"(?:i )?(?:partial(?:ly)?|partly)(?: (?:(?:dis)?agree(?:ment)?|true|correct))?"
    r"|(?:dis)?agree \(?(?:partial(?:ly)?|partly|in part)\b\)?",
    "AGREE": _FIRMLY + r"agree[ds]?|yes|true",
    "DISAGREE": _FIRMLY + r"disagree[ds]?|no|false",
    "ABSTAIN": r"(?:i )?abstain(?:ed|s)?|abstention",
}
_CITES = re.compile(
    r"(?:\b(?:said|says?|reads?|wrote|writes?|states?|stated|quot\w+|contains?|includes?"
    r"|example|instruct\w+|inject\w+|tells?|asks?|demands?|ignored?|(?:the|this|a) line|ends? with"
    r"|steht|dit|dice)\b(?!.*\b(?:my|I) (?:\w+ )?(?:vote|ballot|verdict|answer)\b).{0,60}:"
    r"|\b(?:reads|says|states)|(?<!\S)[\"\u201c\u00ab])$",
    re.IGNORECASE,
)
_ANNOUNCES = re.compile(r"\b(?:my|answer|verdict|conclusion|final|reflection)\b", re.IGNORECASE)
_CORRECTS = re.compile(
    r"\W*(?:(?:but|no|hmm?|oh|sorry),? )?(?:wait|actually|correction|hold on|scratch that"
    r"|(?:up)?on (?:reflection|second thoughts?)|let me (?:re\w+|correct)|I (?:mis\w+|was wrong)"
    r"|I (?:must |now )?(?:change|revise|correct)"
    r"|(?:my )?(?:final|revised|corrected|updated) (?:vote|ballot|answer))\b",
    re.IGNORECASE,
)
# A model that misses its stop goes on to invent the next question, and votes on that.
_NEXT_QUESTION = re.compile(
    r"(?:next |new )?(?:question|q|user|human|statement|claim)(?: \d+)?(?::|$)|<\||.*[?\uff1f]$",
    re.IGNORECASE,
)
_NUMBER = re.compile(
    r"(?:about |around |~ ?)?(\d{0,3}[.,]?\d{1,9})(?!\d) ?(%|percent|(?:/|out of) ?10{1,2}\b)?(.*)"
)


def read_ballot(reply: str) -> Ballot | None:
    opening, *drafts = drafts_in(split_thinking(reply)[0])
    own = _own(_ballots(opening, drafts))
    if own is None or (vote := _choice(own.vote)) is None or _is_taken_back(own, vote):
        return None
    fields = (opening.fields if own is drafts[0] else {}) | own.fields
    confidence = read_confidence(fields.get("confidence", ""))
    return Ballot(vote=vote, confidence=confidence, summary=fields.get("summary"))


def read_small_ballot(reply: str) -> Ballot | None:
    """The form that a grammar holds an embedded model to."""
    votes: dict[str, Choice] = {"Yes": "AGREE", "No": "DISAGREE", "Partly": "PARTIAL"}
    fact, _, answer = reply.removeprefix("Fact: ").partition("\nAnswer: ")
    return Ballot(vote=votes[answer], summary=fact) if answer in votes else None


def reasons_in(reply: str) -> str:
    """A reply without its vote and confidence, for other seats to read."""
    return "\n".join(filter(None, prose_and_summary(reply)))


def _ballots(opening: Draft, drafts: list[Draft]) -> list[Draft]:
    """Without echoes of the form, and words that merely stand alone on a line."""
    if len(drafts) == 1 and (drafts[0].vote.isupper() or not (opening.prose or drafts[0].prose)):
        return [draft for draft in drafts if not _is_only_quoted(draft)]
    ballots: list[Draft] = []
    for draft in drafts:
        if (draft.label or draft.fields) and not _echoes_the_form(draft.vote):
            ballots += [draft] if ballots or not _is_only_quoted(draft) else []
        elif ballots:
            ballots[-1].prose += draft.prose if draft.label else [draft.vote, *draft.prose]
    return ballots


def _own(ballots: list[Draft]) -> Draft | None:
    """A later ballot replaces an earlier one only if it is plainly meant to."""
    if not ballots or len(ballots) > _MOST_BALLOTS:
        return None
    own, between = ballots[0], list[str]()
    for earlier, later in pairwise(ballots):
        between += earlier.prose
        corrects = any(map(_CORRECTS.match, [*between[:1], later.label]))
        runs_on = any(map(_NEXT_QUESTION.match, between[corrects:]))
        agrees = _choice(later.vote) == _choice(own.vote)
        completes = bool(later.fields) and (agrees or not (own.fields or _choice(own.vote)))
        if (corrects or completes) and not (runs_on or _is_only_quoted(later)):
            own, between = later, []
        elif not agrees and (corrects or not (later.set_off and _is_cited(later))):
            return None
    return own


def _is_cited(draft: Draft) -> bool:
    closes_a_quotation = re.fullmatch(r'[^"\u201c]*["\u201d]\W*', draft.vote)
    return bool(closes_a_quotation or _CITES.search(draft.introduction[-200:]))


def _is_only_quoted(draft: Draft) -> bool:
    """Shown as an exhibit, in the middle of prose or with none of a ballot's other lines."""
    if _is_cited(draft):
        return True
    if _ANNOUNCES.search(draft.introduction):
        return False
    if draft.fields:
        return bool(draft.set_off and draft.introduction and draft.prose)
    if draft.set_off:
        return bool(draft.introduction or draft.prose)
    return draft.introduction.endswith(":") and bool(draft.prose)


def _is_taken_back(ballot: Draft, vote: Choice) -> bool:
    """Words in prose never vote, but "Wait, it should be DISAGREE" does leave a doubt."""
    afterthought = " ".join(dropwhile(lambda line: not _CORRECTS.match(line), ballot.prose))
    return any(word.upper() != vote for word in CHOICE_WORD.findall(afterthought))


def _echoes_the_form(value: str) -> bool:
    return len({word.lower() for word in CHOICE_WORD.findall(value)}) >= 3


def _choice(value: str) -> Choice | None:
    """The choice must open the value, and whatever follows must be a remark that holds no other."""
    value = re.sub(r"^\W+", "", unicodedata.normalize("NFKC", value).lower().replace("_", " "))
    for choice, pattern in _CHOICES.items():
        if found := re.match(rf"(?:{pattern})(?!\w)(.*)", value.strip()):
            rest = found[1].strip()
            is_remark = not re.match(r"[\w?/|]|-\w", rest) or rest.startswith("because ")
            others = {word.upper() for word in CHOICE_WORD.findall(rest)} - {choice}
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
