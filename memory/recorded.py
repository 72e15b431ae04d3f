"""What past runs recorded, in the order that a replay goes through it. Nothing here writes."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

from ..core import limits
from .archive import Version
from .database import Transaction
from .document import Document
from .evidence import Evidence
from .reports import ReportRecord
from .runs import NoiseRecord, Outcome, RunRecord
from .signal import Signal

BEGINNING = datetime.min.replace(tzinfo=UTC, day=2)


@dataclass(frozen=True, slots=True)
class PastCheck:
    run: str
    checked: datetime
    outcome: Outcome
    error: str | None
    sha256: str | None


def lead_in(transaction: Transaction, source: str, since: datetime) -> datetime:
    """How far back a replay starts, so that it knows at `since` what a run knew."""
    has_flapped = transaction.value(
        "SELECT true FROM evidence WHERE source = ? AND seen < ? AND event = 'flapping' LIMIT 1",
        *(source, since),
    )
    count = (
        limits.REPLAY_FLAPPING_LEAD_IN_SNAPSHOTS if has_flapped else limits.REPLAY_LEAD_IN_SNAPSHOTS
    )
    taken = transaction.value(
        "SELECT taken FROM snapshots WHERE source = ? AND taken < ?"
        " ORDER BY taken DESC LIMIT 1 OFFSET ?",
        *(source, since, count - 1),
    )
    return taken or BEGINNING


def runs_from(transaction: Transaction, start: datetime) -> list[RunRecord]:
    query = "FROM runs WHERE started >= ? AND trigger <> 'ask' ORDER BY rowid"
    return transaction.records(RunRecord, query, start)


def checks_from(transaction: Transaction, source: str, start: datetime) -> list[PastCheck]:
    return transaction.records(
        PastCheck,
        "SELECT run, checked, outcome, error, sha256 FROM checks"
        " WHERE source = ? AND checked >= ? ORDER BY rowid",
        *(source, start),
    )


def versions_from(transaction: Transaction, source: str, start: datetime) -> list[Version]:
    query = "FROM snapshots WHERE source = ? AND taken >= ? ORDER BY rowid"
    return transaction.records(Version, query, source, start)


def noise_from(
    transaction: Transaction, source: str, start: datetime, reasons: str
) -> list[NoiseRecord]:
    """`reasons` is a regular expression."""
    return transaction.records(
        NoiseRecord,
        "FROM noise WHERE source = ? AND regexp_matches(reason, ?)"
        " AND run IN (SELECT run FROM checks WHERE checked >= ?)",
        *(source, reasons, start),
    )


def evidence_from(transaction: Transaction, start: datetime) -> list[Evidence]:
    """Also what was seen earlier, but reported only then."""
    return transaction.records(
        Evidence,
        "FROM evidence WHERE seen >= ? OR report IN (SELECT report FROM runs WHERE started >= ?)"
        " ORDER BY id",
        *(start, start),
    )


def unimportant(transaction: Transaction) -> dict[int, str]:
    """For the id of each piece of evidence that a model set aside, the run in which it did."""
    return {row["evidence"]: row["run"] for row in transaction.rows("FROM unimportant")}


def reports_from(transaction: Transaction, start: datetime) -> list[ReportRecord]:
    rows = transaction.rows("FROM reports WHERE created >= ?", start)
    return [ReportRecord(document=Document.from_json(row.pop("document")), **row) for row in rows]


def untold_signals(transaction: Transaction, source: str, start: datetime) -> Sequence[Signal]:
    """Captured, but never evidence: they fitted no `match` pattern of the day."""
    return transaction.records(
        Signal,
        "FROM signals WHERE source = ? AND posted >= ?"
        " AND permalink NOT IN (SELECT permalink FROM evidence) ORDER BY posted",
        *(source, start),
    )
