"""Slides, with their notes and comments. They go to pandoc as Word's markup.

Pandoc's own reader of slides splits words, and drops powers, grouped shapes and speaker's notes.
"""

from consensus.uploads import word_markup
from consensus.uploads.archive import Archive, Node
from consensus.uploads.notation import spelled
from consensus.uploads.pandoc import BLANK_LINE
from consensus.uploads.reading import Reading, pictures_note, with_notes
from consensus.uploads.word_markup import make, paragraph, run

_LINK = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}id"
_PARTS = {"diagramData": "[diagram]", "notesSlide": "[notes]", "comments": "[comments]"}
_FORMS = {
    "alphaLc": "lowerLetter",
    "alphaUc": "upperLetter",
    "romanLc": "lowerRoman",
    "romanUc": "upperRoman",
}


def read(name: str, data: bytes) -> Reading:
    archive = Archive(name, data)
    ((_, main),) = archive.linked("", "officeDocument")
    links = archive.links(main)
    entries = archive.xml(main).findall("{*}sldIdLst/{*}sldId")
    body, pictured, has_words = make.body(), [], False
    for number, entry in enumerate(entries, 1):
        _, member = links[entry.get(_LINK)]
        slide = _part(archive, member)
        hidden = ", hidden" if slide.get("show") in ("0", "false") else ""
        body.extend([paragraph(f"{BLANK_LINE}[slide {number}{hidden}]"), slide])
        if word_markup.has_words(slide):
            has_words = True
        elif slide.find(".//{*}blip") is not None:
            pictured.append(number)
            body.append(paragraph("[This slide is a picture, which is not read.]"))
        for kind, other in archive.linked(member, *_PARTS):
            if word_markup.has_words(part := _part(archive, other)):
                has_words = True
                body.extend([paragraph(_PARTS[kind]), part])
    text = word_markup.to_text(body) if has_words else ""
    return with_notes(text, *pictures_note("Slide", pictured))


def _part(archive: Archive, member: str) -> Node:
    part = archive.xml(member)
    word_markup.choose_alternatives(part)
    for field in part.findall(".//{*}fld[@type='slidenum']"):
        field.getparent().remove(field)
    for comment in part.findall("{*}cm/{*}text"):  # as PowerPoint wrote them until 2021
        comment.addnext(paragraph(comment.text or ""))
    word_markup.from_drawing(part)
    for box in part.iter("{*}txBody"):
        _number_list(box)
    return part


def _number_list(box: Node) -> None:
    counts: dict[int, int] = {}
    for line in filter(word_markup.has_words, box.findall("{*}p")):
        look = line.find("{*}pPr")
        depth = 0 if look is None else int(look.get("lvl", 0))
        counts = {level: count for level, count in counts.items() if level <= depth}
        if (rule := line.find("{*}pPr/{*}buAutoNum")) is None:
            counts.pop(depth, None)
            continue
        counts[depth] = counts.get(depth, int(rule.get("startAt", 1)) - 1) + 1
        number = spelled(counts[depth], _FORMS.get(rule.get("type")[:7]))
        line.insert(0, run(f"{'  ' * depth}{number}. "))
