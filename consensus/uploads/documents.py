"""The text and pictures of an attached file, whole, or a refusal that says why not."""

import io
import re
import zipfile
from base64 import b64decode
from pathlib import PurePath

from consensus.base.refusal import Refusal, check_file_size
from consensus.base.text import decode
from consensus.requests.schema import Document, Image
from consensus.runs.brief import StoredImage
from consensus.uploads import sandbox
from consensus.uploads.reading import UNREAD, Reading, check_length, damaged

_MOST_UNPACKED_BYTES = 100_000_000
OLD_OFFICE = b"\xd0\xcf\x11\xe0"
PICTURE, WEB_PAGE = "a picture", "a web page"
PICTURE_SUFFIXES = ("PNG", "JPG", "JPEG", "WEBP", "GIF", "BMP", "TIF", "TIFF", "AVIF")
_A_PICTURE = re.compile(
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF.{4}WEBP|BM.{4}\0{4}|II\*\0|MM\0\*|.{4}ftypavif",
    re.DOTALL,
)
_ZIPPED = ("DOCX", "XLSX", "PPTX", "ODT", "EPUB")
_FOLDERS = {"word/": "DOCX", "xl/": "XLSX", "ppt/": "PPTX", "META-INF/container.xml": "EPUB"}
_MARGINS = re.compile(r"^\[(?:header|footer)\]$", re.MULTILINE)
_WEB_PAGE = re.compile(rb"\s*(<\?xml[^>]*>\s*)?<(!doctype html|html)\b", re.IGNORECASE)


def read_document(name: str, data: bytes, folder: str = "") -> Document:
    """A folder in `name` is dropped, as browsers may send one. `folder` is shown before it."""
    name = folder + (PurePath(name.replace("\\", "/")).name or "document")
    name = _well_formed(name[-300:])
    check_file_size(name, data)
    return read_as(kind_of(name, data), name, data)


def read_as(kind: str | None, name: str, data: bytes) -> Document:
    name = _well_formed(name[-300:])
    reading = sandbox.convert(name, kind, data) if kind else Reading(decode(data, name), [])
    text = _well_formed(reading.text.strip())
    check_length(name, len(text))
    if kind and not reading.images:
        _check_words(name, kind, text)
    elif not (text or kind):
        raise Refusal(f"{name} is empty: it holds no text.", code="empty")
    images = [Image(**fields) for fields in reading.images]
    return Document(name=name, text=text, notes=reading.notes, images=images)


def fitted_image(image: Image) -> tuple[StoredImage, list[str]]:
    """One that came in a request, and what the user should know of its fitting."""
    from consensus.uploads import picture

    try:
        data = b64decode("".join(image.data.rpartition(",")[2].split()), validate=True)
    except ValueError:
        raise Refusal(f"The data of {image.name} is not in Base64.") from None
    if fields := picture.as_it_is(image.name, data):
        return StoredImage(**fields), []
    check_file_size(image.name, data)
    _refuse_heic(image.name, data)
    reading = sandbox.convert(image.name, PICTURE, data)
    return StoredImage(**reading.images[0]), reading.notes


def check_unpacked_size(name: str, data: bytes) -> None:
    """For the kinds that are ZIP files. `zipfile` never reads past the sizes declared."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if sum(member.file_size for member in archive.infolist()) > _MOST_UNPACKED_BYTES:
            limit = f"{_MOST_UNPACKED_BYTES // 10**6} MB"
            raise Refusal(f"{name} unpacks to more than {limit}, which is the limit.", 413)


def _check_words(name: str, kind: str, text: str) -> None:
    """A scan that was pasted into a document still has its page numbers."""
    body = _MARGINS.split(text, maxsplit=1)[0]
    unread = [mark for mark in UNREAD if mark in body]
    for mark in unread:
        body = body.replace(mark, "")
    if body.strip():
        return
    if unread:
        fix = f"Its {unread[0][1:-1]}s are not read, so export it as PDF."
    elif kind in ("HTML", WEB_PAGE):
        fix = "If a script draws the page, print it to PDF. To send its source, name it .txt."
    else:
        fix = "If it is made of pictures, export it as PDF."
    raise Refusal(f"{name} holds no text. {fix}")


def kind_of(name: str, data: bytes) -> str | None:
    """None is plain text. The content decides, since names mislead and a pipe has none."""
    suffix = PurePath(name).suffix[1:].upper()
    start = data[:1000].removeprefix(b"\xef\xbb\xbf")
    if not data:
        return None
    _refuse_heic(name, data)
    if _A_PICTURE.match(data) or suffix in PICTURE_SUFFIXES:
        return PICTURE
    if data.startswith(OLD_OFFICE):
        fix = "Save it as a plain DOCX, XLSX or PPTX."
        raise Refusal(f"{name} is an old Office file, or has a password. {fix}")
    if data.startswith(b"PK\x03\x04"):
        return _zipped_kind(name, data, suffix if suffix in _ZIPPED else "ZIP")
    if start.lstrip().startswith(b"{\\rtf"):
        return "RTF"
    if start.lstrip().startswith(b"%PDF-") or suffix == "PDF":
        return "PDF"
    if suffix in _ZIPPED:
        raise damaged(name, suffix)
    # Web programs export pages as .doc and .xls. Under any other name, markup is source code.
    exported = suffix in ("", "DOC", "XLS") and _WEB_PAGE.match(start)
    return "HTML" if exported or suffix in ("HTML", "HTM", "XHTML") else None


def _refuse_heic(name: str, data: bytes) -> None:
    if data[4:11] == b"ftyphei":
        raise Refusal(f"{name} is a HEIC picture, which is not read. Export it as JPEG.")


def _zipped_kind(name: str, data: bytes, claimed: str) -> str:
    try:
        check_unpacked_size(name, data)
        archive = zipfile.ZipFile(io.BytesIO(data))
    except zipfile.BadZipFile, ValueError, NotImplementedError:
        raise damaged(name, claimed) from None
    if any(member.flag_bits & 1 for member in archive.infolist()):
        raise Refusal(f"{name} has a password. Save a copy without one.")
    members = archive.namelist()
    if "content.xml" in members:
        return "ODT"
    for folder, kind in _FOLDERS.items():
        if any(member.startswith(folder) for member in members):
            return kind
    raise Refusal(
        f"{name} is a ZIP archive, and no document that is read here. "
        "Attach the files in it, or export it as PDF or DOCX."
    )


def _well_formed(text: str) -> str:
    return text.encode(errors="replace").decode()
