"""A conversation as messages of typed parts, which each wire format writes in its own way."""

import json
from dataclasses import dataclass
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
        name = json.dumps(self.name).replace("<", "\\u003c").replace(">", "\\u003e")
        return f"<document name={name}>\n{self.content}\n</document>"


Part = Words | Attachment


@dataclass(frozen=True)
class Message:
    role: Literal["user", "assistant"]
    parts: tuple[Part, ...]

    @property
    def text(self) -> str:
        return "\n\n".join(part.text for part in self.parts)


def asked(text: str) -> tuple[Message]:
    """A conversation of one plain question."""
    return (Message("user", (Words(text),)),)
