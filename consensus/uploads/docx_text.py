"""The text of a DOCX file. python-docx's own omits insertions, text boxes, equations and notes."""

import io
import re
from collections.abc import Iterable, Iterator
from typing import Any

from consensus.uploads.docx_lists import Lists, Styles, child, value
from consensus.uploads.notation import bracketed, marked, written

_NOTES = ("footnote", "endnote", "comment")
_PARTS = ("header", "footer", "footnotes", "endnotes", "comments", "diagramData")
# A Fallback repeats what stands beside it, and `rt` is the pronunciation over a word.
_UNSEEN = ("pPr", "rPr", "del", "moveFrom", "Fallback", "rt")
_MARKS = {
    "tab": "\t",
    "ptab": "\t",
    "br": "\n",
    "cr": "\n",
    "noBreakHyphen": "-",
    "OLEObject": "[embedded object]",
    "control": "[embedded object]",
    "altChunk": "[embedded document]",
}
# What the Symbol font draws in place of these characters.
_SYMBOLS = dict(
    zip(
        "abcdefghlmnpqrstwDFPSW£³¹±\xb4\xb8°»¥®Ö-",
        "\u03b1βχδεφ\u03b3ηλμ\u03bdπθ\u03c1\u03c3τωΔΦΠΣΩ≤≥≠±\xd7÷°≈∞→√-",
        strict=True,
    )
)


def docx_blocks(data: bytes) -> Iterator[str]:
    import docx
    from docx.oxml.parser import parse_xml

    document = docx.Document(io.BytesIO(data))
    parts = [
        (kind, parse_xml(link.target_part.blob))
        for link in document.part.rels.values()
        if (kind := link.reltype.rpartition("/")[2]) in (*_PARTS, "numbering")
    ]
    styles = Styles(document.styles.element)
    reader = _Reader(styles, Lists(dict(parts).get("numbering", ()), styles))
    yield from reader.blocks(document.element.body)
    for kind, part in parts:
        if blocks := list(filter(str.strip, reader.blocks(part))):
            yield from [f"\n[{kind.removesuffix('Data')}]", *blocks]


class _Reader:
    def __init__(self, styles: Styles, lists: Lists) -> None:
        self.styles, self.lists = styles, lists
        self.notes: dict[str, dict[str | None, int]] = {kind: {} for kind in _NOTES}

    def blocks(self, element: Iterable[Any]) -> Iterator[str]:
        for node in element:
            tag = _tag(node)
            if tag == "p":
                text = self.text(node)
                if not _is_deleted(child(node, "pPr", "rPr")):
                    yield self.lists.label(node) + text
                elif text:
                    yield text
            elif tag == "tr":
                if not _is_deleted(child(node, "trPr")):
                    yield " | ".join(self._cells(node))
            elif tag in _NOTES:
                if text := " ".join(self.blocks(node)).strip():
                    yield f"{self._note(tag, node)} {text}"
            elif tag in _MARKS:
                yield _MARKS[tag]
            elif tag not in _UNSEEN:
                yield from self.blocks(node)

    def text(self, element: Any) -> str:
        return "" if element is None else marked(self._runs(element))

    def _cells(self, row: Any) -> Iterator[str]:
        for node in row:
            if _tag(node) == "tc":
                yield " ".join(self.blocks(node))
                yield from [""] * (min(int(value(node, "tcPr", "gridSpan") or 1), 63) - 1)
            else:
                yield from self._cells(node)

    def _note(self, kind: str, node: Any) -> str:
        seen = self.notes[kind]
        return f"[{kind} {seen.setdefault(value(node, name='id'), len(seen) + 1)}]"

    def _runs(self, element: Iterable[Any], look: str = "") -> Iterator[tuple[str, str]]:
        for node in element:
            tag = _tag(node)
            if tag == "t":
                yield look, node.text or ""
            elif tag == "r":
                yield from self._runs(node, self._look(node))
            elif tag in _MARKS:
                yield "", _MARKS[tag]
            elif tag == "sym":
                letter = chr(int(value(node, name="char") or "0", 16) % 256)
                known = value(node, name="font") == "Symbol" and _SYMBOLS.get(letter)
                yield look, known or "[symbol]"
            elif tag == "checkBox":
                state = child(node, "checked" if child(node, "checked") is not None else "default")
                yield "", "☒" if _is_on(state) else "☐"
            elif tag in ("txbxContent", "txBody"):
                yield "", "\n".join(["", *self.blocks(node), ""])
            elif (kind := tag.removesuffix("Reference")) in _NOTES:
                yield "", self._note(kind, node)
            elif tag not in _UNSEEN:
                math = self._math(node) if "/math}" in str(node.tag) else None
                yield from self._runs(node, look) if math is None else [("", math)]

    def _look(self, run: Any) -> str:
        if (own := child(run, "rPr")) is None:
            return ""
        looks = [own, *self.styles.inherited(value(own, "rStyle"), "rPr")]
        if any(_is_on(child(look, line)) for look in looks for line in ("strike", "dstrike")):
            return "struck"
        return next(filter(None, (value(look, "vertAlign") for look in looks)), "")

    def _math(self, node: Any) -> str | None:
        """An equation's part, on one line. None if it is no more than the text inside it."""
        tag = _tag(node)

        def part(name: str) -> str:
            return self.text(child(node, name))

        def option(name: str, default: str) -> str:
            return default if (found := value(node, f"{tag}Pr", name)) is None else found

        def scripts(below: str = "sub", above: str = "sup") -> str:
            return written("subscript", part(below)) + written("superscript", part(above))

        def each(name: str) -> Iterator[str]:
            return map(self.text, node.iterfind(f"{{*}}{name}"))

        match tag:
            case "f":
                bar = " choose " if option("type", "") == "noBar" else "/"
                return f"({bracketed(part('num'))}{bar}{bracketed(part('den'))})"
            case "sSup" | "sSub" | "sSubSup":
                base = part("e")
                base = base if re.fullmatch(r"\([^()]*\)", base) else bracketed(base)
                before = " " * (base[:1].isdigit() and node.getprevious() is not None)
                return before + base + scripts() + " " * (node.getnext() is not None)
            case "sPre":
                return f"{scripts()} {part('e')}"
            case "limLow":
                return part("e") + scripts(below="lim")
            case "limUpp":
                return part("e") + scripts(above="lim")
            case "nary":
                return f"{option('chr', '∫')}{scripts()} {part('e')}"
            case "rad":
                return (
                    f"({part('e')})^(1/{bracketed(n)})" if (n := part("deg")) else f"√({part('e')})"
                )
            case "d":
                inside = option("sepChr", "|").join(each("e"))
                return option("begChr", "(") + inside + option("endChr", ")")
            case "func":
                return f"{part('fName')} {bracketed(part('e'))}"
            case "acc" | "bar":
                return bracketed(part("e")) + option("chr", "\u0302" if tag == "acc" else "\u0305")
            case "mr":
                return ", ".join(each("e")) + "; " * (node.getnext() is not None)
            case "eqArr" | "oMathPara":
                return "; ".join([*each("e"), *each("oMath")])
        return None


def _tag(node: Any) -> str:
    return str(node.tag).rpartition("}")[2]


def _is_on(switch: Any) -> bool:
    return switch is not None and value(switch) not in ("0", "false", "off")


def _is_deleted(properties: Any) -> bool:
    return any(child(properties, change) is not None for change in ("del", "moveFrom"))
