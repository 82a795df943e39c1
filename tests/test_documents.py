import io
import zipfile

import docx
import pypdf
import pytest
from docx.oxml import parse_xml
from pypdf.generic import (
    ArrayObject,
    DecodedStreamObject,
    DictionaryObject,
    NameObject,
    NumberObject,
    TextStringObject,
)

from consensus.refusal import Refusal
from consensus.text import decode
from consensus.uploads.documents import read_document
from consensus.uploads.notation import marked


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


def pdf(*pages, password=None):
    """A page of None is a picture with no text."""
    writer = pypdf.PdfWriter()
    for text in pages:
        page = writer.add_blank_page(200, 200)
        if text:
            resources = named(
                Font=named(F=named(Type="Font", Subtype="Type1", BaseFont="Helvetica"))
            )
        else:
            picture = stream(
                b"\0",
                Subtype="Image",
                Width=1,
                Height=1,
                BitsPerComponent=8,
                ColorSpace="DeviceGray",
            )
            resources = named(XObject=named(I=writer._add_object(picture)))
        page[NameObject("/Resources")] = resources
        page.replace_contents(stream(f"BT /F 9 Tf ({text}) Tj ET".encode() if text else b"/I Do"))
    if password:
        writer.encrypt(password)
    return saved(writer.write)


def saved(write):
    write(buffer := io.BytesIO())
    return buffer.getvalue()


def bomb(buffer):
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("word/document.xml", bytes(101_000_000))


def test_a_pdf_gives_every_page():
    assert read_document("a.PDF", pdf("First", "Last")).text.split() == ["First", "Last"]


def test_a_docx_gives_tables_tracked_insertions_and_footers_in_order():
    document = docx.Document()
    xmlns = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
    paragraph = document.add_paragraph("Rent is ")._p
    paragraph.append(parse_xml(f"<w:del {xmlns}><w:r><w:delText>400</w:delText></w:r></w:del>"))
    paragraph.append(parse_xml(f"<w:ins {xmlns}><w:r><w:t>500</w:t></w:r></w:ins>"))
    for cell, text in zip(document.add_table(1, 2).rows[0].cells, "AB", strict=True):
        cell.text = text
    document.add_paragraph("End")
    document.sections[0].footer.paragraphs[0].text = "Draft"
    assert (
        read_document("a.docx", saved(document.save)).text
        == "Rent is 500\nA | B\nEnd\n\n[footer]\nDraft"
    )


def edited_pdf(data, edit):
    writer = pypdf.PdfWriter(clone_from=io.BytesIO(data))
    edit(*writer.pages)
    return read_document("a.pdf", saved(writer.write)).text


def test_a_pdf_gives_what_was_typed_into_its_form_and_onto_its_pages():
    def fill(page):
        price = named(T=TextStringObject("price"), V=TextStringObject("9000"))
        page[NameObject("/Annots")] = ArrayObject(
            [
                named(Subtype="Widget", Parent=price),
                named(Subtype="Widget", T=TextStringObject("paid"), V="Off"),
                named(Subtype="Widget", T=TextStringObject("blank")),
                named(Subtype="FreeText", Contents=TextStringObject("Too high")),
            ]
        )

    assert edited_pdf(pdf("Offer"), fill).splitlines() == [
        "Offer",
        "[form field] price: 9000",
        "[form field] paid: not ticked",
        "[comment] Too high",
    ]


def test_a_blank_page_that_lists_a_picture_but_never_draws_it_is_no_scan():
    assert edited_pdf(pdf("Text", None), lambda _, p: p.replace_contents(stream(b"q Q"))) == "Text"


def test_a_raised_figure_in_a_pdf_is_a_power():
    raised = "10) Tj ET BT /F 6 Tf 10 3 Td (6) Tj ET BT /F 9 Tf 14 0 Td ( cells"
    assert read_document("a.pdf", pdf(raised)).text == "10^6 cells"


def test_a_smaller_cell_beside_a_figure_in_a_pdf_is_no_power():
    row = "Total 12) Tj ET BT /F 6 Tf 120 3 Td (450"
    assert read_document("a.pdf", pdf(row)).text == "Total 12 450"


def test_a_power_is_kept_apart_from_the_digit_after_it():
    runs = [("", "1"), ("baseline", "0"), ("superscript", "3"), ("", "5")]
    assert marked(runs) == "10^3 5"


def word(*paragraphs, numbering=""):
    def parsed(xml):
        return list(parse_xml(f"<all {docx.oxml.ns.nsdecls('w', 'm')}>{xml}</all>"))

    document = docx.Document()
    document.element.body[:] = parsed("".join(f"<w:p>{xml}</w:p>" for xml in paragraphs))
    document.part.numbering_part.element.extend(parsed(numbering))
    return read_document("a.docx", saved(document.save)).text


def run(text, look=""):
    return f"<w:r><w:rPr>{look}</w:rPr><w:t>{text}</w:t></w:r>"


def math(tag, **parts):
    inside = (f"<m:{k}><m:r><m:t>{v}</m:t></m:r></m:{k}>" for k, v in parts.items())
    return f"<m:oMath><m:{tag}>{''.join(inside)}</m:{tag}></m:oMath>"


UP, DOWN = (f'<w:vertAlign w:val="{where}script"/>' for where in ("super", "sub"))


