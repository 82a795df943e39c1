import docx

from consensus.uploads.documents import read_document
from consensus.uploads.notation import marked
from tests.files import run, saved, unzipped, word_file, zipped


def read(body, **parts):
    return read_document("a.docx", word_file(body, **parts))


def word(*paragraphs, **parts):
    return read("".join(f"<w:p>{xml}</w:p>" for xml in paragraphs), **parts).text


def test_a_docx_gives_tables_tracked_insertions_and_footers_in_order():
    document = docx.Document()
    xmlns = docx.oxml.ns.nsdecls("w")
    paragraph = document.add_paragraph("Rent is ", "Title")._p
    for xml in (
        f"<w:del {xmlns}><w:r><w:delText>400</w:delText></w:r></w:del>",
        f"<w:ins {xmlns}><w:r><w:t>500</w:t></w:r></w:ins>",
    ):
        paragraph.append(docx.oxml.parse_xml(xml))
    for cell, text in zip(document.add_table(1, 2).rows[0].cells, "AB", strict=True):
        cell.text = text
    document.add_comment(document.add_paragraph("End").runs, "Too high")
    document.sections[0].footer.paragraphs[0].text = "Draft"
    assert read_document("a.docx", saved(document.save)).text == (
        "Rent is 500\nA | B\nEnd[comment 1]\n\n[footer]\nDraft\n\n[comments]\n[comment 1] Too high"
    )


def test_a_power_is_kept_apart_from_the_digit_after_it():
    runs = [("", "1"), ("baseline", "0"), ("superscript", "3"), ("", "5")]
    assert marked(runs) == "10^3 5"


def math(tag, **parts):
    inside = (f"<m:{k}><m:r><m:t>{v}</m:t></m:r></m:{k}>" for k, v in parts.items())
    return f"<m:oMath><m:{tag}>{''.join(inside)}</m:{tag}></m:oMath>"


UP, DOWN = (f'<w:vertAlign w:val="{where}script"/>' for where in ("super", "sub"))


def field(xml):
    return f'<w:r><w:fldChar w:fldCharType="begin"><w:ffData>{xml}</w:ffData></w:fldChar></w:r>'


def twice(newer, older):
    both = f"<mc:Choice>{newer}</mc:Choice><mc:Fallback>{older}</mc:Fallback>"
    return f"<w:r><mc:AlternateContent>{both}</mc:AlternateContent></w:r>"


BOX = f"<w:drawing><w:txbxContent><w:p>{run('2')}</w:p></w:txbxContent></w:drawing>"
MENU = '<w:result w:val="1"/><w:listEntry w:val="Red"/><w:listEntry w:val="Blue"/>'
LOOKS = [
    (run("10") + run("-", UP) + run("12", UP), "10^(-12)"),
    (run("H") + run("2", DOWN) + run("O, 1") + run("st", UP), "H_2O, 1st"),
    (run("400", "<w:strike/>") + run("500", '<w:strike w:val="0"/>'), "~~400~~500"),
    (run("400", "<w:dstrike/>") + run("500", '<w:dstrike w:val="0"/>'), "~~400~~500"),
    (run("m") + run("2", '<w:rStyle w:val="Up"/>'), "m^2"),
    (run("3") + math("f", num="1", den="x+2"), r"3$\frac{1}{x + 2}$"),
    (math("sSup", e="x", sup="n+1"), "$x^{n + 1}$"),
    (math("rad", deg="3", e="8"), r"$\sqrt[3]{8}$"),
    (math("nary", sub="0", sup="1", e="x"), r"$\int_{0}^{1}x$"),
    (run("5") + '<w:r><w:sym w:font="Symbol" w:char="F06D"/></w:r>' + run("g"), "5μg"),
    (run("5") + run("m", '<w:rFonts w:ascii="Symbol"/>') + run("g"), "5μg"),
    ('<w:r><w:sym w:font="Wingdings" w:char="F0FC"/></w:r>', "[symbol]"),
    (run("  *a*_b_ &lt;c&gt;") + "<w:r><w:tab/><w:t>d</w:t></w:r>", "  *a*_b_ <c>\td"),
    (field("<w:checkBox><w:checked/></w:checkBox>") + field("<w:checkBox/>"), "☒☐"),
    (field(f"<w:ddList>{MENU}</w:ddList>"), "Blue"),
    (f"<w:sdt><w:sdtContent>{run('Typed')}</w:sdtContent></w:sdt>", "Typed"),
    ("<w:r><w:instrText>REF a</w:instrText></w:r>" + run("4.1"), "4.1"),
    (twice("", "<w:t>🎉</w:t>"), "🎉"),
    (run("1") + twice(BOX, BOX) + run("3"), "1\n2\n3"),
]


def test_formatting_that_changes_the_meaning_is_written_out():
    style = f'<w:style w:type="character" w:styleId="Up"><w:name w:val="Up"/><w:rPr>{UP}</w:rPr>'
    text = word(*(xml for xml, _ in LOOKS), styles=f"{style}</w:style>")
    assert text.splitlines() == "\n".join(text for _, text in LOOKS).splitlines()


def test_notes_are_numbered_as_they_are_met():
    marks = (f'<w:r><w:{kind}Reference w:id="7"/></w:r>' for kind in ("footnote", "endnote"))
    notes = {
        f"{kind}s": f'<w:{kind} w:id="7"><w:p>{run(f" The {kind}")}</w:p></w:{kind}>'
        for kind in ("footnote", "endnote")
    }
    assert word(run("5") + "".join(marks), **notes) == (
        "5[footnote 1][endnote 1]\n\n[footnotes]\n[footnote 1] The footnote"
        "\n\n[endnotes]\n[endnote 1] The endnote"
    )


def test_cells_stay_under_their_headings():
    def cell(text, look="", more=""):
        return f"<w:tc><w:tcPr>{look}</w:tcPr><w:p>{run(text)}</w:p>{more}</w:tc>"

    inner = f"<w:tbl><w:tr>{cell('x')}</w:tr></w:tbl>"
    rows = [
        cell("A") + cell("B") + cell("C"),
        cell("Wide", '<w:gridSpan w:val="2"/>') + cell("1"),
        "<w:trPr><w:del/></w:trPr>" + cell("Gone"),
        '<w:trPr><w:gridBefore w:val="1"/></w:trPr>' + cell("") + cell("2", more=inner),
    ]
    table = "".join(f"<w:tr>{row}</w:tr>" for row in rows)
    assert read(f"<w:tbl>{table}</w:tbl>").text == "A | B | C\nWide |  | 1\n |  | 2 x"


def test_what_is_not_read_is_marked_for_the_seats_and_noted_for_the_user():
    chart = "<w:r><w:drawing><c:chart/></w:drawing></w:r>"
    document = read(f"<w:p>{run('See ')}{chart}</w:p><w:altChunk/>")
    assert document.text == "See [chart]\n[embedded document]"
    assert document.notes == ["Its charts and embedded documents are not read."]


def test_a_strict_file_whose_main_part_has_another_name_is_read():
    members = unzipped(word_file(f"<w:p>{run('10')}{run('6', UP)}</w:p>"))
    for name, data in list(members.items()):
        for family in (b"wordprocessingml", b"officeDocument"):
            usual = b"schemas.openxmlformats.org/%b/2006" % family
            data = data.replace(usual, b"purl.oclc.org/ooxml/%b" % family)
        del members[name]
        members[name.replace("document.", "other.")] = data.replace(b"/document.", b"/other.")
    assert read_document("a.docx", zipped(members)).text == "10^6"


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
