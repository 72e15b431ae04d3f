"""Tokens spent against one budget, by calendar month in UTC."""

from datetime import UTC, datetime
from pathlib import Path

from .database import Database, Migration

MIGRATIONS = [
    Migration("tokens", "CREATE TABLE tokens (month VARCHAR PRIMARY KEY, spent BIGINT NOT NULL)")
]


class Spending(Database):
    def __init__(self, folder: Path) -> None:
        super().__init__(folder / "spending.duckdb", MIGRATIONS)

    def add(self, now: datetime, tokens: int) -> None:
        with self.writing() as transaction:
            transaction.execute(
                "INSERT INTO tokens VALUES (?, ?)"
                " ON CONFLICT DO UPDATE SET spent = spent + excluded.spent",
                *(_month(now), tokens),
            )

    def in_month_of(self, now: datetime) -> int:
        with self.reading() as transaction:
            return transaction.value("SELECT spent FROM tokens WHERE month = ?", _month(now)) or 0


def _month(now: datetime) -> str:
    return f"{now.astimezone(UTC):%Y-%m}"
