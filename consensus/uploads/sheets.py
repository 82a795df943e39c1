"""A file of questions: CSV, TSV, XLSX, JSON, JSON Lines or one a line."""

import io
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, islice
from pathlib import PurePath
from statistics import multimode
from typing import Any, Literal

from consensus.base.refusal import MOST_ROWS, Refusal, check_file_size
from consensus.base.schema import Data
from consensus.base.text import decode, listed
from consensus.uploads import headings
from consensus.uploads.delimited import delimited
from consensus.uploads.documents import OLD_OFFICE, check_unpacked_size
from consensus.uploads.headings import as_text, heads_the_question, is_header, meaning, spelling
from consensus.uploads.json_rows import table_rows
from consensus.uploads.xlsx_cells import Dated, Line, Uncalculated, xlsx_pages

ColumnRole = Literal["question", "truth", "tag"]
Page = Callable[[], Iterable[Line]]
_HEADER_WITHIN = 30
_MOST_COLUMNS = 500
_MOST_CELLS = 5_000_000
FORMULA_ERROR = re.compile(r"#(?:N/A|[A-Z/0]+[!?])")
_NOT_A_ROW = re.compile(r"```\w*|(?:grand )?totals?:?", re.IGNORECASE)


class Sheet(Data):
    name: str
    columns: list[str]
    rows: list[list[Any]]
    lines: list[int]  # where each row is in the file
    chosen: dict[ColumnRole, int] = {}  # a role that is not here goes by the headings
    template: list[str | int] = []  # words, and the places of the columns that go between them
    option_places: list[int] = []  # of the columns that hold the options' texts
    dated: set[int] = set()  # the columns in which a workbook had dates

    @property
    def sent(self) -> list[int]:
        """The columns that a template or the options put before the seats."""
        in_template = (part for part in self.template if isinstance(part, int))
        return list(dict.fromkeys([*in_template, *self.option_places]))

    def find(self, *names: str) -> int | None:
        """The place of the first of these columns that is there, and has no role yet."""
        taken = {*self.chosen.values(), *self.sent}
        free = [(place, column) for place, column in enumerate(self.columns) if place not in taken]
        for reading in (spelling, meaning):
            for name in names:
                found = [place for place, column in free if reading(column) == name]
                if len(found) > 1:
                    raise Refusal(f"{self.name} has two columns called '{name}'. Rename one.")
                if found:
                    return found[0]
        return None

    def cells(self, place: int | None) -> list[str]:
        """A column as text. Without one, its cells are empty."""
        cells = [None if place is None else row[place] for row in self.rows]
        if formula := next((cell for cell in cells if isinstance(cell, Uncalculated)), None):
            raise Refusal(
                f"{self.name}, cell {formula.cell}, is a formula with no saved result. "
                "Open the file in a spreadsheet program and save it."
            )
        return [as_text(cell).strip() for cell in cells]

    def column(self, *names: str) -> list[str]:
        return self.cells(self.find(*names))

    def place(self, role: ColumnRole, *names: str) -> int | None:
        return self.chosen[role] if role in self.chosen else self.find(*names)

    def places_of(self, column: str | None) -> list[int]:
        """By its heading, or its number. With none, the columns that are headed as questions."""
        found = [place for place, name in enumerate(self.columns) if name == column] or [
            place for place, name in enumerate(self.columns) if heads_the_question(name, column)
        ]
        return found or ([_number(column) - 1] if 0 < _number(column) <= len(self.columns) else [])

    def questions(self) -> list[str]:
        questions = self.cells(self.place("question", *headings.QUESTION))
        for line, question in zip(self.lines, questions, strict=True):
            if not question or FORMULA_ERROR.fullmatch(question):
                fault = f"the error {question} for a question" if question else "no question"
                raise Refusal(f"{self.name}, row {line}, has {fault}. Fill it in, or delete it.")
        return questions


