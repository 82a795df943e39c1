"""Where a model is reached, and why it can't be asked."""

from consensus.base.refusal import Refusal
from consensus.base.text import listed
from consensus.config.settings import Settings
from llm_providers import wire
from llm_providers.contract import Endpoint
from llm_providers.errors import ProviderError
from llm_providers.routes import Route

_MOST_UNASKED_TOKENS = 100_000


def locate(model: str, settings: Settings) -> tuple[Endpoint, str]:
    """A model's endpoint and its id there. A bare `vendor/model` goes through a gateway."""
    route, _, model_id = model.partition(":")
    if "/" in route:
        if gateway := usable_gateway(settings):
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


def would_search(route: Route, model_id: str, *, built_in: bool) -> bool:
    """Where a search reads whole pages, only a seat that the user named makes one."""
    unasked = built_in and route.search_tokens > _MOST_UNASKED_TOKENS
    return wire.can_search(route, model_id) and not unasked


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


def usable_gateway(settings: Settings) -> Endpoint | None:
    return next((e for e in settings.endpoints.values() if e.route.gateway and e.usable), None)
