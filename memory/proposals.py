"""Writes that wait for a person. A proposal never changes: a later one replaces it."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal

from ..core import limits
from .database import Migration, Transaction

# `applying` is set before the change is made, so one that stays so was cut short.
Status = Literal["waiting", "applying", "applied", "denied", "replaced", "failed"]

MIGRATION = Migration(
    "proposals",
    """
    CREATE TABLE proposals (
        id VARCHAR NOT NULL, run VARCHAR NOT NULL, created TIMESTAMP NOT NULL,
        "row" VARCHAR NOT NULL, tools JSON NOT NULL, prepared BOOLEAN NOT NULL,
        subject VARCHAR NOT NULL, summary VARCHAR NOT NULL, preview VARCHAR NOT NULL,
        plan JSON NOT NULL, status VARCHAR NOT NULL);
    """,
)
GRANTS_MIGRATION = Migration(
    "grants of proposals", "ALTER TABLE proposals ADD COLUMN grant_name VARCHAR DEFAULT '';"
)
_OPEN = "status IN ('waiting', 'applying')"


@dataclass(frozen=True)
class Proposal:
    id: str
    run: str
    created: datetime
    row: str
    tools: list[str]  # every tool whose work it holds, the latest last
    prepared: bool  # `plan` is a `Write`'s; otherwise it is the tool's arguments
    subject: str
    summary: str
    preview: str
    plan: dict[str, Any]
    status: Status = "waiting"
    grant_name: str = ""  # what a lasting rule would name; empty where no rule would spare the wait


def add(transaction: Transaction, proposal: Proposal) -> None:
    replace_open(transaction, proposal.row, proposal.subject)
    transaction.insert("proposals", [proposal])


def replace_open(transaction: Transaction, row: str, subject: str) -> None:
    """What replaces a proposal holds its change too, so the old copy is not kept."""
    transaction.execute(
        "UPDATE proposals SET status = 'replaced', preview = '', plan = '{}'"
        f' WHERE {_OPEN} AND "row" = ? AND subject = ?',
        *(row, subject),
    )


def set_status(transaction: Transaction, proposal: Proposal, status: Status) -> None:
    transaction.execute("UPDATE proposals SET status = ? WHERE id = ?", status, proposal.id)


def waiting(transaction: Transaction) -> list[Proposal]:
    """Oldest first, with any whose approval was cut short."""
    return transaction.records(Proposal, f"FROM proposals WHERE {_OPEN} ORDER BY created, rowid")


def listed(transaction: Transaction, count: int, skip: int = 0) -> list[Proposal]:
    """As `waiting`, only to be shown: no plan, and just enough of a long preview to tell so."""
    query = (
        "SELECT * REPLACE (left(preview, ?) AS preview, '{}'::JSON AS plan)"
        f" FROM proposals WHERE {_OPEN} ORDER BY created, rowid LIMIT ? OFFSET ?"
    )
    return transaction.records(Proposal, query, limits.LISTED_CHANGE_CHARACTERS + 1, count, skip)


def count_waiting(transaction: Transaction) -> int:
    return transaction.value(f"SELECT count(*) FROM proposals WHERE {_OPEN}")


def waiting_on(transaction: Transaction, row: str, subject: str) -> Proposal | None:
    query = f'FROM proposals WHERE {_OPEN} AND "row" = ? AND subject = ?'
    return next(iter(transaction.records(Proposal, query, row, subject)), None)


def waiting_plans(transaction: Transaction, row: str) -> dict[str, dict[str, Any]]:
    """By subject, for a row's further writes to build on."""
    query = f'SELECT subject, plan FROM proposals WHERE {_OPEN} AND prepared AND "row" = ?'
    return {found["subject"]: found["plan"] for found in transaction.rows(query, row)}


def starting_with(transaction: Transaction, prefix: str) -> list[Proposal]:
    return transaction.records(Proposal, "FROM proposals WHERE starts_with(id, ?) LIMIT 2", prefix)
