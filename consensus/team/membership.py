"""This process as one of a team: its heartbeat, news from the others, and the work queue."""

import contextlib
import secrets
import threading
from collections.abc import Callable, Iterator
from datetime import timedelta

import procrastinate
import psycopg
import sqlalchemy as sa
from procrastinate.exceptions import AlreadyEnqueued, ConnectorException

from consensus.refusal import Refusal
from consensus.runs.database import SCHEMA_LOCK, Database
from consensus.runs.store import CHANNEL
from consensus.runs.tables import processes
from consensus.team.limits import SharedLimits
from llm_providers import gate

DEAD_AFTER = timedelta(seconds=8)
_BEAT_S = 1.0


class Team:
    def __init__(self, database: Database, role: str) -> None:
        self.id = f"{role}{secrets.token_hex(8)}"
        self._database = database
        self._left = threading.Event()
        self._listeners: dict[threading.Event, str] = {}
        connector = procrastinate.SyncPsycopgConnector(
            conninfo=database.dsn,
            min_size=1,
            max_size=2,
            timeout=5,
        )
        self.queue = procrastinate.App(connector=connector).open()
        with database.writing() as connection:
            connection.execute(SCHEMA_LOCK)
            if not self.queue.check_connection():
                self.queue.schema_manager.apply_schema()
        self._beat()
        gate.share_through(SharedLimits(database))
        for loop in (self._keep_beating, self._listen):
            threading.Thread(target=loop, daemon=True).start()

    def alive(self) -> set[str]:
        """By the database's clock. Just after its restart, nobody is taken for dead."""
        since = sa.func.now() - DEAD_AFTER
        fresh = (processes.c.seen_at > since) | (sa.func.pg_postmaster_start_time() > since)
        with self._database.reading() as connection:
            return set(connection.scalars(sa.select(processes.c.id).where(fresh)))

    def is_alive(self, owner: str) -> bool:
        return owner in self.alive()

    def enqueue(self, kind: str, name: str) -> None:
        """If this fails, a worker finds the waiting run or batch in its rounds."""
        # Procrastinate tells a duplicate by PostgreSQL's English words, and asserts on any others.
        with contextlib.suppress(AlreadyEnqueued, AssertionError, ConnectorException):
            self.queue.configure_task(kind, queueing_lock=name).defer(name=name)

    @contextlib.contextmanager
    def listening(self, run_id: str) -> Iterator[Callable[[], object]]:
        """Gives a wait for news of a run. It times out, since news is lost in a reconnection."""
        news = threading.Event()
        self._listeners[news] = run_id

        def wait() -> None:
            news.wait(_BEAT_S)
            news.clear()

        try:
            yield wait
        finally:
            del self._listeners[news]

    def leave(self) -> None:
        self._left.set()
        with contextlib.suppress(Refusal), self._database.writing() as connection:
            long_gone = processes.c.seen_at < sa.func.now() - timedelta(hours=1)
            connection.execute(processes.delete().where((processes.c.id == self.id) | long_gone))
        gate.share_through(None)
        self.queue.close()

    def _beat(self) -> None:
        now = {"seen_at": sa.func.now()}
        insert = self._database.insert(processes).values(id=self.id, **now)
        with self._database.writing() as connection:
            connection.execute(insert.on_conflict_do_update(index_elements=["id"], set_=now))

    def _keep_beating(self) -> None:
        while not self._left.wait(_BEAT_S):
            with contextlib.suppress(Refusal):
                self._beat()

    def _listen(self) -> None:
        while not self._left.is_set():
            with (
                contextlib.suppress(psycopg.Error),
                psycopg.connect(self._database.dsn, autocommit=True) as connection,
            ):
                connection.execute(f"LISTEN {CHANNEL}")
                while not self._left.is_set():
                    for notice in connection.notifies(timeout=_BEAT_S):
                        for news, run_id in self._listeners.copy().items():
                            if run_id == notice.payload:
                                news.set()
            self._left.wait(_BEAT_S / 2)
