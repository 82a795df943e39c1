"""Draws a run in the terminal: the live tree, and then its result."""

from collections.abc import Iterator

import click
from rich.console import Console, Group, RenderableType
from rich.live import Live
from rich.padding import Padding
from rich.text import Text
from rich.tree import Tree

from consensus.base.text import dollars, printable
from consensus.cli import deliberation
from consensus.cli.drawing import grounded, line, look_of, marked
from consensus.engine import Engine
from consensus.engine.prices import Prices
from consensus.forms import AUTO
from consensus.reading.numbers import written
from consensus.records.describe import record_of
from consensus.records.record import Record, SeatRecord
from consensus.records.watch import watch
from consensus.runs.brief import sitting_out
from consensus.seating.draft import Draft

_TAIL = 60
_CHAIR_LINES = 8
_OFFERS = {
    "ground": "Look the claims up online with `consensus ground --run {id} --online`.",
    "research": "Some seats could not know. Ask again with --research to let them search.",
    "council": "A council can answer this. Ask again with --mode council.",
    "harder": "Not every seat agrees. To have them think harder, ask again with --effort high.",
    "pick": "Choose without knowing who wrote them: consensus pick {id} LETTER",
}


def follow(engine: Engine, run_id: str) -> Record:
    """Shows the live tree on standard error, if that is a terminal. Ctrl+C stops the run."""
    console = Console(stderr=True)
    try:
        if console.is_terminal:
            with Live(console=console, transient=True, refresh_per_second=12) as live:
                for frame in watch(run_id, engine.follow(run_id)):
                    live.update(_live(record_of(frame.state), console))
        else:
            engine.wait(run_id)
    except KeyboardInterrupt:
        engine.cancel(run_id)
    return engine.record(run_id)


def print_result(record: Record, prices: Prices | None = None, *, answers: bool = True) -> None:
    console = Console()
    caveat = [line(record.caveat, "yellow")] if record.caveat else []
    console.print(Group(*caveat, line(record.question[:300], "bold")))
    if record.understood:
        console.print(line(f"Understood as {record.understood}. --form changes that.", "dim"))
    if record.form != AUTO:
        console.print(Group(_tree(record), ""))
    if record.form:
        console.print(Group(*_verdict(record)))
    else:
        parts = deliberation.parts(record, console.width, answers=answers)
        console.print(Group(*parts, line(record.sentence)))
    console.print(Group(*_footnotes(record, prices)))


def print_preview(draft: Draft, *, as_json: bool) -> None:
    council, estimate = draft.brief.council, draft.brief.estimate
    if as_json:
        click.echo(
            draft.brief.model_dump_json(indent=2, include={"council", "unseated", "estimate"})
        )
    elif estimate and council.seats:
        for seat in council.everyone:
            notes = [seat.provider]
            if council.form:
                notes.append(f"weight {council.weights[seat.provider]:g}")
            if council.research and not seat.searches:
                notes.append("can't search")
            title = f"{seat.title}: " if seat.title else ""
            click.echo(printable(f"{title}{seat.model}  ({', '.join(notes)})"))
        if sentence := sitting_out(draft.brief.unseated):
            click.echo(printable(sentence))
        if estimate.calls:
            click.echo(estimate.sentence)
    if draft.refusal:
        raise draft.refusal


def _live(record: Record, console: Console) -> Group:
    chair = record.chairing
    drafts = [
        c.text for c in record.calls if chair and (c.stage, c.seat) == (chair.stage, chair.seat)
    ]
    writing = line("".join(drafts[-1:])[-2000:]).wrap(console, console.width)[-_CHAIR_LINES:]
    return Group(_tree(record, live=True), line(record.sentence, "dim"), *writing)


