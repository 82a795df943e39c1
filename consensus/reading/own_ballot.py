"""Decides which ballot in a reply is the seat's own. In doubt there is none, and it is restated."""

import re
from collections.abc import Callable, Collection
from itertools import dropwhile, pairwise
from typing import NamedTuple

from consensus.reading.vote_lines import Layout, VoteLine
from llm_providers.think_tags import split_thinking

_MOST_BALLOTS = 50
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
    r"|(?:my )?(?:final|revised|corrected|updated) (?:vote|ballot|answer|estimate))\b",
    re.IGNORECASE,
)
# A model that misses its stop goes on to invent the next question, and votes on that.
_NEXT_QUESTION = re.compile(
    r"(?:next |new )?(?:question|q|user|human|statement|claim)(?: \d+)?(?::|$)|<\||.*[?\uff1f]$",
    re.IGNORECASE,
)


Meaning = Callable[[str], str | None]  # the vote that a label's value stands for


class Found(NamedTuple):
    vote: str
    fields: dict[str, str]


def own_ballot(
    reply: str,
    layout: Layout,
    meaning: Meaning,
    mentioned: Callable[[str], Collection[str]],
    is_an_echo: Callable[[str], bool],
) -> Found | None:
    """`mentioned` gives the votes that prose names. `is_an_echo` knows the blank form's value."""
    opening, *lines = layout.vote_lines_in(split_thinking(reply)[0])
    own = _own(_ballots(opening, lines, is_an_echo), meaning)
    if own is None or (vote := meaning(own.vote)) is None:
        return None
    # Words in prose never vote, but "Wait, it should be the other" does leave a doubt.
    afterthought = " ".join(dropwhile(lambda line: not _CORRECTS.match(line), own.prose))
    if afterthought and any(other != vote for other in mentioned(afterthought)):
        return None
    return Found(vote, (opening.fields if own is lines[0] else {}) | own.fields)


def _ballots(
    opening: VoteLine, lines: list[VoteLine], is_an_echo: Callable[[str], bool]
) -> list[VoteLine]:
    """Without echoes of the form, and words that merely stand alone on a line."""
    if len(lines) == 1 and (lines[0].vote.isupper() or not (opening.prose or lines[0].prose)):
        return [line for line in lines if not _is_only_quoted(line)]
    ballots: list[VoteLine] = []
    for line in lines:
        if (line.label or line.fields) and not is_an_echo(line.vote):
            ballots += [line] if ballots or not _is_only_quoted(line) else []
        elif ballots:
            ballots[-1].prose += line.prose if line.label else [line.vote, *line.prose]
    return ballots


def _own(ballots: list[VoteLine], meaning: Meaning) -> VoteLine | None:
    """A later ballot replaces an earlier one only if it is plainly meant to."""
    if not ballots or len(ballots) > _MOST_BALLOTS:
        return None
    own, between = ballots[0], list[str]()
    for earlier, later in pairwise(ballots):
        between += earlier.prose
        corrects = any(map(_CORRECTS.match, [*between[:1], later.label]))
        runs_on = any(map(_NEXT_QUESTION.match, between[corrects:]))
        agrees = meaning(later.vote) == meaning(own.vote)
        completes = bool(later.fields) and (agrees or not (own.fields or meaning(own.vote)))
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
