"""An agent's store: its DuckDB file, and the migrations that give it its tables."""

from pathlib import Path

from . import brains, brains_debts, dreams, feedback, horizons, outbox, proposals, steps
from .database import Database, Migration

# Append only: a released migration is never edited. No table has an index, since rows arrive in
# time order and DuckDB skips blocks by their ranges.
MIGRATIONS = [
    Migration(
        "watch sources",
        """
        CREATE TABLE runs (
            id VARCHAR NOT NULL, trigger VARCHAR NOT NULL, started TIMESTAMP NOT NULL,
            finished TIMESTAMP, status VARCHAR NOT NULL, error VARCHAR, report VARCHAR);
        CREATE TABLE checks (
            run VARCHAR NOT NULL, checked TIMESTAMP NOT NULL, source VARCHAR NOT NULL,
            address VARCHAR NOT NULL, label VARCHAR NOT NULL, link VARCHAR NOT NULL,
            outcome VARCHAR NOT NULL, error VARCHAR, sha256 VARCHAR,
            changes INTEGER NOT NULL, noise INTEGER NOT NULL);
        CREATE TABLE sources (
            id VARCHAR NOT NULL, address VARCHAR NOT NULL, label VARCHAR NOT NULL,
            link VARCHAR NOT NULL, cursor JSON NOT NULL, sha256 VARCHAR, last_read TIMESTAMP,
            error VARCHAR, failures INTEGER NOT NULL, failing_since TIMESTAMP,
            failure_reported BOOLEAN NOT NULL, flips JSON NOT NULL);
        CREATE TABLE snapshots (
            source VARCHAR NOT NULL, run VARCHAR NOT NULL, taken TIMESTAMP NOT NULL,
            sha256 VARCHAR NOT NULL, content_type VARCHAR NOT NULL, final_url VARCHAR NOT NULL,
            mattered BOOLEAN NOT NULL);
        CREATE TABLE evidence (
            id BIGINT NOT NULL, run VARCHAR NOT NULL, seen TIMESTAMP NOT NULL,
            source VARCHAR NOT NULL, label VARCHAR NOT NULL, link VARCHAR NOT NULL,
            event VARCHAR NOT NULL, kind VARCHAR NOT NULL, section VARCHAR NOT NULL,
            before VARCHAR NOT NULL, after VARCHAR NOT NULL, strict BOOLEAN NOT NULL,
            report VARCHAR, settled BOOLEAN NOT NULL);
        CREATE TABLE noise (
            run VARCHAR NOT NULL, source VARCHAR NOT NULL, section VARCHAR NOT NULL,
            before VARCHAR NOT NULL, after VARCHAR NOT NULL, reason VARCHAR NOT NULL);
        CREATE TABLE reports (
            id VARCHAR NOT NULL, run VARCHAR NOT NULL, created TIMESTAMP NOT NULL,
            written_by VARCHAR NOT NULL, document JSON NOT NULL);
        """,
    ),
    Migration(
        "messages and signals",
        """
        ALTER TABLE evidence ADD COLUMN triggers BOOLEAN DEFAULT true;
        ALTER TABLE evidence ADD COLUMN permalink VARCHAR DEFAULT '';
        ALTER TABLE evidence ADD COLUMN fingerprint VARCHAR DEFAULT '';
        CREATE TABLE signals (
            source VARCHAR NOT NULL, key VARCHAR NOT NULL, channel VARCHAR NOT NULL,
            channel_name VARCHAR NOT NULL, private BOOLEAN NOT NULL, author VARCHAR NOT NULL,
            posted TIMESTAMP NOT NULL, thread VARCHAR, permalink VARCHAR NOT NULL,
            text VARCHAR NOT NULL);
        """,
    ),
    outbox.MIGRATION,
    proposals.MIGRATION,
    steps.MIGRATION,
    brains.MIGRATION,
    dreams.MIGRATION,
    feedback.MIGRATION,
    brains_debts.MIGRATION,
    proposals.GRANTS_MIGRATION,
    horizons.MIGRATION,
]


class AgentStore(Database):
    def __init__(self, folder: Path) -> None:
        super().__init__(folder / "store.duckdb", MIGRATIONS)
        self.folder = folder
