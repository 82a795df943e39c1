"""Builders of the files that users attach."""

import io
import zipfile

import docx
import pypdf
from pypdf.generic import (
    DecodedStreamObject,
    DictionaryObject,
    NameObject,
    NumberObject,
)


def named(**entries):
    def value(v):
        return (
            NameObject(f"/{v}") if type(v) is str else NumberObject(v) if isinstance(v, int) else v
        )

    return DictionaryObject({NameObject(f"/{k}"): value(v) for k, v in entries.items()})


def stream(data, **entries):
    made = DecodedStreamObject()
    made.set_data(data)
    made.update(named(**entries))
    return made


PICTURE = "q 200 0 0 200 0 0 cm /I Do Q "


def words(text, x=30, y=100, size=9):
    return f"BT /F {size} Tf {x} {y} Td ({text}) Tj ET "


def pdf(*pages, password=None, edit=None):
    """Each page is its drawing commands, such as `words(...)` and `PICTURE`."""
    writer = pypdf.PdfWriter()
    font = named(Type="Font", Subtype="Type1", BaseFont="Helvetica")
    picture = stream(
        b"\0", Subtype="Image", Width=1, Height=1, BitsPerComponent=8, ColorSpace="DeviceGray"
    )
    resources = named(Font=named(F=font), XObject=named(I=writer._add_object(picture)))
    for commands in pages:
        page = writer.add_blank_page(200, 200)
        page[NameObject("/Resources")] = resources
        page.replace_contents(stream(commands.encode()))
    if edit:
        edit(writer)
    if password is not None:
        writer.encrypt(password, "owner")
    return saved(writer.write)


def saved(write):
    write(buffer := io.BytesIO())
    return buffer.getvalue()


def zipped(members):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as out:
        for name, data in members.items():
            out.writestr(name, data)
    return buffer.getvalue()


def unzipped(data):
    archive = zipfile.ZipFile(io.BytesIO(data))
    return {name: archive.read(name) for name in archive.namelist()}


def word_file(body, **parts):
    """`body` and each of the `parts`, such as numbering or footnotes, are Word's markup."""
    names = docx.oxml.ns.nsdecls("w", "m", "r", "a", "c")
    names += ' xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006"'
    members = unzipped(saved(docx.Document().save))
    members["word/document.xml"] = f"<w:document {names}><w:body>{body}</w:body></w:document>"
    links = "word/_rels/document.xml.rels"
    for kind, xml in parts.items():
        member, end = f"word/{kind}.xml", f"</w:{kind}>".encode()
        whole = members.get(member, f"<w:{kind} {names}>".encode() + end)
        members[member] = whole.replace(end, xml.encode() + end)
        named_as = f'Id="{kind}" Type="{docx.oxml.ns.nsmap["r"]}/{kind}"'
        link = f'<Relationship {named_as} Target="{kind}.xml"/></'
        members[links] = members[links].replace(b"</", link.encode())
    return zipped(members)


def run(text, look=""):
    return f'<w:r><w:rPr>{look}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'
