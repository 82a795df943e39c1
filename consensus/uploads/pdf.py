"""A PDF's pages, with what was typed onto them. A scan is refused."""

import re
from typing import NamedTuple

import pypdfium2
import pypdfium2.raw as pdfium

from consensus.refusal import Refusal
from consensus.uploads.pdf_forms import form_of, typed
from consensus.uploads.pdf_text import printed
from consensus.uploads.reading import Reading, check_length, pictures_note

_MARGIN = 0.1  # of the page's height or width: where scanners and courts put their stamps
_STAMP_LETTERS = 80
_GARBLED = re.compile(r"[\x00-\x08\x0e-\x1f\ue000-\uf8ff\ufffd]")


class _Page(NamedTuple):
    text: str
    is_picture: bool
    own_words: str  # of a picture, those inside its margins


def read(name: str, data: bytes) -> Reading:
    document = _opened(name, data)
    form = form_of(document)
    pages, size = [], 0
    for number, page in enumerate(document, 1):
        pages.append(_page(name, number, page, form))
        check_length(name, size := size + len(pages[-1].text))
        page.close()
    if _is_scan(pages):
        raise Refusal(f"{name} is a scan, with no text to read. Run OCR on it first.")
    notes = pictures_note("Page", [n for n, page in enumerate(pages, 1) if page.is_picture])
    if document.count_attachments():
        notes.append("The files inside it are not read.")
    return Reading("\n\n".join(page.text for page in pages if page.text), notes)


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


def _page(name: str, number: int, page: pypdfium2.PdfPage, form: object) -> _Page:
    letters = page.get_textpage()
    text = printed(letters).strip()
    if len(_GARBLED.findall(text)) > max(20, len(text) / 4):
        raise Refusal(
            f"{name} has text on page {number} whose font doesn't say which letters it shows. "
            "Export it again, or run OCR on it."
        )
    left, bottom, right, top = page.get_bbox()
    across, down = (right - left) * _MARGIN, (top - bottom) * _MARGIN
    inside = letters.get_text_bounded(left + across, bottom + down, right - across, top - down)
    own_words = "".join(filter(str.isalpha, inside))
    is_picture = len(own_words) < _STAMP_LETTERS and _is_picture(page, text, inside.strip())
    note = f"[Page {number} is mostly a picture, which is not read.]" if is_picture else ""
    lines = filter(None, [note, text, *dict.fromkeys(typed(page, form))])
    return _Page("\n".join(lines), is_picture, own_words)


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


def _is_scan(pages: list[_Page]) -> bool:
    """Slides on a backdrop are pictures with few words too, but a stamp's words repeat."""
    pictures = [page for page in pages if page.is_picture]
    if len(pictures) <= 0.8 * sum(bool(page.text) for page in pages):
        return False
    titles = {page.own_words for page in pictures} - {""}
    return len(titles) <= max(1, len(pictures) / 2)
