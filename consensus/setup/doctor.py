"""Checks each route's key and models against the provider's live list. It costs nothing."""

import difflib
import re
from concurrent.futures import ThreadPoolExecutor
from datetime import date

from consensus.base.schema import Data
from consensus.config import court
from consensus.config.settings import Saved, Settings
from consensus.runs.events import Failure
from consensus.seating.line_up import built_in_models
from llm_providers import gate, wire
from llm_providers.contract import Endpoint, ModelInfo
from llm_providers.errors import ProviderError

_VERSION = re.compile(r"[-.]?(\d+)(?![\db])")  # a size, such as 20b, is part of the family's name


class Retired(Data):
    model: str
    gone: bool  # otherwise it still answers, until `retires`
    retires: str | None
    replacement: str | None


class Checkup(Data):
    route: str
    label: str
    key_source: str | None
    note: str | None = None
    error: Failure | None = None
    models: list[str] = []
    retired: list[Retired] = []


def check_all(settings: Settings) -> list[Checkup]:
    seated = built_in_models(settings)
    usable = [endpoint for endpoint in settings.endpoints.values() if endpoint.usable]
    with ThreadPoolExecutor(len(usable)) as pool:
        return list(pool.map(lambda endpoint: check(endpoint, settings, seated), usable))


def check(endpoint: Endpoint, settings: Settings, seated: list[str]) -> Checkup:
    gate.forget()  # whoever checks a key may just have added credit to it
    route, key = endpoint.route, settings.key(endpoint.route)
    checkup = Checkup(route=route.name, label=route.label, key_source=repr(key) if key else None)
    if settings.ignores_address(route):
        checkup.note = (
            f"The address from {settings.address(route)!r} is ignored: the key is from elsewhere."
        )
    try:
        listing = {f"{route.name}:{info.id}": info for info in wire.list_models(endpoint)}
    except ProviderError as error:
        checkup.error = Failure(kind=error.kind, message=error.message)
        return checkup
    checkup.models = sorted(listing)
    if not listing and endpoint.route.needs_key:
        return checkup  # a proxy's empty list says nothing about what is retired
    taken = set(seated)
    for model in dict.fromkeys(name for name in seated if name.startswith(f"{route.name}:")):
        # An alias may be listed only under its dated name, or with Ollama's default tag.
        names = (
            n for n in listing if n == model or n.startswith((f"{model}-20", f"{model}:latest"))
        )
        info = listing.get(model) or listing.get(next(names, ""))
        if info is None or info.retires:
            replacement = _replacement(model, info, listing, taken)
            taken.add(replacement or model)
            retires = info.retires if info else None
            gone = retires is None or retires <= date.today().isoformat()
            checkup.retired.append(
                Retired(model=model, gone=gone, retires=retires, replacement=replacement)
            )
    return checkup


def accept(settings: Settings, old: str, new: str) -> None:
    def change(saved: Saved) -> Saved:
        chained = {
            first: new if last == old else last for first, last in saved.replacements.items()
        }
        return saved.model_copy(update={"replacements": chained | {old: new}})

    settings.save(change)


def _replacement(
    model: str, info: ModelInfo | None, listing: dict[str, ModelInfo], taken: set[str]
) -> str | None:
    """The provider's own advice, or the next version, or the nearest name: one of ours first."""
    if info and info.replacement:
        return f"{model.partition(':')[0]}:{info.replacement}"
    current = [name for name, other in listing.items() if not other.retires and name not in taken]
    current = [name for name in current if name.endswith(":free") or not model.endswith(":free")]
    if later := [name for name in current if _is_later(name, model)]:
        return min(later, key=_version)
    ours = [name for name in current if name in court.SEATS + court.SPARES]
    nearest = difflib.get_close_matches(model, ours or current, 1, cutoff=0 if ours else 0.75)
    return nearest[0] if nearest else None


def _is_later(name: str, than: str) -> bool:
    same_family = _VERSION.sub("", name) == _VERSION.sub("", than)
    return same_family and _version(name) > _version(than)


def _version(name: str) -> list[int]:
    return [int(part) for part in _VERSION.findall(name)]
