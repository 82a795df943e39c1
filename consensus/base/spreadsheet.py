"""Writes rows for a spreadsheet, in which no cell may become a formula."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from datetime import date, datetime

from consensus.base.refusal import Refusal

Cell = str | float | date | None
LONGEST_CELL = 32_767  # in Excel
_LONGEST_WHOLE = 10**15  # Excel would round a larger one
_FORMULA = re.compile(r"\s*[=+@\uff1d\uff0b\uff0d\uff20-]|[\t\r\n]")
_NUMBER = re.compile(r"[+-]?\d+(?:[.,]\d+)?")


def csv_lines(rows: Iterable[Iterable[str]]) -> Iterator[str]:
    """With a byte-order mark, by which Excel knows UTF-8."""
    yield "\ufeff"
    for row in rows:
        line = io.StringIO()
        csv.writer(line, quoting=csv.QUOTE_ALL).writerow(map(_inert, row))
        yield line.getvalue()


def workbook(rows: Iterable[Iterable[Cell]]) -> bytes:
    from xlsxwriter import Workbook

    with Workbook(
        file := io.BytesIO(), {"constant_memory": True, "nan_inf_to_errors": True}
    ) as book:
        page, day = book.add_worksheet("Results"), book.add_format({"num_format": "yyyy-mm-dd"})
        moment = book.add_format({"num_format": "yyyy-mm-dd hh:mm:ss"})
        page.freeze_panes(1, 0)
        for row, cells in enumerate(rows):
            for column, cell in enumerate(cells):
                if isinstance(cell, date):
                    look = moment if isinstance(cell, datetime) else day
                    page.write_datetime(row, column, cell, look)
                elif isinstance(cell, str) or (
                    isinstance(cell, int) and abs(cell) >= _LONGEST_WHOLE
                ):
                    check_cell(str(cell), row + 1)
                    if (text := str(cell)).startswith("<r>"):  # which it would take for its own XML
                        page.write_rich_string(row, column, *text.partition("r"))
                    else:
                        page.write_string(row, column, text)
                elif cell is not None:
                    page.write(row, column, cell)
    return file.getvalue()


def check_cell(text: str, row: int) -> None:
    if len(text) > LONGEST_CELL:
        raise Refusal(
            f"Row {row} has a cell of {len(text):,} characters, and XLSX holds {LONGEST_CELL:,}. "
            "Save the results as CSV or JSON Lines."
        )


def _inert(text: str) -> str:
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text
