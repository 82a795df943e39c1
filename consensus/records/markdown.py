"""A record as Markdown. What users and models wrote stays text: no HTML, links or images."""

import re
from datetime import UTC, datetime
from functools import cache
from importlib.resources import files
from urllib.parse import quote

import jinja2

from consensus.base.text import printable
from consensus.reading.ranking import labels
from consensus.records.record import Record

_ACTIVE = re.compile(r"<(?=[A-Za-z/!?])|\](?=[(:\[])")


def to_markdown(record: Record) -> str:
    seats = record.council.everyone
    text = _template().render(
        record=record,
        names=record.council.names,
        labels={
            seat.id: f"{seat.title} ({seat.model})" if seat.title and not record.veiled else seat.id
            for seat in seats
        },
        letters=labels(len(seats)),
        reweighed=_reweighed(record),
    )
    return re.sub(r"\n{3,}", "\n\n", text).strip() + "\n"


def _reweighed(record: Record) -> list[str]:
    """A recount keeps the run's own weights in its council."""
    own = record.council.weights
    return [
        f"{each.label} at {each.weight:g} (was {own[each.provider]:g})"
        for each in record.providers
        if each.weight != own[each.provider]
    ]


def _inert(text: str) -> str:
    return _ACTIVE.sub(lambda found: f"&#{ord(found[0])};", text)


def _inline(text: object) -> str:
    return _inert(" ".join(printable(str(text or "")).split())).replace("|", "&#124;")


def _quoted(text: str) -> str:
    """Inside a quotation, a heading or an unclosed fence can't reach the rest of the report."""
    from markdown_it import MarkdownIt  # the first page does not wait for it

    lines = printable(text).expandtabs(4).split("\n")
    fences = (
        token.map
        for token in MarkdownIt("zero").enable("fence").parse("\n".join(lines))
        if token.type == "fence"
    )
    code = {
        n for span in fences if span and not lines[span[0]].startswith(" ") for n in range(*span)
    }
    return "\n".join(f"> {line if n in code else _inert(line)}" for n, line in enumerate(lines))


@cache
def _template() -> jinja2.Template:
    environment = jinja2.Environment(trim_blocks=True, lstrip_blocks=True)  # noqa: S701
    environment.filters |= {
        "inline": _inline,
        "quoted": _quoted,
        "url": lambda url: quote(url, safe=":/?#&=%+,;@~"),
        "when": lambda at: f"{datetime.fromtimestamp(at, UTC):%Y-%m-%d %H:%M} UTC",
    }
    return environment.from_string(
        files(__package__).joinpath("report.md.jinja").read_text("utf-8")
    )
