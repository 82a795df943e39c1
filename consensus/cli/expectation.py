"""`ask --expect`, by which a script acts on a verdict."""

import click

from consensus.base.options import names_of
from consensus.base.refusal import Refusal
from consensus.base.text import listed, printable
from consensus.counting.blocs import NO_QUORUM
from consensus.forms import AUTO, CHOICE, CLAIM, FORMS
from consensus.records.record import Record
from consensus.runs.brief import Sitting

UNEXPECTED = 3


def form_for(expected: str) -> str:
    """Whoever expects a stance is asking about a claim, so no seat need be paid to find that."""
    return CLAIM if _named(expected, [*FORMS[CLAIM].votes]) else AUTO


def check(expected: str, council: Sitting) -> None:
    """Refuses, before anything is paid, what no verdict could be."""
    if council.form not in (CLAIM, CHOICE, AUTO):
        raise Refusal("--expect needs a vote on a claim or a choice.")
    if council.form != AUTO and not _named(expected, votes := _votes(council)):
        raise Refusal(f"No verdict could be '{expected}'. Expect {listed(votes, 'or')}.")


def test(expected: str, record: Record) -> None:
    """A run with no result is left to its usual status."""
    if record.verdict in (None, NO_QUORUM) or record.status == "failed":
        return
    found = record.answer if record.form == CHOICE else record.verdict
    if record.split or not found or found != _named(expected, _votes(record.council)):
        click.echo(
            printable(f"Expected {expected}, but the result is: {record.headline}."), err=True
        )
        raise click.exceptions.Exit(UNEXPECTED)


def _votes(council: Sitting) -> list[str]:
    return names_of(council.options) or [*FORMS[CLAIM].votes]


def _named(given: str, votes: list[str]) -> str | None:
    """An exact name counts first."""
    alike = [vote for vote in votes if vote.casefold() == given.strip().casefold()]
    return given if given in votes else alike[0] if len(alike) == 1 else None
