"""The built-in council and its ranks, read from `data/court.toml`."""

import tomllib
from importlib.resources import files

from llm_providers.routes import ROUTES

_DATA = tomllib.loads(files("consensus").joinpath("data/court.toml").read_text("utf-8"))
_ROWS: dict[str, dict[str, str]] = {row["model"]: row for row in _DATA["seats"]}
SEATS = list(_ROWS)
SPARES = [f"{route.name}:{model}" for route in ROUTES.values() for model in route.spare_models]
EMBEDDED: list[str] = _DATA["embedded"]
EMBEDDED_READER: str = _DATA["embedded_reader"]
WEIGHTS: dict[str, float] = _DATA["weights"]


def through(gateway: str, model: str) -> str | None:
    """A court model's name at a gateway."""
    row = _ROWS.get(model)
    return f"{gateway}:{row.get(gateway, row['gateway'])}" if row else None


def rank(provider: str, weight: float) -> str:
    if weight >= 3:
        return "Queen" if provider == "anthropic" else "King"
    return "Lord" if weight >= 2 else "Knight"


def label(provider: str) -> str:
    return ROUTES[provider].label if provider in ROUTES else provider[:1].upper() + provider[1:]
