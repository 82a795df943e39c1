"""Commands that question or continue an earlier run."""

import sys
from typing import TYPE_CHECKING, Any

import click

from consensus.base.refusal import Refusal, refusing_invalid
from consensus.cli.session import (
    Session,
    budget_option,
    json_option,
    pass_session,
    run_argument,
    show,
    weight_option,
)

if TYPE_CHECKING:
    from consensus.config.settings import Settings
    from consensus.engine.actions import Action
    from consensus.runs.events import Resumption
    from consensus.runs.state import RunState


@click.command()
@run_argument
@click.option(
    "--seat", "seats", multiple=True, metavar="SEAT", help="Retry only this seat. Repeatable."
)
@click.option("--max-tokens", type=int, metavar="N", help="A new output limit for each call.")
@click.option("--timeout", "timeout_s", type=float, metavar="SECONDS", help="A new time limit.")
@budget_option
@json_option
@pass_session
def resume(
    session: Session, /, run_id: str, seats: tuple[str, ...], as_json: bool, **fields: Any
) -> None:
    """Ask again only what failed or did not finish."""
    from consensus.engine.actions import Resume

    with refusing_invalid("The request"):
        request = Resume(seats=list(seats) or None, **fields)
    _pay_for(request, session, run_id)
    session.attend(run_id, as_json=as_json)


@click.command()
@run_argument
@budget_option
@json_option
@pass_session
def argue(session: Session, /, run_id: str, as_json: bool, **fields: Any) -> None:
    """Add a round in which the seats read each other's reasons."""
    from consensus.engine.actions import Argue

    with refusing_invalid("The request"):
        request = Argue(**fields)
    _pay_for(request, session, run_id)
    session.attend(run_id, as_json=as_json)


@click.command()
@run_argument
@click.option("--opposite", metavar="TEXT", help="By default a model writes it, for you to edit.")
@budget_option
@json_option
@pass_session
def wording(
    session: Session, /, run_id: str, opposite: str | None, as_json: bool, **fields: Any
) -> None:
    """Put the opposite question to the same seats."""
    from consensus.base.text import printable
    from consensus.cli.terminal import follow
    from consensus.engine.actions import CheckWording

    with refusing_invalid("The request"):
        if opposite is None:
            session.engine.resume(run_id, CheckWording(draft=True, **fields))
            drafted = follow(session.engine, run_id).wording
            if drafted is None or drafted.opposite is None:
                why = drafted.error.message if drafted and drafted.error else "It was stopped."
                raise Refusal(f"No opposite was written. {why} Or give one with --opposite.", 502)
            opposite = printable(drafted.opposite)
            if sys.stdin.isatty():
                opposite = click.prompt("The opposite (Enter keeps it)", default=opposite, err=True)
        _pay_for(CheckWording(opposite=opposite, **fields), session, run_id)
    session.attend(run_id, as_json=as_json)


@click.command()
@run_argument
@weight_option
@json_option
@pass_session
def recount(session: Session, /, run_id: str, as_json: bool, **fields: Any) -> None:
    """Count a run's ballots under other weights. Calls nothing, and changes nothing."""
    from consensus.engine.actions import Recount

    with refusing_invalid("The request"):
        request = Recount(**fields)
    recounted, stored = request(session.engine.state(run_id)), session.engine.record(run_id)
    show(recounted, as_json=as_json)
    click.echo(
        f"That is with your weights. The stored verdict stays: {stored.headline}.", err=as_json
    )


@click.command()
@run_argument
@click.argument("letter")
@json_option
@pass_session
def pick(session: Session, run_id: str, letter: str, as_json: bool) -> None:
    """Choose among a desk's unnamed answers, and see who wrote them."""
    from consensus.engine.actions import Pick

    session.engine.resume(run_id, Pick(seat=letter))
    session.attend(run_id, as_json=as_json)


@click.command(context_settings={"ignore_unknown_options": True})  # a claim may start with a minus
@click.argument("claim", required=False)
@click.option("--run", "run_id", metavar="RUN", help="Check a vote's summaries or a desk's claims.")
@click.option("--online", is_flag=True, help="Also use Frankfurter, Wikipedia and DuckDuckGo.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON, and nothing else.")
@pass_session
def ground(
    session: Session, claim: str | None, run_id: str | None, online: bool, as_json: bool
) -> None:
    """Check a claim by calculator and unit converter, and against sources with --online."""
    from consensus.grounding.arithmetic import calculate

    if bool(claim and claim.strip()) == bool(run_id):
        raise Refusal("Give either a claim or --run.")
    if run_id:
        from consensus.engine.actions import Ground

        _pay_for(Ground(online_checks=online), session, run_id)
        session.attend(run_id, as_json=as_json)
    # A sum needs no store and no model.
    finding = calculate(claim or "") or session.engine.ground(claim or "", online=online)
    if as_json:
        click.echo(finding.model_dump_json(ensure_ascii=True))
    else:
        from rich.console import Console

        from consensus.cli.drawing import grounded

        Console().print(grounded(finding))


def _pay_for(action: Action, session: Session, run_id: str) -> None:
    """Says the price first."""

    def priced(state: RunState, settings: Settings) -> Resumption:
        resumed, price = action(state, settings), action.price(state, settings)
        if price.calls:
            click.echo(price.sentence, err=True)
        return resumed

    session.engine.resume(run_id, priced)


COMMANDS = [resume, argue, wording, recount, pick, ground]
