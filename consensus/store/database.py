"""Opens the SQLite file or the PostgreSQL database, brings it up to date, and explains failures."""

import sqlite3
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, nullcontext, suppress
from importlib import import_module
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from filelock import FileLock

from consensus.base.refusal import Refusal
from consensus.store.tables import HEAD

SCHEMA_LOCK = sa.text("SELECT pg_advisory_xact_lock(5063)")
NEEDS_EXTRA = "PostgreSQL needs an extra: pip install '.[postgres]'"
_BUSY_S = 10
_RESTART_S = 30  # how long a PostgreSQL server that was reachable is waited for
_RECONNECTIONS = 5
_ADVICE = {
    "SQLITE_FULL": "Free some disk space, then resume.",
    "SQLITE_BUSY": "Close the program that has it locked, then try again.",
    "SQLITE_READONLY": "Make it and its folder writable, or set CONSENSUS_HOME to another folder.",
    "SQLITE_CORRUPT": "It was left as it is. Restore a backup, or move it aside to start afresh.",
    "SQLITE_IOERR": "Check that the disk works and has room, then try again.",
}
_ADVICE["SQLITE_NOTADB"] = _ADVICE["SQLITE_CORRUPT"]
_ADVICE["SQLITE_CANTOPEN"] = _ADVICE["SQLITE_READONLY"]


class _ConnectionLost(Refusal):
    """The transaction may or may not have been committed."""


