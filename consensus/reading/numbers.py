"""Reads numbers as people and models write them: 1,200 and 1.200,5, 12%, 1.2 million, ½, TeX."""

import re
import unicodedata
from collections.abc import Iterator
from fractions import Fraction
from typing import Literal, NamedTuple

Mark = Literal[".", ","]  # the decimal mark

_GROUPS = r"[1-9]\d{{0,2}}(?:{0}\d{{3}})+"
_FORMS: dict[Mark, re.Pattern[str]] = {
    ".": re.compile(rf"(?:{_GROUPS.format(',')}|[1-9]\d?(?:,\d\d)+,\d{{3}}|\d*)(?:\.\d+)?"),
    ",": re.compile(rf"(?:{_GROUPS.format('[.]')}|\d+)(?:,\d+)?"),
}
# Few write three decimals that end in a zero, and many write a thousand so.
_AMBIGUOUS = re.compile(r"[1-9]\d{0,2}\.\d\d0")
_FIGURE = r"(?:\d++(?:[.,]\d++)*+|(?<![\w.])\.\d++)"
_LONGEST_FIGURE = 300
_SCALES = {"k": 3, "thousand": 3, "million": 6, "billion": 9, "bn": 9, "trillion": 12}
_SUPERSCRIPTS = "\u2070\u00b9\u00b2\u00b3\u2074-\u2079"
_SPELLINGS = {
    r"\\(?:[,;!: ]|quad)|[\u00a0\u2009\u202f]": " ",
    r"\{([.,])\}|\\([%$])": r"\1\2",
    r"\\[dt]?frac\{(-?[\d.,]+)\}\{([\d.,]+)\}|\\[dt]?frac(\d)(\d)": r" \1\3/\2\4",
    r"\\times|\\cdot": "\u00d7",
    r"\^\{(-?\d+)\}": r"^\1",
    r"\\(?:text\w*|math\w+)\{([^{}]*)\}": r"\1",
    r"\\boxed\{([^{}]*)\}|\\[][()]": r"\1",
    r"\u2212|(?<![\w%] )(?<![\w%])\u2013(?=\d)": "-",
    r"-\s(?=\d+/)": "-",
}
_SPACED = re.compile(r"(?<![\w.,/^])[1-9]\d{0,2}(?:[ '\u2019]\d{3}){1,20}(?![\d/])")
# Digits that follow a letter or a caret belong to a name or a unit: H2O, m^2, COVID-19.
_NUMBER = re.compile(
    r"(?<![A-Za-z\d^.,])(?<![A-Za-z^]-)(?P<minus>(?<![)%])-[$\u20ac\u00a3]?)?"
    rf"(?:(?P<whole>\d{{1,9}}) (?=\d+/\d))?(?P<figure>{_FIGURE})"
    r"(?: ?/ ?(?P<under>0*[1-9]\d{0,20})(?![.,]?\d)|\^\(?(?P<power>-?\d{1,3})\)?"
    r"|(?:[eE]| ?[\u00d7x*] ?10\^\(?)(?P<tens>[-+]?\d{1,3})\)?)?"
    rf"(?: ?(?P<percent>%|per ?cent\b)|(?:(?=k)| ?(?!k))(?P<scale>(?i:{'|'.join(_SCALES)}))\b)?"
)


class Number(NamedTuple):
    values: tuple[Fraction, ...]  # two, if it is ambiguous. That of "12%" is 12
    percent: bool
    start: int
    end: int
    scale: int = 1  # by which a word such as "million" has multiplied it


def evened_out(text: str) -> str:
    """With TeX, typographic signs and spaced thousands in their plain spelling."""
    text = re.sub(f"[\u207b{_SUPERSCRIPTS}]+", r"^\g<0>", text)
    text = re.sub("[\u00bc-\u00be\u2150-\u215e]", r" \g<0>", text)
    text = unicodedata.normalize("NFKC", text).replace("\u2044", "/")
    for spelling, meaning in _SPELLINGS.items():
        text = re.sub(spelling, meaning, text)
    return _SPACED.sub(lambda found: re.sub(r"\D", "", found[0]), re.sub(" +", " ", text))


def numbers_in(text: str) -> Iterator[Number]:
    """`text` has been evened out."""
    for found in _NUMBER.finditer(text):
        figure = found["figure"]
        meant = list(filter(None, (_bare(figure, mark) for mark in _FORMS)))
        values = tuple(_value(bare, found) for bare in meant[: 1 + is_ambiguous(figure)])
        if values:
            yield Number(values, bool(found["percent"]), *found.span(), scale_of(found["scale"]))


def read_number(text: str) -> Number | None:
    """A text that is one number, with at most a sign of currency beside it."""
    text = evened_out(text).strip(" $\u20ac\u00a3\u00a5")
    found = next(numbers_in(text), None)
    return found if found and (found.start, found.end) == (0, len(text)) else None


def scale_of(word: str | None) -> int:
    """1 for any word but such as "million"."""
    return int(10 ** _SCALES.get((word or "").lower(), 0))


def written(value: float) -> str:
    """For people. Four digits take no comma, as they may be a year."""
    for word in ("trillion", "billion", "million"):
        scaled = value / scale_of(word)
        if 1 <= abs(scaled) < 1000 and round(scaled, 2) == scaled:
            return f"{scaled:g} {word}"
    return f"{value + 0:{',' if abs(value) >= 10_000 else ''}.15g}"


def with_bare_figures(text: str, mark: Mark) -> str | None:
    """With every figure as a program writes it, or None if one can't have this decimal mark."""
    parts = re.split(f"({_FIGURE})", text)
    figures = [_bare(figure, mark) for figure in parts[1::2]]
    parts[1::2] = figures
    return "".join(parts) if all(figures) else None


def is_ambiguous(text: str) -> bool:
    return any(map(_AMBIGUOUS.fullmatch, re.findall(_FIGURE, text)))


def _bare(figure: str, mark: Mark) -> str:
    if len(figure) > _LONGEST_FIGURE or not _FORMS[mark].fullmatch(figure):
        return ""
    return figure.replace("," if mark == "." else ".", "").replace(",", ".")


def _value(bare: str, found: re.Match[str]) -> Fraction:
    value = Fraction(bare) / int(found["under"] or 1) + int(found["whole"] or 0)
    if value and found["power"]:
        value **= int(found["power"])
    value *= Fraction(10) ** int(found["tens"] or 0) * scale_of(found["scale"])
    return -value if found["minus"] else value
