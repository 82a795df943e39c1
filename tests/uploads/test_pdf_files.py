import pytest
from pypdf.generic import ArrayObject, BooleanObject, NameObject
from pypdf.generic import TextStringObject as Text

from consensus.base.refusal import Refusal
from consensus.uploads.documents import read_document
from tests.files import PICTURE, named, pdf, words


def read(*pages, **options):
    return read_document("a.PDF", pdf(*pages, **options))


def test_a_pdf_gives_every_page_even_if_it_is_locked_against_changes():
    document = read(words("First"), "q Q", words("Last"), password="")
    assert (document.text, document.notes) == ("First\n\nLast", [])


POWER = words("10") + words("6", 40, 103, 6) + words(" cells", 44)
LINES = [
    (POWER, "10^6 cells"),
    (f"0 1 -1 0 200 0 cm {POWER}", "10^6 cells"),
    (words("H") + words("2", 36.5, 98, 6) + words("O", 40), "H_2O"),
    (words("Total 12") + words("450", 150, 103, 6), "Total 12 450"),
    (words("12", 150) + words("247", 90) + words("Eastby"), "Eastby 247 12"),
    (words("0") + words("2,248", 36.3) + words("1,135", 60.1), "0 2,248 1,135"),
    ("BT /F 9 Tf 30 100 Td [(12) 4000 (247)] TJ ET", "12 247"),
    ("BT /F 9 Tf 30 100 Td (12) Tj 30 Tc (34) Tj ET", "123 4"),
    ("BT /F 9 Tf 1.2 Tc 30 100 Td (2024) Tj ET", "2024"),
    (words("It is non-") + words("refundable", y=90), "It is non-\nrefundable"),
]


def test_powers_are_marked_and_cells_stay_apart():
    pages = read(*(commands for commands, _ in LINES)).text.split("\n\n")
    assert pages == [text for _, text in LINES]


def test_a_pdf_gives_what_was_typed_into_its_form_and_onto_its_pages():
    def fill(writer):
        def widget(**entries):
            return writer._add_object(named(Type="Annot", Subtype="Widget", **entries))

        price = writer._add_object(named(FT="Tx", T=Text("price"), V=Text("9000")))
        towns = ArrayObject([ArrayObject([Text("e"), Text("Eastby")])])
        notes = [
            widget(Parent=price),
            widget(FT="Btn", T=Text("paid"), V="Off"),
            widget(FT="Btn", T=Text("seen"), V="Yes", AS="Yes", AP=named(N=named(Yes=0))),
            widget(FT="Ch", T=Text("f4"), TU=Text("Town"), V=Text("e"), Opt=towns),
            widget(FT="Tx", T=Text("blank")),
            named(Subtype="FreeText", Contents=Text("Too high")),
        ]
        writer.pages[0][NameObject("/Annots")] = ArrayObject(notes)
        if listed:
            writer.root_object.update(named(AcroForm=named(Fields=ArrayObject(notes[1:5]))))

    for listed in (True, False):  # noqa: B007  (merging PDFs often loses the list of fields)
        assert read(words("Offer"), edit=fill).text.splitlines() == [
            "Offer",
            "[form field] price: 9000",
            "[form field] paid: not ticked",
            "[form field] seen: Yes",
            "[form field] Town: Eastby",
            "[comment] Too high",
        ]


def test_a_form_that_only_adobe_shows_is_refused():
    def make_xfa(writer):
        form = named(XFA=ArrayObject())
        writer.root_object.update(named(AcroForm=form))
        writer.root_object[NameObject("/NeedsRendering")] = BooleanObject(True)

    with pytest.raises(Refusal, match="XFA form"):
        read(words("Please wait..."), edit=make_xfa)


@pytest.mark.parametrize(
    "pages",
    [
        [PICTURE],
        [PICTURE + words("Page 1 of 1", y=5)],
        [PICTURE + words("Downloaded from the court's own site. " * 5, 5, 190, 2)],
        [PICTURE + words(f"CONFIDENTIAL {number}") for number in range(3)],
        [PICTURE + words("This copy is for the court alone. " * 5, size=1)] * 2,
        ["q 100 0 0 100 0 0 cm /I Do Q " + words("Scanned with a phone", y=5)],
        [words("Cover sheet"), *[PICTURE] * 9],
    ],
    ids=["bare", "numbered", "long stamp", "stamp across", "notice", "small", "with a typed cover"],
)
def test_a_scan_goes_as_a_picture_of_each_page(pages):
    document = read(*pages)
    assert (document.text, len(document.images)) == ("", len(pages))


def test_a_scan_of_too_many_pages_is_refused():
    with pytest.raises(Refusal, match=r"is a scan of 51 pages.*OCR"):
        read(*[PICTURE] * 51)


def test_a_scan_that_has_been_through_ocr_is_read():
    assert read(f"{PICTURE} 3 Tr {words('Total 12')}").text == "Total 12"


def test_slides_on_a_backdrop_are_no_scan():
    document = read(PICTURE + words("Sales rose"), PICTURE + words("Costs fell"))
    assert "Sales rose" in document.text and "Costs fell" in document.text


def test_a_wordless_page_is_noted_to_the_user_and_the_seats(command, fake, tmp_path):
    (tmp_path / "report.pdf").write_bytes(pdf(PICTURE, words("The bridge passed.")))
    result = command("ask", "Is it safe?", "--file", "report.pdf", "--provider", "xai")
    note = "Page 1 is mostly a picture, which only a seat that sees can read."
    assert len(fake.calls[0].pictures) == 1
    assert result.stderr == f"report.pdf: {note}\n"
    assert f"[{note}]\n\nThe bridge passed." in fake.calls[0].prompt


def test_letters_that_cannot_be_told_are_noted_or_refused():
    garbled = words(r"\001\003\004\005\006\007" * 5)
    assert read(words("Text"), garbled).notes[0].startswith("Page 2 has a font that doesn't say")
    with pytest.raises(Refusal, match="which letters they show"):
        read(garbled)
