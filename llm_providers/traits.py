"""What each model takes and allows, read from the rows of `traits.toml`."""

import tomllib
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from functools import lru_cache
from importlib.resources import files
from typing import Any

from llm_providers.errors import Scope
from llm_providers.messages import Picture
from llm_providers.routes import Route


@dataclass(frozen=True)
class Traits:
    context_tokens: int | None = None  # where genai-prices has no figure
    most_output: int | None = None
    most_total: int | None = None  # of the prompt and the output limit together
    times_usual: int = 0  # the default output limit is at least this many usual replies
    limit_name: str = "max_tokens"  # in Chat Completions, which has two
    needs_limit: bool = False
    takes_limit: bool = True
    takes_temperature: bool = True
    takes_system: bool = True
    takes_stream_options: bool = True
    takes_thinking: bool = True  # the setting that asks to see it
    efforts: Collection[str] = ()  # those that are sent. Under any other, it thinks as it would
    takes_cache: bool = True  # the settings below
    cache_mark: Mapping[str, Any] = field(default_factory=dict)  # on the last block to be kept
    marks_only: Mapping[str, Any] = field(default_factory=dict)  # stops it keeping any other
    cache_key: str | None = None  # the field that names what is to be kept
    thinks_long: bool = False  # so it is asked first
    flex_price: float | None = None  # times the usual, in a slower tier that may be full
    most_pictures: int = 100  # in one request, and 0 if it can't see
    picture_tokens: int = 3000  # the least that a picture takes. This is high, for an unknown model
    pixels_a_token: int = 750  # of a picture that takes more
    takes_search_tool: bool = True
    searches_itself: bool = False
    searching: Mapping[str, Any] = field(default_factory=dict)  # sent when it is to search
    unsearched: Mapping[str, Any] = field(default_factory=dict)  # and when it is not
    free_calls_per_minute: int | None = None  # where the model or the key is free
    free_scope: Scope = "free"  # which calls count towards those

    @property
    def can_search(self) -> bool:
        return self.takes_search_tool or self.searches_itself

    def tokens_of(self, pictures: Iterable[Picture]) -> int:
        return sum(max(self.picture_tokens, p.pixels // self.pixels_a_token) for p in pictures)


_ROWS = tomllib.loads(files(__package__).joinpath("traits.toml").read_text("utf-8"))["models"]


def traits_of(route: Route, model: str) -> Traits:
    return traits_named(f"{route.name}:{model}")


@lru_cache(maxsize=1024)
def traits_named(name: str) -> Traits:
    found: dict[str, Any] = {}
    for row in _ROWS:
        if any(fnmatchcase(name, pattern) for pattern in row["ids"]):
            found |= row
    found.pop("ids", None)
    return Traits(**found)
