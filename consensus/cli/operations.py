"""Commands for running it as a service: workers, backups and MCP."""

from pathlib import Path

import click

from consensus.base.refusal import Refusal
from consensus.cli.session import Session, existing_file, pass_session


@click.command()
@click.option(
    "--runs",
    default=20,
    show_default=True,
    type=click.IntRange(1, 1000),
    help="How many questions it holds at once. It holds as many rows of batches besides.",
)
@pass_session
def worker(session: Session, runs: int) -> None:
    """Run what web processes have queued in PostgreSQL."""
    from consensus.store.leases import WORKER

    session.role = WORKER
    if session.engine.process.team is None:
        raise Refusal("A worker needs PostgreSQL. Set CONSENSUS_DATABASE_URL.")
    from consensus.services.worker import work

    click.echo(f"This worker holds up to {runs} runs.  (Ctrl+C hands them to the others)")
    work(session.engine, session.engine.process.team, runs)


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@pass_session
def backup(session: Session, file: Path) -> None:
    """Copy the whole store into one new file. Keys and settings are not in it."""
    from consensus.base.text import counted
    from consensus.setup.backup import back_up

    click.echo(f"Saved {counted(back_up(session.engine, file), 'run')} in {file}.")


@click.command()
@click.argument("file", type=existing_file)
@pass_session
def restore(session: Session, file: Path) -> None:
    """Add a backup to this store. Nothing is overwritten."""
    from consensus.base.text import counted
    from consensus.setup import backup

    click.echo(f"Added {counted(backup.restore(session.engine, file), 'run')}.")


@click.command()
@click.option(
    "--budget",
    default=2.0,
    show_default=True,
    type=click.FloatRange(0, 10**6),
    metavar="USD",
    help="The most that one call may cost.",
)
@click.option(
    "--folder",
    default=".",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="The only one whose files the assistant may attach. By default, this one.",
)
@pass_session
def mcp(session: Session, budget: float, folder: Path) -> None:
    """Serve votes, councils, boards and checks to a coding assistant, over MCP."""
    try:
        from consensus.services.mcp import create_server
    except ImportError:
        raise Refusal("MCP needs an extra: pip install '.[mcp]'") from None
    session.engine.warm()
    create_server(session.engine, budget, folder).run()


COMMANDS = [worker, backup, restore, mcp]
