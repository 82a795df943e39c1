"""Runs pandoc, and writes its tree as plain lines, in which no word is escaped or wrapped."""

import json
import subprocess
from collections.abc import Iterator
from importlib.resources import files
from typing import Any

from consensus.uploads import sandbox
from consensus.uploads.notation import marked, spelled

type Tree = list[dict[str, Any]]

# Pandoc collapses white space. These, which Unicode keeps for such uses, pass through it.
KEPT_SPACES = str.maketrans(" \t", "\ufdd0\ufdd1")
BLANK_LINE = "\ufdd2"
_RESTORED = str.maketrans("\ufdd0\ufdd1\ufdd2", " \t\n")
_LOOKS = {"Superscript": "superscript", "Subscript": "subscript", "Strikeout": "struck"}
_OUT_OF_MEMORY = 251


def convert(data: bytes, form: str) -> str:
    # pypandoc's own functions have no time limit, and prefer any newer pandoc on the PATH.
    program = str(files("pypandoc") / "files" / "pandoc")
    heap = f"-M{sandbox.MOST_MEMORY * 2 // 3}"
    command = [program, "+RTS", heap, "-RTS", "--sandbox", f"--from={form}", "--to=json"]
    done = subprocess.run(  # noqa: S603
        command, input=data, capture_output=True, timeout=sandbox.seconds_left()
    )
    if done.returncode == _OUT_OF_MEMORY or b"memory" in done.stderr[:200]:
        raise MemoryError
    done.check_returncode()
    return _Writer().whole(json.loads(done.stdout)["blocks"]).translate(_RESTORED)


class _Writer:
    def __init__(self) -> None:
        self._notes: list[Tree] = []

    def whole(self, blocks: Tree) -> str:
        lines = list(self._lines(blocks))
        notes = [f"[footnote {n}] {self._flat(note)}" for n, note in enumerate(self._notes, 1)]
        return "\n".join([*lines, "\n[footnotes]", *notes] if notes else lines)

    def _lines(self, blocks: Tree) -> Iterator[str]:
        for block in blocks:
            yield from filter(str.strip, self._block(block["t"], block.get("c")))

    def _flat(self, blocks: Tree) -> str:
        return " ".join(self._lines(blocks)).replace("\n", " ").strip()

    def _block(self, kind: str, content: Any) -> Iterator[str]:
        match kind, content:
            case ("Plain" | "Para", inlines) | ("Header", [_, _, inlines]):
                yield marked(self._runs(inlines)).strip(" \n")
            case "LineBlock", lines:
                yield from (marked(self._runs(line)) for line in lines)
            case "CodeBlock", [_, text]:
                yield text
            case ("BlockQuote", blocks) | ("Div", [_, blocks]):
                yield from self._lines(blocks)
            case "Figure", [_, [_, caption], blocks]:
                yield from self._lines(blocks + caption)
            case "BulletList", items:
                for item in items:
                    yield from self._item("-", item)
            case "OrderedList", [[start, style, _], items]:
                form = style["t"].replace("Alpha", "Letter")
                for number, item in enumerate(items, start):
                    yield from self._item(f"{spelled(number, form)}.", item)
            case "DefinitionList", entries:
                for term, meanings in entries:
                    yield marked(self._runs(term))
                    yield from (line for meaning in meanings for line in self._lines(meaning))
            case "Table", [_, [_, caption], _, [_, head], bodies, [_, foot]]:
                yield from self._lines(caption)
                middle = [row for _, _, upper, lower in bodies for row in upper + lower]
                yield from self._rows(head + middle + foot)

    def _item(self, label: str, blocks: Tree) -> Iterator[str]:
        for place, line in enumerate(self._lines(blocks)):
            yield f"  {line}" if place else f"{label} {line}"

    def _rows(self, rows: list[Any]) -> Iterator[str]:
        """A merged cell leaves empty ones, so that the others stay under their headings."""
        covered_until: dict[int, int] = {}
        for number, (_, cells) in enumerate(rows):
            texts: list[str] = []
            for _, _, height, width, blocks in cells:
                while covered_until.get(len(texts), 0) > number:
                    texts.append("")
                for text in [self._flat(blocks), *[""] * (width - 1)]:
                    covered_until[len(texts)] = number + height
                    texts.append(text)
            yield " | ".join(texts)

    def _runs(self, inlines: Tree) -> Iterator[tuple[str, str]]:
        for inline in inlines:
            match inline["t"], inline.get("c", ""):
                case ("Str", text) | ("Code", [_, text]):
                    yield "", text
                case "Space" | "SoftBreak", _:
                    yield "", " "
                case "LineBreak", _:
                    yield "", "\n"
                case kind, inner if kind in _LOOKS:
                    yield _LOOKS[kind], marked(self._runs(inner))
                case "Emph" | "Strong" | "Underline" | "SmallCaps", inner:
                    yield from self._runs(inner)
                case "Span" | "Cite" | "Link", [_, inner, *_]:
                    yield from self._runs(inner)
                case "Quoted", [_, inner]:
                    yield from [("", "“"), *self._runs(inner), ("", "”")]
                case "Math", [_, tex]:
                    yield "", f"${tex}$"
                case "Note", blocks:
                    self._notes.append(blocks)
                    yield "", f"[footnote {len(self._notes)}]"
