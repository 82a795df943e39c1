"""Checks the passages that a reply quotes against the texts that they should come from."""

import re
import unicodedata
from collections.abc import Iterable
from functools import cached_property
from itertools import accumulate

from consensus.schema import Data

_SHORTEST = 15  # letters; anything less is a term in quotation marks, not a passage
_MOST = 50
_QUOTED = re.compile(
    r'"([^"\n]*)"|\u201c([^\u201c\u201d\n]*)\u201d|\u201e([^\u201e\u201c\n]*)\u201c'
    r"|\u00ab([^\u00ab\u00bb\n]*)\u00bb|\u300c([^\u300c\u300d\n]*)\u300d|^> ?(.+)",
    re.MULTILINE,
)
_OMISSION = re.compile(r"\[?(?:\.\.\.|\u2026)\]?|\[[^\[\]]{2,40}\]")
# Letters and digits, and the marks that change a number: "1.5" is not "15", nor "-3" "3".
_SIGNIFICANT = re.compile(r"[^\W_]+|(?<=\d)[.,:/](?=\d)|(?<!\w)-(?=\d)|[%$\u20ac\u00a3<>]")
_NEEDLESS_SPACE = re.compile(r"(?<!\d) | (?!\d)")  # one stays only between two numbers
_FIRST_UNSPACED = "\u0e00"  # Thai


class Quote(Data):
    text: str
    found: bool


class Source:
    """Text to look passages up in, whatever their case, spacing, hyphenation or line breaks."""

    def __init__(self, texts: Iterable[str]) -> None:
        self._texts = [_Essence(text) for text in texts]

    def holds(self, passage: str, *, whole: bool = False) -> bool:
        """Unless it must be `whole`, a passage may leave words out with … or [brackets]."""
        pieces = [passage] if whole else _OMISSION.split(passage)
        parts = [part for piece in pieces if (part := _Essence(piece).text)]
        return bool(parts) and any(_in_order(parts, text) for text in self._texts)


class _Essence:
    def __init__(self, text: str) -> None:
        self._words = " ".join(_SIGNIFICANT.findall(unicodedata.normalize("NFKC", text).casefold()))
        self.text = _NEEDLESS_SPACE.sub("", self._words)

    @cached_property
    def _edges(self) -> set[int]:
        lengths = map(len, _NEEDLESS_SPACE.split(self._words))
        return {0, *accumulate(lengths)}

    def is_cut_at(self, index: int) -> bool:
        """“Safe” is not found in “unsafe”, nor 40 in 400. Some scripts have no spaces to go by."""
        pair = self.text[max(0, index - 1) : index + 1]
        if re.fullmatch(r"\d[\d.,]", pair):
            return True
        return pair.isalpha() and max(pair) < _FIRST_UNSPACED and index not in self._edges


def check_quotes(reply: str, documents: Source, question: Source) -> list[Quote]:
    passages = dict.fromkeys(
        next(filter(None, groups), "").strip(' "\u201c\u201d') for groups in _QUOTED.findall(reply)
    )
    long_enough = [
        passage for passage in passages if len(_Essence(passage).text.encode()) >= _SHORTEST
    ]
    quotes = [Quote(text=text, found=documents.holds(text)) for text in long_enough[:_MOST]]
    return [quote for quote in quotes if quote.found or not question.holds(quote.text)]


def _in_order(parts: list[str], source: _Essence) -> bool:
    position = 0
    for part in parts:
        start = source.text.find(part, position)
        while start >= 0 and (source.is_cut_at(start) or source.is_cut_at(start + len(part))):
            start = source.text.find(part, start + 1)
        if start < 0:
            return False
        position = start + len(part)
    return True
