"""Settings from three layers: the environment, `.env` in the working folder, the settings page."""

import hashlib
import io
import os
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Annotated
from urllib.parse import quote, urlsplit

import platformdirs
from dotenv import dotenv_values
from pydantic import AfterValidator, Field, PositiveInt, StringConstraints, TypeAdapter

from consensus.base import atomic_write
from consensus.base.fields import DEFAULT_BUDGET_USD, Budget, ModelName, ProviderName, Weight
from consensus.base.refusal import MOST_SEATS, Refusal, refusing_invalid
from consensus.base.schema import Schema
from consensus.base.text import decode
from consensus.config import court
from llm_providers.contract import Endpoint
from llm_providers.routes import ROUTES, Route

ENVIRONMENT, DOTENV, PAGE = "the environment", ".env", "the settings page"
_saving = threading.Lock()


def _web_address(url: str) -> str:
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
        raise ValueError("an address starts with http:// or https://")
    if parts.username or parts.query:
        raise ValueError("put the key in the key field, not in the address")
    return url


Trimmed = Annotated[str, StringConstraints(strip_whitespace=True, max_length=4000)]
RouteName = Annotated[str, StringConstraints(pattern=r"^[a-z][a-z0-9_]{0,29}$")]


class RouteChoices(Schema):
    key: Trimmed | None = Field(default=None, repr=False)
    base_url: Annotated[Trimmed, AfterValidator(_web_address)] | None = None
    concurrency: Annotated[int, Field(ge=1, le=1000)] | None = None
    requests_per_minute: Annotated[int, Field(ge=1)] | None = None
    free_tier: bool = False
    local: bool = False  # for an added route: its server runs the models itself


class SavedRoute(RouteChoices):
    free_tier_of: str | None = None  # the fingerprint of the key that the mark was given for


class Saved(Schema):
    """What the settings page stores."""

    name: Annotated[str, StringConstraints(strip_whitespace=True, max_length=80)] = ""
    welcomed: bool = False
    offline: bool = False
    free_only: bool = False
    budget_usd: Budget = DEFAULT_BUDGET_USD  # for whatever sets none of its own
    weights: dict[ProviderName, Weight] = {}
    seats: Annotated[list[ModelName], Field(min_length=1, max_length=MOST_SEATS)] | None = None
    replacements: dict[ModelName, ModelName] = {}
    routes: dict[RouteName, SavedRoute] = {}


@dataclass(frozen=True)
class Found:
    value: str
    layer: str
    variable: str | None = None

    def __repr__(self) -> str:
        return f"{self.variable} in {self.layer}" if self.variable else self.layer


