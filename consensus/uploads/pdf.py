"""A PDF's pages, with what was typed onto them. A scanned page goes as a picture."""

import re
from typing import Any, NamedTuple

import pypdfium2
import pypdfium2.raw as pdfium

from consensus.base.refusal import MOST_PICTURES, Refusal
from consensus.uploads import picture
from consensus.uploads.pdf_forms import filled_form, typed
from consensus.uploads.pdf_text import printed
from consensus.uploads.reading import Reading, check_length, pages_note

_MARGIN = 0.1  # of the page's height or width: where scanners and courts put their stamps
_DRAWN_SIDE = 1600  # pixels, at which small print can be read
_STAMP_LETTERS = 80
_FEW_LETTERS = 400
_NEARLY_ALL = 0.8
_GARBLED = re.compile(r"[\x00-\x08\x0e-\x1f\ue000-\uf8ff\ufffd]")


class _Page(NamedTuple):
    number: int
    text: str
    is_picture: bool
    is_garbled: bool
    own_words: str  # of a picture, those inside its margins


def read(name: str, data: bytes) -> Reading:
    document = _opened(name, data)
    form = filled_form(document)
    pages, size = [], 0
    for number, page in enumerate(document, 1):
        pages.append(_page(number, page, form))
        check_length(name, size := size + len(pages[-1].text))
        page.close()
    filled = [page for page in pages if page.text]
    pictures = [page for page in filled if page.is_picture]
    garbled = [page.number for page in filled if page.is_garbled]
    is_a_scan = len(pictures) > _NEARLY_ALL * len(filled) and _only_stamped(pictures)
    if is_a_scan and len(pictures) > MOST_PICTURES:
        raise Refusal(
            f"{name} is a scan of {len(pictures):,} pages, and at most {MOST_PICTURES} can go as "
            "pictures. Attach a part of it, or run OCR on it first.",
            413,
        )
    if len(garbled) > _NEARLY_ALL * len(filled):
        fault = "has fonts that don't say which letters they show"
        raise Refusal(f"{name} {fault}. Export it again, or run OCR on it.")
    notes = _notes([page.number for page in pictures], garbled)
    if document.count_attachments():
        notes.append("The files inside it are not read.")
    text = "\n\n".join(page.text for page in filled)
    if len(pictures) > MOST_PICTURES:
        return Reading(text, [*notes, "They are too many to send as pictures, and are not read."])
    shown = filled if is_a_scan and len(filled) <= MOST_PICTURES else pictures
    images = [_drawn(name, document, page.number, form) for page in shown]
    if is_a_scan and shown is filled:
        return Reading("", ["It is a scan, so its pages go as pictures."], images)
    return Reading(text, notes, images)


def _drawn(name: str, document: pypdfium2.PdfDocument, number: int, form: object) -> dict[str, Any]:
    page = document[number - 1]
    bitmap = page.render(scale=_DRAWN_SIDE / max(page.get_size()))
    pdfium.FPDF_FFLDraw(form, bitmap, page, 0, 0, bitmap.width, bitmap.height, 0, 0)
    return picture.fitted(f"{name[-280:]}, page {number}", bitmap.to_pil(), lossless=False)


def _opened(name: str, data: bytes) -> pypdfium2.PdfDocument:
    try:
        document = pypdfium2.PdfDocument(data)
    except pypdfium2.PdfiumError as error:
        if error.err_code in (pdfium.FPDF_ERR_PASSWORD, pdfium.FPDF_ERR_SECURITY):
            raise Refusal(f"{name} has a password. Save a copy without one.") from None
        raise
    if document.get_formtype() == pdfium.FORMTYPE_XFA_FULL:
        raise Refusal(f"{name} is an XFA form, which only Adobe's reader shows. Print it to PDF.")
    return document


def _page(number: int, page: pypdfium2.PdfPage, form: object) -> _Page:
    letters = page.get_textpage()
    text = printed(letters).strip()
    left, bottom, right, top = page.get_bbox()
    across, down = (right - left) * _MARGIN, (top - bottom) * _MARGIN
    inside = letters.get_text_bounded(left + across, bottom + down, right - across, top - down)
    inside = "".join(inside.split())
    is_picture = len(inside) < _FEW_LETTERS and _is_picture(page, text, inside)
    is_garbled = len(_GARBLED.findall(text)) > max(20, len(text) / 12)
    notes = _notes([number] if is_picture else [], [number] if is_garbled else [])
    lines = filter(
        None, [*(f"[{note}]" for note in notes), text, *dict.fromkeys(typed(page, form))]
    )
    own_words = "".join(filter(str.isalpha, inside)) if is_picture else ""
    return _Page(number, "\n".join(lines), is_picture, is_garbled, own_words)


def _notes(pictures: list[int], garbled: list[int]) -> list[str]:
    fault = "a font that doesn't say which letters it shows, so some text is garbled"
    seen = "only a seat that sees can read"
    return [
        *pages_note(
            "Page",
            pictures,
            f"is mostly a picture, which {seen}",
            f"are mostly pictures, which {seen}",
        ),
        *pages_note("Page", garbled, f"has {fault}", f"have {fault}"),
    ]


def _is_picture(page: pypdfium2.PdfPage, text: str, inside: str) -> bool:
    """Of a page with few words. The fewer there are, the less of a picture it takes."""
    covered, shapes = 0.0, 0
    for item in page.get_objects():
        if item.type == pdfium.FPDF_PAGEOBJ_IMAGE:
            covered += _area(item)
        elif item.type == pdfium.FPDF_PAGEOBJ_PATH:
            shapes += pdfium.FPDFPath_CountSegments(item)
        elif pdfium.FPDFTextObj_GetTextRenderMode(item) == pdfium.FPDF_TEXTRENDERMODE_INVISIBLE:
            return False  # OCR has put the picture's words behind it
    width, height = page.get_size()
    least = 0.5 if inside else 0.15 if text else 0
    return bool(covered > least * width * height or (shapes > 200 and not inside))


def _area(item: pypdfium2.PdfObject) -> float:
    """A picture is a unit square, scaled by its own matrix and by those of what holds it."""
    area = 1.0
    while item is not None:
        matrix = item.get_matrix()
        area *= abs(matrix.a * matrix.d - matrix.b * matrix.c)
        item = item.container
    return area


def _only_stamped(pictures: list[_Page]) -> bool:
    """Slides on a backdrop are pictures with few words too, but a stamp is short or repeats."""
    titles = {page.own_words for page in pictures} - {""}
    if len(pictures) == 1:
        return len(pictures[0].own_words) < _STAMP_LETTERS
    return len(titles) <= len(pictures) / 2
