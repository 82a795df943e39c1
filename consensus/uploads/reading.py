"""What the reader of each kind of document gives, and the refusals that they share."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from consensus.base.refusal import MOST_CHARACTERS, Refusal
from consensus.base.text import listed

# These stand in the text, so that the seats know what is missing.
CHART, EQUATION = "[chart]", "[equation]"
OBJECT, DOCUMENT = "[embedded object]", "[embedded document]"
UNREAD = (CHART, EQUATION, OBJECT, DOCUMENT)


class Reading(NamedTuple):
    text: str
    notes: list[str]  # tell the user what could not be read
    images: Sequence[dict[str, Any]] = ()  # as the fields of a StoredImage


def with_notes(text: str, *notes: str) -> Reading:
    """Adds a note for the marks in the text."""
    if kinds := [f"{mark[1:-1]}s" for mark in UNREAD if mark in text]:
        notes = (*notes, f"Its {listed(kinds)} are not read.")
    return Reading(text, list(notes))


def pages_note(noun: str, numbers: Sequence[int], of_one: str, of_several: str) -> list[str]:
    if len(numbers) < 2:
        return [f"{noun} {number} {of_one}." for number in numbers]
    others = [f"{len(numbers) - 8:,} more"] if len(numbers) > 8 else []
    return [f"{noun}s {listed([*map(str, numbers[:8]), *others])} {of_several}."]


def pictures_note(noun: str, numbers: Sequence[int]) -> list[str]:
    """Of pages or slides that have few words or none."""
    of_one = "is mostly a picture, which is not read"
    return pages_note(noun, numbers, of_one, "are mostly pictures, which are not read")


def check_length(name: str, characters: int) -> None:
    if characters > MOST_CHARACTERS:
        limit = f"{MOST_CHARACTERS:,} characters, which is the limit"
        raise Refusal(f"{name} holds more than {limit}. Attach a part of it.", 413)


def damaged(name: str, kind: str) -> Refusal:
    return Refusal(f"{name} is damaged, or is not really {kind}. Export it again.")


def too_intricate(name: str, limit: str) -> Refusal:
    fix = "Attach a part of it, or save it as text."
    return Refusal(f"{name} needs more than {limit} to read, which is the limit. {fix}", 413)
