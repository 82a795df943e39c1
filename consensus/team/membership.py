"""This process as one of a team: its heartbeat, news from the others, and the work queue."""

import contextlib
import threading
from collections.abc import Callable, Iterator

import procrastinate
import psycopg
from procrastinate.exceptions import AlreadyEnqueued, ConnectorException

from consensus.store.database import SCHEMA_LOCK, Database
from consensus.store.runs import CHANNEL
from consensus.team.heart import BEAT_S, Heart
from consensus.team.limits import SharedLimits
from llm_providers import gate

QUESTIONS, ROWS = "default", "rows"  # the queues, so that no question waits behind a batch's rows


class Team:
    def __init__(self, database: Database) -> None:
        self.id = database.client
        self._database = database
        self._left = threading.Event()
        self._listeners: dict[threading.Event, str] = {}
        self._heart = Heart(database)
        threading.Thread(target=self._keep_in_touch, daemon=True).start()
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
        gate.share_through(SharedLimits(database, self._heart))

    def alive(self) -> set[str]:
        return self._heart.alive()

    def is_alive(self, owner: str) -> bool:
        return owner in self.alive()

    def enqueue(self, kind: str, name: str, *, background: bool = False) -> None:
        """If this fails, a worker finds the waiting run or batch in its rounds."""
        # Procrastinate tells a duplicate by PostgreSQL's English words, and asserts on any others.
        with contextlib.suppress(AlreadyEnqueued, AssertionError, ConnectorException):
            queue = ROWS if background else QUESTIONS
            self.queue.configure_task(kind, queue=queue, queueing_lock=name).defer(name=name)

    @contextlib.contextmanager
    def listening(self, run_id: str) -> Iterator[Callable[[], object]]:
        """Gives a wait for news of a run. It times out, since news is lost in a reconnection."""
        news = threading.Event()
        self._listeners[news] = run_id

        def wait() -> None:
            news.wait(BEAT_S)
            news.clear()

        try:
            yield wait
        finally:
            del self._listeners[news]

    def leave(self) -> None:
        self._left.set()
        self._heart.stop()
        gate.share_through(None)
        self.queue.close()

    def _keep_in_touch(self) -> None:
        """On a connection of its own: the pool's may all be waiting for a silent process."""
        while not self._left.is_set():
            with (
                contextlib.suppress(psycopg.Error),
                psycopg.connect(self._database.dsn, autocommit=True) as connection,
            ):
                connection.execute(f"LISTEN {CHANNEL}")
                while not self._left.is_set():
                    self._heart.beat(connection)
                    for notice in connection.notifies(timeout=BEAT_S):
                        for news, run_id in self._listeners.copy().items():
                            if run_id == notice.payload:
                                news.set()
            self._left.wait(BEAT_S / 2)
