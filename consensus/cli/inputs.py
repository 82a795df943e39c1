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
    from consensus.requests.schema import Ask, Council
    from consensus.seating.forms import implied_form

    fields = {name: value for name, value in options.items() if value not in (None, (), {})}
    if (file := Path(fields.get("council", ""))).is_file():
        del fields["council"]
        pack = read_pack(file.name, read_file(file))
        packed = pack.model_dump(include=set(Council.model_fields), exclude_unset=True)
        flags = {name: fields[name] for name in ("form", "options", "unit") if name in fields}
        with refusing_invalid("The request"):
            own = implied_form(Council(**flags))
        if own not in (None, implied_form(pack)):
            packed |= {"form": None, "options": [], "unit": None}  # they go with the pack's form
        fields = packed | fields
        fields["weights"] = pack.weights | fields.get("weights", {})
        fields["without"] = [*pack.without, *options.get("without", ())]
    if options.get("seats"):
        fields["seats"] = [
            {"member": seat[1:]} if seat.startswith("@") else link_if_file(session, seat)
            for seat in options["seats"]
        ]
    with refusing_invalid("The request"):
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
