"""Finds the passages that a reply quotes, and checks them against the documents."""

import re
from itertools import islice

from consensus.base.schema import Data
from consensus.reading.passages import Source, essence

_LONGEST_TERM = 14  # bytes
_MOST = 50


def _between(opening: str, closing: str) -> str:
    """After a digit, the closing mark means inches if a later one closes the passage instead."""
    other = f"[^{opening}{closing}\\n]"
    inches = rf"(?<=\d){closing}"
    later = rf"(?=(?:{other}|{inches}){{1,300}}+(?<![\s\d(]){closing}(?![A-Za-z]))"
    return rf"{opening}((?:{other}|{inches}{later}){{1,3000}}+){closing}"


_QUOTED = re.compile(
    "|".join(
        [
            r'(?<![A-Za-z\d])(?!" )' + _between('"', '"'),
            _between("\u201c", "\u201d"),
            r"\u201e([^\u201e\u201c\u201d\n]+)[\u201c\u201d]",
            r"\u00ab([^\u00ab\u00bb\n]+)\u00bb|\u00bb(?! )([^\u00ab\u00bb\n]+)\u00ab",
            r"[\u300c\u300e]([^\u300c-\u300f\n]+)[\u300d\u300f]",
            # An apostrophe within a word neither opens nor closes.
            r"(?<!\w)['\u2018](?![\s\d])((?:[^'\u2018\u2019\n]|\b['\u2019]\b)++)['\u2019](?!\w)",
            r'^> ?+(?![*_]{0,2}["\u201c])(.+)',
        ]
    ),
    re.MULTILINE,
)
_IMAGINED = re.compile(
    r"\b(?:(?:might|may|could|would|will) (?:\w+ )?(?:say|ask|object|argue|reply|think)"
    r"|objections?(?: is)?|counter-?argument(?: is)?)(?: that)?[,:*\s]{0,5}\Z",
    re.IGNORECASE,
)


class Quote(Data):
    text: str
    found: bool


def check_quotes(reply: str, documents: Source, besides: Source) -> list[Quote]:
    """Words quoted from `besides`, or put in an objector's mouth, are not the documents'."""
    quotes: dict[str, Quote] = {}
    for quoted in islice(filter(_is_a_passage, _QUOTED.finditer(reply)), _MOST):
        text = _words_of(quoted)
        found = documents.holds(text)
        imagined = _IMAGINED.search(reply, max(0, quoted.start() - 50), quoted.start())
        if found or not (imagined or besides.holds(text)):
            quotes[text] = Quote(text=text, found=found)
    return list(quotes.values())


def without_quotes(text: str) -> str:
    return _QUOTED.sub(" ", text)


def _words_of(quoted: re.Match[str]) -> str:
    return next(filter(None, quoted.groups())).strip()


def _is_a_passage(quoted: re.Match[str]) -> bool:
    """One short word in quotation marks is a term, unless it is a figure."""
    text = _words_of(quoted)
    return bool(re.search(r"\d|\w\W*\s\W*\w", text)) or len(essence(text).encode()) > _LONGEST_TERM
