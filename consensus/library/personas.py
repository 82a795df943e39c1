"""Personas are text files: a title on the first line, then how to argue. The user's own win."""

import re
from functools import cache
from itertools import chain, count
from pathlib import Path

from consensus.base import atomic_write
from consensus.base.fields import Name, Role
from consensus.base.refusal import Refusal, refusing_invalid
from consensus.base.schema import Schema
from consensus.base.text import decode, listed, printable, slug

_BUILT_IN = Path(__file__).parent.with_name("data") / "personas"


class PersonaText(Schema):
    title: Name
    role: Role


class Persona(PersonaText):
    name: str
    own: bool


class Personas:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def all(self) -> list[Persona]:
        return list((built_in() | _read_all(self.folder)).values())

    def find(self, name: str) -> Persona:
        if (persona := self.named(name)) is None:
            choices = listed([persona.name for persona in self.all()], "or")
            raise Refusal(
                f"There is no persona '{name}'. Use {choices}, or add a file to {self.folder}."
            )
        if not persona.role:
            raise Refusal(f"The persona '{name}' is empty. Write how it argues.")
        return persona

    def named(self, name: str) -> Persona | None:
        """By its file's name or its title: exactly, or else however that is typed."""
        personas = self.all()
        matches = chain(
            (p for p in personas if p.name == name),
            (p for p in personas if _is_filed_under(p, name)),
            (p for p in personas if p.title == name),
            (p for p in personas if _essence(p.title) == _essence(name)),
        )
        return next(matches, None)

    def save(self, name: str, wording: PersonaText, *, new: bool = False) -> Persona:
        """Changes the persona of that name. Any other gets a file that is not yet there."""
        if not slug(name) or not wording.role.strip():
            raise Refusal("A persona needs a name with a letter or digit in it, and a role.")
        files, old = _files(self.folder), self.named(name)
        if old and (
            new or (old.own and name != old.name and old.title not in (name, wording.title))
        ):
            raise taken("persona", old.title)
        name = old.name if old else self._free_name(slug(name))
        file = files.get(name, self.folder / f"{name}.md")
        atomic_write.save(file, [f"# {wording.title}\n\n{wording.role.strip()}\n"], private=True)
        return _read(name, file)

    def own(self, name: str) -> Persona:
        if not ((persona := self.named(name)) and persona.own):
            raise Refusal(f"You have no persona '{name}' of your own.", 404)
        return persona

    def delete(self, name: str) -> None:
        """A built-in persona of that name comes back."""
        _files(self.folder)[self.own(name).name].unlink()

    def _free_name(self, wanted: str) -> str:
        present = {persona.name for persona in self.all()}
        numbered = (f"{wanted[:44].strip('-')}-{number}" for number in count(2))
        return next(name for name in chain([wanted], numbered) if name not in present)


def taken(noun: str, name: str) -> Refusal:
    return Refusal(f"There is already a {noun} '{name}'. Choose another name.", 409, "taken")


def _is_filed_under(persona: Persona, name: str) -> bool:
    """A file's name drops signs, so where it was made from the title, the title has to fit too."""
    filed = _essence(persona.name)
    from_title = _essence(slug(persona.title)) == filed
    return _essence(slug(name)) == filed and (
        not from_title or _essence(persona.title) == _essence(name)
    )


def _essence(name: str) -> str:
    """Signs count, as in C++ and C#. Case, spaces and punctuation don't."""
    bare = re.sub(r"^the[\s_-]+|[\s_.,:;!?'\u2019\"()-]", "", name.casefold().strip())
    return bare.replace("sceptic", "skeptic")


def _files(folder: Path) -> dict[str, Path]:
    """By each persona's name. Editors keep their locks and backups under . or ~."""
    texts = (file for file in folder.glob("[!.~]*") if file.suffix.lower() in (".md", ".txt"))
    files: dict[str, Path] = {}
    for file in sorted(texts, key=lambda file: (file.stem != slug(file.stem), file)):
        files[file.name if slug(file.stem) in files else slug(file.stem)] = file
    return dict(sorted(files.items()))


@cache
def built_in() -> dict[str, Persona]:
    return _read_all(_BUILT_IN)


def _read_all(folder: Path) -> dict[str, Persona]:
    return {name: _read(name, file) for name, file in _files(folder).items()}


def _read(name: str, file: Path) -> Persona:
    text = decode(file.read_bytes(), file.name).strip()
    first, _, rest = text.partition("\n")
    titled = first.startswith("#")
    words = re.sub(r"[/\\]", "-", printable(first)).lstrip("#").split()
    if words and not words[-1].strip("#"):  # a heading may be closed too
        words.pop()
    title = " ".join(words)[:80] * titled
    with refusing_invalid(f"The persona {file}"):
        return Persona(
            name=name,
            title=title or slug(file.stem).replace("-", " ").title() or "Untitled",
            role=rest.strip() if titled else text,
            own=file.parent != _BUILT_IN,
        )
