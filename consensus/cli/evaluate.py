"""`consensus eval`."""

from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from consensus.base import atomic_write
from consensus.base.files import read_file
from consensus.base.refusal import Refusal, refusing_invalid
from consensus.cli import session as shared
from consensus.cli.inputs import build_request
from consensus.cli.session import Session, pass_session

if TYPE_CHECKING:
    from consensus.evaluation.summary import Comparison


@click.command("eval")
@click.argument("prompts", type=shared.existing_file)
@shared.seating_options
@shared.chair_option
@click.option("--referee", metavar="ROUTE:MODEL", help="By default one that is not on the council.")
@click.option("--budget", "budget_usd", type=float, metavar="USD", help="For all the prompts.")
@click.option("--out", type=click.Path(dir_okay=False, path_type=Path), help="Where the JSON goes.")
@shared.preview_option
@pass_session
def evaluate(
    session: Session,
    /,
    prompts: Path,
    referee: str | None,
    out: Path | None,
    preview: bool,
    **options: Any,
) -> None:
    """Compare the council's answers with those of its models alone.

    PROMPTS has a `prompt` column, and may have `kind` and `answer`.
    """
    from consensus.base.text import counted, dollars, listed, printable
    from consensus.evaluation.summary import EvaluationReport, summarise
    from consensus.evaluation.trials import Evaluation
    from consensus.uploads.sheets import read_sheet

    sheet = read_sheet(prompts.name, read_file(prompts))
    request = build_request(session, "", options, mode="council")
    with refusing_invalid("--referee"):
        evaluation = Evaluation(session.engine, sheet, request, referee)
    judge = evaluation.referee.model if evaluation.referee else None
    each = evaluation.estimate.sentence if evaluation.estimate else ""
    plan = (
        f"{counted(len(sheet.rows), 'prompt')}, to {listed(evaluation.models)}. "
        f"Referee: {judge or 'none is needed'}.\n{each}, for each council run. "
        f"It stops at {dollars(evaluation.council.budget_usd)} in all."
    )
    click.echo(printable(plan), err=not preview)
    if preview:
        return
    out = out or Path("outputs", f"{datetime.now():%Y%m%d-%H%M%S}-eval.json")
    report = EvaluationReport(council=evaluation.council, referee=judge, summary=[], trials=[])
    atomic_write.save(out, [report.model_dump_json()])  # before anything is paid for
    for trial in evaluation.trials():
        report.trials.append(trial)
        report.summary = summarise(report.trials)
        atomic_write.save(out, [report.model_dump_json(indent=2), "\n"])
        click.echo(f"{len(report.trials)} of {len(sheet.rows)} done", err=True)
        for attempt in (trial.council, *trial.alone):
            if attempt.error:
                click.echo(printable(f"  {attempt.model}: {attempt.error}"), err=True)
    _print(report.summary)
    click.echo(f"Every answer is in {out}")
    if len(report.trials) < len(sheet.rows):
        raise Refusal("The budget ran out before the last prompt. Raise --budget.", 500)


def _print(rows: list[Comparison]) -> None:
    from consensus.base.fields import short_name
    from consensus.base.text import dollars
    from consensus.cli.drawing import figure, print_table, share

    def pair(ours: float | None, theirs: float | None, form: Any) -> str:
        return f"{figure(ours, form)} / {figure(theirs, form)}"

    print_table(
        ["Kind", "Council against", "Won-tied-lost", "Won, of untied (95%)", "Cost", "Seconds"],
        (
            [
                row.kind,
                short_name(row.against),
                f"{row.wins}-{row.ties}-{row.losses}"
                + (f", {row.unjudged} unjudged" if row.unjudged else ""),
                share(row.share),
                pair(row.council_usd, row.alone_usd, dollars),
                pair(row.council_seconds, row.alone_seconds, "{:.1f}".format),
            ]
            for row in rows
        ),
    )
    click.echo("Cost and seconds are for one prompt: the council's / the model's alone.")
    for row in rows:
        if row.losses > row.wins:
            prompts = "in all" if row.kind == "all" else f"on {row.kind!r} prompts"
            click.echo(f"The council lost to {row.against} {prompts}, {row.wins} to {row.losses}.")


COMMANDS = [evaluate]