def read_sheet(name: str, data: bytes, column: str | None = None) -> Sheet:
    """`column` holds the questions. It is a heading, or a number that counts from 1."""
    column = (column or "").strip() or None
    sheet = read_cells(name, data, column)
    sheet.chosen = {"question": _question_place(sheet, column)}
    return sheet


def read_cells(name: str, data: bytes, column: str | None) -> Sheet:
    """The header is found by the one `column` that it is known to have."""
    check_file_size(name, data)
    suffix = PurePath(name).suffix.lower()
    if data.startswith(OLD_OFFICE):
        raise Refusal(f"{name} is an old Excel file, or has a password. Save it as XLSX or CSV.")
    if data.startswith(b"PK\x03\x04") or suffix == ".xlsx":
        return _workbook(name, data, column)
    text, heading = decode(data, name), None if _number(column) else column
    if suffix in (".jsonl", ".ndjson", ".json") or re.match(r'\s*(?:\[\s*)?\{\s*"', text):
        return _objects(name, text, heading)
    first = re.split(r"[,;\t|]", text.lstrip()[:2000].partition("\n")[0])
    tabbed = (line.split("\t") for line in text[:20_000].split("\n")[:_HEADER_WITHIN])
    has_columns = any(len(row) > 1 and is_header(row) for row in (first, *tabbed))
    if suffix in (".csv", ".tsv") or column or has_columns:
        page = partial(delimited, name, text, partial(is_header, column=heading))
        return _table(name, page, column) or _headless(name, page(), column)
    lines = ((number, [line]) for number, line in enumerate(io.StringIO(text), 1))
    return _headless(name, islice(_filled(lines), is_header(first), None), None)


def _question_place(sheet: Sheet, column: str | None) -> int:
    columns, found = sheet.columns, sheet.places_of(column)
    if len(found) > 1:
        names = quoted([columns[place] for place in found])
        raise Refusal(
            f"{sheet.name} is ambiguous: {names} could each be the question. Say which column to "
            "ask, by its heading or its number.",
            code="column",
        )
    if found:
        return found[0]
    raise _no_such_column(sheet.name, column, columns)


def _no_such_column(name: str, column: str | None, first_row: Sequence[Any]) -> Refusal:
    fault = f"no column “{column[:80]}”" if column else "no column headed 'question'"
    return Refusal(
        f"{name} has {fault}. It begins with {quoted(first_row)}. Say which column to ask, by "
        "its heading, or by its number if there are no headings.",
        code="column",
    )


def quoted(cells: Sequence[Any]) -> str:
    texts = [as_text(cell).strip() for cell in cells]
    names = [f"“{text[:40]}{'…' if len(text) > 40 else ''}”" for text in texts[:12]]
    return listed([*names, "more"] if len(texts) > len(names) else names)


def _number(column: str | None) -> int:
    """0 unless it is a column's number. A larger one is a heading, such as a year."""
    return int(column) if column and re.fullmatch("[0-9]{1,3}", column) else 0


def _filled(lines: Iterable[Line]) -> Iterator[Line]:
    for number, cells in lines:
        while cells and not as_text(cells[-1]).strip():
            cells.pop()
        if not cells:
            continue
        marked = _NOT_A_ROW.fullmatch(as_text(cells[0]).strip())
        if not marked or any(letter.isalpha() for cell in cells[1:] for letter in as_text(cell)):
            yield number, cells


def _table(name: str, page: Page, column: str | None) -> Sheet | None:
    """None if the page has no header."""
    rest = _filled(page())
    top = list(islice(rest, _HEADER_WITHIN))
    if (at := _header_place([cells for _, cells in top], column)) is None:
        return None
    header = [as_text(cell).strip() for cell in top[at][1]]
    body = (line for line in chain(top[at + 1 :], rest) if line[1] != top[at][1])
    return _sheet(name, header, body)


