"""Writes rows for a spreadsheet, in which no cell may become a formula."""

import csv
import io
import re
from collections.abc import Iterable, Iterator

from consensus.base.text import printable

_FORMULA = re.compile(r"\s*[=+@\uff1d\uff0b\uff0d\uff20-]|[\t\n]")
_NUMBER = re.compile(r"[+-]?\d+(?:[.,]\d+)?")


def csv_lines(rows: Iterable[Iterable[str]]) -> Iterator[str]:
    """With a byte-order mark, by which Excel knows UTF-8."""
    yield "\ufeff"
    for row in rows:
        line = io.StringIO()
        csv.writer(line, quoting=csv.QUOTE_ALL).writerow(map(_inert, row))
        yield line.getvalue()


def _inert(cell: str) -> str:
    text = printable(cell)
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text
