"""The documents that go with a question: those after --file, and what is piped in."""

import os
import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import takewhile
from pathlib import Path
from typing import TYPE_CHECKING

import click

from consensus.base.refusal import Refusal
from consensus.base.text import counted, printable
from consensus.cli import standard_input
from consensus.cli.inputs import read_file, read_question
from consensus.cli.session import together

if TYPE_CHECKING:
    from consensus.requests.schema import Document

_MOST_FILES = 100
_PIPED = (Path("-"), Path("/dev/stdin"))
_LIKE_A_PATH = re.compile(r"[^\s=]*(?:[/\\*][^\s=?]*|\.[A-Za-z]\w*)")

options = together(
    click.option(
        "--file",
        "files",
        multiple=True,
        metavar="FILE...",
        type=click.Path(exists=True, allow_dash=True, path_type=Path),
        help="Attach text, PDF, DOCX, ODT, RTF, HTML, EPUB, PPTX or XLSX; - is standard input.",
    ),
    click.option("--no-stdin", is_flag=True, help="Don't attach what is piped in."),
)


class TakesFiles(click.Command):
    """A shell turns `--file *.py` into many words, of which click would take only the first."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        spelled: list[str] = []
        rest = list(args)
        while rest and rest[0] != "--":
            spelled.append(word := rest.pop(0))
            if word == "--file" and rest:
                spelled.append(rest.pop(0))
            elif not word.startswith("--file="):
                continue
            paths = _leading_paths(rest, quoted=any(" " in word for word in args))
            spelled += [f"--file={path}" for path in paths]
            del rest[: len(paths)]
        return super().parse_args(ctx, spelled + rest)


def _leading_paths(words: list[str], *, quoted: bool) -> list[str]:
    """Beside a quoted question, a mistyped path or an unmatched glob counts, and is refused."""

    def is_path(word: str) -> bool:
        missing = quoted and _LIKE_A_PATH.fullmatch(word) and "://" not in word
        return not word.startswith("-") and (os.path.lexists(word) or bool(missing))

    paths = list(takewhile(is_path, words))
    # In `--file a.md tests are enough`, the question begins with a word that names a folder.
    lone_word = len(paths) == 1 and paths[0].isalpha() and Path(paths[0]).is_dir()
    goes_on = len(words) > 1 and not words[1].startswith("-") and " " not in words[1]
    return [] if lone_word and goes_on else paths


def read_material(
    question: str | None, label: str, files: Sequence[Path], *, no_stdin: bool
) -> tuple[str, list[Document]]:
    """Standard input is the question if there is none, and otherwise one more document."""
    named = any(file in _PIPED for file in files)
    documents = _read_files([file for file in files if file not in _PIPED])
    data = None
    if question is None:
        question = read_question(label, may_be_piped=not named and not no_stdin)
    elif not named and not no_stdin:
        data = standard_input.read_offered()
    if named:
        data = standard_input.read_expected()
    for document in [] if data is None else _read(standard_input.NAME, data):
        _say(f"Attached standard input ({counted(len(document.text), 'character')}).")
        documents.append(document)
    _check_count(documents)
    return question, documents


def _read_files(paths: list[Path]) -> list[Document]:
    paths = _without_folders(paths)
    documents = []
    for path, folder in _folders_shown(paths).items():
        documents += _read(path.name, read_file(path), folder)
        _check_count(documents)
    if len(paths) > 1 and documents:
        names = ", ".join(document.name for document in documents)
        _say(f"Attached {counted(len(documents), 'file')}: {names}.")
    return documents


def _read(name: str, data: bytes, folder: str = "") -> list[Document]:
    """The document, or none if the file is empty."""
    from consensus.uploads.documents import read_document

    try:
        document = read_document(name, data, folder)
    except Refusal as refusal:
        if refusal.code != "empty":
            raise
        _say(f"Skipped {folder}{name}, which is empty.")
        return []
    for note in document.notes:
        _say(f"{document.name}: {note}")
    return [document]


def _without_folders(paths: list[Path]) -> list[Path]:
    """A glob matches folders too."""
    folders = [path for path in paths if path.is_dir()]
    if folders and folders == paths:
        raise Refusal(f"{folders[0]} is a folder. Name its files, as in --file {folders[0]}/*.md")
    for folder in folders:
        _say(f"Skipped {folder}, which is a folder.")
    return [path for path in paths if not path.is_dir()]


def _folders_shown(paths: list[Path]) -> dict[Path, str]:
    """Each file once. Namesakes keep the folders that tell them apart, but not the home's name."""
    whole = dict.fromkeys((Path(os.path.normpath(path.absolute())) for path in paths), "")
    namesakes = defaultdict(list)
    for path in whole:
        namesakes[path.name].append(path)
    home = Path.home()
    for group in (group for group in namesakes.values() if len(group) > 1):
        for path in group:
            bases = (Path.cwd(), *path.parents)
            shared = (base for base in bases if all(p.is_relative_to(base) for p in group))
            base = next(shared, Path(path.anchor))
            if path.is_relative_to(home) and not base.is_relative_to(home):
                shown = "~" / path.relative_to(home)
            else:
                shown = path.relative_to(base)
            whole[path] = shown.as_posix().removesuffix(path.name)
    return whole


def _check_count(documents: list[Document]) -> None:
    if len(documents) > _MOST_FILES:
        raise Refusal(f"That is more than {_MOST_FILES} files, which is the limit. Attach fewer.")


def _say(sentence: str) -> None:
    click.echo(printable(sentence), err=True)
