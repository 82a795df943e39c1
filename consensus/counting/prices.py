"""Seats as thrift sees them: by their prices."""

from collections.abc import Mapping
from dataclasses import dataclass


@dataclass(frozen=True)
class Unasked:
    seat: str
    price: float


def unknown_as_dearest(prices: Mapping[str, float | None]) -> dict[str, float]:
    dearest = max(filter(None, prices.values()), default=1.0)
    return {name: dearest if price is None else price for name, price in prices.items()}
