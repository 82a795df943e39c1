"""The options of a choice, as they are asked for and stored: each a name, or a name and a text."""

import unicodedata
from collections.abc import Iterable, Sequence
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Discriminator, Tag

from consensus.base.refusal import MOST_OPTIONS
from consensus.base.schema import Schema

_LONGEST_NAME = 300


def _as_text(value: Any) -> Any:
    """A file's options may be written as numbers."""
    return str(value) if type(value) in (int, float) else value


def _line(name: str) -> str:
    name = " ".join(name.split())
    if not name:
        raise ValueError("it is empty")
    if any(unicodedata.category(letter) in ("Cc", "Cs") for letter in name):
        raise ValueError("it holds a control character")
    if len(name) > _LONGEST_NAME:
        raise ValueError(f"it is longer than {_LONGEST_NAME} characters")
    return name


def _filled(text: str) -> str:
    if not text.strip():
        raise ValueError("it is empty")
    return text


Line = Annotated[str, BeforeValidator(_as_text), AfterValidator(_line)]


class Described(Schema):
    """An option whose name the seats are not told, if it has a text."""

    name: Line
    text: Annotated[str, AfterValidator(_filled)] | None = None


Option = Annotated[
    Annotated[Line, Tag("name")] | Annotated[Described, Tag("object")],
    Discriminator(lambda given: "object" if isinstance(given, dict | Described) else "name"),
]


def names_of(options: Iterable[Option]) -> list[str]:
    return [option if isinstance(option, str) else option.name for option in options]


def texts_of(options: Iterable[Option]) -> dict[str, str]:
    """By name, of those that have one."""
    return {o.name: o.text for o in options if isinstance(o, Described) and o.text}


def _enough_and_distinct(options: Sequence[Option]) -> Sequence[Option]:
    if len(options) == 1 or len(options) > MOST_OPTIONS:
        raise ValueError(f"a choice has 2 to {MOST_OPTIONS} options, and this has {len(options)}")
    seen: dict[str, str] = {}
    for name in names_of(options):
        folded = unicodedata.normalize("NFC", name).casefold()
        if (twin := seen.get(folded)) is not None:
            why = "are the same" if twin == name else "differ only in letter case"
            raise ValueError(f"“{twin}” and “{name}” {why}")
        seen[folded] = name
    return options


Options = Annotated[list[Option], AfterValidator(_enough_and_distinct)]
