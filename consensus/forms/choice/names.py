"""Finds which option a vote names. A near miss names none."""

import re
import unicodedata
from collections.abc import Callable, Iterable

from consensus.reading.lines import plain

_LONGEST = 1000  # characters, of a name with its remark
_OPENERS, _CLOSERS = (
    "*_\"'\u201c\u201e\u2018\u00ab\u300c([",
    "*_\"'\u201c\u201d\u2019\u00bb\u300d)]",
)
_REMARK = re.compile(r" (?:\(|[-\u2013\u2014] |because )")
# A sign, or a mark inside a figure, is part of the name: C#, A-, 1.5 and -5 are not C, A, 15 and 5.
_MEANINGFUL = re.compile(r"[#%*&@]|[.,:/](?=\d)|(?<![^\W\d])-|-(?![^\W\d])|(?<=\d) (?=\d)")


def named_in(vote: str, names: Iterable[str]) -> str | None:
    """A remark may follow the name, unless it brings in another option."""
    if len(vote) > _LONGEST:
        return None
    names = list(names)
    if found := _matching(vote, names):
        return found[0] if len(found) == 1 else None
    head, *remark = _REMARK.split(vote, maxsplit=1)
    if not remark or len(found := _matching(head, names)) != 1:
        return None
    longer = [name for name in names if _loose(name).startswith(_loose(head))]
    is_clear = longer == found and mentioned_in(remark[0], names) <= set(found)
    return found[0] if is_clear else None


def mentioned_in(prose: str, names: Iterable[str]) -> set[str]:
    """Letter case counts for the shortest names, or "a" would always mention the option A."""
    found = set()
    for name in names:
        text, wanted = (prose, name) if len(name) < 3 else (prose.casefold(), name.casefold())
        if re.search(rf"(?<!\w){re.escape(wanted)}(?!\w)", text):
            found.add(name)
    return found


def _matching(vote: str, names: list[str]) -> list[str]:
    """An exact name counts first, and then ever looser likenesses."""
    unstopped = vote.rstrip(".\u3002")
    spellings = [vote, unstopped]
    if unstopped.startswith(tuple(_OPENERS)) and unstopped.endswith(tuple(_CLOSERS)):
        spellings += [unstopped[1:-1], unstopped.lstrip(_OPENERS).rstrip(_CLOSERS)]
    likenesses: list[Callable[[str], str]] = [str, plain, _folded, _loose]
    for like in likenesses:
        for spelling in filter(None, map(like, spellings)):
            if found := [name for name in names if like(name) == spelling]:
                return found
    return []


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", plain(name)).casefold().replace("\u2212", "-")


def _loose(name: str) -> str:
    text = _folded(name).replace("\u2013", "-")
    kept = {found.start() for found in _MEANINGFUL.finditer(text)}
    return "".join(
        letter
        for place, letter in enumerate(text)
        if place in kept or unicodedata.category(letter)[0] not in "PZ"
    )
