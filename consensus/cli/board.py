"""`consensus board`."""

from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from consensus.base import atomic_write
from consensus.base.refusal import Refusal, refusing_invalid
from consensus.cli import attachments
from consensus.cli import session as shared
from consensus.cli.ask import hold
from consensus.cli.inputs import build_request
from consensus.cli.session import Session, pass_session

if TYPE_CHECKING:
    from consensus.library import Library
    from consensus.records.record import Record
    from consensus.requests.schema import Ask


@click.command(cls=attachments.TakesFiles)
@click.option("--idea", metavar="TEXT", help="Left out, it is asked for.")
@click.option(
    "--config",
    "council",
    metavar="FILE",
    help="A council in YAML or JSON, or board-b2b, board-consumer or board-services.",
)
@click.option("--fast", is_flag=True, help="Seat only the Devil's Advocate and the chair.")
@click.option(
    "--budget", "budget_usd", type=float, metavar="USD", help="Picks cheaper models to fit."
)
@click.option(
    "--persona",
    "personas",
    multiple=True,
    metavar="NAME:MODEL",
    help="A persona's model, or the chair's. Repeatable.",
)
@attachments.options
@shared.send_option
@shared.preview_option
@shared.json_option
@pass_session
def board(
    session: Session,
    /,
    idea: str | None,
    fast: bool,
    personas: tuple[str, ...],
    address: str | None,
    preview: bool,
    as_json: bool,
    **options: Any,
) -> None:
    """Have a plan criticised from five sides, and save the report in outputs/."""
    if address:
        from consensus.report.sending import check_address

        check_address(address)
    if idea is None and preview:
        # A price needs no idea, and what is piped in would be taken for a document.
        idea, options["no_stdin"] = "", True
    idea = attachments.read_material(session, idea, "The idea", options, preview=preview)
    request = build_request(session, idea, options | {"mode": "board"})
    request.fit_budget = "budget_usd" in request.model_fields_set
    _recast(request, session.engine.library, personas, fast=fast)

    def then(record: Record) -> None:
        _save(record)
        if address:
            session.send(address, record)

    hold(session, request, preview=preview, as_json=as_json, then=then)


def _recast(request: Ask, library: Library, choices: tuple[str, ...], *, fast: bool) -> None:
    from consensus.requests.schema import Seat
    from consensus.runs.brief import CHAIR
    from consensus.seating.draft import council_for

    seats = council_for(request, library).seats or []
    if fast:
        critic = library.council("board-fast").seats or []
        seats = [seat for seat in seats if seat.persona == critic[0].persona][:1] or list(critic)
    for choice in choices:
        name, _, model = choice.partition(":")
        with refusing_invalid(f"--persona {choice}, which takes NAME:ROUTE:MODEL,"):
            chosen = Seat(model=model)
        if name.lower() == CHAIR:
            request.chair = chosen.model
            continue
        titled = [i for i, seat in enumerate(seats) if name.lower() == (seat.title or "").lower()]
        if not titled:
            chosen.persona = library.personas.find(name).name
        places = titled or [i for i, seat in enumerate(seats) if seat.persona == chosen.persona]
        if places:
            seats[places[0]] = seats[places[0]].model_copy(update={"model": chosen.model})
        elif fast:
            raise Refusal(f"--fast seats only the Devil's Advocate, so {name} has no seat.")
        else:
            seats.append(chosen)
    request.seats = seats


def _save(record: Record) -> None:
    from consensus.base.text import slug
    from consensus.records.markdown import to_markdown

    stamp = f"{datetime.fromtimestamp(record.created_at):%Y%m%d-%H%M%S}"
    file = Path("outputs", f"{stamp}-{slug(record.question) or 'idea'}.md")
    if file.exists():
        file = file.with_stem(f"{file.stem}-{record.id}")
    advice = f"The run is kept: `consensus show {record.id} --markdown` prints it."
    atomic_write.save(file, [to_markdown(record)], advice=advice)
    click.echo(f"Saved {file}", err=True)


COMMANDS = [board]
