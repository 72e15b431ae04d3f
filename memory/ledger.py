"""Which migrations each kind of store can have had, and which a file has had."""

from pathlib import Path

import duckdb

from ..core.errors import StoreError
from . import insights, spending, store
from .database import Migration


def _names(migrations: list[Migration]) -> set[str]:
    return {migration.name for migration in migrations}


KNOWN_MIGRATIONS = {
    "store.duckdb": _names(store.MIGRATIONS),
    "insights.duckdb": _names(insights.MIGRATIONS),
    "spending.duckdb": _names(spending.MIGRATIONS),
}


def applied_migrations(copy: Path) -> list[str]:
    """Of a file that no other process has. It is neither locked nor changed.

    Every value is read, since DuckDB checks a block's sum only then.
    """
    try:
        with duckdb.connect(copy, read_only=True, config={"threads": 1}) as connection:
            for (table,) in connection.execute("SHOW TABLES").fetchall():
                connection.table(table).aggregate("max(hash(COLUMNS(*)))").fetchall()
            return [
                name for (name,) in connection.execute("SELECT name FROM migrations").fetchall()
            ]
    except duckdb.Error as error:
        raise StoreError(str(error)) from error