class Database:
    def __init__(self, place: Path | str, client: str = "consensus") -> None:
        """`place` is a SQLite file or a PostgreSQL URL. `client` names our connections to that."""
        self.client = client
        self.is_shared = isinstance(place, str)
        self._patience_s = 0
        if isinstance(place, str):
            self._open_postgres(place)
        else:
            self._open_sqlite(place)

    @contextmanager
    def reading(self) -> Iterator[sa.Connection]:
        try:
            with self._connect() as connection:
                yield connection
        except sa.exc.DBAPIError as error:
            code = "_".join(getattr(error.orig, "sqlite_errorname", "").split("_")[:2])
            advice = _ADVICE.get(code, "Check it, then try again.")
            cause = str(error.orig).partition("\n")[0]
            kind = _ConnectionLost if error.connection_invalidated else Refusal
            raise kind(f"The store {self.name} failed: {cause}. {advice}", 503) from None

    @contextmanager
    def writing(self) -> Iterator[sa.Connection]:
        with self._turn_to_write, self.reading() as connection, connection.begin():
            yield connection

    def rows(
        self, query: sa.Executable, values: Mapping[str, Any] | None = None
    ) -> Sequence[sa.Row[*tuple[Any, ...]]]:
        """One query, asked again if a restart of PostgreSQL cuts it short."""

        def read() -> Sequence[sa.Row[*tuple[Any, ...]]]:
            with self.reading() as connection:
                return connection.execute(query, values).all()

        for _ in range(_RECONNECTIONS):
            with suppress(_ConnectionLost):
                return read()
        return read()

    def write(
        self, work: Callable[[sa.Connection], object], done: Callable[[], object] = lambda: False
    ) -> bool:
        """One transaction, and whether `work` says that it changed anything.

        If a restart of PostgreSQL cuts it short it is made again, unless `done` finds it stored.
        """

        def commit() -> bool:
            with self.writing() as connection:
                return bool(work(connection))

        for _ in range(_RECONNECTIONS):
            with suppress(_ConnectionLost):
                return commit()
            if done():
                return True
        return commit()

    def change(self, statement: sa.UpdateBase, done: Callable[[], object] = lambda: False) -> bool:
        """A `write` of one statement, and whether it touched a row."""
        counted = statement.execution_options(preserve_rowcount=True)
        return self.write(lambda connection: connection.execute(counted).rowcount, done)

    def insert(self, table: sa.Table) -> Any:
        """An INSERT that takes ON CONFLICT."""
        return import_module(f"sqlalchemy.dialects.{self._engine.name}").insert(table)

    def close(self) -> None:
        self._engine.dispose()

    def _connect(self) -> sa.Connection:
        deadline = time.monotonic() + self._patience_s
        while True:
            try:
                return self._engine.connect()
            except sa.exc.OperationalError:
                if time.monotonic() >= deadline:
                    raise
                time.sleep(0.25)

    def _open_sqlite(self, file: Path) -> None:
        self.name = str(file)
        self._turn_to_write: Any = threading.Lock()  # SQLite's own wait for a writer is a slow poll
        self._engine = sa.create_engine(
            sa.URL.create("sqlite", database=str(file)),
            connect_args={"timeout": _BUSY_S},
            max_overflow=-1,
        )
        # Row by row, sqlite3 would give up the GIL for each, and every other writer would wait.
        self._engine.dialect.use_insertmanyvalues_wo_returning = True
        sa.event.listen(self._engine, "connect", _configure)
        try:
            file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with FileLock(file.with_suffix(".lock")):
                if not file.exists():
                    file.touch(mode=0o600)
                if (version := self._version()) != HEAD:
                    if version:
                        copy_sqlite(file, file.with_suffix(f".before-{HEAD}.db"))
                    self._migrate(sa.text("BEGIN"))  # sqlite3 would commit each statement alone
        except OSError as error:
            cause = f"The data folder {file.parent} can't be used: {error.strerror}."
            raise Refusal(f"{cause} {_ADVICE['SQLITE_READONLY']}", 503) from None

    def _open_postgres(self, address: str) -> None:
        try:
            url = sa.make_url(address)
            if url.get_backend_name() not in ("postgres", "postgresql"):
                raise ValueError
            url = url.update_query_dict({"application_name": self.client, "connect_timeout": "5"})
            self._engine = sa.create_engine(
                url.set(drivername="postgresql+psycopg"),
                pool_pre_ping=True,
                pool_size=10,
                max_overflow=0,
                pool_timeout=2 * _RESTART_S,
            )
        except sa.exc.ArgumentError, ValueError:
            form = "postgresql://user:password@host/database"
            raise Refusal(f"CONSENSUS_DATABASE_URL is not valid. Write it as {form}.") from None
        except ImportError:
            raise Refusal(NEEDS_EXTRA) from None
        self.name = f"at {url.host or 'this machine'} (PostgreSQL)"
        self.dsn = _conninfo(self._engine)
        self._turn_to_write = nullcontext()
        if self._version() != HEAD:
            self._migrate(SCHEMA_LOCK)
        self._patience_s = _RESTART_S

    def _version(self) -> str | None:
        with self.reading() as connection:
            known = sa.inspect(connection).has_table("alembic_version")
            query = sa.text("SELECT version_num FROM alembic_version")
            version: str | None = connection.scalar(query) if known else None
        if version and version > HEAD:
            raise Refusal(
                f"The store {self.name} is from a newer Consensus. Upgrade this one.", 503
            )
        return version

    def _migrate(self, first: sa.TextClause) -> None:
        from alembic import command, config  # slow to import, and seldom needed

        alembic = config.Config()
        folder = str(Path(__file__).with_name("migrations"))
        alembic.set_main_option("script_location", folder.replace("%", "%%"))
        with self.writing() as connection:
            connection.execute(first)
            alembic.attributes["connection"] = connection
            command.upgrade(alembic, "head")


def copy_sqlite(file: Path, copy: Path) -> None:
    """With whatever is still in its write-ahead log."""
    copy.touch(mode=0o600)
    source = f"{file.absolute().as_uri()}?mode=ro"
    try:
        with (
            closing(sqlite3.connect(source, uri=True)) as old,
            closing(sqlite3.connect(copy)) as new,
        ):
            old.backup(new)
    except sqlite3.Error as error:
        raise Refusal(
            f"{file} could not be copied as a store: {error}. It is unchanged.", 503
        ) from None


def _conninfo(engine: sa.Engine) -> str:
    """SQLAlchemy writes a URL in a way that libpq reads differently where it holds a space."""
    from psycopg.conninfo import make_conninfo

    _, parts = engine.dialect.create_connect_args(engine.url)
    return make_conninfo(**{name: part for name, part in parts.items() if name != "context"})


def _configure(connection: sqlite3.Connection, _record: object) -> None:
    for pragma in ("journal_mode=WAL", "synchronous=NORMAL", "foreign_keys=ON", "secure_delete=ON"):
        connection.execute(f"PRAGMA {pragma}")
