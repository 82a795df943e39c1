"""A book's chapters, as web pages. Pandoc's own reader skips those out of line, such as notes."""

import re

from consensus.base.refusal import Refusal
from consensus.base.text import decode
from consensus.uploads import html
from consensus.uploads.archive import Archive, beside
from consensus.uploads.reading import Reading

# To an HTML parser, <title/> opens an element that swallows the chapter.
_SELF_CLOSED = re.compile(r"<(?!br\b)(\w++)([^<>]*)/>")


def read(name: str, data: bytes) -> Reading:
    archive = Archive(name, data)
    index = archive.xml("META-INF/container.xml").find(".//{*}rootfile").get("full-path")
    book = archive.xml(index)
    items = {item.get("id"): beside(index, item.get("href")) for item in book.iter("{*}item")}
    chapters = [items[entry.get("idref")] for entry in book.iter("{*}itemref")]
    if "META-INF/encryption.xml" in archive.members:  # which may list only fonts
        locked = archive.xml("META-INF/encryption.xml").iter("{*}CipherReference")
        if {beside("", entry.get("URI")) for entry in locked}.intersection(chapters):
            raise Refusal(f"{name} is copy-protected, so its text can't be read.")
    pages = [_SELF_CLOSED.sub(r"<\1\2></\1>", decode(archive.read(c), name)) for c in chapters]
    sheets = (member for member in sorted(archive.members) if member.endswith(".css"))
    css = b"".join(archive.read(sheet, is_prose=False) for sheet in sheets)
    return html.convert(name, pages, css.decode(errors="replace"))
