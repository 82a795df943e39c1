"""The types of the fields that requests, settings and stored runs share."""

import re
from collections.abc import Mapping
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field, StringConstraints

from consensus.base.refusal import MOST_ROUNDS
from consensus.base.text import listed

Kind = Literal["code", "analysis", "writing", "factual", "planning", "other"]
Effort = Literal["low", "medium", "high", "default"]
DEFAULT_BUDGET_USD = 2.0


def short_name(model: str) -> str:
    """Without its route and maker."""
    return model.partition(":")[2].rpartition("/")[2] or model


def _model_name(name: str) -> str:
    route, colon, model = name.partition(":")
    if not name.isprintable() or " " in route or not ("/" in route or (route and model)):
        raise ValueError("write a model as route:model, such as anthropic:claude-haiku-5-5")
    return name if "/" in route else f"{route.lower()}{colon}{model.strip()}"


def _name(name: str) -> str:
    if re.search(r"[\x00-\x1f\x7f-\x9f/\\]", name) or not name.strip("."):
        raise ValueError("a name is one line, with no slash in it")
    return name


def one_of(registry: Mapping[str, object]) -> AfterValidator:
    def check(name: str) -> str:
        if name not in registry:
            raise ValueError(f"Input should be {listed([repr(n) for n in registry], 'or')}")
        return name

    return AfterValidator(check)


def _folded(value: Any) -> Any:
    return value.strip().lower() if isinstance(value, str) else value


ModelName = Annotated[
    str, StringConstraints(strip_whitespace=True, max_length=200), AfterValidator(_model_name)
]
ProviderName = Annotated[
    str, StringConstraints(pattern=r"^\w[\w .-]{0,59}$"), BeforeValidator(_folded)
]
Weight = Annotated[float, Field(ge=0, le=1000)]
Seconds = Annotated[float, Field(gt=0, le=86400)]
OutputLimit = Annotated[int, Field(ge=1, le=1_000_000)]
Budget = Annotated[float, Field(ge=0)]
Name = Annotated[
    str,
    StringConstraints(strip_whitespace=True, min_length=1, max_length=80),
    AfterValidator(_name),
]
Role = Annotated[str, Field(max_length=20_000)]
AnyCase = BeforeValidator(_folded)


Temperature = Annotated[float, Field(ge=0, le=2)]
Rounds = Annotated[int, Field(ge=1, le=MOST_ROUNDS)]
