"""Kept snapshots: a row in the store for each, and its bytes in a gzip file named by their hash.

The bytes are not in DuckDB because it rewrites a table's last blocks at every commit: with 300
pages in a table, each write took six times longer and the file was twice their size. A file is on
disk before the row that names it is committed, and is deleted only after its last row is gone.
"""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from ..core import gzipping, limits
from ..core.errors import StoreError
from ..core.files import write_atomically
from .database import Transaction
from .snapshot import Snapshot
from .store import AgentStore


@dataclass(frozen=True)
class Version:
    source: str
    run: str
    taken: datetime
    sha256: str
    content_type: str
    final_url: str
    mattered: bool  # a baseline, or either side of a change: kept until it is pruned


class Archive:
    def __init__(self, store: AgentStore) -> None:
        self._store = store

    def keep(self, snapshot: Snapshot) -> None:
        write_atomically(self._path(snapshot.sha256), gzipping.compress(snapshot.body))

    def load(self, version: Version) -> Snapshot:
        path = self._path(version.sha256)
        try:
            body = gzipping.decompress(path.read_bytes())
        except OSError as error:
            raise StoreError(f"the snapshot {path} cannot be read: {error}") from error
        snapshot = Snapshot(body, version.content_type, version.final_url)
        if snapshot.sha256 != version.sha256:
            raise StoreError(f"the snapshot {path} was altered: it does not match its SHA-256")
        return snapshot

    def recent(self, source: str) -> list[Snapshot]:
        """Oldest first. A damaged file is left out, or its source could never be read again."""
        with self._store.reading() as transaction:
            versions = _newest(transaction, source, limits.SNAPSHOTS_COMPARED)
        snapshots: list[Snapshot] = []
        for version in reversed(versions):
            try:
                snapshots.append(self.load(version))
            except StoreError:
                continue
        return snapshots

    def discard(self, hashes: Iterable[str]) -> None:
        for sha256 in hashes:
            self._path(sha256).unlink(missing_ok=True)

    def files(self) -> Iterator[tuple[str, os.stat_result]]:
        """Each file's hash, whether or not a row names it."""
        for path in (self._store.folder / "snapshots").glob("*/*.gz"):
            with suppress(FileNotFoundError):  # a run may discard one meanwhile
                yield path.stem, path.stat()

    def _path(self, sha256: str) -> Path:
        return self._store.folder / "snapshots" / sha256[:2] / f"{sha256}.gz"


def add_versions(
    transaction: Transaction, versions: Sequence[Version], same_text: Sequence[str]
) -> list[str]:
    """Adds one version for each source, and returns the hashes that nothing needs any more.

    Versions that did not matter stay only while they are recent, to show what churns. For the
    sources in `same_text` only markup moved, so the new version takes the place of the last.
    """
    if not versions:
        return []
    if changed := [version.source for version in versions if version.mattered]:
        transaction.execute(
            f"UPDATE snapshots SET mattered = true WHERE rowid IN ({_BY_AGE} age = 1)", changed
        )
    dropped = transaction.column(
        f"DELETE FROM snapshots WHERE NOT mattered AND rowid IN"
        f" ({_BY_AGE} age >= ? OR (age = 1 AND source IN ?)) RETURNING sha256",
        *([version.source for version in versions], limits.SNAPSHOTS_COMPARED, list(same_text)),
    )
    transaction.insert("snapshots", versions)
    needed = transaction.column("SELECT sha256 FROM snapshots WHERE sha256 IN ?", dropped)
    return list(set(dropped) - set(needed))


_BY_AGE = (
    "SELECT rowid FROM (SELECT rowid, source,"
    " row_number() OVER (PARTITION BY source ORDER BY rowid DESC) AS age"
    " FROM snapshots WHERE source IN ?) WHERE"
)


def version_at(transaction: Transaction, source: str, moment: datetime) -> Version | None:
    found = transaction.records(
        Version,
        "FROM snapshots WHERE source = ? AND taken <= ? ORDER BY rowid DESC LIMIT 1",
        *(source, moment),
    )
    return found[0] if found else None


def first_taken(transaction: Transaction, source: str) -> datetime | None:
    return transaction.value("SELECT min(taken) FROM snapshots WHERE source = ?", source)


def _newest(transaction: Transaction, source: str, count: int) -> list[Version]:
    # In the order of arrival, not of `taken`: a clock can be set back.
    return transaction.records(
        Version, "FROM snapshots WHERE source = ? ORDER BY rowid DESC LIMIT ?", source, count
    )
