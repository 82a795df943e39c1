"""What commands share: the engine, opened on first use, and their common options."""

import sys
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from consensus.engine import Engine
    from consensus.engine.prices import Prices
    from consensus.records.record import Record


class Session:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.role = ""

    @cached_property
    def engine(self) -> Engine:
        from consensus.engine import Engine

        return Engine(role=self.role)

    def close(self) -> None:
        if "engine" in vars(self):
            self.engine.close()

    def attend(
        self, run_id: str, *, as_json: bool, then: Callable[[Record], None] | None = None
    ) -> None:
        """Follows a run to its end, prints it, and exits with the status that it earned."""
        from consensus.cli.terminal import follow

        record = follow(self.engine, run_id)
        is_offered = not as_json and {"harder", "council", "research"} & set(record.offers)
        show(record, self.engine.prices(run_id, []) if is_offered else None, as_json=as_json)
        if "pick" in record.offers and not as_json and sys.stdin.isatty():
            record = self._offer_pick(record)
        if then:
            then(record)
        has_result = record.verdict or (record.status == "finished" and not record.form)
        failed = record.verdict == "NO_QUORUM" or record.status == "failed" or not has_result
        raise click.exceptions.Exit(int(failed))

    def send(self, address: str, record: Record) -> None:
        from consensus import report
        from consensus.report import sending

        page = report.of_run(self.engine, record.id, self.root)
        sending.send_run(self.engine.settings(), address, record, page.html)
        click.echo("Sent.", err=True)

    def _offer_pick(self, record: Record) -> Record:
        from consensus.cli.terminal import follow, print_result
        from consensus.engine.actions import Pick
        from consensus.modes.desk.blind_pick import letter_of

        letters = [letter_of(seat.id) for seat in record.seats if seat.status == "done"]
        chosen = click.prompt("Your pick", type=click.Choice(letters, False), err=True)
        self.engine.resume(record.id, Pick(seat=chosen))
        print_result(revealed := follow(self.engine, record.id), answers=False)
        return revealed


def show(record: Record, prices: Prices | None = None, *, as_json: bool) -> None:
    if as_json:
        click.echo(record.model_dump_json(indent=2, ensure_ascii=True))
    else:
        from consensus.cli.terminal import print_result

        print_result(record, prices)


def together[Command: Callable[..., Any]](
    *options: Callable[[Any], Any],
) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


pass_session = click.make_pass_decorator(Session)
run_argument = click.argument("run_id", metavar="RUN")
json_option = click.option(
    "--json", "as_json", is_flag=True, help="Print the record, and nothing else."
)
budget_option = click.option(
    "--budget", "budget_usd", type=float, metavar="USD", help="The most that the run may cost."
)
weight_option = click.option(
    "--weight",
    "weights",
    multiple=True,
    metavar="PROVIDER=N",
    callback=lambda _ctx, _option, pairs: dict(pair.partition("=")[::2] for pair in pairs),
    help="A provider's weight. Repeatable.",
)
existing_file = click.Path(exists=True, dir_okay=False, path_type=Path)
preview_option = click.option(
    "--preview", is_flag=True, help="Show the seats and the estimate, and call nothing."
)
seating_options = together(
    click.option(
        "--council", metavar="NAME_OR_FILE", help="A council's name, or its YAML or JSON file."
    ),
    click.option(
        "--seat",
        "seats",
        multiple=True,
        metavar="ROUTE:MODEL",
        help="Seat exactly these, or @MEMBER. Repeatable.",
    ),
    click.option(
        "--provider",
        "providers",
        multiple=True,
        metavar="NAME",
        help="Keep only these. Repeatable.",
    ),
    click.option(
        "--without", multiple=True, metavar="NAME", help="Leave out a provider or seat. Repeatable."
    ),
)
chair_option = click.option("--chair", metavar="ROUTE:MODEL", help="By default the first seat's.")
thrift_option = click.option(
    "--thrift", is_flag=True, default=None, help="Ask only as many seats as the verdict needs."
)
form_options = together(
    click.option("--form", metavar="FORM", help="Vote: claim, choice, number or auto."),
    click.option(
        "--option", "options", multiple=True, metavar="NAME", help="One to choose from. Repeatable."
    ),
    click.option("--unit", metavar="UNIT", help="For a number."),
    click.option(
        "--effort", metavar="EFFORT", help="How hard models think: low, medium, high or default."
    ),
)
call_options = together(
    click.option("--research", is_flag=True, default=None, help="Let seats search the web."),
    click.option("--rounds", type=int, help="Vote: up to 3. After the first, the seats argue."),
    click.option(
        "--timeout",
        "timeout_s",
        type=float,
        metavar="SECONDS",
        help="For each call, with its retries.",
    ),
    click.option("--max-tokens", type=int, help="The output limit of each call."),
    click.option("--temperature", type=float, help="For the models that take one."),
)
send_option = click.option(
    "--send", "address", metavar="ADDRESS", help="Send the report, as to mailtos://… or slack://…"
)
