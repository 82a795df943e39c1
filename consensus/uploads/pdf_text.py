"""The text of a PDF, with what was typed into its form or onto its pages."""

import io
import logging
from collections.abc import Iterator
from typing import Any, NamedTuple

from consensus.refusal import Refusal
from consensus.text import listed
from consensus.uploads.notation import marked


class _Piece(NamedTuple):
    text: str
    x: float
    y: float
    size: float

    def adjoins(self, last: _Piece) -> bool:
        """A table's next cell may be smaller and off the line too, but it stands apart."""
        return last.x <= self.x <= last.x + last.size * (0.6 * len(last.text) + 0.8)

    def look_on(self, base: _Piece) -> str | None:
        if self.size >= 0.8 * base.size:
            return None
        rise = (self.y - base.y) / base.size if len(self.text) < 12 else 0
        return "superscript" if 0.2 < rise < 0.6 else "subscript" if -0.4 < rise < -0.05 else None


_NOWHERE = _Piece("", 0, 0, 0)


def pdf_pages(name: str, data: bytes) -> Iterator[str]:
    import pypdf

    logging.getLogger("pypdf").setLevel(logging.ERROR)
    reader = pypdf.PdfReader(io.BytesIO(data))
    if reader.is_encrypted and not reader.decrypt(""):
        raise Refusal(f"{name} has a password. Save a copy without one.")
    if getattr(_entry(reader.root_object, "/NeedsRendering"), "value", False):
        raise Refusal(f"{name} is an XFA form, which only Adobe's reader shows. Print it to PDF.")
    scanned = []
    for number, page in enumerate(reader.pages, 1):
        text = _printed(page)
        if not text.strip() and _draws_a_picture(page.get_contents(), page, set()):
            scanned.append(str(number))
        yield "\n".join([text, *dict.fromkeys(_typed(page)), ""])
    if scanned:
        pages = listed(scanned[:8] + ["others"] * (len(scanned) > 8))
        where = "is a scan" if len(scanned) == len(reader.pages) else f"has scanned pages ({pages})"
        raise Refusal(
            f"{name} {where}, with no text to read. Run OCR on it, or remove those pages."
        )


def _printed(page: Any) -> str:
    """A PDF has no superscripts: only smaller text, a little off the line of what it follows."""
    pieces: list[_Piece] = []

    def see(text: str, outer: list[float], inner: list[float], _: Any, size: float) -> None:
        if text.strip():
            x, y = (inner[4] * outer[n] + inner[5] * outer[2 + n] + outer[4 + n] for n in (0, 1))
            pieces.append(_Piece(text.strip(), x, y, abs(size * inner[3] * outer[3])))

    text: str = page.extract_text(visitor_text=see)
    parts: list[tuple[str | None, str]] = []
    done, base, last = 0, _NOWHERE, _NOWHERE
    for piece in pieces:
        if (start := text.find(piece.text, done)) < 0 or (gap := text[done:start]).strip():
            continue
        look = piece.look_on(base) if piece.adjoins(last) else None
        parts.append((look, piece.text if look else gap + piece.text))
        done = start + len(piece.text)
        base, last = base if look else piece, piece
    return marked(parts) + text[done:]


def _typed(page: Any) -> Iterator[str]:
    for note in (note.get_object() for note in _entry(page, "/Annots") or ()):
        kind = _entry(note, "/Subtype")
        if kind == "/Widget":
            label = _of_field(note, "/TU") or _of_field(note, "/T")
            if answer := _answer(note):
                yield f"[form field] {label}: {answer}"
        elif kind not in ("/Link", "/Popup") and (comment := _entry(note, "/Contents")):
            yield f"[comment] {comment}"


def _answer(widget: Any) -> str:
    from pypdf.generic import NameObject, StreamObject, create_string_object

    found = _of_field(widget, "/V")
    if isinstance(found, NameObject):
        return "not ticked" if found == "/Off" else found[1:]
    if isinstance(found, StreamObject):
        found = create_string_object(found.get_data())
    options = (option.get_object() for option in _of_field(widget, "/Opt") or ())
    shown = {str(option[0]): str(option[-1]) for option in options if isinstance(option, list)}
    chosen = found if isinstance(found, list) else [found]
    return ", ".join(shown.get(one, one) for one in chosen if isinstance(one, str))


def _of_field(widget: Any, key: str) -> Any:
    for _ in range(20):  # parents can form a circle
        if (found := _entry(widget, key)) is not None:
            return found
        widget = _entry(widget, "/Parent")
    return None


def _draws_a_picture(content: Any, owner: Any, seen: set[int]) -> bool:
    """Pages often share one list of pictures, so to have one is not to show it."""
    from pypdf.generic import ContentStream

    for operands, operator in () if content is None else ContentStream(content, None).operations:
        drawn = _entry(owner, "/Resources", "/XObject", operands[0]) if operator == b"Do" else None
        if operator == b"INLINE IMAGE" or _entry(drawn, "/Subtype") == "/Image":
            return True
        if drawn is not None and id(drawn) not in seen:
            seen.add(id(drawn))
            if _draws_a_picture(drawn, drawn if "/Resources" in drawn else owner, seen):
                return True
    return False


def _entry(node: Any, *path: str) -> Any:
    """Unlike `get`, this follows references, and takes PDF's null for nothing."""
    from pypdf.generic import is_null_or_none

    for key in path:
        node = node[key] if isinstance(node, dict) and key in node else None
    return None if is_null_or_none(node) else node
