"""An ODT file, with what pandoc would leave out written into its body first."""

from lxml import etree

from consensus.base.refusal import Refusal
from consensus.uploads import pandoc
from consensus.uploads.archive import Archive, Node, beside, lift, packed, tag
from consensus.uploads.reading import OBJECT, Reading, with_notes

_TEXT = "{urn:oasis:names:tc:opendocument:xmlns:text:1.0}"
_LINK = "{http://www.w3.org/1999/xlink}href"
_MANIFEST = "META-INF/manifest.xml"
_BLOCKS = ("p", "h", "list", "table")
# Pandoc drops any other element with its text: dates, references, form fields, captions' numbers.
_KNOWN = (
    *(*_BLOCKS, "span", "s", "tab", "line-break", "note", "note-body", "list-item"),
    *("table-row", "table-cell", "covered-table-cell", "table-column", "frame", "object"),
)
_UNSEEN = (
    *("tracked-changes", "note-citation", "ruby-text", "number", "forms", "image", "script"),
    *("table-of-content-source", "alphabetical-index-source", "bibliography-source", "desc"),
)


def read(name: str, data: bytes) -> Reading:
    archive = Archive(name, data)
    if _MANIFEST in archive.members and b"encryption-data" in archive.read(_MANIFEST):
        raise Refusal(f"{name} has a password. Save a copy without one.")
    members = {member: archive.xml(member) for member in ("content.xml", "styles.xml")}
    if (body := members["content.xml"].find("{*}body/{*}text")) is None:
        fix = "Save it as XLSX, PPTX or PDF."
        raise Refusal(f"{name} is an OpenDocument sheet, drawing or presentation. {fix}")

    for margin in members["styles.xml"].findall("{*}master-styles/{*}master-page/*"):
        if "".join(margin.itertext()).strip():
            _add_line(body, f"{pandoc.BLANK_LINE}[{tag(margin).partition('-')[0]}]")
            body.extend(list(margin))
    etree.strip_elements(body, *(f"{{*}}{unseen}" for unseen in _UNSEEN), with_tail=False)
    _move_comments(body)
    members |= _equations(archive, body)
    _unwrap(body)
    return with_notes(pandoc.convert(packed(members), "odt"))


def _add_line(body: Node, text: str) -> None:
    etree.SubElement(body, f"{_TEXT}p").text = text


def _write_in(node: Node, text: str) -> None:
    node.clear(keep_tail=True)
    node.tag, node.text = f"{_TEXT}span", text


def _move_comments(body: Node) -> None:
    for number, comment in enumerate(list(body.iter("{*}annotation")), 1):
        if number == 1:
            _add_line(body, f"{pandoc.BLANK_LINE}[comments]")
        said = " ".join("".join(line.itertext()) for line in comment.iter(f"{_TEXT}p"))
        _add_line(body, f"[comment {number}] {said}")
        _write_in(comment, f"[comment {number}]")


def _equations(archive: Archive, body: Node) -> dict[str, Node]:
    """Each is a member of its own. Any other object is marked as unread."""
    found = {}
    for node in list(body.iter("{*}object", "{*}object-ole")):
        member = beside("", f"{node.get(_LINK)}/content.xml")
        if member in archive.members and tag(root := archive.xml(member)) == "math":
            found[member] = root
            node.set(_LINK, f"./{member.removesuffix('/content.xml')}")
        else:
            _write_in(node, OBJECT)
    return found


def _unwrap(body: Node) -> None:
    for frame in list(body.iter("{*}frame")):
        frame[:] = [inner for inner in frame if tag(inner) != "title"]  # which is not printed
        if frame.find("{*}object") is None:
            frame.tag = "unknown"
    present = {node.tag for node in body.iterdescendants(etree.Element)}
    etree.strip_tags(body, *(name for name in present if name.rpartition("}")[2] not in _KNOWN))
    for block in reversed(list(body.iter(*(f"{{*}}{name}" for name in _BLOCKS)))):
        lift(block, ("p", "h", "span"))