@pytest.mark.parametrize(
    ("xml", "text"),
    [
        (run("10") + run("-", UP) + run("12", UP), "10^(-12)"),
        (run("H") + run("2", DOWN) + run("O, 1") + run("st", UP), "H_2O, 1st"),
        (run("400", "<w:strike/>") + run("500", '<w:strike w:val="0"/>'), "~~400~~500"),
        (run("3") + math("f", num="1", den="x+2"), "3(1/(x+2))"),
        (math("sSup", e="x", sup="n+1"), "x^(n+1)"),
        (math("rad", deg="", e="2") + math("rad", deg="3", e="8"), "√(2)(8)^(1/3)"),
        (math("nary", sub="0", sup="1", e="x"), "∫_0^1 x"),
        (run("5") + '<w:r><w:sym w:font="Symbol" w:char="F06D"/></w:r>' + run("g"), "5μg"),
        (run("5") + '<w:r><w:footnoteReference w:id="7"/></w:r>', "5[footnote 1]"),
        (f"{run('1')}<w:txbxContent><w:p>{run('2')}</w:p></w:txbxContent>{run('3')}", "1\n2\n3"),
    ],
    ids=lambda value: value[-12:],
)
def test_formatting_that_changes_the_meaning_is_written_out(xml, text):
    assert word(xml) == text


def test_automatic_numbers_count_as_word_shows_them():
    def item(text, number=90, depth=0, change=""):
        place = f'<w:ilvl w:val="{depth}"/><w:numId w:val="{number}"/>'
        return f"<w:pPr><w:numPr>{place}</w:numPr><w:rPr>{change}</w:rPr></w:pPr>{run(text)}"

    levels = "".join(
        f'<w:lvl w:ilvl="{depth}"><w:start w:val="1"/><w:numFmt w:val="{form}"/>'
        f'<w:lvlText w:val="{text}"/></w:lvl>'
        for depth, (form, text) in enumerate([("upperRoman", "%1."), ("lowerLetter", "%1(%2)")])
    )
    numbering = (
        f'<w:abstractNum w:abstractNumId="90">{levels}</w:abstractNum>'
        '<w:num w:numId="90"><w:abstractNumId w:val="90"/></w:num>'
        '<w:num w:numId="91"><w:abstractNumId w:val="90"/>'
        '<w:lvlOverride w:ilvl="0"><w:startOverride w:val="9"/></w:lvlOverride></w:num>'
    )
    items = [item("A"), item("B", depth=1), item("", change="<w:del/>"), item("C")]
    items += [item("D", depth=1), item("E", 91), item("F", 91)]
    items += ['<w:pPr><w:pStyle w:val="ListNumber"/></w:pPr>' + run("G")]
    assert word(*items, numbering=numbering) == (
        "I. A\n  I(a) B\nII. C\n  II(a) D\nIX. E\nX. F\n1. G"
    )


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("The budget is £5,000 for the year.", "cp1252"),
        ("Le père de Molière était-il à Paris?", "cp1252"),
        ("São Paulo é maior que Brasília?", "cp1252"),
        ("Czy Łódź jest większa niż Kraków?", "cp1250"),
        ("Вода кипит при ста градусах.", "cp1251"),
        ("東京は日本の首都ですか？", "cp932"),
        ("北京是中国的首都吗？", "gbk"),
        pytest.param("Plain. " * 50_000 + "é", "utf-8", id="late accent"),
        ('<meta charset="windows-1252">café', "utf-8"),
        ("", "utf-8"),
    ],
)
def test_short_text_is_read_in_the_encoding_that_it_was_saved_in(text, encoding):
    assert decode(text.encode(encoding), "a.txt") == text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_text_reads_the_same_however_it_was_saved(encoding):
    text = "Le café coûte 3 € à Paris, et la crème brûlée est très chère.\nC’est déjà payé."
    assert read_document(
        "C:\\Users\\x\\a.md", text.replace("\n", "\r\n").encode(encoding)
    ).model_dump() == {"name": "a.md", "text": text}


@pytest.mark.parametrize(
    ("name", "make", "cause"),
    [
        ("a.pdf", lambda: pdf(None), "is a scan"),
        ("a.pdf", lambda: pdf("Text", None), r"scanned pages \(2\)"),
        ("a.pdf", lambda: pdf("Text", password="x"), "password"),
        ("a.pdf", lambda: pdf("Text")[:200], "damaged"),
        ("a.docx", lambda: b"PK\x03\x04 broken", "damaged"),
        ("a.docx", lambda: saved(bomb), "unpacks to more than 100 MB"),
        ("a.doc", lambda: b"\xd0\xcf\x11\xe0", "old Office"),
        ("a.png", lambda: b"\x89PNG\r\n\x1a\n" + bytes(range(256)) * 4, "not .*text"),
        ("a.txt", lambda: b" \n", "no text"),
        ("a.txt", lambda: b"word " * 200_001, "1,000,000 characters"),
        ("a.txt", lambda: bytes(25_000_001), "25 MB"),
    ],
)
def test_a_file_that_cannot_be_read_whole_names_the_cause(name, make, cause):
    with pytest.raises(Refusal, match=cause):
        read_document(name, make())


def test_a_log_full_of_colour_codes_is_text():
    log = "\x1b[31mFAIL\x1b[0m\n" * 50
    assert read_document("build.log", log.encode()).text == log.strip()
