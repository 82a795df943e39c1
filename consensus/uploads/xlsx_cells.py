"""The cells of an XLSX file, as the spreadsheet shows them."""

import io
import re
from collections.abc import Callable, Iterator
from datetime import datetime, time
from functools import cache, partial
from itertools import islice
from operator import is_not
from typing import Any

from consensus.base.refusal import Refusal
from consensus.uploads.notation import marked

Line = tuple[int, list[Any]]
_LAST_ROW = 1_048_576
_MOST_PLACES = 200_000_000  # openpyxl pads a row out to its last formatted cell, which takes time


class Uncalculated(str):
    """A formula saved without its result. It is a fault only in a column that is used."""

    cell: str


class Dated(str):
    """A date or a time, as ISO 8601 writes it."""


def xlsx_pages(name: str, data: bytes) -> dict[str, Callable[[], Iterator[Line]]]:
    """For each visible sheet, by its title, what reads its rows."""
    from openpyxl import load_workbook

    @cache
    def formulas(title: str) -> dict[str, str]:
        page = load_workbook(io.BytesIO(data), read_only=True)[title]
        cells = (cell for _, row in _rows(name, page) for cell in row if cell.data_type == "f")
        return {cell.coordinate: getattr(cell.value, "text", cell.value) or "=" for cell in cells}

    def shown(title: str, cell: Any) -> Any:
        if cell.value is None and cell.data_type == "n" and cell.coordinate in formulas(title):
            formula = Uncalculated(formulas(title)[cell.coordinate])
            formula.cell = cell.coordinate
            return formula
        return _plain(cell)

    def lines(page: Any) -> Iterator[Line]:
        for number, row in _rows(name, page):
            cells = {c.column: v for c in row if (v := shown(page.title, c)) not in (None, "")}
            yield number, [cells.get(column + 1) for column in range(max(cells, default=0))]

    book = load_workbook(io.BytesIO(data), read_only=True, data_only=True, rich_text=True)
    return {p.title: partial(lines, p) for p in book.worksheets if p.sheet_state == "visible"}


def _rows(name: str, page: Any) -> Iterator[Line]:
    from openpyxl.cell.read_only import EMPTY_CELL

    page.reset_dimensions()  # some programs write wrong ones, which would cut rows unseen
    places = 0
    for number, row in enumerate(islice(page.iter_rows(), _LAST_ROW), 1):
        if (places := places + len(row)) > _MOST_PLACES:
            fix = "Delete the empty columns, or save it as CSV."
            raise Refusal(f"{name} has formatting far to the right of its cells. {fix}", 413)
        yield number, list(filter(partial(is_not, EMPTY_CELL), row))


def _plain(cell: Any) -> Any:
    found = cell.value
    if isinstance(found, list):  # rich text
        found = marked((_look(run), str(run)) for run in found)
    if isinstance(found, str):  # XML can't hold control characters, so Excel spells them out
        found = re.sub("_x(00[01][0-9A-F]|005F)_", lambda code: chr(int(code[1], 16)), found)
        return re.sub("\r\n?", "\n", found)
    if isinstance(found, datetime):
        return Dated(found.date() if found.time() == time() else found)
    if isinstance(found, int) and re.fullmatch("00+", cell.number_format):
        return str(found).zfill(len(cell.number_format))
    if cell.data_type == "n" and found is not None and re.search("[0#] ?%", cell.number_format):
        return f"{found * 100:.12g}%"
    return found if isinstance(found, int | float | None) else str(found)


def _look(run: Any) -> str | None:
    font = getattr(run, "font", None)
    return None if font is None else "struck" if font.strike else font.vertAlign
