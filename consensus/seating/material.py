"""A request's documents and pictures as a run keeps them, and the limits on them all."""

from consensus.base.options import names_of, texts_of
from consensus.base.refusal import (
    MOST_CHARACTERS,
    MOST_DOCUMENTS,
    MOST_PICTURE_DATA,
    MOST_PICTURES,
    Refusal,
)
from consensus.base.text import largest
from consensus.requests.schema import Document, Image
from consensus.runs.brief import Brief, StoredDocument
from consensus.uploads.documents import fitted_image


def stored(documents: list[Document], pictures: list[Image]) -> list[StoredDocument]:
    given = [*documents, *(Document(name=each.name, text="", images=[each]) for each in pictures)]
    _check_count(sum(len(document.images) for document in given))
    found = []
    for document in given:
        fitted = [fitted_image(image) for image in document.images]
        notes = [*document.notes, *(note for _, notes in fitted for note in notes)]
        images = [image for image, _ in fitted]
        found.append(StoredDocument(**dict(document) | {"images": images, "notes": notes}))
    return found


def check_size(brief: Brief) -> None:
    council, documents = brief.council, brief.documents
    texts = [brief.question, council.instructions, *(document.text for document in documents)]
    texts += [*names_of(council.options), *texts_of(council.options).values()]
    texts += [turn.question + turn.result for turn in brief.thread]
    if (size := sum(map(len, texts))) > MOST_CHARACTERS:
        parts = largest({d.name: len(d.text) for d in documents}) if len(documents) > 1 else ""
        what = "conversation" if brief.thread else "question"
        raise Refusal(
            f"The {what} and documents hold {size:,} characters, and the limit is "
            f"{MOST_CHARACTERS:,}. Shorten them. {parts}".strip(),
            413,
        )
    try:
        "".join(texts).encode()
    except UnicodeEncodeError:
        raise Refusal("The text holds a broken character. Send it as UTF-8.") from None
    if len(documents) > MOST_DOCUMENTS:
        raise Refusal(f"That is more than {MOST_DOCUMENTS:,} documents, which is the limit.", 413)
    _check_count(len(brief.pictures))
    if (size := sum(len(picture.data) for picture in brief.pictures)) > MOST_PICTURE_DATA:
        raise Refusal(
            f"The pictures take {size / 1e6:.1f} MB as they are sent, and the limit is "
            f"{MOST_PICTURE_DATA // 10**6} MB. Attach fewer.",
            413,
        )


def _check_count(pictures: int) -> None:
    if pictures > MOST_PICTURES:
        raise Refusal(f"That is {pictures:,} pictures, and the limit is {MOST_PICTURES}.", 413)
