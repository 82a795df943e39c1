"""A file of questions: CSV, TSV, XLSX, JSON Lines or one a line."""

import io
import json
import re
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain, islice
from pathlib import PurePath
from typing import Any

from consensus.refusal import MOST_ROWS, Refusal, check_file_size
from consensus.schema import Data
from consensus.text import decode
from consensus.uploads.delimited import delimited
from consensus.uploads.documents import OLD_OFFICE, check_unpacked_size
from consensus.uploads.xlsx_cells import Line, Uncalculated, xlsx_pages

QUESTION = ("question", "prompt", "claim", "statement", "text")
_HEADER_WITHIN = 30
_MOST_COLUMNS = 500
_MOST_CELLS = 5_000_000
# With the words that spreadsheets write in German, French, Spanish, Italian and Dutch.
_TRUE = ("true", "t", "yes", "y", "1", "agree", "wahr", "vrai", "verdadero", "vero", "waar")
_FALSE = ("false", "f", "no", "n", "0", "disagree", "falsch", "faux", "falso", "onwaar")
_UNKNOWN = ("", "-", "?", "na", "n/a", "#n/a", "null", "unknown")
_FORMULA_ERROR = re.compile(r"#(?:N/A|[A-Z/0]+[!?])")
_NOT_JSON = re.compile(r"^(?:```|//|#).*", re.MULTILINE)
_NOT_A_ROW = re.compile(r"```\w*|(?:grand )?totals?:?", re.IGNORECASE)


class Sheet(Data):
    name: str
    columns: list[str]
    rows: list[list[Any]]
    lines: list[int]  # where each row is in the file

    def column(self, *names: str) -> list[str]:
        """The first of these columns that is there, as text. Without one, its cells are empty."""
        headings = [_heading(column) for column in self.columns]
        name = next((name for name in names if name in headings), None)
        if name and headings.count(name) > 1:
            raise Refusal(f"{self.name} has two columns called '{name}'. Rename one.")
        cells = [row[headings.index(name)] if name else None for row in self.rows]
        if formula := next((cell for cell in cells if isinstance(cell, Uncalculated)), None):
            raise Refusal(
                f"{self.name}, cell {formula.cell}, is a formula with no saved result. "
                "Open the file in a spreadsheet program and save it."
            )
        return [as_text(cell).strip() for cell in cells]

    def has(self, *names: str) -> int:
        return sum(_heading(column) in names for column in self.columns)

    def questions(self) -> list[str]:
        questions = self.column(*QUESTION)
        if all(question.isdigit() for question in questions) and self.has(*QUESTION) > 1:
            raise Refusal(
                f"{self.name} has several columns that could be the question. Rename one."
            )
        for line, question in zip(self.lines, questions, strict=True):
            if not question or _FORMULA_ERROR.fullmatch(question):
                fault = f"the error {question} for a question" if question else "no question"
                raise Refusal(f"{self.name}, row {line}, has {fault}. Fill it in, or delete it.")
        return questions


def read_sheet(name: str, data: bytes) -> Sheet:
    check_file_size(name, data)
    suffix = PurePath(name).suffix.lower()
    if data.startswith(OLD_OFFICE):
        raise Refusal(f"{name} is an old Excel file, or has a password. Save it as XLSX or CSV.")
    if data.startswith(b"PK\x03\x04") or suffix == ".xlsx":
        return _workbook(name, data)
    text = decode(data, name)
    if suffix in (".jsonl", ".ndjson", ".json") or text.lstrip().startswith('{"'):
        return _objects(name, text)
    first = re.split(r"[,;\t|]", text.lstrip()[:2000].partition("\n")[0])
    tabbed = (line.split("\t") for line in text[:20_000].split("\n")[:_HEADER_WITHIN])
    if suffix in (".csv", ".tsv") or any(
        len(row) > 1 and _is_header(row) for row in (first, *tabbed)
    ):
        rows = partial(delimited, name, text, _is_header)
        return _table(name, rows()) or _headless(name, rows())
    lines = ((number, [line]) for number, line in enumerate(io.StringIO(text), 1))
    return _headless(name, islice(_filled(lines), _is_header(first), None))


