"""Who in a team is alive, by the database's clock. The dead lose their locks."""

import contextlib
import math
import time
from datetime import timedelta
from typing import Any

import psycopg
import sqlalchemy as sa

from consensus.base.refusal import Refusal
from consensus.store.database import Database
from consensus.store.tables import processes

BEAT_S = 1.0
DEAD_AFTER_S = 8.0
_LAPSE_S = DEAD_AFTER_S / 2

_BEAT = "INSERT INTO processes VALUES (%s, now()) ON CONFLICT (id) DO UPDATE SET seen_at = now()"
# Just after a restart of the server, nobody has had time to be heard.
_SILENT = f"greatest(seen_at, pg_postmaster_start_time()) < now() - interval '{DEAD_AFTER_S} s'"
# A frozen or unplugged process keeps its connections open, and with them its half-made writes
# and its places under a route's limit.
_CUT_OFF = f"""
    SELECT pg_terminate_backend(pid) FROM processes JOIN pg_stat_activity ON application_name = id
    WHERE {_SILENT} AND datname = current_database() AND usename = current_user
"""  # noqa: S608 (constants alone)


class Heart:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._beat_at, self._steady_since = time.time(), -math.inf
        database.write(lambda connection: connection.exec_driver_sql(_BEAT, (database.client,)))

    def beat(self, connection: psycopg.Connection[Any]) -> None:
        connection.execute(_BEAT, [self._database.client])
        if not self.steady_s():
            self._steady_since = time.time()
        self._beat_at = time.time()
        if self._may_judge():
            connection.execute(_CUT_OFF)

    def steady_s(self) -> float:
        """For how long this process has been heard with no lapse."""
        now = time.time()
        return 0 if now - self._beat_at > _LAPSE_S else now - self._steady_since

    def alive(self) -> set[str]:
        query = sa.select(processes.c.id)
        if self._may_judge():
            query = query.where(sa.text(f"NOT ({_SILENT})"))
        return {row.id for row in self._database.rows(query)}

    def stop(self) -> None:
        long_gone = processes.c.seen_at < sa.func.now() - timedelta(hours=1)
        ours = processes.c.id == self._database.client
        with contextlib.suppress(Refusal):
            self._database.change(processes.delete().where(ours | long_gone))

    def _may_judge(self) -> bool:
        """What kept us from the database may have kept the others from it too."""
        return self.steady_s() > DEAD_AFTER_S
