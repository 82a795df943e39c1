"""Members: lasting, named seats."""

from typing import Annotated

from pydantic import Field, StringConstraints

from consensus.base.fields import ModelName, Name
from consensus.base.schema import Schema
from consensus.calls import prompts

Lines = Annotated[
    list[Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=300)]],
    Field(max_length=20),
]


class Member(Schema):
    name: Name
    title: Annotated[str, StringConstraints(strip_whitespace=True, max_length=80)] = ""
    avatar: Annotated[str, StringConstraints(strip_whitespace=True, max_length=16)] = ""  # an emoji
    model: ModelName | None = None  # left out, one that is ready is chosen for each run
    mission: Annotated[str, StringConstraints(strip_whitespace=True, max_length=4000)] = ""
    refuses: Lines = []
    asks_first: Lines = []

    @property
    def role(self) -> str:
        return prompts.render("member", member=self).messages[0].text
