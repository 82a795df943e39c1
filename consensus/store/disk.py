"""Gives the room of deleted runs back to the disk. Neither store does that by itself."""

import logging

import sqlalchemy as sa

from consensus.base.refusal import Refusal
from consensus.store.database import Database
from consensus.store.tables import runs

_TABLES = "runs, events, scores, attachments"
_logger = logging.getLogger(__name__)


def reclaim(database: Database, deleted_runs: int) -> None:
    """The runs are gone whether or not this works, and their room is then used for new ones."""
    try:
        with database.reading() as connection:
            connection.execution_options(isolation_level="AUTOCOMMIT")
            if database.is_shared:
                _shrink_postgres(connection, deleted_runs)
            else:
                _shrink_sqlite(connection)
    except Refusal as refusal:
        _logger.warning("The store could not be made smaller. %s", refusal.message)


def _shrink_sqlite(connection: sa.Connection) -> None:
    # The file is rewritten once. From then on it shrinks with every deletion.
    if not connection.exec_driver_sql("PRAGMA auto_vacuum").scalar():
        connection.exec_driver_sql("PRAGMA auto_vacuum = FULL")
        connection.exec_driver_sql("VACUUM")
    connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")


def _shrink_postgres(connection: sa.Connection, deleted_runs: int) -> None:
    # A rewrite holds up the whole team, so it is kept for when it frees half of the store.
    if deleted_runs < connection.execute(sa.select(sa.func.count(runs.c.id))).scalar_one():
        connection.exec_driver_sql(f"VACUUM {_TABLES}")
        return
    connection.exec_driver_sql("SET lock_timeout = '2s'")  # a backup may be reading them
    try:
        connection.exec_driver_sql(f"VACUUM FULL {_TABLES}")
    finally:
        connection.exec_driver_sql("RESET lock_timeout")
