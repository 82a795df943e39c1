"""The text printed on a PDF's page.

A PDF has no superscripts: only smaller text, a little off the line of what it follows.
"""

import math
import re
from collections.abc import Iterator
from ctypes import c_double
from itertools import pairwise
from typing import NamedTuple

import pypdfium2
import pypdfium2.raw as pdfium

from consensus.uploads.notation import marked

_FIGURE = re.compile(r"\d[\d.,]{2,}")
_LINE_END_HYPHEN = "\x02"


class _Place(NamedTuple):
    """Where a letter stands, measured along its line and across it, as the page may be turned."""

    along: float
    up: float
    size: float
    width: float

    def look_on(self, base: _Place) -> str | None:
        rise = (self.up - base.up) / base.size if self.size < 0.85 * base.size else 0
        return "superscript" if 0.2 < rise < 0.65 else "subscript" if -0.4 < rise < -0.05 else None

    def gap_after(self, last: _Place) -> float:
        """As a share of the font's size."""
        return (self.along - last.along - last.width) / (max(self.size, last.size) or 1)


def printed(page: pypdfium2.PdfTextPage) -> str:
    runs: list[tuple[str | None, str]] = []
    base = last = _Place(0, 0, 0, 0)
    look, gap = None, ""
    for start, piece in _pieces(page):
        words = piece.rstrip()
        first, was_marked = _place(page, start), look
        # A table's next cell may be smaller and off the line too, but it stands apart.
        adjoins = len(words) < 12 and -1.5 < first.gap_after(last) < 0.3
        look = first.look_on(base) if adjoins else None
        if look:
            gap = ""
        elif was_marked and abs(first.up - base.up) < 0.05 * base.size and "\n" in gap:
            # PDFium took the step back to the line for a new line.
            gap = " " if first.gap_after(last) > 0.15 else ""
        runs += [(None, gap), (look, _figures_apart(page, start, words))]
        base, last = base if look else first, _place(page, start + len(words) - 1)
        gap = piece[len(words) :]
    text = marked(runs).replace(_LINE_END_HYPHEN, "-\n")
    text = re.sub(r" ?\r\n", "\n", text)
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _figures_apart(page: pypdfium2.PdfTextPage, start: int, words: str) -> str:
    """PDFium joins the cells of a tight table, and those that are drawn from right to left."""
    box = pdfium.FS_RECTF()

    def spaced(figure: re.Match[str]) -> str:
        sides = []
        for index in range(start + figure.start(), start + figure.end()):
            pdfium.FPDFText_GetLooseCharBox(page.raw, index, box)
            sides.append((box.left, box.right))
        gaps = [left - right for (_, right), (left, _) in pairwise(sides)]
        letter_spacing = max(0, min(gaps))
        width = max(right - left for left, right in sides)
        text = figure[0][0]
        for letter, gap in zip(figure[0][1:], gaps, strict=True):
            is_apart = gap > letter_spacing + 0.2 * width or gap < -2 * width
            text += " " * (is_apart and (text[-1] + letter).isdigit()) + letter
        return text

    return _FIGURE.sub(spaced, words)


def _pieces(page: pypdfium2.PdfTextPage) -> Iterator[tuple[int, str]]:
    """Each stretch of text on one level, with the place of its first letter in the page's."""
    raw, x, y = page.raw, c_double(), c_double()
    letters: list[str] = []
    start, last_x, last_y = 0, math.nan, math.nan
    for index in range(page.count_chars()):
        letter = chr(pdfium.FPDFText_GetUnicode(raw, index) or 0xFFFD)
        if not letter.isspace():
            pdfium.FPDFText_GetCharOrigin(raw, index, x, y)
            if not (abs(y.value - last_y) < 0.01 or abs(x.value - last_x) < 0.01):
                if not math.isnan(last_x):
                    yield start, "".join(letters)
                start, letters = index, []
            last_x, last_y = x.value, y.value
        letters.append(letter)
    if not math.isnan(last_x):
        yield start, "".join(letters)


def _place(page: pypdfium2.PdfTextPage, index: int) -> _Place:
    x, y, matrix, box = c_double(), c_double(), pdfium.FS_MATRIX(), pdfium.FS_RECTF()
    pdfium.FPDFText_GetLooseCharBox(page.raw, index, box)
    pdfium.FPDFText_GetCharOrigin(page.raw, index, x, y)
    pdfium.FPDFText_GetMatrix(page.raw, index, matrix)
    angle = math.atan2(matrix.b, matrix.a)
    cos, sin = math.cos(angle), math.sin(angle)
    size = abs(pdfium.FPDFText_GetFontSize(page.raw, index) * (matrix.d * cos - matrix.c * sin))
    width = abs((box.right - box.left) * cos) + abs((box.top - box.bottom) * sin)
    return _Place(x.value * cos + y.value * sin, y.value * cos - x.value * sin, size, width)
