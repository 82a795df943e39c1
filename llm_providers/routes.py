"""The vendors, read from the rows of `routes.toml`."""

import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from importlib.resources import files
from typing import Any


@dataclass(frozen=True, eq=False)
class Route:
    name: str
    label: str
    wire: str = "chat"  # a module of `llm_providers.wire`
    base_url: str = ""
    key_variables: Sequence[str] = ()
    url_variables: Sequence[str] = ()  # other spellings of <ROUTE>_BASE_URL
    spare_models: Sequence[str] = ()  # current ones, to offer and to fill a small council
    needs_key: bool = True
    local: bool = False
    gateway: bool = False
    maker_names: Sequence[str] = ()  # what gateways call this vendor
    price_list: str | None = None  # its id in genai-prices
    concurrency: int = 512
    max_tokens: int | None = None  # the output limit, unless the user sets one
    body: Mapping[str, Any] = field(default_factory=dict)  # sent with every request
    search_tool: Mapping[str, Any] | None = None
    search_usd: float | None = None  # for one search, where genai-prices has no figure
    search_tokens: int = 8000  # what the results usually add to the input
    key_check_path: str | None = None  # where the model list is public and so proves nothing
    key_page: str | None = None
    terms: str | None = None


_TABLE = tomllib.loads(files(__package__).joinpath("routes.toml").read_text("utf-8"))
TERMS_DATE: str = _TABLE.pop("terms_date")
ROUTES = {name: Route(name, **row) for name, row in _TABLE.items()}
_MAKERS = {alias: route.name for route in ROUTES.values() for alias in route.maker_names}


def maker(route: Route, model: str) -> str:
    """Who is behind a model: its route, or through a gateway the vendor in its id."""
    vendor, slash, _ = model.lower().partition("/")
    return _MAKERS.get(vendor, vendor) if route.gateway and slash else route.name
