"""Loads all that a replay needs in one short transaction, so that runs can go on meanwhile."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

from ...connectors.comparison.volatile import CLOCK
from ...memory import horizons, recorded, sources
from ...memory.archive import Version
from ...memory.database import Transaction
from ...memory.evidence import Evidence
from ...memory.recorded import PastCheck
from ...memory.reports import ReportRecord
from ...memory.runs import NoiseRecord, RunRecord
from ...memory.signal import Signal
from ...memory.sources import SourceState
from ...memory.store import AgentStore

# The reasons for noise that only the captures before a change can give.
_CHURN = f"^{CLOCK}$|at every capture$"


@dataclass(frozen=True)
class Trail:
    """What one source left, from its lead-in on."""

    checks: Sequence[PastCheck]
    versions: Sequence[Version]
    churn: Sequence[NoiseRecord]
    untold: Sequence[Signal]


@dataclass(frozen=True)
class Record:
    runs: Sequence[RunRecord]
    trails: Mapping[str, Trail]  # by source
    states: Mapping[str, SourceState]
    evidence: Sequence[Evidence]
    unimportant: Mapping[int, str]  # the run that judged it so, by evidence id
    reports: Mapping[str, ReportRecord]


def whole_since(store: AgentStore, since: datetime) -> tuple[datetime, str]:
    """Where a replay can start, and why not earlier. Across a gap it would invent differences."""
    parts = ("quiet_runs", "noise", "snapshots", "reports")
    with store.reading() as transaction:
        start = max([since, *horizons.load(transaction, *parts).values()])
        return start, horizons.note(transaction, *parts, since=since)


def load_record(store: AgentStore, source_ids: Sequence[str], since: datetime) -> Record:
    with store.reading() as transaction:
        trails = {id: _trail(transaction, id, since) for id in source_ids}
        start = min([since, *(one.checks[0].checked for one in trails.values() if one.checks)])
        return Record(
            runs=recorded.runs_from(transaction, start),
            trails=trails,
            states=sources.load(transaction),
            evidence=recorded.evidence_from(transaction, since),
            unimportant=recorded.unimportant(transaction),
            reports={one.id: one for one in recorded.reports_from(transaction, since)},
        )


def _trail(transaction: Transaction, source: str, since: datetime) -> Trail:
    start = recorded.lead_in(transaction, source, since)
    return Trail(
        recorded.checks_from(transaction, source, start),
        recorded.versions_from(transaction, source, start),
        recorded.noise_from(transaction, source, start, _CHURN),
        recorded.untold_signals(transaction, source, since),
    )
