"""`consensus batch`."""

import sys
import time
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from consensus import saving
from consensus.cli import session as shared
from consensus.cli.inputs import build_request, read_file
from consensus.cli.session import Session, pass_session
from consensus.refusal import Refusal

if TYPE_CHECKING:
    from consensus.batches.batch import Batch, Batches

_REFRESH_S = 0.25


@click.command()
@click.argument("file", type=shared.existing_file)
@shared.seating_options
@shared.weight_option
@shared.thrift_option
@click.option(
    "--budget", "budget_usd", type=float, metavar="USD", help="For the whole batch; by default 2."
)
@click.option(
    "--out",
    type=click.Path(dir_okay=False, path_type=Path),
    help="A .csv or .jsonl file; by default FILE.results.csv.",
)
@click.option("--yes", is_flag=True, help="Don't ask before starting.")
@shared.preview_option
@pass_session
def batch(
    session: Session, /, file: Path, out: Path | None, yes: bool, preview: bool, **options: Any
) -> None:
    """Vote on every question in a file. The same command again resumes it.

    FILE is CSV, TSV, XLSX or JSON Lines with a `question` column, and perhaps `truth` and `tag`;
    or one question a line.
    """
    from consensus.batches import runner
    from consensus.batches.batch import Batches
    from consensus.text import counted, printable
    from consensus.uploads.sheets import read_sheet

    out = out or file.with_suffix(".results.csv")
    if out.suffix.lower() not in (".csv", ".jsonl") or out.resolve() == file.resolve():
        raise Refusal("--out takes a new .csv or .jsonl file.")
    batches, sheet = Batches(session.engine), read_sheet(file.name, read_file(file))
    new = batches.prepare(sheet, build_request(session, "", options), keep=not preview)
    before = batches.progress(new)
    seats = counted(len(new.council.seats or ()), "seat")
    plan = f"{counted(new.rows, 'question')}, {new.truths:,} with a truth, for {seats}."
    click.echo(f"{plan}\n{new.estimate}", err=not preview)
    click.echo(f"So far: {before.sentence}\n" * bool(before.done), nl=False, err=not preview)
    if preview:
        return
    if not yes and before.done < new.rows and sys.stdin.isatty():
        click.confirm("Start?", default=True, abort=True, err=True)
    runner.start(batches, new.id, options["budget_usd"])
    try:
        _show_progress(batches, new.id)
    except KeyboardInterrupt:
        runner.pause(batches, new.id)
    after = batches.progress(batches.shelf.get(new.id))
    _save(batches, new, out)
    click.echo(printable(f"{after.sentence} Saved {out}"))
    if after.done < new.rows or after.verdicts.get("NO_QUORUM") == new.rows:
        raise Refusal(f"{after.problem or 'It was stopped.'} The same command resumes it.", 500)


def _show_progress(batches: Batches, batch_id: str) -> None:
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("")
        while (now := batches.progress(batches.shelf.get(batch_id))).status == "running":
            bar.update(
                task,
                total=now.rows,
                completed=now.done,
                description=f"{now.done:,} of {now.rows:,}",
            )
            time.sleep(_REFRESH_S + now.rows / 50_000)  # counting takes longer in a long batch


def _save(batches: Batches, batch: Batch, out: Path) -> None:
    from consensus.batches import results

    write = results.as_csv if out.suffix.lower() == ".csv" else results.as_json_lines
    advice = "The votes are kept: run it again with another --out."
    saving.save(out, write(batches, batch), advice=advice)


COMMANDS = [batch]
