"""Which models the user's keys and servers reach, and which of them sit when none is named."""

import re
import time
from collections import Counter
from collections.abc import Sequence
from itertools import chain, zip_longest

from consensus.base.refusal import Refusal
from consensus.base.text import listed
from consensus.calls.availability import locate, obstacle, usable_gateway, would_search
from consensus.config import court
from consensus.config.settings import Settings
from consensus.requests.schema import Council, Seat
from consensus.runs.brief import Seated
from llm_providers import wire
from llm_providers.contract import Endpoint
from llm_providers.errors import ProviderError
from llm_providers.local import library
from llm_providers.routes import maker
from llm_providers.traits import traits_named

FEWEST_BUILT_IN = 3
_KEYLESS = "start Ollama, or download the small local models with `consensus local setup`"
NO_SEAT = f"No model is ready. Add an API key in Settings or .env, {_KEYLESS}."
_DISCOVERY_S, _LISTING_S = 1.5, 5
_LIST_KEPT_S, _FAILURE_KEPT_S = 600, 10
_NOT_FOR_CHAT = re.compile("embed|rerank|guard|safety", re.IGNORECASE)
_free_lists: dict[Endpoint, tuple[float, list[str]]] = {}


def as_seated(
    seats: Sequence[Seat], settings: Settings, council: Council | None = None
) -> list[Seated]:
    """With the searching and the effort of the `council`, as far as each model has them."""
    found, seen = [], Counter[str]()
    research, effort = (council.research, council.effort) if council else (False, None)
    for named in seats:
        endpoint, model_id = locate(named.model or "", settings)
        model = f"{endpoint.route.name}:{model_id}"
        seen[model] += 1
        fields = {
            "id": model if seen[model] == 1 else f"{model}#{seen[model]}",
            "model": model,
            "provider": named.provider or maker(endpoint.route, model_id).lstrip("~"),
            "searches": research
            and would_search(endpoint.route, model_id, built_in=named.built_in),
            "effort": effort if effort in traits_named(model).efforts else "default",
        }
        found.append(Seated(**named.model_dump(include=set(Seat.model_fields)) | fields))
    return found


def nobody_sits(settings: Settings) -> Refusal:
    """Why there is no built-in seat, and what would bring one."""
    if own := own_line_up(settings):
        route, trouble = own[0].partition(":")[0], obstacle(own[0], settings)
        removed = "/" not in route and route not in settings.endpoints
        cause = f"The route '{route}' has been removed" if removed else trouble and trouble.cause
        return Refusal(
            f"Your line-up ({listed(own)}) can't sit now, and no other model stands in for it. "
            f"{cause}. Change who sits in Settings.",
            code="line_up",
        )
    if settings.offline:
        advice = f"Offline mode is on. No model is ready. Turn it off, {_KEYLESS}."
    elif settings.saved.free_only:
        advice = (
            '"Free models only" is on. No model is ready: no key is marked as free tier, and no '
            f"gateway has listed a free model. Change that in Settings, {_KEYLESS}."
        )
    else:
        advice = NO_SEAT
    return Refusal(advice, code="no_seat")


def absence(provider: str, settings: Settings) -> str:
    """In a few words, why one of the court's providers has no seat."""
    if settings.offline:
        return "Offline only is on"
    direct = settings.endpoints.get(provider)
    if not (direct and direct.usable) and not usable_gateway(settings):
        return "Add a key"
    if _reachable([model for model in court.SEATS if model.startswith(f"{provider}:")], settings):
        return "Not in this line-up"
    return "Not free" if settings.saved.free_only else "Check its key"


def own_line_up(settings: Settings) -> list[str]:
    """The models chosen in Settings, whether or not they can sit now."""
    return [settings.saved.replacements.get(model, model) for model in settings.saved.seats or ()]


def built_in_models(settings: Settings) -> list[str]:
    """The user's line-up, for which nothing stands in. Without one, the court as far as the keys
    reach; failing that, Ollama's or the embedded models."""
    if own := own_line_up(settings):
        return [model for model in own if not obstacle(model, settings)]
    models = _reachable(court.SEATS, settings)
    if len(models) < FEWEST_BUILT_IN:
        spares = [*_reachable(court.SPARES, settings), *free_models(settings)]
        models = list(dict.fromkeys([*models, *spares]))[:FEWEST_BUILT_IN]
    return models or _keyless_models(settings)


def free_models(settings: Settings) -> list[str]:
    """A gateway's `:free` models come and go, so they are taken from its live list."""
    if not (settings.saved.free_only and (gateway := usable_gateway(settings))):
        return []
    until, ids = _free_lists.get(gateway, (0, []))
    if time.monotonic() >= until:
        try:
            listing, kept_s = wire.list_models(gateway, _LISTING_S), _LIST_KEPT_S
            ids = [m.id for m in listing if m.id.endswith(":free") and not m.retires]
        except ProviderError:
            kept_s = _FAILURE_KEPT_S
        _free_lists[gateway] = time.monotonic() + kept_s, ids
    by_maker: dict[str, list[str]] = {}
    for model_id in (name for name in ids if not _NOT_FOR_CHAT.search(name)):
        by_maker.setdefault(maker(gateway.route, model_id), []).append(model_id)
    in_turns = filter(None, chain(*zip_longest(*by_maker.values())))
    return _reachable([f"{gateway.route.name}:{model_id}" for model_id in in_turns], settings)


def ready_models(settings: Settings) -> list[str]:
    """Those to offer in a menu, which is far fewer than the providers list."""
    others = _reachable(court.SEATS + court.SPARES, settings) + free_models(settings)
    embedded = [f"local:{n}" for n in library.installed(settings.endpoints["local"].models_folder)]
    return list(dict.fromkeys([*built_in_models(settings), *others, *embedded]))


def _reachable(models: Sequence[str], settings: Settings) -> list[str]:
    def way_to(model: str) -> str | None:
        return next((way for way in _ways_to(model, settings) if not obstacle(way, settings)), None)

    return list(filter(None, map(way_to, models)))


def _ways_to(model: str, settings: Settings) -> list[str]:
    gateway = usable_gateway(settings)
    ways = [model, court.through(gateway.route.name, model) if gateway else None]
    return [settings.saved.replacements.get(way, way) for way in ways if way]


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
        names = [f"{endpoint.route.name}:{name}" for name in ids if not _NOT_FOR_CHAT.search(name)]
        if usable := [name for name in names if not obstacle(name, settings)]:
            return usable[:FEWEST_BUILT_IN]
    folder = settings.endpoints["local"].models_folder
    present = [f"local:{name}" for name in library.installed(folder)]
    return [model for model in court.EMBEDDED if model in present] or present[:FEWEST_BUILT_IN]
