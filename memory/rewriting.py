"""Deleting for good. DuckDB only marks deleted rows, so what survives is copied to a new file."""

from collections.abc import Generator
from contextlib import contextmanager

from .database import Database, Transaction


@contextmanager
def rewriting(database: Database) -> Generator[Transaction]:
    """As `Database.writing`, but what the transaction deletes or replaces leaves the file too.

    If this is cut short after the commit, the rows are gone and their bytes are not, so a caller
    should rewrite even when it finds nothing left to delete.
    """
    with database.writing() as transaction:
        yield transaction
    compact(database)


def compact(database: Database) -> None:
    with database.replacing() as (transaction, old):
        new = transaction.value("SELECT current_database()")
        transaction.execute(f"COPY FROM DATABASE {old} TO {new}")
