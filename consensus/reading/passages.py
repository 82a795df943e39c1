"""Looks a passage up in a text, whatever its case, spacing, hyphenation or line breaks."""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from consensus.reading.lines import visible

# Letters and digits, and the marks that change a number: "1.5" is not "15", nor "-3" "3".
_SIGNIFICANT = re.compile(
    r"[^\W_]+|(?<=\d)[.,:/](?=\d)|(?<!\w)-(?=\d)|\^(?=-?\d)"
    r"|[%$\u20ac\u00a3\u00a5<>\u2264\u2265\u2260]"
)
_POWER = re.compile(r"(?<=\d)(?=[\u2070\u00b9\u00b2\u00b3\u2074-\u2079\u207b])")
_NEEDLESS_SPACE = re.compile(r"(?<!\d) | (?!\d)")  # one stays only between two numbers
_FIRST_UNSPACED = "\u0e00"  # Thai
_EDIT = re.compile(r"(\[?(?:\.\.\.|\. \. \.|\u2026)\]?|\[[^\[\]]{2,40}\])")
_ASIDE = re.compile(r"\[(?:sic|emphasis \w+)\]", re.IGNORECASE)
_PRONOUNS = {"he", "she", "it", "they", "we", "you", "him", "her", "them", "his", "its", "their"}
# Words that turn a sentence round or narrow it, so that it is another without them.
_TURNS = re.compile(
    r"\b(?:no[rnt]?|never|none|neither|nothing|nobody|cannot|without|hardly|scarcely|barely|rarely"
    r"|seldom|unless|except|only|if|far from|less|un(?:likely|able)"
    r"|(?:fail|refus|declin|den[iy])\w*"
    r"|nicht|kein\w*|nie\w*|ohne|ne|pas|jamais|sans|aucun\w*|nunca|sin|sem|n\u00e3o|mai|niet|geen"
    r"|inte|ikke|не|нет|ни|без|لا|ليس|لم|غير)\b|n['\u2019]t\b|[不没沒未无無非]|ない|ません|않"
)
_SENTENCE_END = re.compile(r"[.!?](?=\s)|\u3002|\n\n")
_LONGEST_OMISSION = 5000
_MOST_PLACES = 200  # at which a passage's first piece is tried


class _Step(NamedTuple):
    edit: str
    letters: str  # of the piece that follows the edit


class Source:
    def __init__(self, texts: Iterable[str]) -> None:
        self._texts = [_Essence(text) for text in texts]

    def holds(self, passage: str, *, whole: bool = False) -> bool:
        """Unless it must be `whole`, a passage may be edited in ways that keep its sense.

        It may leave words out with …, and put a [name] for a pronoun.
        """
        passage = passage if whole else _ASIDE.sub("", passage)
        letters = essence(passage)
        if any(any(text.places(letters)) for text in self._texts):
            return True
        if whole or not _EDIT.search(passage):
            return False
        steps = _steps(passage)
        return any(text.holds_edited(steps) for text in self._texts)


def essence(text: str) -> str:
    return _Essence(text).text


def _steps(passage: str) -> list[_Step]:
    steps, edit = [], ""
    for index, piece in enumerate(_EDIT.split(passage)):
        if index % 2:
            edit += piece
        elif letters := essence(piece):
            steps.append(_Step(edit, letters))
            edit = ""
    return [*steps, _Step(edit, "")] if steps else []


class _Essence:
    """A text's letters and digits, run together."""

    def __init__(self, text: str) -> None:
        text = unicodedata.normalize("NFKC", _POWER.sub("^", visible(text)))
        self._folded = text.casefold().replace("\u2212", "-")
        self.text = _NEEDLESS_SPACE.sub("", " ".join(_SIGNIFICANT.findall(self._folded)))

    def places(self, part: str, start: int = 0, end: int | None = None) -> Iterator[range]:
        while part and (start := self.text.find(part, start, end)) >= 0:
            place = range(start, start + len(part))
            if self._is_whole(place):
                yield place
            start += 1

    def holds_edited(self, steps: list[_Step]) -> bool:
        places = self.places(steps[0].letters) if steps else iter(())
        return any(self._goes_on(place, steps) for place in islice(places, _MOST_PLACES))

    def _goes_on(self, place: range, steps: list[_Step]) -> bool:
        first, *middle, last = steps
        start, end = self._span(place)
        word_before = re.findall(r"\w+", self._folded[max(0, start - 20) : start])[-1:]
        for edit, letters in middle:
            farthest = place.stop + _LONGEST_OMISSION + len(letters)
            if not (place := next(self.places(letters, place.stop, farthest), range(0))):
                return False
            start, later_end = self._span(place)
            if not _is_fair(edit, self._folded[end:start]):
                return False
            end = later_end
        word_after = re.findall(r"\w+", self._folded[end : end + 20])[:1]
        ends = ((first.edit, word_before), (last.edit, word_after))
        return all(_is_fair(edit, "".join(word)) for edit, word in ends if essence(edit))

    @cached_property
    def _words(self) -> tuple[list[int], list[int]]:
        """Where each word begins: in the essence, and in the text that it was made from."""
        starts, origins, position = [], [], 0
        for word in _SIGNIFICANT.finditer(self._folded):
            position += self.text[position] == " "
            starts.append(position)
            origins.append(word.start())
            position += len(word[0])
        return starts, origins

    def _span(self, place: range) -> tuple[int, int]:
        return self._origin(place.start), self._origin(place.stop - 1) + 1

    def _origin(self, index: int) -> int:
        starts, origins = self._words
        word = bisect_right(starts, index) - 1
        return origins[word] + index - starts[word]

    def _is_whole(self, place: range) -> bool:
        """“Safe” is not in “unsafe”, “can” in “can't”, nor 40 in 400."""
        start, end = self._span(place)
        before, after = self._folded[max(0, start - 5) : start], self._folded[end : end + 3]
        if re.search(r"\b(?:non|un)-\s?\Z", before) or re.match(r"['\u2019]t\b", after):
            return False
        edges = (before[-1:] + self._folded[start], self._folded[end - 1] + after[:1])
        if any(len(pair) == 2 and pair.isalpha() and max(pair) < _FIRST_UNSPACED for pair in edges):
            return False  # some scripts have no spaces to go by
        opening = self.text[max(0, place.start - 1) : place.start + 1]
        closing = self.text[place.stop - 1 : place.stop + 1]
        return not (re.fullmatch(r"[\d.,^-]\d", opening) or re.fullmatch(r"\d[\d.,^]", closing))


def _is_fair(edit: str, left_out: str) -> bool:
    if essence(edit):
        return essence(left_out) in _PRONOUNS and not _TURNS.search(edit.casefold())
    first, *later = _SENTENCE_END.split(left_out)
    # Whole sentences may be skipped, but the halves of two may not be joined into one.
    return not _TURNS.search(first) and not (later and essence(later[-1]))
