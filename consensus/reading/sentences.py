"""Splits a draft into sentences. Every letter and digit of it ends up in exactly one."""

import re
from collections.abc import Iterator
from itertools import pairwise

Span = tuple[int, int]  # in code points

_LINE = re.compile(r"[^\r\n\u2028\u2029\x85\f\v]*(?:\r\n|.|\Z)", re.DOTALL)
_MARKER = re.compile(r"\s*(?:(?:#{1,6}|[-*+\u2022\u2013>]|\[ \])\s+|>)*")
_ITEM = re.compile(r"\(?(?:\d{1,3}|[a-z])[.)](?!\d)(?:\s+|(?=[A-Z]))")
_FENCES = ("```", "~~~")
_CLOSERS = "\"')\\]*_\u2019\u201d\u00bb\u300d\u300f\uff09"
_ENDING = re.compile(
    rf"(?<![.!?\u2026])(?P<stop>[.!?\u2026]++)(?P<closers>[{_CLOSERS}]*+(?:\[\^?\d{{1,3}}\])*+)(?=\s)"
    rf"|[\u3002\uff01\uff1f\u061f\u06d4\u0964\u0965\u1362]++[{_CLOSERS}]*+"
)
_LAST_WORD = re.compile(r"[\w.]*\Z")
_NEXT_WORD = re.compile(r"\s*+[^\w\s]{0,4}+(\w*)")
_INITIALS = re.compile(r"(?:[^\W\d]{1,2}\.)+[^\W\d]{1,2}|[^\W\d]")
# These never end a sentence.
_BEFORE_A_NAME = {
    "mr", "mrs", "ms", "dr", "prof", "rev", "gen", "sen", "rep", "gov", "lt", "col", "sgt", "capt",
    "hon", "messrs", "mme", "mlle", "sra", "vs", "v", "cf", "viz", "e.g", "i.e", "approx", "ca",
    "z.b", "bzw", "vgl", "\u062f",
}  # fmt: skip
# These end one only if a word follows that is seldom anything but a sentence's first.
_SHORTENED = {
    "st", "mt", "ft", "jr", "sr", "inc", "ltd", "co", "corp", "bros", "dept", "ave", "etc", "al",
    "est", "vol", "pp", "fig", "eq", "ch", "jan", "feb", "apr", "aug", "sep", "sept", "oct", "nov",
    "dec", "lb", "lbs", "oz", "sq", "hrs", "incl", "excl", "ed", "eds", "resp", "govt",
}  # fmt: skip
_BEFORE_A_FIGURE = {"no", "nos", "nr", "art", "sec", "mar", "jun", "jul", "min", "max", "tel"}
_OPENERS = {
    "The", "A", "An", "It", "Its", "He", "She", "They", "We", "I", "You", "His", "Her", "Their",
    "Our", "This", "That", "These", "Those", "There", "In", "On", "At", "As", "But", "And", "Yet",
    "However", "If", "When", "While", "After", "Before", "Since", "For", "So", "Then", "Some",
    "Many", "Most",
}  # fmt: skip
_WRAPPED_FROM = 50  # characters; a shorter line that is followed by a capital was ended on purpose
_LONGEST = 1000


def sentences_in(text: str) -> list[Span]:
    spans = []
    for start, end, is_code in _blocks(text):
        cuts = [start, *(() if is_code else _cuts(text, start, end)), end]
        spans += [piece for span in pairwise(cuts) for piece in _pieces(text, *span)]
    return spans


def _blocks(text: str) -> Iterator[tuple[int, int, bool]]:
    """Paragraphs, headings, list items, a table's rows and fenced code, without their markers."""
    start, previous, is_code = 0, "", False
    for found in _LINE.finditer(text):
        line = found[0].strip()
        marker = _MARKER.match(found[0])
        assert marker
        if is_code:
            if is_code := not line.startswith(_FENCES):
                continue
            yield start, found.end(), True
            start, line = found.end(), ""
        elif (is_code := line.startswith(_FENCES)) or not _goes_on(previous, line):
            yield start, found.start(), False
            start = found.start() + marker.end()
        previous = line
    yield start, len(text), is_code


def _goes_on(previous: str, line: str) -> bool:
    """Whether a line carries on the one before, as where text was wrapped."""
    if previous.startswith(">") and line.startswith(">"):
        previous, line = previous.lstrip("> "), line.lstrip("> ")
    marker = _MARKER.match(line)
    if not (previous and line) or (marker and marker[0]) or _ITEM.match(line):
        return False
    if previous.startswith(("#", "|")) or line.startswith("|") or not any(map(str.isalnum, line)):
        return False
    if not any(map(str.isalnum, previous)):
        return False
    return line[0].islower() or (len(previous) >= _WRAPPED_FROM and not previous.endswith(":"))


def _cuts(text: str, start: int, end: int) -> Iterator[int]:
    item = _ITEM.match(text, start, end)
    for ending in _ENDING.finditer(text, item.end() if item else start, end):
        before = _LAST_WORD.search(text[max(start, ending.start() - 12) : ending.start()])
        after = _NEXT_WORD.match(text, ending.end(), end)
        assert before and after
        if not ending["stop"] or _ends(before[0], ending["stop"], ending["closers"], after[1]):
            yield ending.end()


def _ends(word: str, stop: str, closers: str, following: str) -> bool:
    folded = word.lower()
    if following[:1].islower() and (closers or stop != "." or (word.isdigit() and len(word) < 3)):
        return False
    if stop != ".":
        return True
    if folded in _BEFORE_A_NAME or (folded in _BEFORE_A_FIGURE and following[:1].isdigit()):
        return False
    is_shortened = folded in _SHORTENED or _INITIALS.fullmatch(word)
    return following in _OPENERS if is_shortened else True


def _pieces(text: str, start: int, end: int) -> Iterator[Span]:
    """Without the space around it. One that runs on and on is cut between words."""
    while start < end:
        stop = end
        if end - start > _LONGEST:
            stop = text.rfind(" ", start + _LONGEST // 2, start + _LONGEST) + 1 or start + _LONGEST
        piece = text[start:stop]
        if any(map(str.isalnum, piece)):
            lead = len(piece) - len(piece.lstrip().removeprefix("> "))
            yield start + lead, start + len(piece.rstrip())
        start = stop
