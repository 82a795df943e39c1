"""The text of an attached file, whole, or a refusal that says why not."""

import io
import zipfile
from collections.abc import Iterator
from pathlib import PurePath

from consensus.council import Document
from consensus.refusal import MOST_CHARACTERS, Refusal, check_file_size
from consensus.text import decode
from consensus.uploads.docx_text import docx_blocks
from consensus.uploads.pdf_text import pdf_pages

_MOST_UNPACKED_BYTES = 100_000_000
OLD_OFFICE = b"\xd0\xcf\x11\xe0"


def read_document(name: str, data: bytes) -> Document:
    name = PurePath(name.replace("\\", "/")).name[-300:] or "document"
    check_file_size(name, data)
    parts, size = [], 0
    for part in _parts(name, data):
        parts.append(part)
        if (size := size + len(part)) > MOST_CHARACTERS:
            limit = f"{MOST_CHARACTERS:,} characters, which is the limit"
            raise Refusal(f"{name} holds more than {limit}. Attach a part of it.", 413)
    text = "\n".join(parts).strip().encode(errors="replace").decode()
    if not text:
        raise Refusal(f"{name} holds no text. If it is made of pictures, run OCR on it first.")
    return Document(name=name, text=text)


def check_unpacked_size(name: str, data: bytes) -> None:
    """For DOCX and XLSX, which are ZIP files. `zipfile` never reads past the sizes declared."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if sum(member.file_size for member in archive.infolist()) > _MOST_UNPACKED_BYTES:
            limit = f"{_MOST_UNPACKED_BYTES // 10**6} MB"
            raise Refusal(f"{name} unpacks to more than {limit}, which is the limit.", 413)


def _parts(name: str, data: bytes) -> Iterator[str]:
    suffix = PurePath(name).suffix.lower()
    if data.startswith(OLD_OFFICE):
        raise Refusal(f"{name} is an old Office file, or has a password. Save it as a plain DOCX.")
    if suffix == ".pdf" or data.startswith(b"%PDF-"):
        kind, parts = "PDF", pdf_pages(name, data)
    elif suffix == ".docx" or data.startswith(b"PK\x03\x04"):
        kind, parts = "DOCX", docx_blocks(data)
    else:
        kind, parts = "text", iter([decode(data, name)])
    try:
        if kind == "DOCX":
            check_unpacked_size(name, data)
        yield from parts
    except Refusal:
        raise
    except Exception as error:  # both libraries raise many kinds on a damaged file
        cause = str(error)[:200] if kind == "PDF" else type(error).__name__
        raise Refusal(
            f"{name} is damaged, or is not a {kind} file ({cause}). Export it again."
        ) from None
