"""Word's markup, cut down to what pandoc reads whole: paragraphs of runs and equations.

Left to itself, pandoc drops a paragraph that holds a text box, and is slow on Word's many runs.
"""

from collections.abc import Iterable, Iterator
from itertools import groupby

from lxml import etree
from lxml.builder import ElementMaker

from consensus.uploads import pandoc
from consensus.uploads.archive import Node, lift, packed, tag
from consensus.uploads.docx_lists import value
from consensus.uploads.reading import CHART, DOCUMENT, OBJECT

_NAMES = {
    "w": "http://schemas.openxmlformats.org/wordprocessingml/2006/main",
    "m": "http://schemas.openxmlformats.org/officeDocument/2006/math",
}
W, _MATH = (f"{{{name}}}" for name in _NAMES.values())
make = ElementMaker(namespace=_NAMES["w"], nsmap=_NAMES)
_KEPT = {
    f"{W}{name}"
    for names in (
        ("p", "r", "t", "br", "sym", "tr", "tc", "gridSpan", "gridBefore"),
        ("rPr", "rStyle", "vertAlign", "strike"),
    )
    for name in names
}
_TEXT, _PLAIN = f"{W}t", (f"{W}r", f"{W}rPr")
_MARKS = {
    "tab": "\t",
    "ptab": "\t",
    "noBreakHyphen": "-",
    "chart": CHART,
    "OLEObject": OBJECT,
    "oleObj": OBJECT,
    "control": OBJECT,
    "altChunk": DOCUMENT,
}
_RELATIONSHIPS = "http://schemas.openxmlformats.org/package/2006/relationships"
_MAIN = "http://schemas.openxmlformats.org/officeDocument/2006/relationships/officeDocument"


def run(text: str) -> Node:
    return make.r(make.t(text))


def paragraph(text: str) -> Node:
    return make.p(run(text))


def write_in(node: Node, text: str) -> None:
    """Puts text in the place of an element."""
    node.clear()
    node.tag = f"{W}r"
    node.append(make.t(text))


def choose_alternatives(root: Node) -> None:
    """Office writes some things twice, the second time for older programs."""
    for both in list(root.iter("{*}AlternateContent")):
        older = both.find("{*}Fallback")
        if older is not None:
            both[:] = [older if has_words(older) and not has_words(both[0]) else both[0]]


def has_words(node: Node) -> bool:
    return any(piece.text and piece.text.strip() for piece in node.iter("{*}t"))


def is_on(switch: Node) -> bool:
    return switch is not None and value(switch) not in ("0", "false", "off")


def from_drawing(root: Node) -> None:
    """Slides and diagrams name their text as Word does, but give its looks as attributes."""
    for node in list(root.iter("{*}p", "{*}r", "{*}fld", "{*}t", "{*}br", "{*}tr", "{*}tc")):
        if "drawingml" not in node.tag:
            continue
        node.tag = W + tag(node).replace("fld", "r")
        if (look := node.find("{*}rPr")) is None or node.tag != f"{W}r":
            continue
        look.tag = f"{W}rPr"
        if height := float(look.get("baseline", "0").rstrip("%")):
            where = "superscript" if height > 0 else "subscript"
            look.append(make.vertAlign({f"{W}val": where}))
        if look.get("strike", "noStrike") != "noStrike":
            look.append(make.strike())


def to_text(body: Node, styles: Iterable[Node] = ()) -> str:
    _simplify(body)
    for row in reversed(list(body.iter(f"{W}tr"))):
        row[:] = _joined(_in_one_line(row))
        row.tag = f"{W}p"
    for line in body:
        line[:] = _joined(line)
    link = etree.Element("Relationship", Id="main", Type=_MAIN, Target="word/document.xml")
    links = etree.Element("Relationships", xmlns=_RELATIONSHIPS)
    links.append(link)
    members = {
        "_rels/.rels": links,
        "word/document.xml": make.document(body),
        "word/styles.xml": make.styles(*styles),
    }
    return pandoc.convert(packed(members), "docx")


def _simplify(body: Node) -> None:
    """Whatever is not known is unwrapped, so that any text inside it stays."""
    etree.strip_elements(body, "{*}pPr", "{*}rPrChange", "{*}tcPrChange", f"{W}sdtPr")
    for node in list(body.iter(*(f"{{*}}{name}" for name in _MARKS))):
        write_in(node, _MARKS[tag(node)])
    for node in list(body.iter(f"{W}sym")):
        if value(node, name="font") != "Symbol":
            write_in(node, "[symbol]")
    for node in list(body.iter(f"{W}cr")):
        node.tag = f"{W}br"
    for node in list(filter(is_on, body.iter(f"{W}dstrike"))):
        node.getparent().insert(0, make.strike())
    in_symbols = body.xpath(".//w:rFonts[@w:ascii='Symbol']/..", namespaces=_NAMES)
    present = {node.tag for node in body.iter(etree.Element)}
    etree.strip_tags(body, *(name for name in present - _KEPT if not name.startswith(_MATH)))
    for look in in_symbols:  # the one font that changes the letters
        look.append(make.rFonts({f"{W}ascii": "Symbol"}))

    # Runs and text boxes lie inside runs, and a mark may stand where no run can.
    nested = ".//w:r[parent::w:r] | .//w:p[parent::w:r or parent::w:p] | .//w:tr[parent::w:r]"
    for node in reversed(body.xpath(nested, namespaces=_NAMES)):
        lift(node, ("r",) if tag(node) == "r" else ("r", "p"))
    for node in body.xpath("w:r | w:br | .//w:tc/w:r | .//w:p/w:br", namespaces=_NAMES):
        node.addprevious(holder := make.r() if tag(node) == "br" else make.p())
        holder.append(node)


def _in_one_line(row: Node) -> Iterator[Node | str]:
    """Empty cells are kept, so that the others stay under their headings."""
    yield " | " * min(int(value(row, "gridBefore") or 0), 63)
    for place, cell in enumerate(row.iterchildren(f"{W}tc")):
        yield " | " if place else ""
        for number, line in enumerate(filter(len, cell.iterchildren(f"{W}p"))):
            yield " " if number else ""
            yield from line
        for span in cell.iterchildren(f"{W}gridSpan"):
            yield " | " * (min(int(value(span) or 1), 63) - 1)


def _joined(pieces: Iterable[Node | str]) -> list[Node]:
    """Makes one run of each stretch of plain text."""
    parts: list[Node] = []
    for kind, group in groupby(map(_text_if_plain, pieces), type):
        alike = list(group)
        parts += [run("".join(alike).translate(pandoc.KEPT_SPACES))] if kind is str else alike
    return parts


def _text_if_plain(piece: Node | str) -> Node | str:
    if isinstance(piece, str):
        return piece
    text = ""
    for inner in piece.iter():
        if (name := inner.tag) == _TEXT:
            text += inner.text or ""
        elif name not in _PLAIN:
            return piece
    return text
