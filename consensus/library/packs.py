"""Packs on their way out to a file, and in from one."""

import json
from itertools import count
from typing import Any, Literal

import yaml

from consensus.base.fields import DEFAULT_BUDGET_USD
from consensus.base.refusal import Refusal
from consensus.base.schema import Data
from consensus.base.text import counted, dollars
from consensus.library import Library, SavedPack, built_in_councils, keep
from consensus.requests.schema import Pack, Seat


class Imported(Data):
    name: str
    change: Literal["added", "renamed", "unchanged"]
    dry_run: bool
    sentence: str


def save(library: Library, pack: SavedPack, *, new: bool) -> SavedPack:
    if any(pack.name.casefold() == other.name for other in built_in_councils()):
        raise Refusal(f"'{pack.name}' is a built-in council. Choose another name.", 409)
    _check_seats(library, pack)
    return keep(library.packs, pack, new=new)


def export(library: Library, name: str, *, as_json: bool) -> str:
    fields = _portable(library, library.pack(name))
    if as_json:
        return json.dumps(fields, indent=2, ensure_ascii=False) + "\n"
    return yaml.safe_dump(fields, sort_keys=False, allow_unicode=True, width=100)


def apply(library: Library, given: Pack, *, dry_run: bool) -> Imported:
    """Never overwrites: under a name that means something else here, it takes the next number."""
    pack = SavedPack(**given.model_dump(exclude_unset=True))
    _check_seats(library, pack)
    wanted, change = _portable(library, pack), "added"
    present = {other.name.casefold(): other for other in library.councils()}
    for number in count(1):
        name = pack.name if number == 1 else f"{pack.name[:70]} {number}"
        if (other := present.get(name.casefold())) is None:
            if dry_run or library.packs.add(name, pack.model_copy(update={"name": name})):
                break
        elif _is_same(library, other, wanted):
            sentence = f"'{other.name}' is already here, so nothing changes."
            return Imported(name=other.name, change="unchanged", dry_run=dry_run, sentence=sentence)
        change = "renamed"
    facts = [
        pack.mode,
        counted(len(pack.seats), "seat") if pack.seats else "the court's seats",
        "your default budget"
        if pack.budget_usd is None
        else f"up to {dollars(pack.budget_usd)} a run",
    ]
    if pack.research:
        facts.append("web search on")
    if pack.online_checks:
        facts.append("online checks on")
    sentence = f"{'Would add' if dry_run else 'Added'} '{name}' ({', '.join(facts)})."
    if change == "renamed":
        sentence += f" Your '{pack.name}' differs, and stays as it is."
    return Imported(name=name, change=change, dry_run=dry_run, sentence=sentence)


def _is_same(library: Library, pack: SavedPack, wanted: dict[str, Any]) -> bool:
    """A file may leave out a budget of the usual size, as the first exports did."""
    usual = {"budget_usd": DEFAULT_BUDGET_USD} if pack.budget_usd else {}
    return _portable(library, pack) | {"name": ""} == usual | wanted | {"name": ""}


def _check_seats(library: Library, pack: SavedPack) -> None:
    """Refuses a persona or member that is not there."""
    for seat in pack.seats or ():
        library.dressed(seat)


def written_out(library: Library, seat: Seat) -> Seat:
    """A seat that needs no member or persona. Of one that has gone, only the name is left."""
    try:
        return library.dressed(seat).model_copy(update={"member": None})
    except Refusal:
        title = seat.member or seat.title or seat.persona
        return seat.model_copy(update={"member": None, "persona": None, "title": title})


def _portable(library: Library, pack: SavedPack) -> dict[str, Any]:
    """The schema's fields alone. Members and personas are written out, as others lack them."""
    seats = [written_out(library, seat) for seat in pack.seats or ()]
    whole = pack.model_copy(update={"seats": seats or None})
    heading = {name: getattr(pack, name) for name in ("format", "name", "description", "mode")}
    return heading | whole.model_dump(exclude_defaults=True)
