"""Commands that get models ready, and say what is wrong with them."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from consensus.base.refusal import Refusal
from consensus.cli.session import Session, pass_session

if TYPE_CHECKING:
    from consensus.setup.doctor import Checkup


@click.command()
@click.option("--accept", is_flag=True, help="Accept every replacement without asking.")
@pass_session
def doctor(session: Session, accept: bool) -> None:
    """Check each key, and look for retired models. Costs nothing."""
    from consensus.base.text import listed
    from consensus.seating.line_up import built_in_models, nobody_sits
    from consensus.setup import doctor as checks

    settings = session.engine.settings()
    seated = built_in_models(settings)
    click.echo(f"Data folder: {settings.home}")
    if settings.offline:
        click.echo("Offline mode is on.")
    healthy = bool(seated)
    for checkup in checks.check_all(settings):
        in_use = any(model.startswith(f"{checkup.route}:") for model in seated)
        healthy &= _report(checkup, needed=in_use or bool(checkup.key_source))
        for old in checkup.retired:
            state = "is retired" if old.gone else f"retires {old.retires}"
            advice = f"use {old.replacement}" if old.replacement else "pick another in Settings"
            _say(f"    {old.model} {state}; {advice}", "yellow")
            asked = old.replacement and not accept and sys.stdin.isatty()
            if old.replacement and (accept or (asked and click.confirm("    Replace it?"))):
                checks.accept(settings, old.model, old.replacement)
                _say("    Replaced.", "green")
            elif old.gone:
                healthy = False
                _say("    Accept it with `consensus doctor --accept`." * bool(old.replacement))
    keyless = [
        e.route.label for e in settings.endpoints.values() if e.route.needs_key and not e.key
    ]
    if keyless:
        click.echo(f"No key: {listed(keyless)}.")
    _say(
        f"Seated: {listed(built_in_models(session.engine.settings()))}."
        if seated
        else nobody_sits(settings).message
    )
    raise click.exceptions.Exit(0 if healthy else 1)


def _report(checkup: Checkup, *, needed: bool) -> bool:
    from consensus.base.text import counted

    name = checkup.label + (f" (key: {checkup.key_source})" if checkup.key_source else "")
    faulty = checkup.error is not None and checkup.error.kind != "offline" and needed
    if checkup.error is None and (checkup.models or needed):
        _say(f"✓ {name}: works, with {counted(len(checkup.models), 'model')}", "green")
    elif checkup.error is None:
        _say(f"- {name}: no models")
    elif faulty:
        _say(f"✗ {name}: {checkup.error.message}", "red")
    else:
        _say(f"- {name}: {'not asked' if checkup.error.kind == 'offline' else 'not running'}")
    _say(f"    {checkup.note}" if checkup.note else "", "yellow")
    return not faulty


def _say(line: str, colour: str | None = None) -> None:
    from consensus.base.text import printable

    if line:
        click.secho(printable(line), fg=colour)


@click.group()
def local() -> None:
    """Models that run on this machine, with no key."""


@local.command()
@click.option("--yes", is_flag=True, help="Don't ask before downloading.")
@pass_session
def setup(session: Session, yes: bool) -> None:
    """Download the two default small models."""
    if not offer_download(session, agreed=yes):
        raise click.exceptions.Exit(1)
    click.echo('Ready. Try: consensus ask "Is the Pacific the largest ocean?"')


@local.command()
@click.argument("source")
@pass_session
def add(session: Session, source: str) -> None:
    """Add a GGUF file, a Hugging Face GGUF repository (OWNER/NAME[:QUANT]) or a known model."""
    seat = link_if_file(session, f"local:{source}")
    _download(session, seat.partition(":")[2])
    click.echo(f"Seat it with --seat {seat}")


@local.command("list")
@pass_session
def list_models(session: Session) -> None:
    """List the embedded and Ollama models that are ready."""
    from consensus.setup.local_setup import ollama
    from llm_providers.local.library import installed

    settings = session.engine.settings()
    models = [f"local:{name}" for name in installed(settings.endpoints["local"].models_folder)]
    models += [f"ollama:{name}" for name in ollama(settings).models]
    if not models:
        click.echo("None is ready. Start Ollama, or run `consensus local setup`.", err=True)
    for model in models:
        _say(model)


def offer_download(session: Session, *, agreed: bool = False) -> bool:
    from consensus.base.text import listed
    from consensus.setup.local_setup import missing

    needed = missing(session.engine.settings())
    if needed.models:
        sizes = f"{needed.download_gb} GB from Hugging Face, and keeps {needed.kept_gb} GB"
        click.echo(f"{listed(needed.models)}: this downloads {sizes}.\n{needed.weakness}", err=True)
        if not agreed and not click.confirm("Download them?", err=True):
            return False
    for model in needed.models:
        _download(session, model)
    return True


def link_if_file(session: Session, seat: str) -> str:
    """Only the command line may name a file. It is linked, so that no record holds its path."""
    from llm_providers.errors import ProviderError
    from llm_providers.local.library import link

    route, _, name = seat.partition(":")
    if route != "local" or not name.lower().endswith(".gguf"):
        return seat
    try:
        folder = session.engine.settings().endpoints["local"].models_folder
        return f"local:{link(folder, Path(name).expanduser())}"
    except (OSError, ProviderError) as error:
        raise Refusal(f"{name} can't be used: {error}.") from None


def _download(session: Session, model: str) -> None:
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    from llm_providers.errors import ProviderError
    from llm_providers.local.download import fetch

    with Progress(console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task(escape(model), total=1)

        def report(phase: str, share: float) -> None:
            bar.update(task, completed=share, description=escape(f"{phase.title()} {model}"))

        try:
            fetch(session.engine.settings().endpoints["local"], model, report)
        except ProviderError as error:
            raise Refusal(f"{error.cause}.", 502) from None


COMMANDS = [doctor, local]
