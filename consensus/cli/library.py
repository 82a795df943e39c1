"""`consensus packs`."""

from pathlib import Path

import click

from consensus.base.files import read_file
from consensus.cli.session import Session, existing_file, pass_session


@click.group()
def packs() -> None:
    """Line-ups with their settings, under a name."""


@packs.command("list")
@pass_session
def list_packs(session: Session) -> None:
    """List the built-in councils and your own."""
    from consensus.base.text import printable

    for pack in session.engine.library.councils():
        click.echo(printable(f"{pack.name:<18} {pack.mode:<9} {pack.description}".rstrip()))


@packs.command()
@click.argument("name")
@click.option("--json", "as_json", is_flag=True, help="JSON, in place of YAML.")
@pass_session
def export(session: Session, name: str, as_json: bool) -> None:
    """Print a pack as a file."""
    from consensus.library import packs

    click.echo(packs.export(session.engine.library, name, as_json=as_json).encode(), nl=False)


@packs.command("import")
@click.argument("file", type=existing_file)
@click.option("--dry-run", is_flag=True, help="Check it, say what would change, and stop.")
@pass_session
def import_pack(session: Session, file: Path, dry_run: bool) -> None:
    """Add a pack from a file. Nothing is overwritten."""
    from consensus.library import packs
    from consensus.library.files import read_pack

    pack = read_pack(file.name, read_file(file))
    click.echo(packs.apply(session.engine.library, pack, dry_run=dry_run).sentence)


COMMANDS = [packs]
