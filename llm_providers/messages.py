"""A conversation as messages of typed parts, which each wire format writes in its own way."""

import json
from dataclasses import dataclass, field
from itertools import groupby
from typing import Literal


@dataclass(frozen=True)
class Words:
    text: str


@dataclass(frozen=True)
class Attachment:
    name: str
    content: str

    @property
    def text(self) -> str:
        return f"<document name={_quoted(self.name)}>\n{self.content}\n</document>"


@dataclass(frozen=True)
class Picture:
    media_type: str
    data: str = field(repr=False)  # in Base64
    pixels: int

    @property
    def url(self) -> str:
        return f"data:{self.media_type};base64,{self.data}"


Part = Words | Attachment | Picture


@dataclass(frozen=True)
class Message:
    role: Literal["user", "assistant"]
    parts: tuple[Part, ...]

    @property
    def text(self) -> str:
        return "\n\n".join(part.text for part in self.parts if not isinstance(part, Picture))

    @property
    def pictures(self) -> list[Picture]:
        return [part for part in self.parts if isinstance(part, Picture)]

    @property
    def material(self) -> Message:
        """Up to its last document or picture, which is what other requests may share."""
        ends = (n for n, part in enumerate(self.parts, 1) if not isinstance(part, Words))
        return Message(self.role, self.parts[: max(ends, default=0)])

    @property
    def blocks(self) -> list[str | Picture]:
        """Its pictures, with the text between them joined."""
        found: list[str | Picture] = []
        for _, run in groupby(self.parts, lambda part: isinstance(part, Picture)):
            stretch = Message(self.role, tuple(run))
            found += stretch.pictures or [stretch.text]
        return found


def asked(text: str) -> tuple[Message]:
    """A conversation of one plain question."""
    return (Message("user", (Words(text),)),)


def caption(name: str) -> Words:
    """Goes before a picture, so that a question and a reply can name it."""
    return Words(f"The picture {_quoted(name)}:")


def _quoted(name: str) -> str:
    return json.dumps(name).replace("<", "\\u003c").replace(">", "\\u003e")