class Settings:
    """A snapshot, taken anew for each request so that edits apply without a restart."""

    def __init__(
        self,
        environ: Mapping[str, str] = os.environ,
        folder: Path = Path(),
        saved: Saved | None = None,
    ) -> None:
        self._environ, self._folder = environ, folder
        self._stamps = {folder / ".env": _stamp(folder / ".env")}
        self._layers = {ENVIRONMENT: environ, DOTENV: _read_dotenv(folder / ".env")}
        home = self._variable("CONSENSUS_HOME")
        default_home = platformdirs.user_data_path("consensus", appauthor=False)
        self.home = Path(home.value).expanduser() if home else default_home
        self._file = self.home / "settings.json"
        self._stamps[self._file] = _stamp(self._file)
        self.saved = saved or self._read_saved()
        if saved is None and self.with_marks_bound(self.saved) != self.saved:
            self.saved = self.with_marks_bound(self.saved)
            with suppress(Refusal):  # a folder that can't be written still opens
                self.save(self.with_marks_bound)

    def supposing(self, saved: Saved) -> Settings:
        """As they would be with that saved."""
        return Settings(self._environ, self._folder, saved)

    def current(self) -> Settings:
        """This snapshot, or a new one if a file has changed. Cheap enough to ask for each call."""
        changed = any(_stamp(file) != stamp for file, stamp in self._stamps.items())
        return Settings(self._environ, self._folder) if changed else self

    @property
    def token(self) -> str | None:
        found = self._variable("CONSENSUS_TOKEN")
        return found.value if found else None

    @property
    def contact(self) -> str | None:
        """For the User-Agent of look-ups, and so in the characters that a header takes."""
        found = self._variable("CONSENSUS_CONTACT")
        return quote(found.value, safe=":/@+ ") if found else None

    @property
    def database(self) -> Path | str:
        found = self._variable("CONSENSUS_DATABASE_URL")
        return found.value if found else self.home / "consensus.db"

    @cached_property
    def offline_variable(self) -> Found | None:
        return self._variable("CONSENSUS_OFFLINE")

    @cached_property
    def offline(self) -> bool:
        if self.offline_variable is None:
            return self.saved.offline
        with refusing_invalid("CONSENSUS_OFFLINE, which takes 1 or 0,"):
            return TypeAdapter(bool).validate_python(self.offline_variable.value)

    def weight(self, provider: str) -> float:
        return self.saved.weights.get(provider, court.WEIGHTS.get(provider, 1))

    @cached_property
    def endpoints(self) -> dict[str, Endpoint]:
        return {name: self._endpoint(self._route(name)) for name in ROUTES | self.saved.routes}

    def key(self, route: Route) -> Found | None:
        saved = self._saved_route(route).key
        return self._variable(*route.key_variables) or (Found(saved, PAGE) if saved else None)

    def address(self, route: Route) -> Found | None:
        """The address set for a route, whether or not it may be used."""
        saved = self._saved_route(route).base_url
        found = self._variable(f"{route.name.upper()}_BASE_URL", *route.url_variables)
        return found or (Found(saved, PAGE) if saved else None)

    def ignores_address(self, route: Route) -> bool:
        """A stray `.env`, or an edit on the page, must not redirect a key kept somewhere else."""
        key, address = self.key(route), self.address(route)
        return bool(key and address and address.layer not in (ENVIRONMENT, key.layer))

    def with_marks_bound(self, saved: Saved) -> Saved:
        """Ties each free-tier mark that names no key yet to the key that is in use now."""
        supposed = self if saved is self.saved else self.supposing(saved)
        routes = dict(saved.routes)
        for name, route in saved.routes.items():
            if route.free_tier and route.free_tier_of is None:
                fingerprint = supposed._fingerprint(supposed._route(name))
                routes[name] = route.model_copy(update={"free_tier_of": fingerprint})
        return saved.model_copy(update={"routes": routes})

    def save(self, change: Callable[[Saved], Saved]) -> None:
        with _saving:
            text = change(self._read_saved()).model_dump_json(indent=2, exclude_defaults=True)
            atomic_write.save(self._file, [text], private=True)

    def _route(self, name: str) -> Route:
        return ROUTES.get(name) or _added_route(name, self.saved.routes[name].local)

    def _fingerprint(self, route: Route) -> str | None:
        """Tells one account from another: by its key, or by its address if it needs no key."""
        found = self.key(route) or (None if route.needs_key else self.address(route))
        if found is None and route.needs_key:
            return None
        return hashlib.sha256((found.value if found else route.base_url).encode()).hexdigest()[:16]

    def _endpoint(self, route: Route) -> Endpoint:
        key, saved = self.key(route), self._saved_route(route)
        address = None if self.ignores_address(route) else self.address(route)
        url = address.value if address else route.base_url
        return Endpoint(
            route,
            _ollama_url(url) if route.name == "ollama" else url,
            key.value if key else None,
            bearer=bool(key and key.variable == "ANTHROPIC_AUTH_TOKEN"),
            concurrency=self._limit(route, "CONCURRENCY") or saved.concurrency,
            requests_per_minute=self._limit(route, "REQUESTS_PER_MINUTE")
            or saved.requests_per_minute,
            free_tier=bool(saved.free_tier_of) and saved.free_tier_of == self._fingerprint(route),
            offline=self.offline,
            models_folder=self.home / "models",
        )

    def _limit(self, route: Route, name: str) -> int | None:
        if (found := self._variable(f"{route.name.upper()}_{name}")) is None:
            return None
        with refusing_invalid(repr(found)):
            return TypeAdapter(PositiveInt).validate_python(found.value)

    def _saved_route(self, route: Route) -> SavedRoute:
        return self.saved.routes.get(route.name) or SavedRoute()

    def _variable(self, *names: str) -> Found | None:
        for layer, values in self._layers.items():
            for name in names:
                if value := values.get(name, "").strip():
                    return Found(value, layer, name)
        return None

    def _read_saved(self) -> Saved:
        if not self._file.exists():
            return Saved()
        with refusing_invalid(f"The settings file {self._file}"):
            return Saved.model_validate_json(decode(self._file.read_bytes(), self._file.name))


def _stamp(file: Path) -> tuple[int, int, int] | None:
    try:
        found = file.stat()
    except OSError:
        return None
    return found.st_ino, found.st_mtime_ns, found.st_size


def _read_dotenv(file: Path) -> dict[str, str]:
    if not file.is_file():
        return {}
    # Without interpolation, so that the file can't copy a key out of the environment.
    text = io.StringIO(decode(file.read_bytes(), ".env"))
    values = dotenv_values(stream=text, interpolate=False)
    return {name.upper(): value or "" for name, value in values.items()}


@cache
def _added_route(name: str, local: bool) -> Route:
    return Route(name, court.label(name), needs_key=False, local=local)


def _ollama_url(address: str) -> str:
    """Accepts what OLLAMA_HOST does: the scheme, the port and `/v1` may each be left out."""
    try:
        parts = urlsplit(address if "://" in address else f"http://{address}")
        port = "" if parts.port or "://" in address else ":11434"
    except ValueError:
        raise Refusal("Ollama's address is not valid. Write it as http://host:11434.") from None
    host = parts.netloc.replace("0.0.0.0", "127.0.0.1") if parts.hostname == "0.0.0.0" else None
    path = parts.path.rstrip("/").removesuffix("/v1")
    return f"{parts.scheme}://{host or parts.netloc}{port}{path}/v1"
