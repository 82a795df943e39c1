"""A chair knows the answers as "Answer 1" and so on, and the user knows them by their seats."""

import re
from collections.abc import Iterable, Sequence

_REFERENCE = re.compile(r"\bAnswer (\d{1,3})\b(?![.,]\d)")
_AS_A_HEADING = re.compile(
    r"^[-#*_|>\d.) ]{0,12}Answer \d+[*_]{0,2} ?(?:[:.)|(=\u2013\u2014\uff1a-]|$)", re.MULTILINE
)
_NUMBERED = re.compile(r"\b(?:answer|question) \d", re.IGNORECASE)
_PART = re.compile(r"[?\uff1f]|(?<!\S)\(?\d[.)] ")


def with_names(text: str, names: Sequence[str], question: str, answers: Iterable[str]) -> str:
    """The text is left alone wherever the numbers could be its own, as in the key to a quiz."""
    if (
        not _REFERENCE.search(text)
        or _AS_A_HEADING.search(text)
        or len(_PART.findall(question)) > 1
        or any(map(_NUMBERED.search, [question, *answers]))
    ):
        return text
    named = {str(number): name for number, name in enumerate(names, 1)}
    return _REFERENCE.sub(lambda found: named.get(found[1], found[0]), text)
