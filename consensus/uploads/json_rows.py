"""The rows of a JSON or JSON Lines file."""

import json
import re
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

from consensus.base.refusal import Refusal
from consensus.base.text import listed
from consensus.uploads.headings import heads_the_question

Row = tuple[int, dict[str, Any]]
_NOT_JSON = re.compile(r"^(?:```|//|#).*", re.MULTILINE)
_VALUE_STARTS = re.compile(r"[^\s,]")
_DEEPEST_WRAPPING = 3
_decoder = json.JSONDecoder(parse_constant=lambda _: None)  # NaN is how pandas writes a blank


def json_lines(name: str, text: str) -> Iterator[Row]:
    """Each object with its line. A JSON array of objects is taken too."""
    return _objects(name, _values(name, text))


def table_rows(name: str, text: str, column: str | None) -> Iterator[Row]:
    """Like `json_lines`, but a file of one value may hold its table anywhere inside."""
    values = _values(name, text)
    first = list(islice(values, 2))
    if len(first) == 1:
        first = [(1, _unwrapped(name, first[0][1], column))]
    return _objects(name, chain(first, values))


def _values(name: str, text: str) -> Iterator[tuple[int, Any]]:
    text = _NOT_JSON.sub("", text)
    line, start, end = 1, 0, 0
    while found := _VALUE_STARTS.search(text, end):
        line += text.count("\n", start, found.start())
        start = found.start()
        try:
            value, end = _decoder.raw_decode(text, start)
            if "\\ud" in text[start:end].lower():
                json.dumps(value, ensure_ascii=False).encode()
        except UnicodeError:
            raise Refusal(f"{name}, line {line}, holds half of a character. Mend it.") from None
        except (ValueError, RecursionError) as error:
            line += text[start : getattr(error, "pos", start)].rstrip().count("\n")
            raise Refusal(
                f"{name} is not valid JSON at line {line}. Check its quotes, commas and brackets."
            ) from None
        yield line, value


def _objects(name: str, values: Iterator[tuple[int, Any]]) -> Iterator[Row]:
    for line, value in values:
        for place, item in enumerate(value if isinstance(value, list) else [value], line):
            if not isinstance(item, dict):
                raise Refusal(f"{name}, row {place}, is not a JSON object.")
            yield place, item


def _unwrapped(name: str, whole: Any, column: str | None) -> Any:
    if isinstance(whole, list) and all(isinstance(item, str) for item in whole):
        return [{"question": item} for item in whole]
    if not isinstance(whole, dict) or _asks(whole, column):
        return whole
    tables = dict(_tables_in(whole, column))
    asking = {path: rows for path, rows in tables.items() if _asks(rows[0], column)}
    if len(found := asking or tables) > 1:
        paths = listed([f"“{path}”" for path in islice(found, 5)])
        raise Refusal(f"{name} holds several lists of rows, such as {paths}. Keep one.")
    return next(iter(found.values()), whole)


def _asks(row: dict[str, Any], column: str | None) -> bool:
    return any(
        isinstance(cell, str) and heads_the_question(key, column) for key, cell in row.items()
    )


def _tables_in(
    whole: dict[str, Any], column: str | None, path: tuple[str, ...] = ()
) -> Iterator[tuple[str, list[dict[str, Any]]]]:
    """Lists of objects, and the other ways in which programs write a table."""
    if rows := _by_id(whole, column) or _by_column(whole, column):
        yield ".".join(path), rows
        return
    for key, value in whole.items():
        if isinstance(value, list) and value and all(isinstance(row, dict) for row in value):
            yield ".".join([*path, key]), value
        elif isinstance(value, dict) and len(path) < _DEEPEST_WRAPPING:
            yield from _tables_in(value, column, (*path, key))


def _by_id(whole: dict[str, Any], column: str | None) -> list[dict[str, Any]]:
    """{"q1": {"question": …}, "q2": …}"""
    if all(isinstance(row, dict) and _asks(row, column) for row in whole.values()):
        return [{"id": key} | row for key, row in whole.items()]
    return []


def _by_column(whole: dict[str, Any], column: str | None) -> list[dict[str, Any]]:
    """{"question": […], "truth": […]}, or as pandas writes it, {"question": {"0": …}}."""
    columns = {
        key: dict(enumerate(cells)) if isinstance(cells, list) else cells
        for key, cells in whole.items()
        if isinstance(cells, list | dict)
    }
    asked = next((cells for key, cells in columns.items() if heads_the_question(key, column)), {})
    if not all(isinstance(cell, str | None) for cell in asked.values()):
        return []
    alike = {key: cells for key, cells in columns.items() if cells.keys() == asked.keys()}
    return [{key: cells[place] for key, cells in alike.items()} for place in asked]
