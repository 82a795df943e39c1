"""The one way in which a process comes to hold a run, a group or a task, and lets it go."""

import secrets
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from typing import Literal, NamedTuple

import sqlalchemy as sa

from consensus.base.refusal import Refusal
from consensus.store.database import Database
from consensus.store.tables import leases

Work = Literal["run", "batch", "check", "task"]
QUEUE = "queue"  # the owner of whatever waits for a worker
WEB, WORKER = "web-", "worker-"  # how the ids of such processes begin
_PATIENCE_S = 10.0


class Lease(NamedTuple):
    kind: Work
    name: str
    owner: str
    token: str  # new with each taking, even by the same process
    stop_requested: bool = False

    @property
    def row(self) -> sa.ColumnElement[bool]:
        """Matches nothing once it has been released, revoked or taken over."""
        named = (leases.c.kind == self.kind) & (leases.c.name == self.name)
        return named & (leases.c.token == self.token)


_IS_NAMED = (leases.c.kind == sa.bindparam("kind")) & (leases.c.name == sa.bindparam("name"))
# Built once, with a lease's fields as its values: building one costs more than running it.
IS_HELD = _IS_NAMED & (leases.c.token == sa.bindparam("token"))
_FIND = leases.select().where(_IS_NAMED)


class Leases:
    """Of one kind of work. Of several processes that reach for one, exactly one gets it."""

    def __init__(
        self, database: Database, kind: Work, process: str, is_alive: Callable[[str], bool]
    ) -> None:
        self._database, self._kind = database, kind
        self._process, self._is_alive = process, is_alive
        self._in_use: set[str] = set()

    def all(self) -> list[Lease]:
        return self._select(sa.true())

    def find(self, name: str) -> Lease | None:
        found = self._database.rows(_FIND, {"kind": self._kind, "name": name})
        return Lease._make(found[0]) if found else None

    def holds(self, lease: Lease) -> bool:
        return (now := self.find(lease.name)) is not None and now.token == lease.token

    def is_kept(self, lease: Lease) -> bool:
        """Whether the queue or a living process has it."""
        if self._database.is_shared and lease.owner == QUEUE:
            return True
        return lease.owner == self._process or self._is_alive(lease.owner)

    def passes_to_the_queue(self, lease: Lease) -> bool:
        """If its owner dies. Any other dead process's work waits for the user to resume it."""
        return self._database.is_shared and lease.owner.startswith(WORKER)

    def new(self, name: str, owner: str | None = None) -> Lease:
        """Not yet in the store."""
        return Lease(self._kind, name, owner or self._process, secrets.token_hex(8))

    def take(self, name: str, owner: str | None = None) -> Lease | None:
        """None if anyone has it, alive or dead."""
        return self._put(self.new(name, owner), None)

    def take_over(self, old: Lease, owner: str | None = None) -> Lease | None:
        """None if it has changed hands since. A request to stop goes with it."""
        return self._put(self.new(old.name, owner), old)

    def release(self, lease: Lease) -> None:
        self._database.change(leases.delete().where(lease.row))

    def revoke(self, name: str) -> None:
        self._database.change(leases.delete().where(self._named(name)))

    def request_stop(self, name: str) -> None:
        self._database.change(leases.update().where(self._named(name)).values(stop_requested=True))

    def to_give_up(self, ours: Collection[Lease]) -> list[Lease]:
        """Those that were asked to stop, or are no longer ours."""
        going_on = leases.c.name.in_([lease.name for lease in ours]) & ~leases.c.stop_requested
        tokens = {lease.token for lease in self._select(going_on)}
        return [lease for lease in ours if lease.token not in tokens]

    @contextmanager
    def holding(self, name: str) -> Iterator[None]:
        """For a moment's work. It waits for whoever has it, unless that one has died."""
        lease, deadline = self.new(name), time.monotonic() + _PATIENCE_S
        self._in_use.add(lease.token)
        try:
            while not self._put_unless_in_use(lease):
                if time.monotonic() > deadline:
                    raise Refusal(f"Another process is busy with this {self._kind}.", 409)
                time.sleep(0.02)
            yield
        finally:
            self._in_use.remove(lease.token)
            self.release(lease)

    def _put_unless_in_use(self, lease: Lease) -> bool:
        old = self.find(lease.name)
        if old and self._is_in_use(old):
            return False
        return self._put(lease, old) is not None

    def _is_in_use(self, lease: Lease) -> bool:
        """One of our own is left behind if the store fails just as it is released."""
        return lease.token in self._in_use if lease.owner == self._process else self.is_kept(lease)

    def _put(self, lease: Lease, old: Lease | None) -> Lease | None:
        if old:
            change = leases.update().where(old.row).values(owner=lease.owner, token=lease.token)
        else:
            change = self._database.insert(leases).values(lease._asdict()).on_conflict_do_nothing()
        return lease if self._database.change(change, lambda: self.holds(lease)) else None

    def _named(self, name: str) -> sa.ColumnElement[bool]:
        return (leases.c.kind == self._kind) & (leases.c.name == name)

    def _select(self, condition: sa.ColumnElement[bool]) -> list[Lease]:
        query = leases.select().where(leases.c.kind == self._kind, condition)
        return list(map(Lease._make, self._database.rows(query)))
