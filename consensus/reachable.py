"""Which models the user's keys and servers reach, and why one can't be asked."""

from collections import Counter
from collections.abc import Sequence

from consensus import court
from consensus.council import Seat, Seated
from consensus.refusal import Refusal
from consensus.settings import Settings
from consensus.text import listed
from llm_providers import wire
from llm_providers.contract import Endpoint
from llm_providers.errors import ProviderError
from llm_providers.local import library
from llm_providers.routes import maker

FEWEST_BUILT_IN = 3
NO_SEAT = (
    "No model is ready. Add an API key in Settings or .env, start Ollama, "
    "or download the small local models with `consensus local setup`."
)
_DISCOVERY_S = 1.5


def locate(model: str, settings: Settings) -> tuple[Endpoint, str]:
    """A model's endpoint and its id there. A bare `vendor/model` goes through a gateway."""
    route, _, model_id = model.partition(":")
    if "/" in route:
        if gateway := _gateway(settings):
            return gateway, model
        keys = "OPENROUTER_API_KEY or AI_GATEWAY_API_KEY"
        raise Refusal(f"'{model}' needs a gateway. Set {keys}, or write it as route:model.")
    if route not in settings.endpoints:
        raise Refusal(f"There is no route '{route}'. Use {listed(list(settings.endpoints), 'or')}.")
    if route == "local" and (model_id.endswith(".gguf") or model_id.startswith(("/", ".", "~"))):
        raise Refusal(
            "A seat can't name a file. Run `consensus local add FILE`, then use its name."
        )
    return settings.endpoints[route], model_id


def as_seated(seats: Sequence[Seat], settings: Settings, *, research: bool = False) -> list[Seated]:
    found, seen = [], Counter[str]()
    for named in seats:
        endpoint, model_id = locate(named.model or "", settings)
        model = f"{endpoint.route.name}:{model_id}"
        seen[model] += 1
        fields = {
            "id": model if seen[model] == 1 else f"{model}#{seen[model]}",
            "model": model,
            "provider": named.provider or maker(endpoint.route, model_id).lstrip("~"),
            "searches": research and wire.can_search(endpoint.route, model_id),
        }
        found.append(Seated(**named.model_dump(include=set(Seat.model_fields)) | fields))
    return found


def obstacle(model: str, settings: Settings) -> ProviderError | None:
    """Why a model can't be asked, as far as can be told without asking it."""
    try:
        endpoint, model_id = locate(model, settings)
        wire.check(endpoint, model_id)
    except Refusal as refusal:
        return ProviderError("request", refusal.message)
    except ProviderError as error:
        return error
    if settings.saved.free_only and not endpoint.is_free(model_id):
        return ProviderError("request", f'"Free models only" is on, and {model} is not free')
    return None


def built_in_models(settings: Settings) -> list[str]:
    """The court, as far as the user's keys reach; failing that, Ollama's or the embedded models."""
    models = _reachable(settings.saved.seats or court.SEATS, settings)
    if models and settings.saved.seats:
        return models
    for spare in _reachable(court.SPARES, settings) if len(models) < FEWEST_BUILT_IN else ():
        if len(models) < FEWEST_BUILT_IN and spare not in models:
            models.append(spare)
    return models or _keyless_models(settings)


def ready_models(settings: Settings) -> list[str]:
    """Those to offer in a menu, known without asking a hosted provider for its list."""
    others = _reachable(court.SEATS + court.SPARES, settings)
    embedded = [f"local:{n}" for n in library.installed(settings.endpoints["local"].models_folder)]
    return list(dict.fromkeys([*built_in_models(settings), *others, *embedded]))


def _reachable(models: Sequence[str], settings: Settings) -> list[str]:
    gateway = _gateway(settings)

    def way_to(model: str) -> str | None:
        ways = [model, court.through(gateway.route.name, model) if gateway else None]
        current = (settings.saved.replacements.get(way, way) for way in ways if way)
        return next((way for way in current if not obstacle(way, settings)), None)

    return list(filter(None, map(way_to, models)))


def _keyless_models(settings: Settings) -> list[str]:
    for endpoint in settings.endpoints.values():
        if endpoint.route.needs_key or endpoint.route.wire == "embedded":
            continue
        try:
            listing = wire.list_models(endpoint, _DISCOVERY_S)
        except ProviderError:
            continue
        # Ollama lists cloud models too, which would take a question off the machine unasked.
        ids = [m.id for m in listing if m.local or (endpoint.route.wire != "ollama")]
        names = [f"{endpoint.route.name}:{name}" for name in ids if "embed" not in name.lower()]
        if usable := [name for name in names if not obstacle(name, settings)]:
            return usable[:FEWEST_BUILT_IN]
    folder = settings.endpoints["local"].models_folder
    present = [f"local:{name}" for name in library.installed(folder)]
    return [model for model in court.EMBEDDED if model in present] or present[:FEWEST_BUILT_IN]


def _gateway(settings: Settings) -> Endpoint | None:
    return next((e for e in settings.endpoints.values() if e.route.gateway and e.usable), None)
