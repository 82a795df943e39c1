"""The documents that go with a question: files, folders, web pages and what is piped in."""

import os
import re
import textwrap
from collections import defaultdict
from itertools import takewhile
from pathlib import Path
from shlex import quote
from typing import TYPE_CHECKING, Any

import click

from consensus.base.files import read_file
from consensus.base.refusal import MOST_CHARACTERS, Refusal
from consensus.base.text import counted, printable
from consensus.cli import standard_input
from consensus.cli.inputs import read_question
from consensus.cli.session import Session, together

if TYPE_CHECKING:
    from consensus.requests.schema import Document

_MOST_NAMED = 12  # in one line. A preview names them all
_GLIMPSE = 600  # characters of a web page
_A_LINK = re.compile(r"https?://[^\s<>\"]*[^\s<>\".,;:!?)']")
_PIPED = (Path("-"), Path("/dev/stdin"))
_LIKE_A_PATH = re.compile(r"[^\s=]*(?:[/\\*][^\s=?]*|\.[A-Za-z]\w*)")

options = together(
    click.option(
        "--file",
        "files",
        multiple=True,
        metavar="FILE...",
        type=click.Path(exists=True, allow_dash=True, path_type=Path),
        help="Attach documents, pictures or folders; - is standard input.",
    ),
    click.option(
        "--url", "urls", multiple=True, metavar="URL", help="Attach a web page's text. Repeatable."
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
    session: Session, question: str | None, label: str, options: dict[str, Any], *, preview: bool
) -> str:
    """Turns the `options` that name material into `documents`, and gives the question.

    Standard input is the question if there is none, and otherwise one more document.
    """
    files, urls, no_stdin = (options.pop(name) for name in ("files", "urls", "no_stdin"))
    named = any(file in _PIPED for file in files)
    documents = read_paths([file for file in files if file not in _PIPED], preview=preview)
    documents += [fetch_page(session, url, preview=preview) for url in dict.fromkeys(urls)]
    data = None
    if question is None:
        question = read_question(label, may_be_piped=not named and not no_stdin)
    elif not named and not no_stdin:
        data = standard_input.read_offered()
    if named:
        data = standard_input.read_expected()
    for document in [] if data is None else _read(standard_input.NAME, data):
        _say(f"Attached standard input ({_size(document)}).")
        documents.append(document)
    if not urls and (link := _A_LINK.search(question)):
        _say(f"The link in it is not fetched. To send that page, add --url {quote(link[0])}")
    options["documents"] = documents
    return question


def read_paths(paths: list[Path], *, preview: bool) -> list[Document]:
    files = [path for path in paths if not path.is_dir()]
    documents, characters = [], 0
    for path, folder in _folders_shown(files).items():
        for document in _read(path.name, read_file(path), folder):
            documents.append(document)
            characters += len(document.text)
        if characters > MOST_CHARACTERS:
            raise Refusal(f"The files hold more than {MOST_CHARACTERS:,} characters. Attach fewer.")
    if len(paths) > 1 and documents:
        names = _some([document.name for document in documents], preview=preview)
        _say(f"Attached {counted(len(documents), 'file')}: {names}.")
    for path in dict.fromkeys(path for path in paths if path.is_dir()):
        documents += _read_folder(path, alone=len(paths) == 1, preview=preview)
    return list({document.model_dump_json(): document for document in documents}.values())


def fetch_page(session: Session, url: str, *, preview: bool) -> Document:
    from consensus.uploads.fetching import fetch

    page = fetch(url, offline=session.engine.settings().offline)
    _say(f"Attached {page.name} ({_size(page)}). {' '.join(page.notes)}".strip())
    is_whole = preview or len(page.text) <= _GLIMPSE
    text = page.text if is_whole else f"{page.text[:_GLIMPSE]}… (--preview shows it all)"
    _say(textwrap.indent(text, "  | ", lambda _: True))
    return page


def _read_folder(path: Path, *, alone: bool, preview: bool) -> list[Document]:
    """Among other paths it may be a glob's match, which the user never chose by name."""
    from consensus.uploads.disk import Folder

    folder = Folder(path)
    if not alone and (why := folder.why_left_out):
        _say(f"Left out ({why}): {path}/.")
        return []
    documents, left_out = folder.read()
    size = counted(sum(len(document.text) for document in documents), "character")
    names = _some([document.name for document in documents], preview=preview)
    _say(f"Attached {counted(len(documents), 'file')} from {path} ({size}){names and ': '}{names}.")
    for why in dict.fromkeys(each.why for each in left_out):
        names = _some([each.name for each in left_out if each.why == why], preview=preview)
        _say(f"Left out ({why}): {names}.")
    for document in documents:
        for note in document.notes:
            _say(f"{document.name}: {note}")
    if alone and not documents:
        raise Refusal(f"{path} holds nothing that can be attached.")
    return documents


def _some(names: list[str], *, preview: bool) -> str:
    if preview or len(names) <= _MOST_NAMED:
        return ", ".join(names)
    rest = f"{len(names) - _MOST_NAMED:,} more, which --preview lists"
    return f"{', '.join(names[:_MOST_NAMED])} and {rest}"


def _size(document: Document) -> str:
    if document.text:
        return counted(len(document.text), "character")
    return counted(len(document.images), "picture")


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


def _say(sentence: str) -> None:
    click.echo(printable(sentence), err=True)
