"""A model's Markdown in the terminal, with no word or sign lost."""

import re
from itertools import pairwise
from typing import ClassVar

from markdown_it import MarkdownIt
from markdown_it.rules_core import StateCore
from markdown_it.rules_inline import StateInline
from rich.cells import cell_len
from rich.console import Console, ConsoleOptions, RenderResult
from rich.markdown import Markdown, MarkdownElement, TableElement
from rich.text import Text

from consensus.base.text import printable

_LINE_BREAK = re.compile(r"</?br\s*/?>", re.IGNORECASE)
_BAR = re.compile(r"(?<!\\)\|")
_TIMES = re.compile(r"(?<=[a-z\d)])(?:\*(?=[a-z\d(])|\*\*(?=[\d(]))", re.IGNORECASE)
_NARROWEST_WRAPPED = 14
_GUTTER = 3


def prose(text: str) -> Markdown:
    """Tags, entities, references and TeX's backslashes stay as typed: each would be dropped."""
    parser = MarkdownIt(options_update={"html": False}).enable("table")
    parser.disable(["entity", "image", "reference", "escape"])
    parser.inline.ruler.before("emphasis", "times", _times)
    parser.core.ruler.after("block", "spare cells", _keep_spare_cells)
    parser.core.ruler.push("line breaks", _break_lines_in_cells)
    shown = _Prose("", hyperlinks=False)
    shown.parsed = parser.parse(printable(text))
    return shown


class _Table(TableElement):
    """Where rich would cut its words short, each row is listed under the headings."""

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        assert self.header and self.header.row
        rows = [self.header.row, *(self.body.rows if self.body else [])]
        headings, *body = cells = [[cell.content for cell in row.cells] for row in rows]
        words = (word for row in cells for cell in row for word in cell.plain.split())
        wrapped = max([_NARROWEST_WRAPPED, *map(cell_len, words)])
        widths = (max(cell.cell_len for cell in column) for column in zip(*cells, strict=True))
        if sum(min(width, wrapped) + _GUTTER for width in widths) <= options.max_width:
            yield from super().__rich_console__(console, options)
            return
        for row in body or [[Text()] * len(headings)]:
            for heading, cell in zip(headings, row, strict=True):
                yield Text.assemble((f"{heading.plain}: " if heading else "", "bold"), cell)
            yield Text()


class _Prose(Markdown):
    elements: ClassVar[dict[str, type[MarkdownElement]]] = Markdown.elements | {
        "table_open": _Table
    }


def _times(state: StateInline, silent: bool) -> bool:
    """The asterisks of 2*3*4 are no emphasis."""
    if not (sign := _TIMES.match(state.src, state.pos, state.posMax)):
        return False
    state.pending += "" if silent else sign[0]
    state.pos = sign.end()
    return True


def _keep_spare_cells(state: StateCore) -> None:
    """Markdown drops the cells that a row has beyond its header's. They join its last."""
    lines, start = state.src.split("\n"), 0
    for index, token in enumerate(state.tokens):
        if token.type == "tr_open":
            start = index
        elif token.type == "tr_close" and (place := state.tokens[start].map):
            cells = [cell for cell in state.tokens[start:index] if cell.type == "inline"]
            written = _BAR.split(lines[place[0]].strip("> \t").removeprefix("|").removesuffix("|"))
            if len(written) > len(cells):
                cells[-1].content = "|".join(written[len(cells) - 1 :]).strip()


def _break_lines_in_cells(state: StateCore) -> None:
    for opening, cell in pairwise(state.tokens):
        if opening.type in ("th_open", "td_open"):
            for part in cell.children or ():
                if part.type == "text":
                    part.content = _LINE_BREAK.sub("\n", part.content)
