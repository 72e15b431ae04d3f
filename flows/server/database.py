"""Prefect's SQLite database: migrated only when it must be, and written without lock errors."""

import asyncio
import sqlite3
import zlib
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any

import prefect
from prefect.server.database import configurations, provide_database_interface
from sqlalchemy import Engine, event
from sqlalchemy.ext.asyncio import create_async_engine
from sqlalchemy.pool import Pool, QueuePool
from sqlalchemy.util import greenlet_spawn

from .inline_sqlite import call_sqlite_inline
from .revision import refuse_newer

# SQLite's `user_version` says which release of Prefect last migrated the file.
_THIS_RELEASE = zlib.crc32(prefect.__version__.encode()) >> 1
_BEING_BUILT = -1
_CONNECTIONS = 15  # as many as Prefect allows itself
_QUIET_CONNECTIONS = 4
_CACHE_KILOBYTES = 1000


def _mark(database: Path, version: int) -> None:
    with closing(sqlite3.connect(database)) as connection:
        connection.execute(f"PRAGMA user_version = {version}")


def _read_mark(database: Path) -> int:
    with closing(sqlite3.connect(database)) as connection:
        return connection.execute("PRAGMA user_version").fetchone()[0]


def migrate(database: Path) -> None:
    refuse_newer(database)
    is_new = not database.exists()
    mark = _read_mark(database)
    if mark == _THIS_RELEASE:
        return
    if is_new or mark == _BEING_BUILT:
        # Prefect cannot resume a first build that was interrupted, and it holds no run yet.
        for file in database.parent.glob(f"{database.name}*"):
            file.unlink()
        _mark(database, _BEING_BUILT)
    asyncio.run(provide_database_interface().create_db())
    _mark(database, _THIS_RELEASE)


def migrate_postgres() -> None:
    asyncio.run(provide_database_interface().create_db())


def _take_write_lock_first(
    _connection: object, _cursor: object, statement: str, parameters: Any, *_: object
) -> tuple[str, Any]:
    return "BEGIN IMMEDIATE" if statement == "BEGIN DEFERRED" else statement, parameters


def begin_immediately() -> None:
    """A deferred transaction that reads and then writes fails at once if another wrote between.

    An immediate one waits its turn. Without this, a burst of runs ends in "database is locked".
    """
    event.listen(Engine, "before_cursor_execute", _take_write_lock_first, retval=True)
    call_sqlite_inline()


def _shrink_cache(connection: Any, record: Any, _proxy: object) -> None:
    if "is_shrunk" not in record.info:
        with closing(connection.cursor()) as cursor:
            cursor.execute(f"PRAGMA cache_size = -{_CACHE_KILOBYTES}")
        record.info["is_shrunk"] = True


def keep_connections_small() -> None:
    """Prefect keeps five connections with a cache of 80 MB each. In a burst it opens one more for
    nearly every request, which reads the whole schema again. It has no setting for either.

    Call it before the first connection is made.
    """
    kept = partial(create_async_engine, pool_size=_CONNECTIONS, max_overflow=0, pool_timeout=60)
    configurations.create_async_engine = kept  # pyright: ignore[reportPrivateImportUsage]
    event.listen(Pool, "checkout", _shrink_cache)  # on "connect", Prefect's own would come later


async def close_spare_connections() -> None:
    """Those that a burst opened hold 1.5 MB each, and a pool never lets one go."""
    for engine in list(configurations.ENGINES.values()):
        pool = engine.pool
        if (
            isinstance(pool, QueuePool)
            and pool.checkedin() > _QUIET_CONNECTIONS
            and not pool.checkedout()
        ):
            # Replaced before anything is awaited, so that no request takes from the old one.
            engine.sync_engine.dispose(close=False)
            await greenlet_spawn(pool.dispose)
