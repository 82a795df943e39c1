"""The result of a council, board, desk or parallel run, in the terminal."""

from collections.abc import Iterator

from rich.console import Group, RenderableType
from rich.panel import Panel
from rich.rule import Rule
from rich.table import Table
from rich.text import Text

from consensus.cli.drawing import grounded, line, table
from consensus.cli.prose import prose
from consensus.modes.desk.schema import Claim
from consensus.records.record import Record, SeatRecord

_CARD_WIDTH = 48
_STYLES = {"confident_split": "bold red", "split": "yellow", "some": "dim"}


def parts(record: Record, width: int, *, answers: bool) -> Iterator[RenderableType]:
    names = record.council.names
    chosen = [s for s in record.seats if record.judgement and s.id == record.judgement.seat]
    if answers and not record.synthesis:
        yield _cards(chosen or [seat for seat in record.seats if seat.text], width)
    if record.claims:
        yield from _grid(record, names)
    yield from _ranking(record, names)
    if record.chairing and record.synthesis:
        by = f"{'stand-in ' if record.chairing.stand_in else ''}chair: {record.chairing.model}"
        yield Rule(line(f"{record.chairing.heading} ({by})"), style="dim")
        yield prose(record.synthesis.removeprefix(record.caveat or ""))
        yield Rule(style="dim")
    for sentence in (
        record.claims_note,
        record.gate and record.gate.sentence,
        record.judgement and record.judgement.sentence,
    ):
        if sentence:
            yield line(sentence)
    for failure in record.failures:
        if failure.stage != "answer":  # those are in the tree
            yield line(
                f"{names[failure.seat]}, {failure.stage}: {failure.error.message}", "magenta"
            )


def _cards(seats: list[SeatRecord], width: int) -> Table:
    across = max(1, min(len(seats), width // _CARD_WIDTH))
    cards = Table.grid(expand=True)
    for _ in range(across):
        cards.add_column(ratio=1)
    panels = [Panel(prose(seat.text), title=line(seat.name), border_style="dim") for seat in seats]
    for start in range(0, len(panels), across):
        cards.add_row(*panels[start : start + across])
    return cards


def _ranking(record: Record, names: dict[str, str]) -> Iterator[RenderableType]:
    if record.ranking_note:
        yield line(record.ranking_note)
    if not record.ranking:
        return
    ballots = {
        review.seat: " > ".join(" = ".join(map(names.__getitem__, tier)) for tier in review.tiers)
        + (" (after the chair began)" if review.late and review.tiers else "")
        for review in record.reviews
    }
    yield table(
        ["Place", "Answer", "Score", "How it ranked the others"],
        (
            [r.label, names[r.seat], f"{r.score:.2f}", ballots.get(r.seat, "")]
            for r in record.ranking
        ),
    )
    if record.chair_ranking is not None:
        saw = ", ".join(f"{names[r.seat]} {r.score:.2f}" for r in record.chair_ranking)
        yield line(f"The chair saw an earlier ranking: {saw}.", "dim")


def _grid(record: Record, names: dict[str, str]) -> Iterator[RenderableType]:
    seats = [seat.id for seat in record.seats if seat.status == "done"]
    yield table(
        ["", "Claim", *(names[seat] for seat in seats), "Check"],
        (_row(claim, seats) for claim in record.claims),
    )
    for claim in record.claims:
        details = [
            line(f"  {names[position.seat]} {position.stance}: “{position.passage}”")
            for position in claim.positions
            if "split" in claim.standing
        ]
        if claim.grounding and (claim.grounding.source or "failed" in (claim.grounding.note or "")):
            details.append(Text("  ") + grounded(claim.grounding))
        if details:
            yield Group("", line(claim.text, "bold"), *details)
    yield ""


def _row(claim: Claim, seats: list[str]) -> list[str | Text]:
    stances = {
        p.seat: line("yes", "green") if p.stance == "asserts" else line("no", "red")
        for p in claim.positions
    }
    check = claim.grounding.verdict if claim.grounding else "unchecked"
    cells = (stances.get(seat, line("·", "dim")) for seat in seats)
    return [line(claim.label, _STYLES.get(claim.standing, "green")), claim.text, *cells, check]
