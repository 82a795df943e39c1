"""`consensus batch`."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args

import click

from consensus.base import atomic_write
from consensus.base.files import read_file
from consensus.base.refusal import Refusal
from consensus.cli import attachments
from consensus.cli import session as shared
from consensus.cli.inputs import build_request
from consensus.cli.session import Session, pass_session

if TYPE_CHECKING:
    from consensus.batches.batch import Batches
    from consensus.batches.progress import Progress

_REFRESH_S = 0.25
_FLAGS = {"column": "--column NAME", "budget": "--budget USD"}


@click.command()
@click.argument("table", metavar="FILE", type=shared.existing_file)
@click.option(
    "--column", metavar="NAME", help="The column to ask: its heading, or its number from 1."
)
@click.option("--template", metavar="TEXT", help="The question, with {{column}} for a cell.")
@click.option("--truth", metavar="NAME", help="The column of known answers.")
@click.option(
    "--options-from",
    multiple=True,
    metavar="NAME",
    help="A column that holds an option's text, which is judged blind. Repeatable.",
)
@shared.form_options
@shared.seating_options
@shared.weight_option
@click.option(
    "--file",
    "files",
    multiple=True,
    type=click.Path(exists=True, path_type=Path),
    help="A document for every row, such as the rules for labelling. Repeatable.",
)
@shared.call_options
@shared.thrift_option
@click.option(
    "--sure",
    type=float,
    metavar="SHARE",
    help="Learned thrift: the whole council's answer on this share of the rows, such as 0.99.",
)
@click.option("--flex", is_flag=True, default=None, help="Use half-price tiers, which are slower.")
@click.option("--try", "trial", type=click.IntRange(1), metavar="N", help="Ask only N random rows.")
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
    help="A .csv, .xlsx or .jsonl file; by default FILE.results.csv.",
)
@click.option("--yes", is_flag=True, help="Don't ask before starting.")
@shared.preview_option
@pass_session
def batch(
    session: Session,
    /,
    table: Path,
    files: tuple[Path, ...],
    sure: float | None,
    trial: int | None,
    out: Path | None,
    yes: bool,
    preview: bool,
    **options: Any,
) -> None:
    """Vote on every row of a table. The same command again resumes it.

    FILE is CSV, TSV, XLSX, JSON or JSON Lines, or has one question a line. Unless you name them,
    its columns `question`, `truth` and `tag` are used.
    """
    from consensus.base.text import printable
    from consensus.batches import results, runner
    from consensus.batches.batch import Batches
    from consensus.batches.progress import progress_of
    from consensus.uploads.asking import Asking, read_table

    out = out or table.with_suffix(".results.csv")
    format_: Any = out.suffix.lower().removeprefix(".")
    if format_ not in get_args(results.Format) or out.resolve() == table.resolve():
        raise Refusal("--out takes a new .csv, .xlsx or .jsonl file.")
    asking = Asking(**{name: options.pop(name) for name in Asking.model_fields})
    with _naming_the_flag():
        sheet = read_table(table.name, read_file(table), asking)
    results.check_fits(sheet, format_)
    if documents := attachments.read_paths(list(files), preview=preview):
        options["documents"] = documents
    batches, ask = Batches(session.engine), build_request(session, "", options)
    new = batches.prepare(sheet, ask, sure=sure, keep=not preview)
    before = progress_of(batches, new)
    click.echo(printable("\n".join(_plan(before))), err=not preview)
    if preview:
        return
    if not yes and before.done < new.rows and sys.stdin.isatty():
        click.confirm("Start?", default=True, abort=True, err=True)
    with _naming_the_flag():
        work = runner.start(batches, new.id, options["budget_usd"], trial)
    try:
        _show_progress(batches, new.id, work)
    except KeyboardInterrupt:
        batches.pause(new.id)
    after = progress_of(batches, batches.stored.get(new.id))
    advice = "The votes are kept: run it again with another --out."
    atomic_write.save(out, results.written(batches, after, format_), advice=advice)
    click.echo(printable("\n".join([f"{after.sentence} Saved {out}", *_findings(batches, after)])))
    if after.done < min(new.rows, trial or new.rows):
        fix = "The same command resumes it, and asks only what is missing."
        raise Refusal(f"{after.problem or 'It was stopped.'} {fix}", 500)
    if after.verdicts.get("NO_QUORUM") == new.rows:
        raise Refusal("No row has a verdict, as too many seats abstained.", 500)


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
    if batch.audit:
        yield batch.audit.sentence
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


def _findings(batches: Batches, batch: Progress) -> Iterator[str]:
    from consensus.base.text import counted
    from consensus.batches.jury import jury_of
    from consensus.batches.quality import quality_of
    from consensus.batches.review import Paging, rows_of

    yield from quality_of(jury_of(batches, batch)).sentences
    if batch.audit:
        yield batch.audit.sentence
    if doubtful := rows_of(batches, batch, Paging(view="doubtful", limit=1)).total:
        yield f"To review: {counted(doubtful, 'row')}. The column `review` says why."


COMMANDS = [batch]
