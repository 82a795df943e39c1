"""Carries a seat's correction of a claim over to the sentence that made the claim."""

import re
from difflib import SequenceMatcher
from functools import lru_cache
from itertools import pairwise

_TOKEN = re.compile(r"[\u2e80-\ud7ff]|[^\W\u2e80-\ud7ff]+(?:[.,'\u2019][^\W\u2e80-\ud7ff]+)*|\S")
_MOST_EDITS = 3


@lru_cache(maxsize=2048)
def mended(sentence: str, claim: str, correction: str, *, alone: bool) -> str | None:
    """The sentence with just the corrected words changed, if each can be told in it.

    Otherwise the correction takes its place, if that claim is `alone` in it.
    """
    old, new, ours = _tokens(claim), _tokens(correction), _tokens(sentence)
    matcher = SequenceMatcher(None, _texts(old), _texts(new), autojunk=False)
    edits = [edit[1:] for edit in matcher.get_opcodes() if edit[0] != "equal"]
    if not edits:
        return None
    changes = []
    for first, after, new_first, new_after in edits:
        if (
            first == after or new_first == new_after
        ):  # it needs a neighbour, to be placed and spaced
            step = (1, 0) if first else (0, 1)
            first, new_first = first - step[0], new_first - step[0]
            after, new_after = after + step[1], new_after + step[1]
        place = _place(_texts(ours), _texts(old), first, after)
        if place is None or len(edits) > _MOST_EDITS or new_after > len(new):
            return correction if alone else None
        words = correction[new[new_first].start() : new[new_after - 1].end()]
        changes.append((ours[place].start(), ours[place + after - first - 1].end(), words))
    changes.sort()
    if any(earlier[1] > later[0] for earlier, later in pairwise(changes)):
        return correction if alone else None
    for start, end, words in reversed(changes):
        sentence = sentence[:start] + words + sentence[end:]
    return sentence


def _place(ours: list[str], old: list[str], first: int, after: int) -> int | None:
    """Where those words stand in the sentence. If that is twice, their neighbours may tell."""
    part = old[first:after]
    found = [at for at in range(len(ours)) if ours[at : at + len(part)] == part]

    def likeness(at: int) -> int:
        before = ours[max(0, at - 1) : at] == old[max(0, first - 1) : first]
        return before + (ours[at + len(part) :][:1] == old[after:][:1])

    most = max(map(likeness, found), default=0)
    best = [at for at in found if likeness(at) == most]
    return best[0] if len(best) == 1 and part else None


def _tokens(text: str) -> list[re.Match[str]]:
    """Without the full stop, which a heading or a clause lacks."""
    return list(_TOKEN.finditer(text.rstrip(".\u3002 ")))


def _texts(tokens: list[re.Match[str]]) -> list[str]:
    return [token[0] for token in tokens]
