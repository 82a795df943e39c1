"""The API for what goes with a question: files, folders, web pages and pictures."""

from base64 import b64decode

from flask import Response
from pydantic import NonNegativeInt

from consensus.base.refusal import Refusal
from consensus.base.schema import Data, Schema
from consensus.requests.schema import Document
from consensus.uploads import folders
from consensus.uploads.documents import read_document
from consensus.uploads.folders import LeftOut
from consensus.web.exchange import Api, Upload, engine

api = Api("material", __name__, url_prefix="/api")


class Address(Schema):
    url: str


class FolderListing(Schema):
    sizes: dict[str, NonNegativeInt]  # of every file by its path, which begins with the folder
    gitignores: dict[str, str] = {}


class Sifted(Data):
    files: list[str]
    left_out: list[LeftOut]


class InFolder(Data):
    path: str = ""


class FolderFile(Data):
    document: Document | None = None
    left_out: LeftOut | None = None


class Which(Data):
    number: NonNegativeInt = 0


@api.call("POST /documents")
def extract(file: Upload) -> Document:
    """The text or pictures of a file, to send as one of `documents`."""
    return read_document(file.name, file.data)


@api.call("POST /pages")
def page(body: Address) -> Document:
    """The main text of a public web page, to send as one of `documents`."""
    from consensus.uploads.fetching import fetch  # its libraries are slow to import

    return fetch(body.url, offline=engine().settings().offline)


@api.call("POST /folders")
def sift(body: FolderListing) -> Sifted:
    """Which of a folder's files are worth sending to `/folders/files`."""
    files, left_out = folders.sift(body.sizes, body.gitignores)
    return Sifted(files=files, left_out=left_out)


@api.call("POST /folders/files")
def member(query: InFolder, file: Upload) -> FolderFile:
    """One file of a folder as a document, or why it is left out."""
    found = folders.read_member(query.path or file.name or "document", file.data)
    return FolderFile(left_out=found) if isinstance(found, LeftOut) else FolderFile(document=found)


@api.call("GET /runs/<run_id>/picture", 200, "image/png", "image/jpeg")
def picture(run_id: str, query: Which) -> Response:
    """One of a run's pictures as it was sent, counting from 0."""
    pictures = engine().state(run_id).brief.pictures
    if query.number >= len(pictures):
        raise Refusal("This run has no such picture.", 404)
    return Response(b64decode((found := pictures[query.number]).data), mimetype=found.media_type)
