"""The log of runs, of each source that they checked, and of what they set aside as noise."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from .database import Transaction

Status = Literal["running", "success", "no_change", "partial", "failed"]
Outcome = Literal["baseline", "unchanged", "changed", "unreadable"]
Trigger = Literal["schedule", "manual", "ask"]


@dataclass(frozen=True)
class RunRecord:
    id: str
    trigger: Trigger
    started: datetime
    finished: datetime | None = None
    status: Status = "running"
    error: str | None = None
    report: str | None = None


@dataclass(frozen=True)
class Check:
    run: str
    checked: datetime
    source: str
    address: str
    label: str
    link: str
    outcome: Outcome
    error: str | None
    sha256: str | None
    changes: int
    noise: int


@dataclass(frozen=True)
class NoiseRecord:
    run: str
    source: str
    section: str
    before: str
    after: str
    reason: str


def begin(transaction: Transaction, run: RunRecord) -> None:
    """Call under the agent's run lock: any other run that still reads as running has died."""
    transaction.execute(
        "UPDATE runs SET status = 'failed', error = 'it was stopped before it finished'"
        " WHERE status = 'running'"
    )
    transaction.execute("DELETE FROM runs WHERE id = ?", run.id)  # a retry in Prefect keeps its id
    transaction.insert("runs", [run])


def finish(transaction: Transaction, run: RunRecord) -> None:
    transaction.execute(
        "UPDATE runs SET finished = ?, status = ?, error = ?, report = ?"
        " WHERE id = ? AND status = 'running'",
        *(run.finished, run.status, run.error, run.report, run.id),
    )


def latest(transaction: Transaction, count: int) -> list[RunRecord]:
    return transaction.records(RunRecord, "FROM runs ORDER BY started DESC LIMIT ?", count)


def last_look(transaction: Transaction) -> RunRecord | None:
    """The latest run that read the sources, which a question does not."""
    return next(iter(last_looks(transaction, 1)), None)


def last_looks(transaction: Transaction, count: int) -> list[RunRecord]:
    query = f"FROM runs WHERE trigger <> 'ask' ORDER BY started DESC LIMIT {count:d}"
    return transaction.records(RunRecord, query)


def starting_with(transaction: Transaction, prefix: str) -> list[RunRecord]:
    return transaction.records(RunRecord, "FROM runs WHERE starts_with(id, ?) LIMIT 2", prefix)


def checks_of(transaction: Transaction, run: RunRecord) -> list[Check]:
    return transaction.records(
        Check, "FROM checks WHERE checked >= ? AND run = ?", run.started, run.id
    )


def last_check(transaction: Transaction, source: str, until: datetime) -> Check | None:
    found = transaction.records(
        Check,
        "FROM checks WHERE source = ? AND checked <= ? ORDER BY checked DESC LIMIT 1",
        *(source, until),
    )
    return found[0] if found else None


def noise_of(transaction: Transaction, run: str) -> list[NoiseRecord]:
    return transaction.records(NoiseRecord, "FROM noise WHERE run = ?", run)
