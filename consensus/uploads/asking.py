"""How a table's rows become questions: from one column or a template, perhaps with options."""

import re
from contextlib import suppress

from consensus.base.options import Described
from consensus.base.refusal import Refusal
from consensus.base.schema import Data
from consensus.uploads.headings import as_text
from consensus.uploads.sheets import FORMULA_ERROR, Sheet, quoted, read_cells, read_sheet

_BLANK = re.compile(r"\{\{([^{}\n]*)\}\}")
_EMPTY = "(empty)"  # an option must have some text
_LONGEST_HEADING = 60


class Asking(Data):
    """Columns go by their headings, or by their numbers from 1."""

    column: str | None = None
    template: str | None = None
    truth: str | None = None
    options_from: list[str] = []


class Questions:
    """Each is put together when it is needed, as a template may be far longer than the cells."""

    def __init__(self, sheet: Sheet) -> None:
        self._sheet = sheet
        self._plain = [] if sheet.template else sheet.questions()
        for place in sheet.sent:
            sheet.cells(place)  # refuses a formula that has no result

    def question(self, row: int) -> str:
        if self._plain:
            return self._plain[row]
        cells, parts = self._sheet.rows[row], self._sheet.template
        return "".join(p if isinstance(p, str) else as_text(cells[p]) for p in parts)

    def cells(self, row: int) -> list[str]:
        places = (place for place in self._sheet.sent if place in self._sheet.template)
        return [as_text(self._sheet.rows[row][place]) for place in places]

    def options(self, row: int) -> list[Described]:
        texts = (as_text(self._sheet.rows[row][place]) for place in self._sheet.option_places)
        return [
            Described(name=name, text=text if text.strip() else _EMPTY)
            for name, text in zip(self.option_names, texts, strict=True)
        ]

    @property
    def option_names(self) -> list[str]:
        return [name_of(self._sheet, place) for place in self._sheet.option_places]

    def sizes(self) -> list[int]:
        """Of each row's question and options, in bytes."""
        sheet = self._sheet
        words = sum(len(part.encode()) for part in sheet.template if isinstance(part, str))
        places = [part for part in sheet.template if isinstance(part, int)] + sheet.option_places
        own = [len(question.encode()) for question in self._plain] or [words] * len(sheet.rows)
        return [
            size + sum(len(as_text(cells[place]).encode()) for place in places)
            for size, cells in zip(own, sheet.rows, strict=True)
        ]

    def empty_columns(self, row: int) -> list[str]:
        texts = {p: as_text(self._sheet.rows[row][p]).strip() for p in self._sheet.sent}
        empty = (
            place for place, text in texts.items() if not text or FORMULA_ERROR.fullmatch(text)
        )
        return [name_of(self._sheet, place) for place in empty]

    def contents(self) -> object:
        """All that tells these questions from others."""
        sheet = self._sheet
        if not sheet.sent:
            return self._plain
        words = [p if isinstance(p, str) else sheet.sent.index(p) for p in sheet.template]
        return self._plain, words, [[as_text(row[p]) for p in sheet.sent] for row in sheet.rows]


def name_of(sheet: Sheet, place: int) -> str:
    return sheet.columns[place] or f"column {place + 1}"


def read_table(name: str, data: bytes, asking: Asking) -> Sheet:
    parts = _BLANK.split(asking.template or "")
    blanks = [blank.strip() for blank in parts[1::2]]
    if not asking.template:
        sheet = read_sheet(name, data, asking.column)
    elif asking.column:
        raise Refusal("Give a column to ask or a template, but not both.")
    elif "{{" in "".join(parts[::2]) and not blanks:
        raise Refusal("The template has {{ with no }} to close it. Write a column as {{name}}.")
    elif not (blanks or asking.options_from):
        raise Refusal(
            "The template names no column, so every row would get the same question. Put a "
            "column's heading in double braces, as in {{heading}}."
        )
    else:
        sheet = _headed_by(name, data, (blanks or asking.options_from)[0])
        sheet.template = [
            _place(sheet, part.strip(), "the template") if index % 2 else part
            for index, part in enumerate(parts)
        ]
    sheet.option_places = [_place(sheet, column, "an option") for column in asking.options_from]
    if asking.truth:
        place = _place(sheet, asking.truth, "the truth")
        if place in (*sheet.sent, *sheet.chosen.values()):
            raise Refusal(
                f"“{asking.truth}” can't be the truth, since the seats would be shown it."
            )
        sheet.chosen["truth"] = place
    return sheet


def first_look(name: str, data: bytes) -> Sheet:
    """For someone who has yet to choose a column. A row of short, distinct words is its header."""
    with suppress(Refusal):
        return read_sheet(name, data)
    sheet = read_cells(name, data, "1")
    if not all(map(str.isdecimal, sheet.columns)):
        return sheet
    top = [[as_text(cell).strip() for cell in row] for row in sheet.rows[:30]]
    first = max(top, key=lambda row: sum(map(bool, row)))
    words = [cell for cell in first if cell]
    is_plain = all(
        len(w) <= _LONGEST_HEADING and re.match(r"[^\W\d].*[^.?!]$|[^\W\d]$", w) for w in words
    )
    return read_cells(name, data, words[0]) if is_plain and len({*words}) == len(words) else sheet


def _headed_by(name: str, data: bytes, column: str) -> Sheet:
    try:
        return read_cells(name, data, column or None)
    except Refusal as refusal:
        if refusal.code != "column":
            raise
        return first_look(name, data)  # so that its real columns can be named


def _place(sheet: Sheet, column: str, use: str) -> int:
    found = sheet.places_of(column) if column else []
    if len(found) > 1:
        raise Refusal(f"{sheet.name} has two columns called “{column}”. Rename one.")
    if not found:
        raise Refusal(
            f"{sheet.name} has no column “{column[:80]}” for {use}. Its columns are "
            f"{quoted(sheet.columns)}."
        )
    return found[0]
