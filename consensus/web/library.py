"""The API for personas, members, packs and saved prompts."""

from typing import Literal

from flask import Response

from consensus.base.schema import Data, Schema
from consensus.base.text import slug
from consensus.calls.availability import locate
from consensus.library import SavedPack, SavedPrompt, archetypes, keep, packs, removal
from consensus.library.files import read_pack
from consensus.library.members import Member
from consensus.library.personas import Persona, PersonaText
from consensus.seating.line_up import ready_models
from consensus.tasks.scheduler import Scheduler
from consensus.web import office
from consensus.web.exchange import Api, Named, Upload, attachment, engine

api = Api("library", __name__, url_prefix="/api")


class Catalogue(Data):
    councils: list[SavedPack]
    own_packs: list[str]
    personas: list[Persona]
    members: list[Member]
    archetypes: list[Member]
    prompts: list[SavedPrompt]
    models: list[str]


class Office(Data):
    posts: list[office.Post]


class ExportOptions(Data):
    format: Literal["yaml", "json"] = "yaml"


class ImportOptions(Data):
    dry_run: bool = False


class SaveOptions(Data):
    new: bool = False  # refuse to replace one of the same name


class DeleteOptions(Data):
    anyway: bool = False  # even though it is in use


class Values(Schema):
    values: dict[str, str] = {}


class Filled(Data):
    question: str


@api.call("GET /library")
def catalogue() -> Catalogue:
    """Everything that can be seated or asked by name."""
    library = engine().library
    return Catalogue(
        councils=library.councils(),
        own_packs=[pack.name for pack in library.packs.all()],
        personas=library.personas.all(),
        members=library.members.all(),
        archetypes=archetypes(),
        prompts=library.prompts.all(),
        models=ready_models(engine().settings()),
    )


@api.call("GET /office")
def posts() -> Office:
    """Each member's live state and last line."""
    return Office(posts=office.posts(engine()))


@api.call("PUT /personas/<name>")
def save_persona(name: str, body: PersonaText, query: SaveOptions) -> Persona:
    """Add or change a persona."""
    return engine().library.personas.save(name, body, new=query.new)


@api.call("POST /members")
def save_member(body: Member, query: SaveOptions) -> Member:
    """Add a member, or change the one of that name."""
    if body.model:
        locate(body.model, engine().settings())
    return keep(engine().library.members, body, new=query.new)


@api.call("POST /prompts")
def save_prompt(body: SavedPrompt, query: SaveOptions) -> SavedPrompt:
    """Add a prompt, or change the one of that name."""
    return keep(engine().library.prompts, body, new=query.new)


@api.call("POST /prompts/<name>/fill")
def fill_prompt(name: str, body: Values) -> Filled:
    """A saved prompt with its placeholders filled in."""
    return Filled(question=engine().library.prompts.get(name).filled(body.values))


@api.call("POST /packs")
def save_pack(body: SavedPack, query: SaveOptions) -> SavedPack:
    """Save a line-up with its settings, replacing your pack of that name."""
    return packs.save(engine().library, body, new=query.new)


@api.call("POST /packs/import")
def import_pack(file: Upload, query: ImportOptions) -> packs.Imported:
    """Add a pack from its file. Nothing is overwritten."""
    return packs.apply(engine().library, read_pack(file.name, file.data), dry_run=query.dry_run)


@api.call("GET /packs/<name>/export", 200, "application/yaml", "application/json")
def export_pack(name: str, query: ExportOptions) -> Response:
    """A council as a `consensus-council/1` file."""
    text = packs.export(engine().library, name, as_json=query.format == "json")
    return attachment(text, f"application/{query.format}", f"{slug(name)}.pack.{query.format}")


@api.call("DELETE /members/<name>")
def delete_member(name: str, query: DeleteOptions) -> Named:
    """Delete a member. Packs that seat it keep a copy of its role."""
    removal.delete_member(engine().library, name, anyway=query.anyway)
    return Named(id=name)


@api.call("DELETE /personas/<name>")
def delete_persona(name: str, query: DeleteOptions) -> Named:
    """Delete one of your own personas. Packs that seat it keep a copy of its role."""
    removal.delete_persona(engine().library, name, anyway=query.anyway)
    return Named(id=name)


@api.call("DELETE /packs/<name>")
def delete_pack(name: str, query: DeleteOptions) -> Named:
    """Delete one of your own packs."""
    plans = [task.plan for task in Scheduler(engine()).stored.all()]
    tasks = [plan.name for plan in plans if plan.council.casefold() == name.casefold()]
    removal.delete_pack(engine().library, name, tasks, anyway=query.anyway)
    return Named(id=name)


@api.call("DELETE /prompts/<name>")
def delete_prompt(name: str) -> Named:
    """Delete a saved prompt."""
    engine().library.prompts.delete(name)
    return Named(id=name)
