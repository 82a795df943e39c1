"""The calculator and unit converter. They rule only on a claim that is wholly an equation."""

import ast
import math
import operator
import re
import threading
from collections.abc import Callable
from decimal import Decimal
from fractions import Fraction
from functools import cache, partial
from typing import Any, NamedTuple

from consensus.reading.finding import Finding
from consensus.reading.numbers import Mark, evened_out, is_ambiguous, with_bare_figures

_LONGEST_CLAIM = 300
_MOST_DIGITS = 300
_ROUGHLY, _FLOAT_ERROR = 0.05, 1e-12
_ABOUT = r"about|approximately|approx\.?|roughly|around|nearly|almost|~"
_EQUALS = re.compile(
    r"(==?|\u2248| (?:(?:is|are) equal to|(?:is|are) the same as|equals?|is|are|makes?) )"
    rf" ?(?:exactly )?({_ABOUT})? ?",
    re.IGNORECASE,
)
NUMBER = r"-?\d+(?:\.\d+)?(?:[eE][-+]?\d{1,3})?"
_MEASURE = re.compile(rf"({NUMBER}) ?((?:[^\W\d]|\u00b0)[\w\u00b0/^ ]{{0,30}})")
_SPELLINGS = {
    r"(?:the )?square root of ([\d.]+)|\u221a([\d.]+)": r"sqrt(\1\2)",
    r" ?(?:%|percent|per cent) of ": "/100*",
    r"(?:%| percent| per cent)$": "/100",
    r"\^| to the power of ": "**",
    " squared": "**2",
    " cubed": "**3",
    r"\u00d7| times | multiplied by | x ": "*",
    r"\u00f7| divided by ": "/",
    " plus ": "+",
    " minus ": "-",
}
# As people write them, where pint would read something else or nothing.
_UNITS = {
    r"(?:\u00b0 ?|deg(?:rees?)? )?c(?:elsius|entigrade)?": "degC",
    r"(?:\u00b0 ?|deg(?:rees?)? )?f(?:ahrenheit)?": "degF",
}
# To pint, a turn is 2 pi, so that 60 rpm is not 1 Hz.
_SEVERAL_SIZES = (
    r"\b(?:gal(?:lon)?|pint|pt|quart|qt|cup|gill|\w*spoon|tb?sp|barrel|bbl|bushel|peck|ton|mt"
    r"|ounce|oz|hundredweight|cwt|hp|horsepower|year|yr|month|cal(?:orie)?|[kmgt]b|\w*byte"
    r"|rp[ms]|rev(?:olution)?|turn|cycle|(?-i:NM|ML))s?\b"
)
_STACKED = re.compile(r"\\[dt]?frac|[\u00bc-\u00be\u2150-\u215e]")  # 8 / ½ is not 8 / 1 / 2
_registry_lock = threading.Lock()


class Equation(NamedTuple):
    left: str
    right: str
    roughly: bool


def equations(claim: str) -> list[Equation]:
    """What it says with a decimal point and with a decimal comma, where it can be read so."""
    if len(claim) > _LONGEST_CLAIM or _STACKED.search(claim):
        return []
    return list(dict.fromkeys(filter(None, (_equation(claim, "."), _equation(claim, ",")))))


def _equation(claim: str, mark: Mark) -> Equation | None:
    text = with_bare_figures(" ".join(evened_out(claim).split()).rstrip("."), mark)
    parts = _EQUALS.split(text or "")
    if len(parts) != 4:
        return None
    left, sign, about, right = parts
    return Equation(left.strip(), right.strip(), bool(about) or sign == "\u2248")


def calculate(claim: str) -> Finding | None:
    """None if the claim is neither a sum nor a conversion."""
    return under_either_mark(claim, partial(_calculate, claim))


def under_either_mark(claim: str, check: Callable[[Equation], Finding | None]) -> Finding | None:
    """1.000 is a thousand in German, so a claim is wrong only if it is wrong in either reading."""
    findings = list(filter(None, map(check, equations(claim))))
    verdicts = [finding.verdict for finding in findings]
    if len(set(verdicts)) > 1 and (verdicts[0] != "supported" or is_ambiguous(claim)):
        note = "It depends on whether the point or the comma marks the decimals."
        return Finding(claim=claim, verdict="unchecked", note=note)
    return findings[0] if findings else None


def _calculate(claim: str, found: Equation) -> Finding | None:
    try:
        return _sum(claim, found) or _conversion(claim, found)
    except ArithmeticError as error:
        why = "It divides by zero" if isinstance(error, ZeroDivisionError) else "It is too large"
        return Finding(claim=claim, verdict="unchecked", note=f"{why} to calculate.")


