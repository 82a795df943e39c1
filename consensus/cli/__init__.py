"""The command line. Commands import what they need when they run, so that `--help` is quick."""

import ctypes
import gc
import os
import platform
import signal
import sys
from pathlib import Path
from typing import Any

import click

from consensus.base.refusal import Refusal
from consensus.cli import (
    actions,
    ask,
    batch,
    board,
    check,
    evaluate,
    fame,
    history,
    library,
    operations,
    setup,
)
from consensus.cli.session import Session, pass_session


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except Refusal as refusal:
            from consensus.base.text import printable

            click.echo(f"Error: {printable(refusal.message)}", err=True)
            ctx.exit(2 if refusal.status < 500 else 1)


@click.group(
    cls=_Commands,
    invoke_without_command=True,
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="consensus-tree", prog_name="consensus")
@click.pass_context
def cli(ctx: click.Context) -> None:
    """Ask many models at once. With no command, serves the page."""
    ctx.call_on_close(ctx.obj.close)
    if ctx.invoked_subcommand is None:
        ctx.invoke(serve)


@cli.command()
@click.option("--host", default="127.0.0.1", help="Anything but loopback needs CONSENSUS_TOKEN.")
@click.option("--port", default=5063, show_default=True, type=click.IntRange(0, 65535))
@pass_session
def serve(session: Session, host: str, port: int) -> None:
    """Serve the page and the API."""
    from consensus.store.leases import WEB
    from consensus.web import server

    session.role = WEB

    def ready(url: str) -> None:
        click.echo(f"Consensus is at {url}  (Ctrl+C stops it)")

    server.serve(session.engine, session.root, host, port, ready)


for module in (
    ask,
    check,
    board,
    evaluate,
    batch,
    actions,
    history,
    library,
    fame,
    setup,
    operations,
):
    for command in module.COMMANDS:
        cli.add_command(command)


_M_ARENA_MAX = -8


def run(root: Path) -> None:
    gc.set_threshold(20_000)  # importing the SDKs would set off hundreds of collections
    if platform.libc_ver()[0] == "glibc":  # each of its many heaps would grow over a long table
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    sys.stdout.reconfigure(errors="replace")  # type: ignore[union-attr]
    try:
        cli(obj=Session(root), prog_name="consensus")
    except SystemExit as ending:
        sys.stdout.flush()
        sys.stderr.flush()
        # A normal exit would wait for any pool thread that a silent provider still holds.
        os._exit(ending.code if isinstance(ending.code, int) else 1)
