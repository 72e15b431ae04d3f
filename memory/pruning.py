"""Removes what has expired from one store, and gives its room back to the disk."""

import shutil
from collections.abc import Mapping
from dataclasses import dataclass

from . import horizons
from .archive import Archive
from .database import Transaction
from .expiry import Terms, choose
from .horizons import Part
from .rewriting import compact
from .store import AgentStore

_DELETIONS = """
    DELETE FROM snapshots WHERE rowid IN (FROM gone_snapshots);
    DELETE FROM noise WHERE run IN (FROM gone_noise);
    DELETE FROM steps WHERE run IN (FROM gone_steps);
    DELETE FROM checks WHERE run IN (FROM gone_runs);
    DELETE FROM runs WHERE id IN (FROM gone_runs);
    DELETE FROM evidence WHERE id IN (FROM gone_evidence);
    DELETE FROM unimportant WHERE evidence IN (FROM gone_evidence);
    DELETE FROM dream_read WHERE evidence IN (SELECT 'e' || id FROM gone_evidence);
    DELETE FROM reports WHERE id IN (FROM gone_reports);
    UPDATE runs SET report = NULL WHERE report IN (FROM gone_reports);
    UPDATE evidence SET report = NULL WHERE report IN (FROM gone_reports);
"""
# A destination's last success tells whether a later failure has been told.
_OLD_DELIVERIES = """
    DELETE FROM outbox WHERE status = 'sent' AND created < ?
        AND report NOT IN (SELECT id FROM reports)
        AND position NOT IN (
            SELECT max(position) FROM outbox WHERE status = 'sent' GROUP BY destination)
"""
_ROOM_TO_COMPACT = 3  # times the store: the copy, and its log, which is not compressed
_HASHES = "SELECT DISTINCT sha256 FROM snapshots WHERE rowid {} (FROM gone_snapshots)"


@dataclass(frozen=True)
class Pruned:
    counts: Mapping[Part, int]  # of the parts that are not kept for ever
    snapshot_bytes: int = 0


def prune(store: AgentStore, terms: Terms, *, dry_run: bool = False) -> Pruned:
    """Unless it is a dry run, call while the agent can neither run nor dream."""
    if not (terms.cutoffs and store.path.exists()):
        return Pruned(dict.fromkeys(terms.cutoffs, 0))
    with store.reading() as transaction:
        counts = choose(transaction, terms)
        leaving, staying = _hashes(transaction)
    if is_deleting := not dry_run and any(counts.values()):
        with store.writing() as transaction:
            counts = choose(transaction, terms)  # a person may have saved a memory meanwhile
            leaving, staying = _hashes(transaction)
            _delete(transaction, terms, counts)
    archive = Archive(store)
    # An old file with no row is what a kill left behind, here or in a run.
    expired = terms.before("snapshots").timestamp()
    files = {
        sha256: status.st_size
        for sha256, status in (archive.files() if "snapshots" in terms.cutoffs else ())
        if sha256 not in staying and (sha256 in leaving or status.st_mtime < expired)
    }
    if not dry_run:
        archive.discard(files)
    # Filling the disk would fail other agents' runs. Left as it is, the store reuses its gaps.
    if is_deleting and _has_room_to_compact(store):
        compact(store)
    return Pruned(counts, sum(files.values()))


def _has_room_to_compact(store: AgentStore) -> bool:
    return shutil.disk_usage(store.folder).free > _ROOM_TO_COMPACT * store.path.stat().st_size


def _hashes(transaction: Transaction) -> tuple[set[str], set[str]]:
    leaving, staying = (
        {sha256 for (sha256,) in transaction.tuples(_HASHES.format(side))}
        for side in ("IN", "NOT IN")
    )
    return leaving, staying


def _delete(transaction: Transaction, terms: Terms, counts: Mapping[Part, int]) -> None:
    horizons.mark_gaps(transaction, "FROM gone_snapshots")
    transaction.execute(_DELETIONS)
    transaction.execute(_OLD_DELIVERIES, terms.before("reports"))
    for part, count in counts.items():
        if count:
            horizons.advance(transaction, part, terms.cutoffs[part])
