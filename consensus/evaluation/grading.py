"""Evens out answers for the referee, and grades them where the right one is known."""

import re
from fractions import Fraction

from markdown_it import MarkdownIt

from consensus.reading.numbers import Number, evened_out, numbers_in, read_number

_MARKED = re.compile(r"(?:\bANSWER|(?m:^)[^\w\n]{0,8}(?i:(?:final )?answer))\**:[*\s]*(.+)")
_REMARK = re.compile(r"(?<=\S )\([^()]*\)")
_IRRATIONAL = re.compile(r"\\sqrt|\\pi\b|[\u03c0\u221a]")
_HEDGE = re.compile(r" ?(?:or|to|and|[-\u2013]) ?\$?")


def evened(text: str) -> str:
    """Plain paragraphs, without the parts that only a council has."""
    answer = re.split(r"(?im)^[#* ]{1,6}Where they agreed", text)[0]
    blocks = []
    for token in MarkdownIt().enable("table").parse(answer):
        parts = (part.content or " " * part.type.endswith("break") for part in token.children or ())
        blocks.append("".join(parts) if token.children else token.content)
    return "\n".join(block.strip() for block in blocks if block.strip() not in ("", "Answer"))


def is_right(text: str, known: str) -> bool:
    """By the last `ANSWER:` line. With none, by the last number, or by the words being there."""
    marked = _MARKED.findall(text)
    given = marked[-1] if marked else evened(text)
    if expected := read_number(known):
        found = _result_in(given) if marked else [*numbers_in(evened_out(given))][-1:]
        return any(_is_the_same(number, expected) for number in found)
    return bool(re.search(rf"(?<!\w){re.escape(known.casefold())}(?!\w)", given.casefold()))


def _result_in(line: str) -> list[Number]:
    """The number that follows any working. A range or a choice of two is no result."""
    result = re.split("[=\u2248]", evened_out(line))[-1]
    result = _REMARK.sub("", result) if re.search(r"\d", result.partition("(")[0]) else result
    numbers = [] if _IRRATIONAL.search(result) else list(numbers_in(result))
    if len(numbers) > 1 and _HEDGE.fullmatch(result, numbers[0].end, numbers[1].start):
        return []
    opens_the_line = numbers and not re.search(r"\w", result[: numbers[0].start])
    return numbers[:1] if opens_the_line else numbers[-1:]


def _is_the_same(one: Number, other: Number) -> bool:
    """12% is right for 12, and for 0.12."""
    scales = {Fraction(1), Fraction(100) ** (one.percent - other.percent)}
    return any(value * scale in one.values for value in other.values for scale in scales)
