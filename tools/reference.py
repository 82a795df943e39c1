"""Writes docs/reference.md from the program's own commands and routes."""

import inspect
from collections.abc import Iterator
from pathlib import Path

import click
from flask import Flask

from consensus.cli import cli
from consensus.web import SUBJECTS

PAGE = Path(__file__).parent.parent / "docs/reference.md"
_OPENING = """# Every command and route

`python -m tools.reference` writes this page from the program itself. [The command line](\
command-line.md) and [the API](api.md) explain how the parts are used.
"""


def commands(group: click.Group, prefix: str) -> Iterator[str]:
    for name, command in sorted(group.commands.items()):
        context = click.Context(command, info_name=name)
        if isinstance(command, click.Group):
            yield from commands(command, f"{prefix} {name}")
            continue
        usage = " ".join([prefix, name, *command.collect_usage_pieces(context)[1:]])
        paragraphs = inspect.cleandoc(command.help or "").split("\n\n")
        yield f"### `{usage}`\n"
        yield from (f"{' '.join(paragraph.split())}\n" for paragraph in paragraphs)
        options = filter(
            None,
            (
                option.get_help_record(context)
                for option in command.params
                if isinstance(option, click.Option)
            ),
        )
        if rows := [_row(*option) for option in options]:
            yield "\n".join(["| Option | Meaning |", "|---|---|", *rows, ""])


def routes() -> Iterator[str]:
    app = Flask(__name__, static_folder=None)
    for subject in SUBJECTS:
        app.register_blueprint(subject.api)
    yield from ("| Request | Does |", "|---|---|")
    for rule in sorted(app.url_map.iter_rules(), key=lambda rule: (rule.rule, rule.endpoint)):
        (method,) = set(rule.methods or ()) - {"HEAD", "OPTIONS"}
        about = inspect.getdoc(app.view_functions[rule.endpoint]) or ""
        yield _row(f"{method} {rule.rule}", about)


def _row(name: str, about: str) -> str:
    cells = (f"`{name}`", " ".join(about.split()))
    return f"| {' | '.join(cell.replace('|', r'\|') for cell in cells)} |"


def text() -> str:
    parts = [_OPENING, "## Commands\n", *commands(cli, "consensus"), "## Routes\n", *routes()]
    return "\n".join(parts) + "\n"


if __name__ == "__main__":
    PAGE.write_text(text(), "utf-8")
