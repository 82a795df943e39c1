"""`consensus check`."""

import time
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from consensus.base.files import read_file
from consensus.base.refusal import Refusal, refusing_invalid
from consensus.cli import attachments, standard_input
from consensus.cli import session as shared
from consensus.cli.inputs import build_request
from consensus.cli.session import Session, pass_session

if TYPE_CHECKING:
    from consensus.checks.check import Checks
    from consensus.checks.result import CheckResult

_REFRESH_S = 0.3


@click.command()
@click.argument(
    "draft",
    metavar="FILE",
    type=click.Path(exists=True, allow_dash=True, dir_okay=False, path_type=Path),
)
@click.option(
    "--file",
    "--source",
    "sources",
    multiple=True,
    type=click.Path(exists=True, path_type=Path),
    help="A source to check it against. Repeatable.",
)
@click.option("--url", "urls", multiple=True, metavar="URL", help="A web page as a source.")
@shared.seating_options
@shared.weight_option
@click.option("--effort", metavar="EFFORT", help="How hard models think: low, medium or high.")
@click.option(
    "--thrift/--no-thrift", default=None, help="Ask only the seats needed. On by default."
)
@click.option("--budget", "budget_usd", type=float, metavar="USD", help="For the whole check.")
@click.option(
    "--research",
    "then_research",
    is_flag=True,
    help="Then search the web on the wrong and disputed claims.",
)
@click.option("--fresh", is_flag=True, help="Take nothing over from an earlier check.")
@click.option("--yes", is_flag=True, help="Vote without listing the claims first.")
@shared.json_option
@pass_session
def check(
    session: Session,
    /,
    draft: Path,
    sources: tuple[Path, ...],
    urls: tuple[str, ...],
    then_research: bool,
    fresh: bool,
    yes: bool,
    as_json: bool,
    **options: Any,
) -> None:
    """Check a draft, claim by claim. FILE may be - for standard input.

    The same command again resumes it, and an edited draft pays only for what changed.
    """
    from consensus.checks import control
    from consensus.checks.check import Checks
    from consensus.checks.planning import CheckRequest
    from consensus.cli import check_view

    text = _read_draft(draft)
    documents = attachments.read_paths(list(sources), preview=False)
    documents += [attachments.fetch_page(session, url, preview=False) for url in urls]
    ask = build_request(session, "", options).model_dump(exclude_unset=True, exclude={"question"})
    with refusing_invalid("The request"):
        request = CheckRequest(**ask, text=text, documents=documents, review=not yes, fresh=fresh)
    checks = Checks(session.engine)
    result = _follow(checks, control.begin(checks, request))
    if not yes and result.to_vote and standard_input.is_terminal() and not as_json:
        result = _confirm(checks, result, options["budget_usd"])
    if then_research and result.status == "finished" and result.to_research:
        control.research(checks, result.id, None)
        result = _follow(checks, result.id)
    check_view.show(result, as_json=as_json)
    raise click.exceptions.Exit(int(result.status == "stopped"))


def _read_draft(file: Path) -> str:
    from consensus.uploads.documents import read_document

    is_piped = file == Path("-")
    data = standard_input.read_expected() if is_piped else read_file(file)
    document = read_document(standard_input.NAME if is_piped else file.name, data)
    if not document.text:
        raise Refusal(f"{document.name} is a picture or a scan. A draft must be text.")
    for note in document.notes:
        click.echo(note, err=True)
    return document.text


def _confirm(checks: Checks, result: CheckResult, budget_usd: float | None) -> CheckResult:
    from consensus.checks import control
    from consensus.cli import check_view

    check_view.print_list(result)
    asked = "Vote? Type y, n, or the numbers of claims to leave out"
    while not (answer := click.prompt(asked, "y", err=True).lower()).startswith(("y", "n")):
        numbers = answer.replace(",", " ").split()
        if all(n.isdecimal() and 0 < int(n) <= len(result.claims) for n in numbers):
            for dropped in (result.claims[int(number) - 1] for number in numbers):
                dropped.wanted = False
                own = [c for c in result.claims if c.sentence == dropped.sentence]
                claims = [control.Worded(claim=c.claim, wanted=c.wanted) for c in own]
                control.change(
                    checks,
                    result.id,
                    control.SentenceChanges(sentence=dropped.sentence, claims=claims),
                )
            break
    if answer.startswith("n"):
        raise click.exceptions.Exit
    control.start(checks, result.id, budget_usd)
    return _follow(checks, result.id)


def _follow(checks: Checks, check_id: str) -> CheckResult:
    """Ctrl+C stops it, and keeps what has come."""
    from rich.console import Console

    from consensus.checks import control
    from consensus.checks.result import result_of

    console = Console(stderr=True)
    try:
        with console.status("Reading…") as status:
            while console.is_terminal and checks.is_running(now := checks.stored.get(check_id)):
                status.update(result_of(checks, now).outcome)
                time.sleep(_REFRESH_S)
            return control.wait(checks, check_id)
    except KeyboardInterrupt:
        control.stop(checks, check_id)
        return control.wait(checks, check_id)


COMMANDS = [check]
