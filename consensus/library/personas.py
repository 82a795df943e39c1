"""Personas are text files: a title on the first line, then how to argue. The user's own win."""

import re
from functools import cache
from pathlib import Path

from consensus import saving
from consensus.council import Name, Role
from consensus.refusal import Refusal, refusing_invalid
from consensus.schema import Schema
from consensus.text import decode, listed, printable, slug

_BUILT_IN = Path(__file__).parent.with_name("data") / "personas"


class Wording(Schema):
    title: Name
    role: Role


class Persona(Wording):
    name: str
    own: bool


class Personas:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def all(self) -> list[Persona]:
        return list((_built_in() | _read_all(self.folder)).values())

    def find(self, name: str) -> Persona:
        """By its file's name or its title, however that is typed."""
        personas = self.all()
        for field in ("name", "title"):
            for persona in personas:
                if _essence(getattr(persona, field)) != _essence(name):
                    continue
                if not persona.role:
                    raise Refusal(f"The persona '{name}' is empty. Write how it argues.")
                return persona
        choices = listed([persona.name for persona in personas], "or")
        raise Refusal(
            f"There is no persona '{name}'. Use {choices}, or add a file to {self.folder}."
        )

    def save(self, name: str, wording: Wording) -> Persona:
        if not slug(name) or not wording.role.strip():
            raise Refusal("A persona needs a name with a letter or digit in it, and a role.")
        file = next(iter(_files(self.folder, name)), self.folder / f"{slug(name)}.md")
        saving.save(file, [f"# {wording.title}\n\n{wording.role.strip()}\n"], private=True)
        return _read(file)

    def delete(self, name: str) -> None:
        """A built-in persona of that name comes back."""
        if not (files := _files(self.folder, name)):
            raise Refusal(f"You have no persona '{name}' of your own.", 404)
        for file in files:
            file.unlink()


def _essence(name: str) -> str:
    return slug(name).removeprefix("the-").replace("-", "").replace("sceptic", "skeptic")


def _files(folder: Path, name: str | None = None) -> list[Path]:
    """Editors keep their locks and backups under names that begin with . or ~."""
    texts = (
        file for file in sorted(folder.glob("[!.~]*")) if file.suffix.lower() in (".md", ".txt")
    )
    return [file for file in texts if name is None or slug(file.stem) == slug(name)]


@cache
def _built_in() -> dict[str, Persona]:
    return _read_all(_BUILT_IN)


def _read_all(folder: Path) -> dict[str, Persona]:
    return {persona.name: persona for persona in map(_read, _files(folder))}


def _read(file: Path) -> Persona:
    text = decode(file.read_bytes(), file.name).strip()
    first, _, rest = text.partition("\n")
    titled = first.startswith("#")
    title = " ".join(re.sub(r"[/\\]", "-", printable(first)).strip("# ").split())[:80] * titled
    with refusing_invalid(f"The persona {file}"):
        return Persona(
            name=slug(file.stem),
            title=title or slug(file.stem).replace("-", " ").title() or "Untitled",
            role=rest.strip() if titled else text,
            own=file.parent != _BUILT_IN,
        )
