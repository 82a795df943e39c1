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
        ("rPr", "rStyle", "rFonts", "vertAlign", "strike"),
    )
    for name in names
}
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
    for each in body:
        each[:] = _joined(each)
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
    for node in body.xpath(".//w:rFonts[not(@w:ascii='Symbol')]", namespaces=_NAMES):
        node.getparent().remove(node)
    present = {node.tag for node in body.iter(etree.Element)}
    etree.strip_tags(body, *(name for name in present - _KEPT if not name.startswith(_MATH)))

    nested = ".//w:r[parent::w:r] | .//w:p[parent::w:r or parent::w:p] | .//w:tr[parent::w:r]"
    for node in reversed(body.xpath(nested, namespaces=_NAMES)):
        lift(node, ("r",) if tag(node) == "r" else ("r", "p"))
    for node in body.xpath("w:r | w:br | .//w:tc/w:r | .//w:p/w:br", namespaces=_NAMES):
        node.addprevious(holder := make.r() if tag(node) == "br" else make.p())
        holder.append(node)
    for row in reversed(list(body.iter(f"{W}tr"))):
        row[:] = list(_in_one_line(row))
        row.tag = f"{W}p"


def _in_one_line(row: Node) -> Iterator[Node]:
    """Empty cells are kept, so that the others stay under their headings."""
    yield run(" | " * min(int(value(row, "gridBefore") or 0), 63))
    for place, cell in enumerate(row.findall(f"{W}tc")):
        if place:
            yield run(" | ")
        for number, line in enumerate(filter(len, cell.findall(f"{W}p"))):
            if number:
                yield run(" ")
            yield from list(line)
        yield run(" | " * (min(int(value(cell, "gridSpan") or 1), 63) - 1))


def _joined(line: Node) -> list[Node]:
    parts = []
    for is_plain, nodes in groupby(line, _is_plain):
        if is_plain:
            text = "".join(piece.text or "" for node in nodes for piece in node.iter(f"{W}t"))
            parts.append(run(text.translate(pandoc.KEPT_SPACES)))
        else:
            parts += nodes
    return parts


def _is_plain(node: Node) -> bool:
    return all(inner.tag in (f"{W}r", f"{W}rPr", f"{W}t") for inner in node.iter())