def rounds_to(value: float, written: str, *, roughly: bool, measured: bool = False) -> bool:
    """Whether a number as written is the value, rounded at its last digit and by no more than 5%.

    In a `measured` one such as 1,600, the zeros after two digits are rounding too.
    """
    stated = Decimal(written)
    rounded = stated.normalize() if measured and "." not in written else stated
    place = int((rounded if len(rounded.as_tuple().digits) > 1 else stated).as_tuple().exponent)
    error, most = abs(Fraction(value) - Fraction(stated)), abs(value) * _ROUGHLY + _FLOAT_ERROR
    return error <= most and (
        roughly or error <= Fraction(10) ** place / 2 + Fraction(_FLOAT_ERROR)
    )


def _sum(claim: str, found: Equation) -> Finding | None:
    sides = [(side, _value(side)) for side in found[:2]]
    if re.fullmatch(rf"{NUMBER}%?", found.left):
        sides.reverse()
    (expression, value), (stated, other) = sides
    if value is None or other is None or re.fullmatch(NUMBER, expression):
        return None
    if plain := re.fullmatch(rf"({NUMBER}) ?(%?)", stated):
        holds = rounds_to(value * (100 if plain[2] else 1), plain[1], roughly=found.roughly)
    elif isinstance(value + other, int) and not found.roughly:
        holds = value == other
    else:
        holds = math.isclose(value, other, rel_tol=_ROUGHLY if found.roughly else 1e-12)
    shown = value if isinstance(value, int) else f"{value:.10g}"
    return _finding(claim, holds, "calculator", f"{expression} = {shown}")


def _value(text: str) -> float | None:
    from simpleeval import InvalidExpression, SimpleEval

    for spelling, meaning in _SPELLINGS.items():
        text = re.sub(spelling, meaning, text, flags=re.IGNORECASE)
    # "1990-1995" is a span and "9/11/2001" a date; "//" and "%" are a programmer's.
    not_a_sum = r"\d{4}-\d{2,4}(?:-\d\d)?|\d+/\d+/\d+|.*//.*"
    if not re.fullmatch(r"(?:[\d.+*/() -]|sqrt|(?<=\d)[eE])+", text) or re.fullmatch(
        not_a_sum, text
    ):
        return None
    operators = {
        ast.Add: operator.add,
        ast.Sub: operator.sub,
        ast.Mult: operator.mul,
        ast.Div: operator.truediv,
        ast.USub: operator.neg,
        ast.UAdd: operator.pos,
        ast.Pow: _power,
    }
    try:
        value = SimpleEval(operators, {"sqrt": math.sqrt}, {}).eval(text)
    except InvalidExpression, SyntaxError, TypeError, ValueError, RecursionError, MemoryError:
        return None
    if isinstance(value, int | float) and not math.isfinite(value):
        raise OverflowError
    return value if isinstance(value, int | float) else None


def _power(base: float, exponent: float) -> Any:
    if base and abs(exponent * math.log10(abs(base))) > _MOST_DIGITS:
        raise OverflowError
    return base**exponent


def _conversion(claim: str, found: Equation) -> Finding | None:
    left, right = _MEASURE.fullmatch(found.left), _MEASURE.fullmatch(found.right)
    if not left or not right:
        return None
    with _registry_lock:
        try:
            amounts = [
                _registry().Quantity(float(side[1]), _unit(side[2])) for side in (left, right)
            ]
            value = float(amounts[0].to(amounts[1].units).magnitude)
            back = float(amounts[1].to(amounts[0].units).magnitude)
        except Exception:  # pint raises many kinds on words that are no units
            return None
    if not math.isfinite(value + back):
        raise OverflowError
    holds = rounds_to(value, right[1], roughly=found.roughly, measured=True)
    # "1.6 km is 1 mile" rounds on the left. A whole number there is taken as exact.
    holds |= "." in left[1] and rounds_to(back, left[1], roughly=False)
    passage = f"{found.left} = {value:.6g} {right[2]}"
    if not holds and re.search(_SEVERAL_SIZES, f"{left[2]} {right[2]}", re.IGNORECASE):
        note = "That unit has more than one size in common use."
        return Finding(claim=claim, verdict="unchecked", passage=passage, note=note)
    return _finding(claim, holds, "unit converter", passage)


def _unit(words: str) -> str:
    words = words.strip()
    for spelling, unit in _UNITS.items():
        if re.fullmatch(spelling, words, re.IGNORECASE):
            return unit
    words = re.sub(r"\b([ck]?m|ft)([23])$", r"\1**\2", words)
    return words if words in _registry() else words.lower()


@cache
def _registry() -> Any:
    import pint

    return pint.UnitRegistry()


def _finding(claim: str, holds: bool, source: str, passage: str) -> Finding:
    verdict: Any = "supported" if holds else "contradicted"
    return Finding(claim=claim, verdict=verdict, source=source, passage=passage)
