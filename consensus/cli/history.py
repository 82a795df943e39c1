"""Commands for stored runs."""

import json
from datetime import datetime
from pathlib import Path

import click

from consensus.base.files import read_file
from consensus.base.refusal import Refusal
from consensus.cli import session as shared
from consensus.cli.session import Session, existing_file, json_option, pass_session, run_argument


@click.command()
@click.argument("words", nargs=-1, metavar="[SEARCH]")
@click.option("--limit", default=20, show_default=True, type=click.IntRange(1, 10**6))
@pass_session
def history(session: Session, words: tuple[str, ...], limit: int) -> None:
    """List earlier runs, newest first."""
    from consensus.base.text import printable

    runs = session.engine.history(" ".join(words), limit=limit)
    width = max([12, *(len(run.outcome) for run in runs)])
    for run in runs:
        when = f"{datetime.fromtimestamp(run.created_at):%Y-%m-%d %H:%M}"
        click.echo(f"{run.id}  {when}  {run.outcome:<{width}} {printable(run.title)[:80]}")
    if not runs:
        click.echo("No run matches." if words else "No runs yet. Try `consensus ask`.", err=True)


@click.command()
@run_argument
@click.option("--markdown", is_flag=True, help="Print it as Markdown, with every reply in full.")
@click.option("--html", is_flag=True, help="Print it as one web page, which needs no server.")
@json_option
@pass_session
def show(session: Session, run_id: str, markdown: bool, html: bool, as_json: bool) -> None:
    """Print or export a run."""
    from consensus import report
    from consensus.records.markdown import to_markdown

    if html:
        click.echo(report.of_run(session.engine, run_id, session.root).html.encode())
    elif markdown:
        click.echo(to_markdown(session.engine.record(run_id)).encode(), nl=False)
    else:
        shared.show(session.engine.record(run_id), as_json=as_json)


@click.command("import")
@click.argument("file", type=existing_file)
@json_option
@pass_session
def import_run(session: Session, file: Path, as_json: bool) -> None:
    """Store a run from its JSON export."""
    from consensus.base.text import decode

    try:
        data = json.loads(decode(read_file(file), file.name))
    except (ValueError, RecursionError) as error:
        raise Refusal(f"{file.name} is not valid JSON: {error}.") from None
    shared.show(session.engine.record(session.engine.import_record(data)), as_json=as_json)


@click.command()
@run_argument
@pass_session
def delete(session: Session, run_id: str) -> None:
    """Delete a run for good."""
    from consensus.base.text import printable

    holders = session.engine.listing.holders(run_id)
    session.engine.delete(run_id)
    kept = " These runs still hold its question or documents:" if holders else ""
    click.echo(f"Deleted.{kept}", err=True)
    for run in holders:
        click.echo(f"  {run.id}  {printable(run.question)[:80]}", err=True)


COMMANDS = [history, show, import_run, delete]
