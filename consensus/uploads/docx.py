"""A DOCX file, with what pandoc would leave out written into its body first."""

from collections import defaultdict

from lxml import etree

from consensus.uploads import word_markup
from consensus.uploads.archive import Archive, Node, tag
from consensus.uploads.docx_lists import Lists, Styles, child, value
from consensus.uploads.pandoc import BLANK_LINE
from consensus.uploads.reading import Reading, with_notes
from consensus.uploads.word_markup import W, make, paragraph, run, write_in

_NOTES = ("footnote", "endnote", "comment")
_PARTS = ("header", "footer", "footnotes", "endnotes", "comments", "diagramData")


def read(name: str, data: bytes) -> Reading:
    archive = Archive(name, data)
    ((_, main),) = archive.linked("", "officeDocument")
    body = archive.xml(main).find(f"{W}body")
    for kind, member in archive.linked(main, *_PARTS):
        if word_markup.has_words(part := archive.xml(member)):
            body.extend([paragraph(f"{BLANK_LINE}[{kind.removesuffix('Data')}]"), part])
    rules = {kind: archive.xml(part) for kind, part in archive.linked(main, "styles", "numbering")}
    styles = rules.get("styles", make.styles()).findall(f"{W}style")

    word_markup.choose_alternatives(body)
    _accept_changes(body)
    _number_lists(body, Lists(rules.get("numbering", ()), Styles(styles)))
    _label_notes(body)
    _show_form_fields(body)
    word_markup.from_drawing(body)
    return with_notes(word_markup.to_text(body, styles))


def _accept_changes(body: Node) -> None:
    for change in list(body.iter(f"{W}del", f"{W}moveFrom")):
        owner = change.getparent()
        if tag(owner) == "trPr":
            owner.getparent().tag = f"{W}del"
        elif tag(owner) == "rPr" and tag(owner.getparent()) == "pPr":
            owner.getparent().tag = f"{W}del"  # a deleted paragraph takes no list number
    # `rt` is the pronunciation over a word.
    etree.strip_elements(body, f"{W}del", f"{W}moveFrom", f"{W}rt")


def _number_lists(body: Node, lists: Lists) -> None:
    """Pandoc makes "1." of clause 4.1, and gives headings no number at all."""
    for node in list(body.iter(f"{W}p")):
        if label := lists.label(node):
            node.insert(0, run(label))


def _label_notes(body: Node) -> None:
    numbers: dict[str, dict[str | None, int]] = defaultdict(dict)

    def label(node: Node) -> str:
        seen = numbers[kind := tag(node).removesuffix("Reference")]
        return f"[{kind} {seen.setdefault(value(node, name='id'), len(seen) + 1)}]"

    for mark in list(body.iter(*(f"{W}{kind}Reference" for kind in _NOTES))):
        write_in(mark, label(mark))
    for note in list(body.iter(*(W + kind for kind in _NOTES))):
        if (first := next(note.iter(f"{W}t", "{*}oMath"), None)) is not None:
            first.text = first.text and first.text.lstrip()
            next(first.iterancestors(f"{W}p"), paragraph("")).insert(0, run(f"{label(note)} "))


def _show_form_fields(body: Node) -> None:
    for box in list(body.iter(f"{W}checkBox")):
        state = child(box, "checked" if child(box, "checked") is not None else "default")
        write_in(box, "☒" if word_markup.is_on(state) else "☐")
    for menu in list(body.iter(f"{W}ddList")):
        entries = [value(entry) or "" for entry in menu.iter(f"{W}listEntry")]
        chosen = int(value(menu, "result") or value(menu, "default") or 0)
        write_in(menu, "".join(entries[chosen : chosen + 1]))
