"""Which of a folder's files go to the seats, whether it is on this disk or in a browser."""

from collections import Counter
from collections.abc import Mapping
from itertools import takewhile
from pathlib import PurePosixPath
from typing import Any

from pathspec import GitIgnoreSpec

from consensus.base.refusal import MOST_CHARACTERS, MOST_DOCUMENTS, MOST_FILE_BYTES, Refusal
from consensus.base.schema import Data
from consensus.base.text import counted, largest
from consensus.requests.schema import Document
from consensus.uploads.documents import PICTURE, PICTURE_SUFFIXES, kind_of, read_as
from consensus.uploads.secrets import holds_a_key, is_named_as_a_secret

IGNORED, SECRET, BINARY = "ignored by git", "looks like a secret", "not text"
_A_PICTURE = "a picture, which goes only if it is attached by name"
CONVERTED = ("PDF", "DOCX", "XLSX", "PPTX", "ODT", "EPUB", "RTF")
_BINARIES = {
    *("ZIP", "GZ", "TGZ", "BZ2", "XZ", "ZST", "TAR", "7Z", "RAR", "JAR", "WHL", "ISO", "DMG"),
    *("EXE", "DLL", "SO", "DYLIB", "O", "A", "CLASS", "PYC", "WASM", "BIN", "DB", "SQLITE"),
    *("MP3", "MP4", "MOV", "WAV", "WEBM", "HEIC", "ICO", "PSD", "TTF", "OTF", "WOFF", "WOFF2"),
    *("PARQUET", "NPY", "PKL", "GGUF", "SAFETENSORS", "ONNX"),
}
_BYTES_A_CHARACTER = 3  # in Chinese, which takes the most


class LeftOut(Data):
    name: str
    why: str


class Ignores:
    """Git's rules. Those of a deeper folder beat those above it."""

    def __init__(self) -> None:
        self._rules: dict[str, GitIgnoreSpec] = {}

    def add(self, folder: str, text: str) -> None:
        """`folder` is empty, or ends in a slash."""
        rules: list[Any] = []
        for line in text.removeprefix("\ufeff").splitlines():
            try:
                rules += GitIgnoreSpec.from_lines([line]).patterns
            except ValueError:
                continue  # git passes over such a line too
        self._rules[folder] = GitIgnoreSpec(rules)

    def covers(self, path: str) -> bool:
        """A folder's path ends in a slash. The folders above it must not be ignored."""
        folder = path
        while folder:
            folder = folder[: folder.rfind("/", 0, -1) + 1]
            if rules := self._rules.get(folder):
                ignored = rules.check_file(path.removeprefix(folder)).include
                if ignored is not None:
                    return ignored
        return False


def suffix_of(path: str) -> str:
    return PurePosixPath(path).suffix[1:].upper()


def why_left_out(name: str) -> str | None:
    """As far as the name of a file or a folder tells."""
    if name in (".git", ".hg", ".svn"):
        return "the repository's own data"
    if is_named_as_a_secret(name.rstrip("/")):
        return SECRET
    suffix = suffix_of(name)
    return _A_PICTURE if suffix in PICTURE_SUFFIXES else BINARY if suffix in _BINARIES else None


def check_total(folder: str, sizes: Mapping[str, int]) -> None:
    """Refuses, before any file is read, a folder that can't fit. The sizes are in bytes."""
    plain = {path: size for path, size in sizes.items() if suffix_of(path) not in CONVERTED}
    if len(sizes) > MOST_DOCUMENTS or sum(plain.values()) > _BYTES_A_CHARACTER * MOST_CHARACTERS:
        raise too_large(folder, sizes, "byte")


def too_large(folder: str, sizes: Mapping[str, int], unit: str) -> Refusal:
    """Its parts are named from the first level at which there are several."""
    paths = {path: path.split("/") for path in sizes}
    levels = zip(*(names[:-1] for names in paths.values()), strict=False)
    shared = sum(1 for _ in takewhile(lambda names: len(set(names)) == 1, levels))
    parts = Counter[str]()
    for path, size in sizes.items():
        parts["/".join(paths[path][: shared + 1])] += size
    return Refusal(
        f"{folder} holds {counted(parts.total(), unit)} in {counted(len(sizes), 'file')}, and the "
        f"limit is {MOST_CHARACTERS:,} characters in {MOST_DOCUMENTS:,} files. Attach a part of "
        f"it. {largest(parts)}",
        413,
    )


def read_member(path: str, data: bytes) -> Document | LeftOut:
    """One file that can't be read does not hold up the rest. HTML in a folder is source code."""
    try:
        if len(data) > MOST_FILE_BYTES:
            return LeftOut(name=path, why=f"larger than {MOST_FILE_BYTES // 10**6} MB")
        kind = kind_of(path, data)
        if kind == PICTURE:
            return LeftOut(name=path, why=_A_PICTURE)
        document = read_as(None if kind == "HTML" else kind, path, data)
    except Refusal as refusal:
        why = refusal.message.removeprefix(f"{path} ").partition(". ")[0].removeprefix("is ")
        why = why if suffix_of(path) in CONVERTED else BINARY
        return LeftOut(name=path, why="empty" if refusal.code == "empty" else why)
    return LeftOut(name=path, why=SECRET) if holds_a_key(document.text) else document


def sift(
    sizes: Mapping[str, int], gitignores: Mapping[str, str]
) -> tuple[list[str], list[LeftOut]]:
    """For a browser, which lists every file at once. A folder that is left out is named once."""
    ignores, kept = Ignores(), {}
    for path, text in gitignores.items():
        ignores.add(path.removesuffix(".gitignore"), text)
    reasons: dict[str, str | None] = {}
    for path, size in sizes.items():
        top, *names = path.split("/")
        place = f"{top}/" if names else path
        for depth, name in enumerate(names, 1):
            place += name if depth == len(names) else f"{name}/"
            if place not in reasons:
                reasons[place] = why_left_out(name) or (IGNORED if ignores.covers(place) else None)
            if reasons[place]:
                break
        else:
            kept[path] = size
    check_total("The folder", kept)
    return sorted(kept), [LeftOut(name=place, why=why) for place, why in reasons.items() if why]
