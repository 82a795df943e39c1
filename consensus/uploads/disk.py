"""Reads a folder from this machine, for the command line and for MCP."""

import os
import shutil
import subprocess
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path, PurePosixPath

from consensus.base.files import read_file
from consensus.base.refusal import MOST_CHARACTERS, Refusal
from consensus.requests.schema import Document
from consensus.uploads import folders
from consensus.uploads.documents import read_document
from consensus.uploads.folders import BINARY, CONVERTED, IGNORED, SECRET, Ignores, LeftOut
from consensus.uploads.secrets import holds_a_key, is_named_as_a_secret

_A_LINK = "a link, which is not followed"
_SNIFFED_BYTES = 8000
_WORTH_SNIFFING = 50_000  # smaller files add little to the total, and are judged when read


class Folder:
    """Links are never followed: one could lead out of it, or to what is left out within it."""

    def __init__(self, path: Path) -> None:
        self._given, self._path = path, path.resolve()
        places = (self._path, *self._path.parents)
        self._top = next((place for place in places if (place / ".git").exists()), self._path)
        self._ignores = Ignores()
        self._left_out: list[LeftOut] = []
        here = Path.cwd().resolve()
        self._base = here if self._path.is_relative_to(here) else self._path.parent
        for place in reversed(places[: places.index(self._top) + 1]):
            self._heed(place)

    @property
    def why_left_out(self) -> str | None:
        """It would be, if the folder above it were attached."""
        if self._given.is_symlink():
            return _A_LINK
        is_ignored = self._path != self._top and self._is_ignored(self._path, is_dir=True)
        return folders.why_left_out(self._path.name) or (IGNORED if is_ignored else None)

    def read(self) -> tuple[list[Document], list[LeftOut]]:
        title = self._path.name or str(self._path)
        sizes = dict(self._files(self._path, ignored=False))
        folders.check_total(title, sizes)
        documents, characters = [], 0
        for name in sizes:
            try:
                found = folders.read_member(name, read_file(self._base / name))
            except Refusal as refusal:
                found = LeftOut(name=name, why=refusal.message.partition(" ")[2].rstrip("."))
            if isinstance(found, LeftOut):
                self._left_out.append(found)
                continue
            documents.append(found)
            if (characters := characters + len(found.text)) > MOST_CHARACTERS:
                raise folders.too_large(title, sizes, "byte")
        return documents, self._left_out

    def _files(self, folder: Path, *, ignored: bool) -> Iterator[tuple[str, int]]:
        """In an ignored folder, only what git tracks all the same is taken."""
        try:
            entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
        except OSError as error:
            self._leave_out(folder, f"can't be read: {error.strerror}")
            return
        for entry in entries:
            path, is_dir = Path(entry), entry.is_dir(follow_symlinks=False)
            covered = ignored or self._is_ignored(path, is_dir=is_dir)
            if why := folders.why_left_out(entry.name):
                self._leave_out(path, why)
            elif covered and self._in_repository(path) not in self._tracked:
                self._leave_out(path, IGNORED)
            elif entry.is_symlink() or entry.is_junction():
                self._leave_out(path, _A_LINK)
            elif is_dir:
                self._heed(path)
                yield from self._files(path, ignored=covered)
            elif not entry.is_file() or _is_binary(path, size := entry.stat().st_size):
                self._leave_out(path, BINARY)
            else:
                yield self._shown(path), size

    def _is_ignored(self, path: Path, *, is_dir: bool) -> bool:
        return self._ignores.covers(self._in_repository(path) + "/" * is_dir)

    def _heed(self, folder: Path) -> None:
        files, name = [folder / ".gitignore"], f"{self._in_repository(folder)}/"
        if folder == self._top:
            usual = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config", "git/ignore")
            own = self._git("config", "--path", "core.excludesFile").strip()
            files, name = [Path(own or usual), folder / ".git/info/exclude", *files], ""
        texts = []
        for file in filter(Path.is_file, files):
            with suppress(Refusal):
                texts.append(read_file(file).decode(errors="replace"))
        if texts:
            self._ignores.add(name, "\n".join(texts))

    @cached_property
    def _tracked(self) -> set[str]:
        """The files that git tracks though a rule covers them, and the folders above those."""
        listing = self._git("ls-files", "-z", "--cached", "--ignored", "--exclude-standard")
        files = [PurePosixPath(name) for name in listing.split("\0") if name]
        return {str(place) for file in files for place in (file, *file.parents)}

    def _git(self, *arguments: str) -> str:
        if not ((git := shutil.which("git")) and (self._top / ".git").exists()):
            return ""
        # A repository's own settings could name a program as its monitor.
        command = [git, "-c", "core.fsmonitor=false", "-C", str(self._top), *arguments]
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True)  # noqa: S603
        return os.fsdecode(done.stdout)

    def _in_repository(self, path: Path) -> str:
        return "/".join(path.parts[len(self._top.parts) :])

    def _shown(self, path: Path) -> str:
        return "/".join(path.parts[len(self._base.parts) :])

    def _leave_out(self, path: Path, why: str) -> None:
        slash = "/" * path.is_dir(follow_symlinks=False)
        self._left_out.append(LeftOut(name=self._shown(path) + slash, why=why))


def read_within(folder: Path, names: list[str]) -> tuple[list[Document], list[LeftOut]]:
    """For an assistant, which gets nothing from outside the folder, and no secret even by name."""
    top, documents, left_out = folder.resolve(), list[Document](), list[LeftOut]()
    for name in dict.fromkeys(names):
        if "\0" in name or not (path := (top / name).resolve()).is_relative_to(top):
            raise Refusal(f"{name} is outside the folder that the user shares (see --folder).")
        parts = path.relative_to(top).parts
        if ".git" in parts or any(map(is_named_as_a_secret, parts)):
            raise Refusal(f"{name} {SECRET}, so it is not sent.")
        if path.is_dir():
            found, missed = Folder(path).read()
            documents, left_out = documents + found, left_out + missed
        elif not path.is_file():
            raise Refusal(f"There is no file {name}.")
        elif data := read_file(path):
            documents.append(read_document(path.name, data, "".join(f"{p}/" for p in parts[:-1])))
            if holds_a_key(documents[-1].text):
                raise Refusal(f"{name} {SECRET}, so it is not sent.")
        else:
            left_out.append(LeftOut(name=name, why="empty"))
    return documents, left_out


def _is_binary(path: Path, size: int) -> bool:
    if size > _WORTH_SNIFFING and folders.suffix_of(path.name) not in CONVERTED:
        with suppress(OSError), path.open("rb") as stream:
            start = stream.read(_SNIFFED_BYTES)
            return b"\0" in start and not start.startswith((BOM_UTF16_LE, BOM_UTF16_BE))
    return False
