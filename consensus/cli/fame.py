"""Commands for outcomes, and for what is learned from them."""

import json
from pathlib import Path
from typing import Any

import click

from consensus.base.files import read_file
from consensus.base.refusal import refusing_invalid
from consensus.cli.session import Session, existing_file, pass_session, run_argument


@click.command(context_settings={"ignore_unknown_options": True})  # a number may have a minus
@run_argument
@click.argument("truth", required=False)
@click.option("--tag", help="Weights are learned for each tag that has enough outcomes.")
@click.option("--kind", help="code, analysis, writing, factual, planning or other.")
@pass_session
def mark(session: Session, /, run_id: str, truth: str | None, **options: Any) -> None:
    """Say how a vote turned out, or correct a run's kind.

    TRUTH is true or false, an option's name or a number. `undo` takes it back.
    """
    from consensus.base.options import names_of
    from consensus.base.text import printable
    from consensus.runs.marks import Marks

    fields = {name: value or None for name, value in options.items() if value is not None}
    if truth is not None:
        is_an_option = truth in names_of(session.engine.record(run_id).options)
        fields["truth"] = None if truth.lower() == "undo" and not is_an_option else truth
    with refusing_invalid("The mark"):
        marks = Marks(**fields)
    session.engine.mark(run_id, marks)
    record = session.engine.record(run_id)
    marks = record.marks
    outcome = "It has no outcome." if marks.truth is None else f"It turned out {marks.outcome}."
    click.echo(printable(f"{outcome} It is filed under {marks.tag or marks.kind or record.kind}."))


@click.command()
@click.option(
    "--kind", type=click.Choice(["code", "analysis", "writing", "factual", "planning", "other"])
)
@click.option("--group", help="The track record of one tag, or of one table by its file's name.")
@pass_session
def fame(session: Session, kind: Any, group: str | None) -> None:
    """Print the leaderboard and the track record."""
    from consensus.base.fields import short_name
    from consensus.base.text import dollars, printable
    from consensus.cli.drawing import figure, print_table, share
    from consensus.fame.leaderboard import leaderboard
    from consensus.fame.track_record import track_record

    engine = session.engine
    print_table(
        ["Model", "Runs", "Your picks", "Ranked first", "Seconds", "Cost", "Abstained"],
        (
            [
                short_name(e.model),
                str(e.runs),
                share(e.picks),
                share(e.peers),
                figure(e.mean_seconds, "{:.1f}".format),
                figure(e.mean_cost_usd, dollars),
                str(e.abstentions),
            ]
            for e in leaderboard(engine.database, kind).leaderboard
        ),
    )
    found = track_record(engine.outcomes, engine.settings(), group or kind)
    for part in filter(None, [found, found.choices]):
        click.echo(f"\n{printable(part.sentence)}\n" if part.sentence else "")
        if rows := [*part.methods, *part.models]:
            print_table(
                ["", "Right (95%)", "Of"],
                ([a.name, share(a.right), str(a.right.contests)] for a in rows),
            )
            click.echo("A tie or “partly true” is partly right.")
    if found.numbers:
        click.echo(f"\n{found.numbers.sentence}\n")
        print_table(
            ["", "Usual error", "Range held the truth (95%)", "Of"],
            (
                [e.name, figure(e.error, "{:.1%}".format), share(e.held), str(e.estimates)]
                for e in found.numbers.errors
            ),
        )
    if cheapest := found.cheapest:
        models = ", ".join(map(short_name, cheapest.models))
        cost = "" if cheapest.cost_share is None else f", for {cheapest.cost_share:.0%} of the cost"
        click.echo(printable(f"\nThe cheapest line-up: {models}{cost}. {cheapest.sentence}"))


@click.command()
@click.option("--train", type=existing_file, help="Votes with their truth.")
@click.option("--predict", required=True, type=existing_file, help="Votes to give a chance to.")
def calibrate(train: Path | None, predict: Path) -> None:
    """Learn from one JSON Lines file of votes, and print the chances for another.

    With no --train, it learns from the seats' agreement alone, and prints only the answers.
    """
    from consensus.base.text import printable
    from consensus.fame import vote_files

    lines, notes = vote_files.calibrate(
        (train.name, read_file(train)) if train else None, (predict.name, read_file(predict))
    )
    for note in notes:
        click.echo(printable(note), err=True)
    click.echo("".join(json.dumps(line) + "\n" for line in lines), nl=False)


COMMANDS = [mark, fame, calibrate]
