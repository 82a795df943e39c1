"""What commands are given: a request from flags, a file, or standard input."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from consensus.cli.session import Session
from consensus.refusal import (
    MOST_CHARACTERS,
    MOST_FILE_BYTES,
    Refusal,
    check_file_size,
    refusing_invalid,
)

if TYPE_CHECKING:
    from consensus.council import Ask


def build_request(session: Session, question: str, options: dict[str, Any], **defaults: Any) -> Ask:
    """Flags beat a council's file, which beats `defaults`."""
    from consensus.cli.setup import link_if_file
    from consensus.council import Ask, Council
    from consensus.library.files import read_pack
    from consensus.uploads.documents import read_document

    fields = {name: value for name, value in options.items() if value not in (None, (), {})}
    if (file := Path(fields.get("council", ""))).is_file():
        del fields["council"]
        pack = read_pack(file.name, read_file(file))
        fields = pack.model_dump(include=set(Council.model_fields), exclude_unset=True) | fields
        fields["weights"] = pack.weights | fields.get("weights", {})
        fields["without"] = [*pack.without, *options.get("without", ())]
    if options.get("seats"):
        fields["seats"] = [
            {"member": seat[1:]} if seat.startswith("@") else link_if_file(session, seat)
            for seat in options["seats"]
        ]
    documents = [read_document(file.name, read_file(file)) for file in fields.pop("files", ())]
    with refusing_invalid("The request"):
        return Ask(**defaults | fields, question=question, documents=documents)


def read_file(file: Path) -> bytes:
    with file.open("rb") as stream:
        data = stream.read(MOST_FILE_BYTES + 1)
    check_file_size(file.name, data)
    return data


def read_question(label: str = "Question") -> str:
    from consensus.text import decode

    if sys.stdin.isatty():
        return str(click.prompt(label, err=True))
    most_bytes = 4 * MOST_CHARACTERS
    data = sys.stdin.buffer.read(most_bytes + 1)
    if len(data) > most_bytes:
        raise Refusal(
            f"The question is longer than {MOST_CHARACTERS:,} characters, which is the limit."
        )
    return decode(data, "The question")
