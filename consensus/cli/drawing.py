"""Parts for the terminal. All text goes in as Text, so none of it is read as markup."""

from collections.abc import Callable, Iterable, Sequence

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from consensus.base.text import printable
from consensus.counting.intervals import Rate
from consensus.forms import FORMS
from consensus.reading.finding import Finding

_LOOKS = {
    "good": ("✓", "green"),
    "bad": ("✗", "red"),
    "mixed": ("◐", "yellow"),
    "TIE": ("=", "yellow"),
    "estimate": ("◆", "blue"),
    "ABSTAIN": ("\u2013", "dim"),
    "NO_QUORUM": ("∅", "magenta"),
    "failed": ("!", "magenta"),
    "running": ("●", "cyan"),
    "done": ("●", "blue"),
}
_OPTION_COLOURS = ("blue", "dark_orange", "cyan", "magenta", "green", "yellow", "red")
_TONES = {"supported": "good", "contradicted": "bad"}
_TONES |= {vote: tone for form in FORMS.values() for vote, tone in form.tones.items()}


def look_of(state: str) -> tuple[str, str]:
    """Its sign and its colour."""
    if state.startswith("option:"):
        _, place, mark = state.split(":")
        return f"({mark})", _OPTION_COLOURS[int(place) % len(_OPTION_COLOURS)]
    return _LOOKS.get(_TONES.get(state, state), ("○", "dim"))


def line(text: str, style: str = "") -> Text:
    return Text(printable(text), style)


def marked(state: str | None, label: str, emphasis: str = "") -> Text:
    sign, colour = look_of(state or "")
    return Text.assemble(
        (printable(f"{sign} "), colour), (printable(label), emphasis and f"{emphasis} {colour}")
    )


def grounded(finding: Finding) -> Text:
    quote = f"{finding.source}: {finding.passage} {finding.url or ''}" if finding.source else ""
    return marked(finding.verdict, f"{finding.verdict.title()}. {quote or finding.note}".strip())


def table(header: Sequence[str], rows: Iterable[Sequence[str | Text]]) -> Table:
    made = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    for index, heading in enumerate(header):
        made.add_column(line(heading), overflow="fold", no_wrap=index == 0)
    for row in rows:
        made.add_row(*(line(cell) if isinstance(cell, str) else cell for cell in row))
    return made


def print_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    Console().print(table(header, rows))


def figure(value: float | None, form: Callable[[float], str]) -> str:
    return "?" if value is None else form(value)


def share(rate: Rate) -> str:
    return "-" if rate.rate is None else f"{rate.rate:.0%} ({rate.low:.0%}-{rate.high:.0%})"
