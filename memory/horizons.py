"""What pruning has taken from a store, so that no reader mistakes a gap for a quiet time."""

from datetime import datetime
from typing import Literal

from .database import Migration, Transaction

Part = Literal["quiet_runs", "noise", "steps", "snapshots", "reports"]

MIGRATION = Migration(
    "pruning",
    """
    CREATE TABLE horizons (part VARCHAR NOT NULL, before TIMESTAMP NOT NULL);
    CREATE TABLE snapshot_gaps (source VARCHAR NOT NULL, since TIMESTAMP NOT NULL);
    """,
)
WORDS: dict[Part, str] = {
    "quiet_runs": "quiet runs",
    "noise": "noise",
    "steps": "model steps",
    "snapshots": "snapshots",
    "reports": "reports and changes",
}
# A condition on evidence. What is older has gaps, across which a count of rises would be wrong.
UNBROKEN = (
    "seen >= (SELECT coalesce(max(before), '-infinity') FROM horizons WHERE part = 'reports')"
)


def load(transaction: Transaction, *parts: Part) -> dict[Part, datetime]:
    """Each of these that was ever pruned, and the time from which it is whole."""
    found = {row["part"]: row["before"] for row in transaction.rows("FROM horizons")}
    return {part: found[part] for part in parts if part in found}


def advance(transaction: Transaction, part: Part, before: datetime) -> None:
    before = max([before, *load(transaction, part).values()])
    transaction.execute("DELETE FROM horizons WHERE part = ?", part)
    transaction.execute("INSERT INTO horizons VALUES (?, ?)", part, before)


def note(transaction: Transaction, *parts: Part, since: datetime | None = None) -> str:
    """A sentence, or nothing if these parts are whole from `since` on."""
    told = [
        f"{WORDS[part]} from before {before:%Y-%m-%d %H:%M} UTC"
        for part, before in load(transaction, *parts).items()
        if since is None or since < before
    ]
    return f"Retention has pruned {', '.join(told)}." if told else ""


def mark_gaps(transaction: Transaction, leaving: str) -> None:
    """Call before deleting the snapshots whose `rowid` the query `leaving` gives."""
    transaction.execute(
        f"INSERT INTO snapshot_gaps SELECT source, taken FROM snapshots WHERE rowid IN ({leaving})"
    )
    # One row stands for a whole stretch between two snapshots that stay.
    transaction.execute(
        f"""
        DELETE FROM snapshot_gaps WHERE rowid IN (
            SELECT gap FROM (
                SELECT rowid AS gap, source, since FROM snapshot_gaps UNION ALL
                SELECT NULL, source, taken FROM snapshots WHERE rowid NOT IN ({leaving}))
            QUALIFY gap IS NOT NULL
                AND lag(gap) OVER (PARTITION BY source ORDER BY since, gap NULLS FIRST) IS NOT NULL)
        """
    )


def has_gap(transaction: Transaction, source: str, start: datetime, end: datetime) -> bool:
    """Whether a snapshot that was taken after `start`, and by `end`, is gone."""
    query = "SELECT count(*) FROM snapshot_gaps WHERE source = ? AND since > ? AND since <= ?"
    return bool(transaction.value(query, source, start, end))
