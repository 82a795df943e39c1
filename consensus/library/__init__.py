"""What the user can seat or ask by name: personas, members, packs and saved prompts."""

import re
from functools import cache
from importlib import resources
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field, computed_field

from consensus.base.fields import Budget, Name
from consensus.base.refusal import Refusal
from consensus.base.schema import Schema
from consensus.base.text import listed
from consensus.library.files import load
from consensus.library.members import Member
from consensus.library.personas import Personas, taken
from consensus.requests.schema import Pack, Seat
from consensus.store.database import Database
from consensus.store.named import NamedItems

_PLACEHOLDER = re.compile(r"\{\{([^{}\n]{1,60})\}\}")


class SavedPrompt(Schema):
    name: Name
    text: Annotated[str, Field(min_length=1, max_length=100_000)]

    @computed_field  # type: ignore[prop-decorator]
    @property
    def placeholders(self) -> list[str]:
        return list(dict.fromkeys(name.strip() for name in _PLACEHOLDER.findall(self.text)))

    def filled(self, values: dict[str, str]) -> str:
        if missing := [name for name in self.placeholders if name not in values]:
            raise Refusal(f"The prompt '{self.name}' needs a value for {listed(missing)}.")
        return _PLACEHOLDER.sub(lambda found: values[found[1].strip()], self.text)


class SavedPack(Pack):
    """A pack as it is kept and listed. With no budget of its own, it runs under the default one."""

    budget_usd: Budget | None = None  # type: ignore[assignment]

    def as_council(self) -> Pack:
        return Pack(**self.model_dump(exclude_none=True))


class Library:
    def __init__(self, home: Path, database: Database) -> None:
        self.personas = Personas(home / "personas")
        self.members = NamedItems(database, "member", Member)
        self.packs = NamedItems(database, "pack", SavedPack)
        self.prompts = NamedItems(database, "prompt", SavedPrompt)

    def councils(self) -> list[SavedPack]:
        return built_in_councils() + self.packs.all()

    def council(self, name: str) -> Pack:
        return self.pack(name).as_council()

    def pack(self, name: str) -> SavedPack:
        councils = {pack.name.casefold(): pack for pack in self.councils()}
        if name.casefold() not in councils:
            names = [pack.name for pack in councils.values()]
            raise Refusal(f"There is no council '{name}'. Use {listed(names, 'or')}.")
        return councils[name.casefold()]

    def dressed(self, seat: Seat) -> Seat:
        """With what its member or persona gives it, unless it has a role of its own."""
        words: dict[str, Any] = {}
        if seat.role is None and seat.member:
            member = self.members.get(seat.member)
            words = {"member": member.name, "title": member.name, "role": member.role}
            words["model"] = seat.model or member.model
        elif seat.role is None and seat.persona:
            persona = self.personas.find(seat.persona)
            title = seat.title or persona.title
            words = {"persona": persona.name, "title": title, "role": persona.role}
        return seat.model_copy(update=words)


def keep[Item: (Member, SavedPack, SavedPrompt)](
    items: NamedItems[Item], item: Item, *, new: bool
) -> Item:
    """Replaces only the one of exactly that name, and not even that if this is meant to be new."""

    def replaced(old: Item) -> Item:
        if new or old.name != item.name:
            raise taken(items.noun, old.name)
        return item

    if not items.add(item.name, item):
        items.change(item.name, replaced)
    return item


@cache
def built_in_councils() -> list[SavedPack]:
    return [SavedPack(**fields) for fields in _data("councils.yaml")]


@cache
def archetypes() -> list[Member]:
    return [Member(**fields) for fields in _data("archetypes.yaml")]


def default_council(mode: str) -> Pack:
    """The first that is built in for a mode. With none, every model that is ready sits."""
    packs = (pack for pack in built_in_councils() if pack.mode == mode)
    return next(packs, SavedPack(name=mode, mode=mode)).as_council()


def _data(name: str) -> Any:
    return load(name, resources.files("consensus").joinpath("data", name).read_bytes())
