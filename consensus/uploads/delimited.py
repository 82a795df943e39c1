"""The cells of a CSV or TSV file, as programs save it or as people type it."""

import csv
import io
import re
from collections.abc import Callable, Iterator
from itertools import islice

from consensus.base.refusal import MOST_CHARACTERS, Refusal
from consensus.uploads.xlsx_cells import Line

IsHeader = Callable[[list[str]], bool]
_SEPARATORS = "\t;,|"
_TOP_LINES = 60


def delimited(name: str, text: str, is_header: IsHeader) -> Iterator[Line]:
    separator, lone = _layout("".join(islice(io.StringIO(text[:20_000]), _TOP_LINES)), is_header)
    csv.field_size_limit(MOST_CHARACTERS)
    lines = io.StringIO(_quoted(text, separator, lone=lone))
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    try:
        for cells in reader:
            yield reader.line_num, cells
    except csv.Error as error:
        raise Refusal(
            f"{name}, line {reader.line_num}, can't be read ({error}). Check its double quotes."
        ) from None


def _layout(top: str, is_header: IsHeader) -> tuple[str, bool]:
    """The separator, and whether the header has just one column."""
    splits = (
        (mark, list(filter(str.strip, line.split(mark))))
        for line in top.split("\n")
        for mark in _SEPARATORS
    )
    headers = [(mark, cells) for mark, cells in splits if is_header(cells)]
    if wide := [(cells[1].startswith(" "), mark) for mark, cells in headers if len(cells) > 1]:
        return min(wide, key=lambda found: found[0])[1], False  # "Questions, May" may be a title
    import clevercsv

    dialect = clevercsv.Detector().detect(top, delimiters=list(_SEPARATORS))
    return (dialect and dialect.delimiter) or "\0", bool(headers)


def _quoted(text: str, separator: str, *, lone: bool) -> str:
    """Quotes the cells that people type bare: `"Hamlet" is a play`, and a lone column's `A, B`."""
    mark = re.escape(separator)
    prose = rf"|{mark}(?= +\S)|(?<=\d),(?=\d)" if lone else ""
    cell = (
        rf' *+(?P<whole>"(?:[^"]++|"")*+") *+(?={mark}{"(?! )" * lone}|\n|\Z)'
        rf'|(?: *+"[^"\n]*+"|[^{mark}\n])(?:[^{mark}\n]{prose})*+'
    )

    def mended(found: re.Match[str]) -> str:
        if found[0].lstrip().startswith('"') and found[0].count('"') % 2:
            return found[0]  # left open, which the reader reports
        return found["whole"] or '"' + found[0].lstrip(" ").replace('"', '""') + '"'

    return re.sub(cell, mended, text) if lone or '"' in text else text
