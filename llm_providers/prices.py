"""Prices and context lengths, from genai-prices' offline list. Unknown stays None."""

import time
from decimal import Decimal
from functools import lru_cache
from operator import mul
from typing import TYPE_CHECKING

from llm_providers.contract import Endpoint, Usage
from llm_providers.local import library
from llm_providers.routes import ROUTES, Route, maker
from llm_providers.traits import traits_of

if TYPE_CHECKING:
    from genai_prices.types import PriceCalculation

_USUAL_SEARCHES = 2
_KINDS = ("input_tokens", "output_tokens", "cache_read_tokens", "cache_write_tokens")


def cost_of(endpoint: Endpoint, model: str, usage: Usage) -> float | None:
    """The provider's own figure if it sent one, otherwise the list price with searches."""
    if usage.cost_usd is not None:
        return usage.cost_usd
    if endpoint.is_free(model):  # but a gateway bills searches, even for a free model
        return usage.searches * (endpoint.route.search_usd or 0.0) * endpoint.route.gateway
    if not usage.input_tokens or usage.output_tokens is None:
        return None  # some servers send zeros in place of counts
    tokens = _price(endpoint.route, model, usage)
    fee = _search_fee(endpoint.route, model) if usage.searches else 0.0
    if tokens is None or fee is None:
        return None
    tier = traits_of(endpoint.route, model).flex_price if usage.flex else None
    return float(tokens) * (tier or 1) + fee * usage.searches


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


def _price(route: Route, model: str, usage: Usage) -> Decimal | None:
    minute, total = time.time() // 60, usage.input_tokens or 0  # some prices go by the time of day
    cached = min(usage.cached_tokens, total)
    counts = usage.output_tokens or 0, cached, min(usage.cache_write_tokens, total - cached)
    if min(total, *counts) < 0:
        return None
    for start, price, rates in _tiers(route, model, minute):
        if total >= start:
            return price + sum(map(mul, rates, (total - start, *counts), strict=True))
    return None


@lru_cache(maxsize=256)
def _tiers(route: Route, model: str, _minute: float) -> list[tuple[int, Decimal, list[Decimal]]]:
    """Longest first: the least input, its price, and what one more token of each kind adds.

    The list takes longer to price a call than we take to make it, so it is asked only for these.
    """
    from genai_prices import Usage as Counts
    from genai_prices.types import TieredPrices

    if (listed := _listing(route, model)) is None:
        return []

    def at(**counts: int) -> PriceCalculation:
        return listed.model.calc_price(Counts(**counts), listed.provider)

    def tier(start: int) -> tuple[int, Decimal, list[Decimal]]:
        least = dict.fromkeys(_KINDS, 0) | {"input_tokens": start}
        price = at(**least).total_price
        more = (at(**least | {kind: least[kind] + 1}).total_price for kind in _KINDS)
        return start, price, [each - price for each in more]

    prices = vars(at(input_tokens=1).model_price).values()
    steps = (step for each in prices if isinstance(each, TieredPrices) for step in each.tiers)
    return [tier(after + 1) for after in sorted({0, *(step.start for step in steps)}, reverse=True)]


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
