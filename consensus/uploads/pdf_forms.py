"""What was typed into a PDF's form, or onto its pages as comments."""

import ctypes
from collections.abc import Callable, Iterator
from typing import Any

import pypdfium2
import pypdfium2.raw as pdfium

_NO_CALLBACKS = pdfium.FPDF_FORMFILLINFO(version=2)
_TICKED = (pdfium.FPDF_FORMFIELD_CHECKBOX, pdfium.FPDF_FORMFIELD_RADIOBUTTON)
_CHOSEN = (pdfium.FPDF_FORMFIELD_COMBOBOX, pdfium.FPDF_FORMFIELD_LISTBOX)


def filled_form(document: pypdfium2.PdfDocument) -> object:
    """Unlike `init_forms`, this serves a merged file too, which has fields but no list of them."""
    return pdfium.FPDFDOC_InitFormFillEnvironment(document, _NO_CALLBACKS)


def typed(page: pypdfium2.PdfPage, form: object) -> Iterator[str]:
    pdfium.FORM_OnAfterLoadPage(page, form)
    for index in range(pdfium.FPDFPage_GetAnnotCount(page)):
        note = pdfium.FPDFPage_GetAnnot(page, index)
        kind = pdfium.FPDFAnnot_GetSubtype(note)
        comment = _text(pdfium.FPDFAnnot_GetStringValue, note, b"Contents")
        if kind == pdfium.FPDF_ANNOT_WIDGET:
            label, answer = _field(form, note)
            if answer:
                yield f"[form field] {label}: {answer}"
        elif comment and kind not in (pdfium.FPDF_ANNOT_LINK, pdfium.FPDF_ANNOT_POPUP):
            yield f"[comment] {comment}"
        pdfium.FPDFPage_CloseAnnot(note)
    pdfium.FORM_OnBeforeClosePage(page, form)


def _field(form: Any, widget: Any) -> tuple[str, str]:
    label = _text(pdfium.FPDFAnnot_GetFormFieldAlternateName, form, widget)
    label = label or _text(pdfium.FPDFAnnot_GetFormFieldName, form, widget)
    answer = _text(pdfium.FPDFAnnot_GetFormFieldValue, form, widget)
    kind = pdfium.FPDFAnnot_GetFormFieldType(form, widget)
    if kind in _TICKED and answer == "Off":
        answer = "not ticked"
    elif kind in _CHOSEN:
        options = range(pdfium.FPDFAnnot_GetOptionCount(form, widget))
        chosen = (n for n in options if pdfium.FPDFAnnot_IsOptionSelected(form, widget, n))
        shown = (_text(pdfium.FPDFAnnot_GetOptionLabel, form, widget, n) for n in chosen)
        answer = ", ".join(shown) or answer
    return label, answer


def _text(get: Callable[..., int], *arguments: Any) -> str:
    """PDFium's functions are called twice: for the size of a text, and then for the text."""
    buffer = ctypes.create_string_buffer(size := get(*arguments, None, 0))
    get(*arguments, ctypes.cast(buffer, ctypes.POINTER(pdfium.FPDF_WCHAR)), size)
    return "\n".join(buffer.raw[:-2].decode("utf-16-le", "replace").splitlines())
