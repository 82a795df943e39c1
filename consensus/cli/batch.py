"""`consensus batch`."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from consensus.base import atomic_write
from consensus.base.files import read_file
from consensus.base.refusal import Refusal
from consensus.cli import session as shared
from consensus.cli.inputs import build_request
from consensus.cli.session import Session, pass_session

if TYPE_CHECKING:
    from consensus.batches.batch import Batch, Batches
    from consensus.batches.progress import Progress
    from consensus.uploads.sheets import Sheet

_REFRESH_S = 0.25
_FLAGS = {"column": "--column NAME", "budget": "--budget USD"}

column_option = click.option(
    "--column", metavar="NAME", help="The column to ask: its heading, or its number from 1."
)


@click.command()
@click.argument("file", type=shared.existing_file)
@column_option
@shared.form_options
@shared.seating_options
@shared.weight_option
@shared.thrift_option
@click.option(
    "--budget",
    "budget_usd",
    type=float,
    metavar="USD",
    help="For the whole batch; by default as in Settings.",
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
    session: Session,
    /,
    file: Path,
    column: str | None,
    out: Path | None,
    yes: bool,
    preview: bool,
    **options: Any,
) -> None:
    """Vote on every question in a file. The same command again resumes it.

    FILE is CSV, TSV, XLSX, JSON or JSON Lines with a `question` column, and perhaps `truth` and
    `tag`; or one question a line.
    """
    from consensus.base.text import printable
    from consensus.batches import runner
    from consensus.batches.batch import Batches
    from consensus.batches.progress import progress_of

    out = out or file.with_suffix(".results.csv")
    if out.suffix.lower() not in (".csv", ".jsonl") or out.resolve() == file.resolve():
        raise Refusal("--out takes a new .csv or .jsonl file.")
    batches, sheet = Batches(session.engine), read_table(file, column)
    new = batches.prepare(sheet, build_request(session, "", options), keep=not preview)
    before = progress_of(batches, new)
    click.echo(printable("\n".join(_plan(before))), err=not preview)
    if preview:
        return
    if not yes and before.done < new.rows and sys.stdin.isatty():
        click.confirm("Start?", default=True, abort=True, err=True)
    with _naming_the_flag():
        work = runner.start(batches, new.id, options["budget_usd"])
    try:
        _show_progress(batches, new.id, work)
    except KeyboardInterrupt:
        batches.pause(new.id)
    after = progress_of(batches, batches.stored.get(new.id))
    _save(batches, new, out)
    click.echo(printable(f"{after.sentence} Saved {out}"))
    if after.done < new.rows:
        fix = "The same command resumes it, and asks only what is missing."
        raise Refusal(f"{after.problem or 'It was stopped.'} {fix}", 500)
    if after.verdicts.get("NO_QUORUM") == new.rows:
        raise Refusal("No row has a verdict, as too many seats abstained.", 500)


def read_table(file: Path, column: str | None) -> Sheet:
    from consensus.uploads.sheets import read_sheet

    with _naming_the_flag():
        return read_sheet(file.name, read_file(file), column)


@contextmanager
def _naming_the_flag() -> Iterator[None]:
    try:
        yield
    except Refusal as refusal:
        if refusal.code in _FLAGS:
            refusal.message += f" Use {_FLAGS[refusal.code]}."
        raise


def _plan(batch: Progress) -> Iterator[str]:
    from consensus.base.text import counted, dollars

    seats = counted(len(batch.models), "seat")
    yield f"{counted(batch.rows, 'question')}, {batch.truths:,} with a truth, for {seats}."
    if batch.usage:
        yield batch.usage.sentence
        yield from batch.usage.notes
        yield "First prompt: " + batch.usage.first_prompt.replace("\n", "\n  ")
    yield batch.estimate
    if batch.status != "ready":
        rest = f" The rest should cost about {dollars(batch.remaining_usd)}."
        yield f"So far: {batch.sentence}{rest if batch.remaining_usd else ''}"


def _show_progress(batches: Batches, batch_id: str, work: threading.Thread | None) -> None:
    from rich.console import Console
    from rich.progress import BarColumn, TextColumn
    from rich.progress import Progress as Bar

    from consensus.batches.progress import progress_of, time_left

    columns = BarColumn(), TextColumn("{task.description}")
    with Bar(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("")
        while work and work.is_alive():
            now = progress_of(batches, batches.stored.get(batch_id))
            gaps = f", and {now.incomplete:,} with seats missing" if now.incomplete else ""
            words = f"{now.done:,} of {now.rows:,}{gaps}. {time_left(now.seconds_left)}"
            bar.update(task, total=now.rows, completed=now.done + now.incomplete, description=words)
            work.join(_REFRESH_S + now.rows / 25_000)  # counting takes longer in a long batch


def _save(batches: Batches, batch: Batch, out: Path) -> None:
    from consensus.batches import results

    write = results.as_csv if out.suffix.lower() == ".csv" else results.as_json_lines
    advice = "The votes are kept: run it again with another --out."
    atomic_write.save(out, write(batches, batch), advice=advice)


COMMANDS = [batch]