def _tree(record: Record, *, live: bool = False) -> Tree:
    rounds = f"  (round {len(record.rounds)})" if len(record.rounds) > 1 else ""
    tree = Tree(marked(record.rounds[-1].tone, record.headline + rounds, "bold"), guide_style="dim")
    for provider in record.providers:
        branch = tree
        if record.form:
            label = marked(provider.tone or ("TIE" if provider.parts else None), provider.label)
            branch = tree.add(label.append(f"  {provider.rank}, weight {provider.weight:g}", "dim"))
        for seat in record.seats:
            if seat.provider == provider.provider:
                branch.add(_seat(seat, record, live=live))
    return tree


def _seat(seat: SeatRecord, record: Record, *, live: bool) -> RenderableType:
    state = seat.tone or ("running" if seat.busy_with else seat.status)
    shown = marked(state, seat.name)
    shown.append(printable(f"  {seat.standing}"), look_of(state)[1])
    notes = [
        seat.title and not record.veiled and seat.model,
        seat.range and " to ".join(map(written, seat.range)),
        seat.confidence is not None and f"{seat.confidence:.0%} sure",
        record.council.research and not seat.searches and not record.veiled and "can't search",
        seat.cost_usd and ("about " if seat.cost_estimated else "") + dollars(seat.cost_usd),
        seat.id in record.unpriced and "outside the budget",
    ]
    shown.append(printable("".join(f" · {note}" for note in notes if note)), "dim")
    if live:
        tail = (seat.text or seat.thinking)[-_TAIL:] if seat.status == "running" else ""
        shown.append("  " + printable(" ".join(tail.split())), "dim italic")
        shown.no_wrap, shown.overflow = True, "ellipsis"
        return shown
    details = [line(seat.reason, "dim")] if seat.reason else []
    details += [grounded(found) for found in record.grounding if found.claim == seat.summary]
    details += [line(note, "yellow") for note in seat.notes]
    details += [line(seat.error.message, "magenta")] if seat.error else []
    for quote in seat.quotes:
        mark, style = ("Found", "dim") if quote.found else ("Not found in the documents", "red")
        details.append(line(f"{mark}: “{quote.text}”", style))
    return Group(shown, *(Padding(detail, (0, 0, 0, 2), expand=False) for detail in details))


def _verdict(record: Record) -> Iterator[Text]:
    verdict = marked(record.rounds[-1].tone, record.gist or record.headline, "bold")
    yield verdict.append(f"  {printable(record.sentence)}")
    for word, reason in (("Because", record.because), ("Against", record.against)):
        if reason:
            author = line(f" ({record.council.names[reason.seat]})", "dim")
            yield Text.assemble((f"{word}: ", "bold"), line(reason.text), author)
    if len(record.rounds) > 1:
        first = record.rounds[0]
        yield line(f"The first, independent verdict: {first.headline}. {first.sentence}")
    for finding in (record.fragility, record.earned):
        if finding:
            yield line(finding.sentence)
    if (wording := record.wording) and wording.sentence:
        yield line(f"Wording check: “{wording.opposite}” {wording.sentence}")
        for seat in wording.seats:
            if seat.both_ways or seat.error:
                flaw = seat.error.message if seat.error else f"{seat.vote} both ways"
                yield line(f"  {seat.id}: {flaw}", "yellow")


def _footnotes(record: Record, prices: Prices | None) -> Iterator[Text]:
    if record.status != "finished":
        yield line(f"This run is {record.status}. {record.error or ''}", "yellow")
    for source in record.sources:
        yield line(f"Source: {source.title or ''} {source.url}", "dim")
    for warning in filter(None, [record.unseated_sentence, record.warning]):
        yield line(warning, "yellow")
    for offer in record.offers:
        if offer in _OFFERS and (offer != "ground" or record.grounding):
            price = getattr(prices, offer, None)
            words = _OFFERS[offer].format(id=record.id)
            yield line(f"{words} {price.sentence}." if price and price.calls else words, "cyan")
    missing = any(seat.status in ("failed", "cancelled") for seat in record.seats)
    if missing or record.failures or record.status in ("cancelled", "interrupted"):
        yield line(f"Ask again only what is missing: consensus resume {record.id}", "cyan")
    yield line(f"{record.cost_sentence} Run {record.id}.".strip(), "dim")
