"""What goes to a model, and the pieces that come back, whatever the vendor."""

import ipaddress
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal
from urllib.parse import urlsplit

from llm_providers.messages import Message, Picture, Words
from llm_providers.routes import Route
from llm_providers.traits import Traits

Json = dict[str, Any]
Shape = Callable[[str | Picture], Json]  # how a wire format writes a block


@dataclass(frozen=True)
class Endpoint:
    """A route with the user's address, key and limits."""

    route: Route
    base_url: str
    key: str | None = field(default=None, repr=False)
    bearer: bool = False  # the key is an Anthropic auth token, which takes another header
    concurrency: int | None = None
    requests_per_minute: int | None = None
    free_tier: bool = False  # the user says that this key is never billed
    offline: bool = False
    models_folder: Path = Path()

    @property
    def usable(self) -> bool:
        """Whether it has the address and key that a call needs."""
        if self.route.wire == "embedded":
            return True
        return bool(self.base_url and (self.key or not self.route.needs_key))

    @property
    def local(self) -> bool:
        """Whether the route runs its own models, on this machine or its private network."""
        if not self.route.local:
            return False
        host = urlsplit(self.base_url).hostname or "localhost"
        try:
            return ipaddress.ip_address(host).is_private
        except ValueError:
            return "." not in host or host.endswith((".local", ".localhost", ".internal", ".lan"))

    def runs_locally(self, model: str) -> bool:
        """Ollama's cloud models answer through localhost, and are not local."""
        return self.local and not model.endswith((":cloud", "-cloud"))

    def is_free(self, model: str) -> bool:
        free_variant = self.route.gateway and model.endswith(":free")
        return self.free_tier or free_variant or self.runs_locally(model)


@dataclass(frozen=True)
class Request:
    model: str
    messages: tuple[Message, ...]
    system: str | None = None
    max_tokens: int | None = None
    temperature: float | None = None
    effort: str | None = None  # low, medium or high
    search: bool = False
    rereads: bool = False  # its documents and pictures will soon be sent again
    flex: bool = False  # in the cheaper, slower tier
    # Small models can't keep a format unaided. Only the local routes read these two.
    grammar: str | None = None
    schema: Mapping[str, Any] | None = None
    traits: Traits = field(default_factory=Traits)  # its model's, once it has been fitted to them

    @property
    def text(self) -> str:
        """All that the model will read, to judge its size by."""
        return "".join([self.system or "", *(message.text for message in self.messages)])

    @property
    def pictures(self) -> list[Picture]:
        return [picture for message in self.messages for picture in message.pictures]

    def turns(self, shape: Shape) -> list[Any]:
        """A turn with no picture or mark is one string, which is all that some servers take."""
        found: list[Json] = [
            {"role": m.role, "content": [*map(shape, m.blocks)] if m.pictures else m.text}
            for m in self.messages
        ]
        holders = [place for place, m in enumerate(self.messages) if m.material.parts]
        if self.rereads and self.traits.takes_cache and self.traits.cache_mark and holders:
            last = self.messages[holders[-1]]
            *before, end = map(shape, last.material.blocks)
            rest = Message(last.role, (Words(""), *last.parts[len(last.material.parts) :]))
            marked = end | dict(self.traits.cache_mark)
            found[holders[-1]]["content"] = [
                *before,
                marked,
                *map(shape, filter(None, rest.blocks)),
            ]
        return found

    def chat(self, shape: Shape) -> list[Any]:
        """For the formats in which the system prompt is a turn."""
        system = [{"role": "system", "content": self.system}] if self.system else []
        return [*system, *self.turns(shape)]


@dataclass(frozen=True, slots=True)
class Text:
    text: str


@dataclass(frozen=True, slots=True)
class Thinking:
    text: str


@dataclass(frozen=True)
class Citation:
    url: str
    title: str | None = None
    cited: bool = True  # otherwise a search only found it


@dataclass(frozen=True)
class Usage:
    """Totals so far; a later one supersedes it. Input includes cached, output includes thinking."""

    input_tokens: int | None = None
    output_tokens: int | None = None
    cached_tokens: int = 0
    searches: int = 0
    cost_usd: float | None = None  # the provider's own figure
    cache_write_tokens: int = 0
    flex: bool = False  # it was served in that tier


@dataclass(frozen=True)
class Finish:
    reason: Literal["stop", "length", "refused"]
    detail: str = ""


@dataclass(frozen=True)
class NextLeg:
    """The reply goes on in a further request, which is billed as one of its own."""


Piece = Text | Thinking | Citation | Usage | NextLeg | Finish


@dataclass(frozen=True)
class ModelInfo:
    id: str
    retires: str | None = None  # a date, or "soon" where the provider gives none
    replacement: str | None = None
    local: bool = False