def _header_place(rows: list[list[Any]], column: str | None) -> int | None:
    """The header is the first row that names a question column; a title may stand above it."""
    if _number(column):
        at = next((place for place, row in enumerate(rows) if len(row) > 1), 0)
        return at if rows and headings.looks_like_a_header(rows[at]) else None
    headers = [place for place, row in enumerate(rows) if is_header(row, column)]
    if len(headers) < 2:
        return next(iter(headers), None)
    # The first may be a title, such as "Questions" or "Questions, May".
    first, second = rows[headers[0]], rows[headers[1]]
    adjacent = headers[1] == headers[0] + 1
    if len(first) == 1:
        is_title = adjacent or len(second) > 1
    else:
        pairs = zip(first, second, strict=False)
        stacked = any(all(heads_the_question(cell, column) for cell in pair) for pair in pairs)
        is_title = (
            adjacent and stacked and list(map(spelling, first)) != list(map(spelling, second))
        )
    return headers[is_title]


def _headless(name: str, lines: Iterable[Line], column: str | None) -> Sheet:
    rest = _filled(lines)
    top = list(islice(rest, _HEADER_WITHIN))
    if top and _number(column):
        width = max(multimode(len(cells) for _, cells in top))
        return _sheet(name, [str(place + 1) for place in range(width)], chain(top, rest))

    def alone(line: Line) -> Line:
        if column or len(line[1]) > 1:
            first_row = next((cells for _, cells in top if len(cells) > 1), line[1])
            raise _no_such_column(name, column, first_row)
        cell = line[1][0]
        return line[0], [cell if isinstance(cell, Uncalculated) else as_text(cell).strip()]

    return _sheet(name, ["question"], map(alone, chain(top, rest)))


def _sheet(name: str, columns: list[str], lines: Iterable[Line]) -> Sheet:
    sheet = Sheet(name=name, columns=columns, rows=[], lines=[])
    for number, cells in lines:
        if len(cells) > len(columns):
            raise Refusal(
                f"{name}, row {number}, has more cells than there are headings. Give each column "
                "a heading, and put a question that holds the separator in double quotes."
            )
        sheet.rows.append(cells + [None] * (len(columns) - len(cells)))
        sheet.lines.append(number)
        sheet.dated.update(place for place, cell in enumerate(cells) if isinstance(cell, Dated))
        _check_size(name, len(sheet.rows), len(columns))
    if not sheet.rows:
        raise Refusal(f"{name} holds no questions.")
    return sheet


def _check_size(name: str, rows: int, columns: int) -> None:
    limits = {"rows": MOST_ROWS, "columns": _MOST_COLUMNS, "cells": _MOST_CELLS}
    for (noun, most), size in zip(limits.items(), (rows, columns, rows * columns), strict=True):
        if size > most:
            raise Refusal(f"{name} has more than {most:,} {noun}, which is the limit.", 413)


def _objects(name: str, text: str, column: str | None) -> Sheet:
    columns: dict[str, str] = {}
    items = []
    for number, item in table_rows(name, text, column):
        named = {columns.setdefault(key.casefold(), key): value for key, value in item.items()}
        items.append((number, named))
        _check_size(name, len(items), len(columns))
    header = list(columns.values())
    return _sheet(name, header, ((n, [item.get(key) for key in header]) for n, item in items))


def _workbook(name: str, data: bytes, column: str | None) -> Sheet:
    try:
        check_unpacked_size(name, data)
        pages = xlsx_pages(name, data)
        tables = {
            title: sheet for title, page in pages.items() if (sheet := _table(name, page, column))
        }
        if len(tables) > 1:
            titles = ", ".join(tables)
            raise Refusal(f"{name} has questions on several sheets ({titles}). Keep one.")
        if tables:
            return tables.popitem()[1]
        filled = [page for page in pages.values() if any(_filled(page()))]
        if len(filled) > 1:
            raise Refusal(
                f"{name} has several sheets, and no column is headed '{column or 'question'}'. "
                "Say which column to ask, by its heading, or keep one sheet.",
                code="column",
            )
        return _headless(name, filled[0]() if filled else (), column)
    except Refusal:
        raise
    except Exception:  # openpyxl raises many kinds on a damaged file
        raise Refusal(f"{name} is damaged, or is not XLSX. Save it again.") from None
