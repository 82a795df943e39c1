"""This process among those that share a store: its leases, and the work queue if there is one."""

from pathlib import Path
from typing import TYPE_CHECKING, get_args

from consensus.base.refusal import Refusal
from consensus.store.database import NEEDS_EXTRA, Database
from consensus.store.leases import QUEUE, Lease, Leases, Work
from consensus.store.presence import Presence

if TYPE_CHECKING:
    from consensus.team.membership import Team


class Process:
    """In a team, web processes and workers leave new work to the queue; a command does its own."""

    def __init__(self, database: Database, home: Path, role: str) -> None:
        self._database = database
        self.team = _join_team(database) if database.is_shared else None
        self.presence: Team | Presence = self.team or Presence(home / "processes")
        self.delegates = bool(self.team and role)
        self.closing = False
        self.leases: dict[Work, Leases] = {kind: self._leases(kind) for kind in get_args(Work)}
        self.runs, self.tasks = self.leases["run"], self.leases["task"]

    def offer(self, lease: Lease, *, background: bool = False) -> None:
        """Tells the workers of work that the queue holds."""
        if self.team and lease.owner == QUEUE:
            self.team.enqueue(lease.kind, lease.name, background=background)

    def _leases(self, kind: Work) -> Leases:
        return Leases(self._database, kind, self.presence.id, self.presence.is_alive)


def _join_team(database: Database) -> Team:
    try:
        from consensus.team.membership import Team
    except ImportError:
        raise Refusal(NEEDS_EXTRA) from None
    return Team(database)
