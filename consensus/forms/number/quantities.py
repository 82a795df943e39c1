"""Reads an estimate and its range. A figure is read whole and in the right unit, or not at all."""

import re
from fractions import Fraction
from typing import NamedTuple

from consensus.counting.blocs import Range
from consensus.reading.numbers import evened_out, numbers_in, scale_of

LARGEST = 10**100
_LONGEST = 200  # characters
_ENDS_READ = 1000  # of a long question, whose middle is its material
_ROUGHLY = re.compile(
    r"^(?:about|around|approximately|approx\.?|roughly|circa|ca?\.|[~\u2248]|\\approx|\\sim) ?",
    re.IGNORECASE,
)
_REMARK = re.compile(r" \([^()]*\d[^()]*\)$")  # one with no figure may be the unit
_BETWEEN = re.compile(r" (?:to|and|through|bis|à|a) |\.\.+|\u2026|[-\u2013\u2014~;]|, ")
_GIVE_OR_TAKE = re.compile(r"\u00b1|\+/?-|\\pm")
_WORD = re.compile(r"[^\W\d]+\d?|\^\d|[$\u20ac\u00a3\u00a5%/]")
# Each spelling of a unit, after its usual one.
_UNITS = (
    "% percent percentage pct", "$ usd dollar", "\u20ac eur euro", "\u00a3 gbp", "\u00a5 jpy yen",
    "km kilometre kilometer", "m metre meter", "cm centimetre centimeter", "mi mile",
    "mm millimetre millimeter", "ft foot feet", "kg kilogram kilo", "g gram", "lb lbs pound",
    "l L litre liter", "s sec second", "min minute", "h hr hour", "yr year", "c C celsius",
    "f F fahrenheit", "k K kelvin", "/ per", "people person inhabitant resident",
)  # fmt: skip
_SPELLINGS = {other: unit.split()[0] for unit in _UNITS for other in unit.split()}
_FILLERS = {"degree", "deg", "us", "of", "ad", "ce"}


class _Quantity(NamedTuple):
    value: Fraction
    scale: int  # by which a word such as "million" has multiplied it


class Quantities:
    def __init__(self, unit: str | None, question: str) -> None:
        """With no `unit`, a figure may bear any that the question has."""
        question = f"{question[:_ENDS_READ]} {question[-_ENDS_READ:]}"
        asked_in = unit or " ".join(re.findall(r"\bin (\w+s)\b", question))  # "in millions"
        self._scale = max(map(scale_of, _words(asked_in)), default=1)
        self._unit = [word for word in _words(unit or "") if scale_of(word) == 1]
        self._allowed = set(self._unit) if unit else {*_words(question), "%", "$"}

    def estimate(self, text: str) -> float | None:
        found = self._quantity(_tidied(text))
        return None if found is None else float(self._in_the_unit(found))

    def range(self, text: str, estimate: float) -> Range | None:
        """None unless it can be read in one way that holds the estimate."""
        text = re.sub(r"^(?:between|from) |^[\[(](?=.*[\])]$)|(?<=\w)[\])]$", "", _tidied(text))
        readings = {
            ends
            for joint in _BETWEEN.finditer(text)
            if (ends := self._ends(text[: joint.start()], text[joint.end() :]))
        }
        if len(sides := _GIVE_OR_TAKE.split(text)) == 2 and "%" not in sides[1]:
            middle, reach = map(self.estimate, sides)
            if middle is not None and reach is not None:
                readings.add((middle - reach, middle + reach))
        if (alone := self.estimate(text)) is not None:
            readings.add((alone, alone))
        holding = [ends for ends in readings if ends[0] <= estimate <= ends[1]]
        return holding[0] if len(holding) == 1 else None

    def _ends(self, first: str, second: str) -> Range | None:
        low, high = self._quantity(first), self._quantity(second)
        if low is None or high is None:
            return None
        if low.scale == 1 and abs(low.value) * high.scale <= abs(high.value):  # 1 to 2 million
            low = _Quantity(low.value * high.scale, high.scale)
        ends = sorted(float(self._in_the_unit(end)) for end in (low, high))
        return ends[0], ends[1]

    def _quantity(self, text: str) -> _Quantity | None:
        text = _ROUGHLY.sub("", text.strip())
        numbers = list(numbers_in(text))
        if len(numbers) != 1 or len((number := numbers[0]).values) != 1:
            return None
        before, after = text[: number.start], text[number.end :]
        if not re.fullmatch(r"(?:[A-Z]{2,3} ?)?[$\u20ac\u00a3\u00a5]? ?\+?", before):
            return None
        if not re.fullmatch(r"(?:[^\W\d]\d?|\^\d|[ $\u20ac\u00a3\u00a5\u00b0/()])*", after):
            return None
        unit = _words(f"{before} {'%' if number.percent else ''} {after}")
        if not self._is_the_unit(unit) or abs(number.values[0]) > LARGEST:
            return None
        return _Quantity(number.values[0], number.scale)

    def _is_the_unit(self, words: list[str]) -> bool:
        """Square kilometres are not kilometres, nor are kilometres an hour."""
        is_compound = len(self._unit) > 1 and not {"$", "%"} & set(self._unit)
        if words and is_compound:
            return words == self._unit
        return self._allowed.issuperset(words)

    def _in_the_unit(self, quantity: _Quantity) -> Fraction:
        """Asked for in millions, "1.2 million" is 1.2."""
        return quantity.value / self._scale if quantity.scale > 1 else quantity.value


def _tidied(text: str) -> str:
    """Without TeX's dollars, a remark or a full stop."""
    if len(text) > _LONGEST:
        return ""
    text = re.sub(r"\$([^$]*[\\^][^$]*|[^$ ]*\d)\$(?!\d)", r"\1", text)
    return _REMARK.sub("", evened_out(text).strip(" *_").removesuffix("."))


def _words(text: str) -> list[str]:
    """In their usual spelling. The case of a single letter counts: M is not a metre."""
    words = [word.casefold() if len(word) > 1 else word for word in _WORD.findall(evened_out(text))]
    singulars = [
        word if len(word) < 3 or word in _SPELLINGS else word.removesuffix("s") for word in words
    ]
    return [_SPELLINGS.get(word, word) for word in singulars if word not in _FILLERS]
