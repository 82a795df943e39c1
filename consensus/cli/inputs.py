"""What commands are given: a request from flags, a file, or standard input."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from consensus.base.files import read_file
from consensus.base.refusal import (
    MOST_CHARACTERS,
    Refusal,
    refusing_invalid,
)
from consensus.base.text import decode
from consensus.cli import standard_input
from consensus.cli.session import Session

if TYPE_CHECKING:
    from consensus.requests.schema import Ask


def build_request(session: Session, question: str, options: dict[str, Any], **defaults: Any) -> Ask:
    """Flags beat a council's file, which beats `defaults`."""
    from consensus.cli.setup import link_if_file
    from consensus.library.files import read_pack
    from consensus.requests.schema import Ask
    from consensus.seating.draft import chair_for, laid_over, set_in

    fields = {name: value for name, value in options.items() if value not in (None, (), {})}
    if options.get("seats"):
        fields["seats"] = [
            {"member": seat[1:]} if seat.startswith("@") else link_if_file(session, seat)
            for seat in options["seats"]
        ]
    with refusing_invalid("The request"):
        if (file := Path(fields.get("council", ""))).is_file():
            del fields["council"]
            flags = Ask(**fields)
            council = laid_over(read_pack(file.name, read_file(file)), flags)
            council.chair = chair_for(council, flags, session.engine.settings())
            fields |= set_in(council)
        return Ask(**defaults | fields, question=question)


def read_question(label: str, *, may_be_piped: bool) -> str:
    if standard_input.is_terminal():
        return str(click.prompt(label, err=True))
    if not may_be_piped:
        raise Refusal(
            f"{label} is missing. With --file - or --no-stdin it can't come from standard input, "
            "so put it in the command."
        )
    data = standard_input.read_expected()
    if len(data) > 4 * MOST_CHARACTERS:
        raise Refusal(f"{label} is longer than {MOST_CHARACTERS:,} characters, which is the limit.")
    return decode(data, label)
