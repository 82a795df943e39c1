"""The API for settings, and for getting models ready."""

from typing import Any

from consensus.base.fields import ModelName
from consensus.base.refusal import Refusal
from consensus.base.schema import Schema
from consensus.config.settings import RouteChoices
from consensus.seating.line_up import built_in_models
from consensus.setup import doctor, local_setup, preferences
from consensus.web.exchange import Api, engine

api = Api("settings", __name__, url_prefix="/api")
_downloader = local_setup.Downloader()


class Replacement(Schema):
    model: ModelName
    replacement: ModelName


@api.call("GET /settings")
def show() -> preferences.View:
    """The settings, without any key."""
    return preferences.view(engine().settings())


@api.call("PATCH /settings")
def change(body: Any) -> preferences.View:
    """Change the fields given. Routes and weights are merged by name, and null removes one."""
    preferences.change(engine().settings(), body)
    engine().warm()
    return show()


@api.call("POST /settings/replace")
def replace(body: Replacement) -> preferences.View:
    """Accept a replacement for a retired model."""
    doctor.accept(engine().settings(), body.model, body.replacement)
    return show()


@api.call("POST /routes")
def add_route(body: preferences.NewRoute) -> preferences.View:
    """Add an OpenAI-compatible address, under a name that is not taken."""
    preferences.add_route(engine().settings(), body)
    return show()


@api.call("POST /routes/<name>/check")
def check(name: str, body: RouteChoices) -> doctor.Checkup:
    """A route's live list of models, which also proves its key. A key sent along is not saved."""
    settings = engine().settings()
    if name not in settings.endpoints:
        raise Refusal(f"There is no route '{name}'.", 404)
    patch = {"routes": {name: body.model_dump(exclude_unset=True)}}
    settings = settings.supposing(preferences.changed(settings, settings.saved, patch))
    return doctor.check(settings.endpoints[name], settings, built_in_models(settings))


@api.call("GET /local")
def download_state() -> local_setup.Download:
    """The default local models that are missing, and how their download is going."""
    return _downloader.state(engine().settings())


@api.call("POST /local")
def download() -> local_setup.Download:
    """Download the default local models."""
    _downloader.start(engine().settings())
    return download_state()


@api.call("GET /ollama")
def ollama_state() -> local_setup.Ollama:
    """Whether Ollama is running, and its models."""
    return local_setup.ollama(engine().settings())


@api.call("POST /ollama")
def start_ollama() -> local_setup.Ollama:
    """Start Ollama."""
    return local_setup.start_ollama(engine().settings())
