"""Commands for stored runs."""

import json
from datetime import datetime
from pathlib import Path

import click

from consensus.base.files import read_file
from consensus.base.refusal import Refusal, not_json
from consensus.cli import session as shared
from consensus.cli.session import Session, existing_file, json_option, pass_session, run_argument


@click.command()
@click.argument("words", nargs=-1, metavar="[SEARCH]")
@click.option("--limit", default=20, show_default=True, type=click.IntRange(1, 10**6))
@pass_session
def history(session: Session, words: tuple[str, ...], limit: int) -> None:
    """List earlier runs and checks, newest first."""
    from consensus.base.text import printable
    from consensus.checks.check import Checks
    from consensus.checks.listing import listed_checks

    search = " ".join(words)
    rows = [
        (r.created_at, r.id, r.outcome, r.title)
        for r in session.engine.history(search, limit=limit)
    ]
    for check in listed_checks(Checks(session.engine), search):
        rows.append((check.created_at, check.id, "Check", f"{check.title[:40]}  {check.outcome}"))
    rows = sorted(rows, key=lambda row: -row[0])[:limit]
    width = max([12, *(len(outcome) for _, _, outcome, _ in rows)])
    for created_at, name, outcome, title in rows:
        when = f"{datetime.fromtimestamp(created_at):%Y-%m-%d %H:%M}"
        click.echo(f"{name}  {when}  {outcome:<{width}} {printable(title)[:80]}")
    if not rows:
        click.echo("No run matches." if words else "No runs yet. Try `consensus ask`.", err=True)


@click.command()
@run_argument
@click.option("--markdown", is_flag=True, help="Print it as Markdown, with every reply in full.")
@click.option("--html", is_flag=True, help="Print it as one web page, which needs no server.")
@click.option("--csv", is_flag=True, help="Print a check as a table.")
@shared.send_option
@json_option
@pass_session
def show(
    session: Session,
    run_id: str,
    markdown: bool,
    html: bool,
    csv: bool,
    address: str | None,
    as_json: bool,
) -> None:
    """Print, export or send a run or a check."""
    from consensus import report
    from consensus.checks.check import Checks
    from consensus.records.markdown import to_markdown

    is_a_check = Checks(session.engine).stored.find(run_id)
    if (markdown or address) if is_a_check else csv:
        raise Refusal("Only a run can be sent or exported as Markdown, and only a check as CSV.")
    if address:
        session.send(address, session.engine.record(run_id))
    elif is_a_check:
        _show_check(session, run_id, html=html, csv=csv, as_json=as_json)
    elif html:
        click.echo(report.of_run(session.engine, run_id, session.root).html.encode())
    elif markdown:
        click.echo(to_markdown(session.engine.record(run_id)).encode(), nl=False)
    else:
        shared.show(session.engine.record(run_id), as_json=as_json)


def _show_check(session: Session, check_id: str, *, html: bool, csv: bool, as_json: bool) -> None:
    from consensus.checks import exports
    from consensus.checks.check import Checks
    from consensus.checks.result import result_of
    from consensus.cli import check_view

    result = result_of(checks := Checks(session.engine), checks.stored.get(check_id))
    if html:
        click.echo(exports.as_report(session.engine, result, session.root).html.encode())
    elif csv:
        click.echo("".join(exports.as_csv(result)).encode(), nl=False)
    else:
        check_view.show(result, as_json=as_json)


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
        raise not_json(file.name, error) from None
    shared.show(session.engine.record(session.engine.import_record(data)), as_json=as_json)


@click.command()
@run_argument
@pass_session
def delete(session: Session, run_id: str) -> None:
    """Delete a run or a check for good."""
    from consensus.base.text import printable
    from consensus.checks.check import Checks

    if (checks := Checks(session.engine)).stored.find(run_id):
        checks.delete(run_id)
        click.echo("Deleted.", err=True)
        return
    holders = session.engine.listing.holders(run_id)
    session.engine.delete(run_id)
    kept = " These runs still hold its question or documents:" if holders else ""
    click.echo(f"Deleted.{kept}", err=True)
    for run in holders:
        click.echo(f"  {run.id}  {printable(run.question)[:80]}", err=True)


COMMANDS = [history, show, import_run, delete]