def json_lines(name: str, text: str) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each object with its line. One JSON array of objects is taken too."""
    text = _NOT_JSON.sub("", text)
    whole = text.lstrip().startswith("[")
    for number, line in enumerate([text] if whole else io.StringIO(text), 1):
        try:
            found = json.loads(line) if line.strip() else []
            if "\\ud" in line.lower():
                json.dumps(found, ensure_ascii=False).encode()
        except UnicodeError:
            raise Refusal(f"{name}, line {number}, holds half of a character. Mend it.") from None
        except (ValueError, RecursionError) as error:
            where = getattr(error, "lineno", 1) if whole else number
            why = getattr(error, "msg", "it is nested too deeply")
            raise Refusal(f"{name}, line {where}, is not valid JSON: {why}.") from None
        for place, item in enumerate(found if isinstance(found, list) else [found], number):
            if not isinstance(item, dict):
                raise Refusal(f"{name}, line {place}, is not a JSON object.")
            yield place, item


def truth_of(text: str, where: str) -> bool | None:
    word = text.strip().casefold().removesuffix(".0")
    if word not in (*_TRUE, *_FALSE, *_UNKNOWN):
        raise Refusal(f"{where}: “{text[:40]}” is not a truth. Write true or false, or nothing.")
    return None if word in _UNKNOWN else word in _TRUE


def as_text(cell: Any) -> str:
    if isinstance(cell, str) or cell is None:
        return cell or ""
    return json.dumps(cell, ensure_ascii=False)


def _heading(cell: Any) -> str:
    return re.sub(r"[^\w#]+|_", " ", as_text(cell)[:100].casefold()).strip().removesuffix("s")


def _names_a_question(cells: Iterable[Any]) -> bool:
    return any(_heading(cell) in QUESTION for cell in cells)


def _is_header(cells: list[Any]) -> bool:
    """Not a sentence such as "Is this a fact, claim, or guess?", split at its commas."""
    if not _names_a_question(cells):
        return False
    return len(as_text(cells[0]).split()) < 3 or not as_text(cells[-1]).endswith(("?", "."))


def _filled(lines: Iterable[Line]) -> Iterator[Line]:
    for number, cells in lines:
        while cells and not as_text(cells[-1]).strip():
            cells.pop()
        if not cells:
            continue
        marked = _NOT_A_ROW.fullmatch(as_text(cells[0]).strip())
        if not marked or any(letter.isalpha() for cell in cells[1:] for letter in as_text(cell)):
            yield number, cells


def _table(name: str, lines: Iterable[Line]) -> Sheet | None:
    """The header is the first row that names a question column; a title may stand above it."""
    rest = _filled(lines)
    top = list(islice(rest, _HEADER_WITHIN))
    headers = [i for i, (_, row) in enumerate(top) if _is_header(row)]
    if not headers:
        return None
    at = headers[0]
    if len(headers) > 1:  # the first may be a title, such as "Questions" or "Questions, May"
        first, second = top[at][1], top[headers[1]][1]
        stacked = any(
            all(_heading(c) in QUESTION for c in pair) for pair in zip(first, second, strict=False)
        )
        if len(first) == 1:
            at = headers[1] if len(second) > 1 or headers[1] == at + 1 else at
        elif stacked and list(map(_heading, first)) != list(map(_heading, second)):
            at = headers[1] if headers[1] == at + 1 else at
    header = [as_text(cell).strip() for cell in top[at][1]]
    body = (line for line in chain(top[at + 1 :], rest) if line[1] != top[at][1])
    return _sheet(name, header, body)


def _headless(name: str, lines: Iterable[Line]) -> Sheet:
    def alone(line: Line) -> Line:
        if len(line[1]) > 1:
            raise Refusal(
                f"{name} has several columns, and none is headed 'question'. Add that heading, "
                "or save one question a line as .txt."
            )
        cell = line[1][0]
        return line[0], [cell if isinstance(cell, Uncalculated) else as_text(cell).strip()]

    return _sheet(name, ["question"], map(alone, _filled(lines)))


def _sheet(name: str, columns: list[str], lines: Iterable[Line]) -> Sheet:
    sheet = Sheet(name=name, columns=columns, rows=[], lines=[])
    for number, cells in lines:
        if len(cells) > len(columns):
            raise Refusal(
                f"{name}, row {number}, has more cells than the header. Give each column a "
                "heading, and put a question that holds the separator in double quotes."
            )
        sheet.rows.append(cells + [None] * (len(columns) - len(cells)))
        sheet.lines.append(number)
        _check_size(name, len(sheet.rows), len(columns))
    if not sheet.rows:
        raise Refusal(f"{name} holds no questions.")
    return sheet


def _check_size(name: str, rows: int, columns: int) -> None:
    limits = {"rows": MOST_ROWS, "columns": _MOST_COLUMNS, "cells": _MOST_CELLS}
    for (noun, most), size in zip(limits.items(), (rows, columns, rows * columns), strict=True):
        if size > most:
            raise Refusal(f"{name} has more than {most:,} {noun}, which is the limit.", 413)


def _objects(name: str, text: str) -> Sheet:
    columns: dict[str, str] = {}
    items = []
    for number, item in json_lines(name, text):
        named = {columns.setdefault(key.casefold(), key): value for key, value in item.items()}
        items.append((number, named))
        _check_size(name, len(items), len(columns))
    if items and not _names_a_question(columns):
        raise Refusal(f'{name} has no "question" field. Add one to each line.')
    header = list(columns.values())
    return _sheet(name, header, ((n, [item.get(key) for key in header]) for n, item in items))


def _workbook(name: str, data: bytes) -> Sheet:
    try:
        check_unpacked_size(name, data)
        pages = xlsx_pages(name, data)
        tables = {
            title: sheet for title, lines in pages.items() if (sheet := _table(name, lines()))
        }
        if len(tables) > 1:
            titles = ", ".join(tables)
            raise Refusal(f"{name} has questions on several sheets ({titles}). Keep one.")
        filled = [title for title, lines in pages.items() if not tables and any(_filled(lines()))]
        if len(filled) > 1:
            raise Refusal(
                f"{name} has several sheets, and no column is headed 'question'. "
                "Give the column of questions that heading, or 'claim'."
            )
        return next(iter(tables.values()), None) or _headless(
            name, pages[filled[0]]() if filled else ()
        )
    except Refusal:
        raise
    except Exception as error:  # openpyxl raises many kinds on a damaged file
        cause = type(error).__name__
        raise Refusal(f"{name} is damaged, or is not XLSX ({cause}). Save it again.") from None
