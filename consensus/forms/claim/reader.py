"""Decides which ballot in a reply is the seat's own. In doubt there is none, and it is restated."""

import re
import unicodedata
from itertools import dropwhile, pairwise
from typing import Literal

from consensus.forms.claim.vote_lines import CHOICE_WORD, VoteLine, prose_and_summary, vote_lines_in
from consensus.reading.ballot import Ballot, read_confidence
from llm_providers.think_tags import split_thinking

Choice = Literal["AGREE", "DISAGREE", "PARTIAL", "ABSTAIN"]
_MOST_BALLOTS = 50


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


def read_ballot(reply: str) -> Ballot | None:
    opening, *lines = vote_lines_in(split_thinking(reply)[0])
    own = _own(_ballots(opening, lines))
    if own is None or (vote := _choice(own.vote)) is None or _is_taken_back(own, vote):
        return None
    fields = (opening.fields if own is lines[0] else {}) | own.fields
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


def _ballots(opening: VoteLine, lines: list[VoteLine]) -> list[VoteLine]:
    """Without echoes of the form, and words that merely stand alone on a line."""
    if len(lines) == 1 and (lines[0].vote.isupper() or not (opening.prose or lines[0].prose)):
        return [line for line in lines if not _is_only_quoted(line)]
    ballots: list[VoteLine] = []
    for line in lines:
        if (line.label or line.fields) and not _echoes_the_form(line.vote):
            ballots += [line] if ballots or not _is_only_quoted(line) else []
        elif ballots:
            ballots[-1].prose += line.prose if line.label else [line.vote, *line.prose]
    return ballots


def _own(ballots: list[VoteLine]) -> VoteLine | None:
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


def _is_cited(line: VoteLine) -> bool:
    closes_a_quotation = re.fullmatch(r'[^"\u201c]*["\u201d]\W*', line.vote)
    return bool(closes_a_quotation or _CITES.search(line.introduction[-200:]))


def _is_only_quoted(line: VoteLine) -> bool:
    """Shown as an exhibit, in the middle of prose or with none of a ballot's other lines."""
    if _is_cited(line):
        return True
    if _ANNOUNCES.search(line.introduction):
        return False
    if line.fields:
        return bool(line.set_off and line.introduction and line.prose)
    if line.set_off:
        return bool(line.introduction or line.prose)
    return line.introduction.endswith(":") and bool(line.prose)


def _is_taken_back(ballot: VoteLine, vote: str) -> bool:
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
