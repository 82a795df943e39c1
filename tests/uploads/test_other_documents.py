"""ODT, RTF, HTML, EPUB, PPTX and XLSX."""

import socket
import subprocess
from datetime import date
from importlib.resources import files

import openpyxl
import pytest

from consensus.base.refusal import Refusal
from consensus.uploads.documents import read_document
from tests.files import run, saved, unzipped, word_file, zipped

SOURCE = """
Łódź has 10^6^ cells, ~~not 5~~.

c. Third
d. Fourth

| Town | Votes |
|------|-------|
| Eastby | 247 |
"""
LINES = ["Łódź has 10^6 cells, ~~not 5~~.", "c. Third", "d. Fourth", "Town | Votes", "Eastby | 247"]


def exported(source, kind):
    pandoc = [files("pypandoc") / "files/pandoc", "--standalone", "--mathml", "--output=-"]
    return subprocess.check_output([*pandoc, f"--to={kind}"], input=source.encode())


def edited(data, member, old, new):
    members = unzipped(data)
    assert old.encode() in members[member]
    return zipped(members | {member: members[member].replace(old.encode(), new.encode(), 1)})


@pytest.mark.parametrize("kind", ["docx", "odt", "rtf", "html", "epub", "pptx"])
def test_one_text_reads_the_same_in_every_format(kind):
    text = read_document(f"a.{kind}", exported(SOURCE, kind)).text
    lines = [" ".join(line.split()) for line in text.splitlines()]
    assert [line for line in lines if line in LINES] == LINES


def test_an_odt_keeps_fields_boxes_comments_notes_and_equations():
    more = (
        "<text:date>3 May</text:date><office:annotation><dc:creator>Al</dc:creator>"
        "<text:p>Late</text:p></office:annotation><draw:frame><draw:text-box>"
        "<text:p>Boxed</text:p></draw:text-box></draw:frame>after"
    )
    data = edited(exported("$x^2$^[Noted] on HERE", "odt"), "content.xml", "HERE", more)
    text = read_document("a.odt", data).text
    assert text.startswith("$x^{2}$[footnote 1] on 3 May[comment 1]\nBoxed\nafter\n")
    assert text.endswith("[comment 1] Late\n\n[footnotes]\n[footnote 1] Noted")


def test_an_rtf_keeps_its_alphabets_numbers_notes_and_merged_cells():
    source = rb"""{\rtf1\ansi\ansicpg1252{\fonttbl{\f0\fcharset0 Arial;}{\f1\fcharset204 Arial;}
{\f2\fcharset128 Mincho;}{\f3\fcharset2 Symbol;}}{\*\generator Word;}{\footer Draft}
caf\'e9 {\f1\'c4\'e0} {\f2\'93\'8c\'8b\'9e} \u-10180?\u-8311? 5{\f3 m}g \{a\}\par
{\listtext 4.1\tab}\ls1 Rent {\deleted 400}500{\super\chftn{\*\footnote\plain Monthly}} due\par
{\pict\bin3 }}}}{\mmath{\*\moMath{\mf{\mnum 1}{\mden 2}}}}\par
\trowd\cellx100\cellx200\cellx300\intbl A\cell B\cell C\cell\row
\trowd\cellx200\cellx300\intbl Wide\cell 12\cell\row}"""
    document = read_document("a.rtf", source)
    assert document.text == (
        "café Да 東京 🎉 5μg {a}\n4.1\tRent 500[footnote 1] due\n[equation]\n"
        "A | B | C\nWide |  | 12\n\n[footer]\nDraft\n\n[footnotes]\n[footnote 1] Monthly"
    )
    assert document.notes == ["Its equations are not read."]


def test_an_rtf_that_a_script_filled_with_utf_8_is_read():
    assert read_document("a.rtf", "{\\rtf1 Zoë 1 🎉 東京}".encode()).text == "Zoë 1 🎉 東京"


def test_a_web_page_gives_all_that_it_shows_and_no_code():
    page = """<title>Tab</title><style>.c3{vertical-align:super}</style><nav>Café</nav>
    <main><script>code()</script><p>10<span class=c3>6</span> &lt; <input value=9000>
    <table><tr><td rowspan=2>Tall<td>1<tr><td><p>Dogs are <i>not</i> allowed</table></main>
    <pre>if a:\n    b</pre></html><p>Last"""
    assert read_document("a.html", page.encode("utf-16")).text == (
        "Café\n10^6 < 9000\nTall | 1\n | Dogs are not allowed\nif a:\n    b\nLast"
    )


def test_a_book_gives_chapters_that_are_out_of_line_unless_it_is_copy_protected():
    book = exported("# One\n\nText\n\n# Answers\n\nMore", "epub")
    book = edited(
        book, "EPUB/content.opf", 'idref="ch002_xhtml"', 'idref="ch002_xhtml" linear="no"'
    )
    assert read_document("a.epub", book).text.endswith("One\nText\nAnswers\nMore")
    lock = {"META-INF/encryption.xml": '<a><CipherReference URI="EPUB/text/ch001.xhtml"/></a>'}
    with pytest.raises(Refusal, match="copy-protected"):
        read_document("a.epub", zipped(unzipped(book) | lock))


def test_slides_give_grouped_shapes_and_the_speakers_notes():
    slides = exported("# Sa*les*\n\n::: notes\nSay so\n:::\n\n# End", "pptx")
    group = "<p:grpSp><p:sp><p:txBody><a:p><a:r><a:t>Grouped</a:t></a:r></a:p></p:txBody></p:sp>"
    slides = edited(slides, "ppt/slides/slide1.xml", "</p:spTree>", f"{group}</p:grpSp></p:spTree>")
    assert read_document("a.pptx", slides).text == (
        "[slide 1]\nSales\nGrouped\n[notes]\nSay so\n\n[slide 2]\nEnd"
    )


def test_a_workbook_reads_as_it_is_shown():
    book = openpyxl.Workbook()
    book.active.append(["day", "share", "gap", "sales"])
    book.active.append([date(2025, 5, 3), 0.25, None, 0.1 + 0.2])
    book.active["B2"].number_format = "0%"
    book.create_sheet("Old").sheet_state = "hidden"
    document = read_document("a.xlsx", saved(book.save))
    assert document.text == "[sheet: Sheet]\nday | share | gap | sales\n2025-05-03 | 25% |  | 0.3"
    assert document.notes == ["Its hidden sheets are not read."]


def test_no_document_can_fetch_an_address_or_read_a_file(tmp_path):
    (secret := tmp_path / "secret.txt").write_text("hunter2")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        address = f"http://127.0.0.1:{listener.getsockname()[1]}/"
        links = "".join(
            f'<iframe src="{to}"></iframe><img src="{to}"><link rel=stylesheet href="{to}">'
            for to in (address, secret, secret.as_uri())
        )
        entities = f'<!ENTITY a SYSTEM "{secret.as_uri()}"><!ENTITY b SYSTEM "{address}">'
        word = edited(
            word_file(f"<w:p>{run('Open &a; &b;')}</w:p>"),
            "word/document.xml",
            "<w:document",
            f"<!DOCTYPE d [{entities}]><w:document",
        )
        page = read_document("a.html", f"Open {links}".encode())
        assert page.text == "Open " + "[embedded document]" * 3
        with pytest.raises(Refusal, match="damaged"):
            read_document("a.docx", word)
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()
