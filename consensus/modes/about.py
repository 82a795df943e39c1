"""What the page says of a mode before it is asked."""

from dataclasses import dataclass


@dataclass(frozen=True)
class About:
    placeholder: str
    heading: str
    method: str
    examples: list[str]
    chaired: bool = True
