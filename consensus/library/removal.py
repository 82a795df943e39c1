"""Deleting what other things rely on: it is refused with their names, and then done with care."""

from collections.abc import Callable

from consensus.base.refusal import Refusal
from consensus.base.text import listed
from consensus.library import Library, SavedPack, personas
from consensus.library.packs import written_out
from consensus.requests.schema import Seat


def delete_member(library: Library, name: str, *, anyway: bool) -> None:
    member = library.members.get(name)

    def needs_it(seat: Seat) -> bool:
        return (seat.member or "").casefold() == member.name.casefold()

    _write_into_packs(library, member.name, needs_it, anyway=anyway)
    library.members.delete(name)


def delete_persona(library: Library, name: str, *, anyway: bool) -> None:
    persona = library.personas.own(name)

    def needs_it(seat: Seat) -> bool:
        return bool(seat.persona and not seat.role) and (
            library.personas.named(seat.persona or "") == persona
        )

    if persona.name not in personas.built_in():  # or else the original takes its seats
        _write_into_packs(library, persona.title, needs_it, anyway=anyway)
    library.personas.delete(name)


def delete_pack(library: Library, name: str, tasks: list[str], *, anyway: bool) -> None:
    pack = library.packs.get(name)
    if tasks and not anyway:
        raise _in_use(
            f"'{pack.name}' is asked by {_the('task', tasks)}, which can't run without it until "
            "you choose another council."
        )
    library.packs.delete(name)


def _write_into_packs(
    library: Library, name: str, needs_it: Callable[[Seat], bool], *, anyway: bool
) -> None:
    def with_copies(pack: SavedPack) -> SavedPack:
        seats = [written_out(library, s) if needs_it(s) else s for s in pack.seats or ()]
        return pack.model_copy(update={"seats": seats or None})

    users = [pack.name for pack in library.packs.all() if any(map(needs_it, pack.seats or ()))]
    if users and not anyway:
        raise _in_use(
            f"'{name}' sits in {_the('pack', users)}, where a copy of its role will stay."
        )
    for user in users:
        library.packs.change(user, with_copies)


def _the(noun: str, names: list[str]) -> str:
    return f"the {noun}{'s' if len(names) > 1 else ''} " + listed([f"'{name}'" for name in names])


def _in_use(sentence: str) -> Refusal:
    return Refusal(sentence, 409, "in_use")
