"""Prices and context lengths, from genai-prices' offline list. Unknown stays None."""

import time
from functools import lru_cache
from typing import TYPE_CHECKING

from llm_providers.contract import Endpoint, Usage
from llm_providers.local import library
from llm_providers.routes import ROUTES, Route, maker
from llm_providers.traits import traits_of

if TYPE_CHECKING:
    from genai_prices.types import PriceCalculation

_USUAL_SEARCHES = 2


def cost_of(endpoint: Endpoint, model: str, usage: Usage) -> float | None:
    """The provider's own figure if it sent one, otherwise the list price with searches."""
    if usage.cost_usd is not None:
        return usage.cost_usd
    if endpoint.is_free(model):  # but a gateway bills searches, even for a free model
        return usage.searches * (endpoint.route.search_usd or 0.0) * endpoint.route.gateway
    if not usage.input_tokens or usage.output_tokens is None:
        return None  # some servers send zeros in place of counts
    tokens = _price(endpoint.route, model, usage, time.time() // 60)
    fee = _search_fee(endpoint.route, model) if usage.searches else 0.0
    if tokens is None or fee is None:
        return None
    tier = traits_of(endpoint.route, model).flex_price if usage.flex else None
    return float(tokens.total_price) * (tier or 1) + fee * usage.searches


def search_usage(route: Route) -> Usage:
    """What searching usually adds to a call."""
    return Usage(input_tokens=route.search_tokens, searches=_USUAL_SEARCHES)


def context_tokens(route: Route, model: str) -> int | None:
    if route.wire == "embedded":
        return library.CONTEXT_TOKENS
    listed = _listing(route, model)
    known = listed.model.context_window if listed else None
    return traits_of(route, model).context_tokens or known


def _search_fee(route: Route, model: str) -> float | None:
    listed = _listing(route, model)
    per_thousand = getattr(listed and listed.model_price, "web_searches_kcount", None)
    return route.search_usd or (float(per_thousand) / 1000 if per_thousand else None)


@lru_cache(maxsize=1024)
def _price(route: Route, model: str, usage: Usage, _minute: float) -> PriceCalculation | None:
    """Estimates ask the same thing often. Some prices change with the time of day."""
    import genai_prices

    read = min(usage.cached_tokens, usage.input_tokens or 0)
    counts = genai_prices.Usage(
        input_tokens=usage.input_tokens,
        output_tokens=usage.output_tokens,
        cache_read_tokens=read or None,
        cache_write_tokens=min(usage.cache_write_tokens, (usage.input_tokens or 0) - read) or None,
    )
    listed = _listing(route, model)
    return listed.model.calc_price(counts, listed.provider) if listed else None


@lru_cache(maxsize=1024)
def _listing(route: Route, model: str) -> PriceCalculation | None:
    """Finding a model in the list takes milliseconds, so it is done once."""
    import genai_prices

    usage = genai_prices.Usage(input_tokens=1, output_tokens=1)
    places = [(route.price_list, model)]
    if route.gateway:  # gateways charge the maker's price
        vendor = ROUTES.get(maker(route, model))
        price_list, name = vendor.price_list if vendor else None, model.partition("/")[2]
        places += [(price_list, name), (price_list, f"{name}-latest")]
    for price_list, name in places:
        if price_list:
            try:
                return genai_prices.calc_price(usage, name, provider_id=price_list)
            except LookupError:
                continue
    return None
