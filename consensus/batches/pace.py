"""How long a batch has left: by its pace so far, but never less than rate limits allow."""

import math
import time
from collections.abc import Sequence

from consensus.config.settings import Settings
from llm_providers import gate


def least_seconds(settings: Settings, models: Sequence[str], rows: int) -> float:
    """The time that known rate limits impose on this many rows, each with these calls."""
    parts = (model.partition(":") for model in models)
    endpoints = settings.endpoints
    calls = [(endpoints[route], model) for route, _, model in parts if route in endpoints]
    return gate.least_seconds(calls, rows)


def seconds_left(
    settings: Settings, models: Sequence[str], *, began_at: float, ended: int, left: int
) -> float | None:
    """None while there is nothing to go by."""
    elapsed = time.monotonic() - began_at
    by_limits = max(
        least_seconds(settings, models, left),
        least_seconds(settings, models, ended + left) - elapsed,
    )
    by_pace = elapsed / ended * left if ended else 0
    return math.ceil(max(by_limits, by_pace)) or None
