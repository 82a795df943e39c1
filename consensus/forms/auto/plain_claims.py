"""Tells, with no call, what is plainly one claim or one yes-or-no question.

It needs a sign of that in a language it knows, and no sign of anything else in any. Whatever is
left in doubt is read by a model, which costs one small call.
"""

import re
import tomllib
import unicodedata
from functools import cache
from importlib.resources import files
from typing import NamedTuple

_LONGEST = 600  # characters
_ABBREVIATION = re.compile(r"\b(?:[a-z]|mrs?|ms|dr|st|prof|inc|ltd|no|jr|sr|etc|approx|mt)\.")
_SECOND_SENTENCE = re.compile(r"[.!?;] +\S|[\u3002\n].")
_A_CHOICE = re.compile(
    r"\b(?:or|vs|versus|which|between|oder|welche\w?|ou|quel(?:le)?|cuál|quale?|или)\b|\u8fd8\u662f"
)
_LISTS_OR_BLANKS = re.compile(r"[^\W\d] ?/ ?[^\W\d]|[:|_\u2026]|\.\.|, .*, .*\?|\b\w\) ")


class _Language(NamedTuple):
    """The fields of a table in `cues.toml`, which explains them."""

    doubtful: re.Pattern[str]
    doubtful_in_its_own: re.Pattern[str]
    other_opening: re.Pattern[str]
    asks_yes_or_no: re.Pattern[str]
    states: re.Pattern[str]


def is_plainly_a_claim(question: str) -> bool:
    if len(question) > _LONGEST:
        return False
    text = _evened(question)
    if _SECOND_SENTENCE.search(text) or _LISTS_OR_BLANKS.search(text) or _has_another_cue(text):
        return False
    spoken = [each for each in _languages() if not each.doubtful_in_its_own.search(text)]
    if any(each.asks_yes_or_no.search(text) for each in spoken):
        return True
    return "?" not in text and any(each.states.search(text) for each in spoken)


def is_plainly_no_claim(question: str) -> bool:
    """It has such a word as "which" or "or". A small reader may not call it a claim."""
    text = _evened(question[:_LONGEST])
    return _has_another_cue(text) or (text.endswith("?") and bool(_LISTS_OR_BLANKS.search(text)))


def offers_a_choice(question: str) -> bool:
    return bool(_A_CHOICE.search(_evened(question[:_LONGEST])))


def _evened(question: str) -> str:
    text = unicodedata.normalize("NFKC", question).casefold().replace("\u2019", "'").strip()
    text = _ABBREVIATION.sub("x", text.removesuffix("."))
    return re.sub(r",? or not\b", "", text).lstrip("\"'“«¿")


def _has_another_cue(text: str) -> bool:
    return any(
        each.doubtful.search(text) or each.other_opening.match(text) for each in _languages()
    )


@cache
def _languages() -> list[_Language]:
    tables = tomllib.loads(files(__package__).joinpath("cues.toml").read_text("utf-8"))

    def pattern(cues: str) -> re.Pattern[str]:
        either = "|".join(cues.split()).replace("~", " ")
        return re.compile(either.replace("«", r"(?<!\w)(?:").replace("»", r")(?!\w)") or "(?!)")

    return [
        _Language(*(pattern(table.get(name, "")) for name in _Language._fields))
        for table in tables.values()
    ]
