"""Reads a table of any length a page at a time, and holds the store only for each page."""

from collections.abc import Iterator
from datetime import datetime
from typing import Any, Literal

from .database import Database

Table = Literal["reports", "evidence", "signals", "snapshots"]

# Each table's time, and what orders the rows of one moment. Not `rowid`, which deletions shift.
_ORDER: dict[Table, tuple[str, str]] = {
    "reports": ("created", "id"),
    "evidence": ("seen", "id"),
    "signals": ("posted", "key"),
    "snapshots": ("taken", "source || run"),
}


def pages(
    store: Database, table: Table, since: datetime, until: datetime, size: int
) -> Iterator[list[dict[str, Any]]]:
    """Oldest first."""
    time, key = _ORDER[table]
    condition, start = "", (since,)
    while True:
        with store.reading() as transaction:
            rows = transaction.rows(
                f"SELECT *, {key} AS place FROM {table} WHERE {time} <= $1 AND {time} >= $2"
                f" {condition} ORDER BY {time}, place LIMIT {size}",
                *(until, *start),
            )
        if not rows:
            return
        condition, start = f"AND ({time} > $2 OR {key} > $3)", (rows[-1][time], rows[-1]["place"])
        for row in rows:
            del row["place"]
        yield rows
        if len(rows) < size:
            return
