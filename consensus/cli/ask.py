"""`consensus ask`."""

import sys
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

import click

from consensus.base.refusal import Refusal
from consensus.cli import attachments, standard_input
from consensus.cli import session as shared
from consensus.cli.inputs import build_request
from consensus.cli.session import Session, pass_session

if TYPE_CHECKING:
    from consensus.records.record import Record
    from consensus.requests.schema import Ask


@click.command(cls=attachments.TakesFiles)
@click.argument("words", nargs=-1, metavar="[QUESTION]")
@click.option(
    "--mode", metavar="MODE", help="vote (the default), council, board, desk or parallel."
)
@shared.form_options
@shared.seating_options
@attachments.options
@click.option("--follows", metavar="RUN", help="Go on with an earlier run's conversation.")
@click.option("--prompt", metavar="NAME", help="Ask a saved prompt. The words are NAME=VALUE.")
@shared.weight_option
@shared.thrift_option
@shared.chair_option
@click.option("--pace", metavar="PACE", help="Council, board: steady, quick or patient.")
@click.option("--style", metavar="STYLE", help="Desk: diff, critique or jury.")
@click.option("--gate", metavar="GATE", help="Desk: most, off, any or strong.")
@click.option("--judge", metavar="JUDGE", help="Desk: synthesis, fastest, record or pick.")
@click.option(
    "--online", "online_checks", is_flag=True, default=None, help="Desk: look claims up online."
)
@shared.budget_option
@shared.call_options
@click.option(
    "--expect", metavar="VALUE", help="Exit with 3 unless the verdict is this stance or option."
)
@shared.preview_option
@shared.json_option
@pass_session
def ask(
    session: Session,
    /,
    words: tuple[str, ...],
    expect: str | None,
    preview: bool,
    as_json: bool,
    **options: Any,
) -> None:
    """Put a question to the council.

    With no QUESTION, or with -, it is read from standard input. Beside a QUESTION, what is piped
    in is attached. Unless --form says so, Consensus finds whether it is a claim, a choice or a
    number.
    """
    given = None if words in ((), ("-",)) else " ".join(words)
    if name := options.pop("prompt"):
        values = dict(word.partition("=")[::2] for word in words)
        given = session.engine.library.prompts.get(name).filled(values)
    question = attachments.read_material(session, given, "The question", options, preview=preview)
    if expect is None:
        request = build_request(session, question, options, usual_form="auto")
        hold(session, request, preview=preview, as_json=as_json)
        return
    from consensus.cli import expectation

    request = build_request(session, question, options, usual_form=expectation.form_for(expect))
    expectation.check(expect, session.engine.draft(request).brief.council)
    hold(session, request, preview=preview, as_json=as_json, then=partial(expectation.test, expect))


def hold(
    session: Session,
    request: Ask,
    *,
    preview: bool,
    as_json: bool,
    then: Callable[[Record], None] | None = None,
) -> None:
    from consensus.cli import setup

    if preview:
        from consensus.cli import terminal

        terminal.print_preview(session.engine.draft(request), as_json=as_json)
        return
    if sys.stderr.isatty() and not (draft := session.engine.draft(request)).refusal:
        click.secho(draft.brief.estimate and draft.brief.estimate.sentence, err=True, dim=True)
    try:
        run_id = session.engine.start(request)
    except Refusal as refusal:
        if refusal.code != "no_seat" or not standard_input.is_terminal():
            raise
        click.echo(refusal.message, err=True)
        if not setup.offer_download(session):
            raise click.exceptions.Exit(2) from None
        run_id = session.engine.start(request)
    session.attend(run_id, as_json=as_json, then=then)


COMMANDS = [ask]
