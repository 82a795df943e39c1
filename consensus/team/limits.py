"""The rate and concurrency limits that the user set for a route, held across all processes."""

import contextlib
import threading
from collections import defaultdict
from datetime import timedelta

import psycopg
import sqlalchemy as sa

from consensus.base.refusal import Refusal
from consensus.store.database import Database
from consensus.store.tables import recent_calls
from consensus.team.heart import BEAT_S, Heart
from llm_providers.contract import Endpoint

_WANTED_FOR = timedelta(seconds=1)  # a call that waits asks again well within this


class SharedLimits:
    """A place is an advisory lock, which is freed when its holder dies or is cut off."""

    def __init__(self, database: Database, heart: Heart) -> None:
        self._database, self._heart = database, heart
        self._connection: psycopg.Connection[tuple[bool]] | None = None
        self._held: dict[str, set[int]] = defaultdict(set)
        self._lock = threading.Lock()

    def try_enter(self, endpoint: Endpoint, background: bool) -> bool:
        """A batch's call stands back while a person's waits in any process."""
        if self._heart.steady_s() < BEAT_S:  # runs may have been taken from us, and must stop first
            return False
        wish = f"{endpoint.route.name} is wanted"
        with contextlib.suppress(Refusal):  # nothing is sent while the server is away
            if background and self._is_noted(wish, _WANTED_FOR):
                return False
            if self._enter(endpoint):
                return True
            if not background:
                self._note(wish, 1, _WANTED_FOR / 4)
        return False

    def _is_noted(self, route: str, span: timedelta) -> bool:
        fresh = recent_calls.c.sent_at > sa.func.clock_timestamp() - span
        query = recent_calls.select().where(recent_calls.c.route == route, fresh)
        return bool(self._database.rows(query))

    def _enter(self, endpoint: Endpoint) -> bool:
        route = endpoint.route.name
        with self._lock:
            places = (p for p in range(endpoint.concurrency or 0) if p not in self._held[route])
            place = next((p for p in places if self._ask("pg_try_advisory_lock", route, p)), None)
            if place is not None:
                self._held[route].add(place)
        if endpoint.concurrency and place is None:
            return False
        rate = endpoint.requests_per_minute
        if rate and not self._note(route, rate, timedelta(minutes=1)):
            self.leave(endpoint)
            return False
        return True

    def leave(self, endpoint: Endpoint) -> None:
        with self._lock:
            if held := self._held[endpoint.route.name]:
                self._ask("pg_advisory_unlock", endpoint.route.name, held.pop())

    def _ask(self, function: str, route: str, place: int) -> bool:
        with contextlib.suppress(psycopg.Error):
            if self._connection is None or self._connection.closed:
                self._connection = psycopg.connect(self._database.dsn, autocommit=True)
            query = f"SELECT {function}(hashtext(%s), %s::int)"
            return self._connection.execute(query, (route, place)).fetchone() == (True,)
        return False

    def _note(self, route: str, most: int, span: timedelta) -> bool:
        """Notes one more call, unless there have been `most` within the span."""
        ours, now = recent_calls.c.route == route, sa.func.clock_timestamp()
        with contextlib.suppress(Refusal), self._database.writing() as connection:
            connection.execute(sa.select(sa.func.pg_advisory_xact_lock(sa.func.hashtext(route))))
            old = recent_calls.c.sent_at < now - span
            connection.execute(recent_calls.delete().where(ours, old))
            if (connection.scalar(sa.select(sa.func.count()).where(ours)) or 0) < most:
                connection.execute(recent_calls.insert().values(route=route, sent_at=now))
                return True
        return False
