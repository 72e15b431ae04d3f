"""The operator's work on an agent's Brains."""

import re
from collections.abc import Callable, Generator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from zoneinfo import ZoneInfo

from filelock import Timeout

from ...agents.dreams.locks import dream_lock
from ...agents.workspace import Workspace
from ...core import limits
from ...core.errors import ConflictError, LookoutError, UsageError
from ...memory import brains, brains_file, brains_listing, brains_purging
from ...memory.brains import Memory, Owner, Saved
from ...memory.brains_corpus import BrainsCorpus
from ...memory.brains_file import Imported
from ...memory.brains_listing import Listing, Shelf
from ...memory.database import Transaction
from ...memory.rewriting import rewriting
from ...memory.store import AgentStore
from .moments import read_date
from .records import known_store, timezone_of

_YEARS = range(1000, 9000)  # so that a moment can be shown in any timezone


@dataclass(frozen=True)
class Outcome:
    id: str
    status: str
    error: str | None = None


@dataclass(frozen=True)
class Brains:
    workspace: Workspace
    name: str

    @property
    def store(self) -> AgentStore:
        return known_store(self.workspace, self.name)

    def newest(self, count: int, owner: Owner | None = None, deleted: bool = False) -> list[Memory]:
        with self.store.reading() as transaction:
            return brains.newest(transaction, count, owner=owner, deleted=deleted)

    def listing(
        self, shelf: Shelf, count: int, skip: int = 0, words: Sequence[str] = ()
    ) -> Listing:
        with self.store.reading() as transaction:
            return brains_listing.listing(transaction, shelf, count, skip, words)

    def as_they_stand(self, ids: Sequence[str]) -> dict[str, Memory]:
        """Deleted ones too."""
        with self.store.reading() as transaction:
            return brains_listing.latest_of(transaction, ids)

    def history(self, memory_id: str) -> list[Memory]:
        with self.store.reading() as transaction:
            return brains.history(transaction, memory_id)

    def add(self, title: str, content: str, sources: Sequence[str] = ()) -> Saved:
        with self.store.writing() as transaction:
            return brains.save(transaction, title, content, sources, by="operator")

    def edit(
        self,
        memory_id: str,
        revision: int,
        title: str | None = None,
        content: str | None = None,
        sources: Sequence[str] | None = None,
    ) -> Memory:
        with self.store.writing() as transaction:
            return brains.update(
                *(transaction, memory_id, revision),
                by="operator",
                title=title,
                content=content,
                sources=sources,
            )

    def delete(self, ids: Sequence[str], seen: Mapping[str, int] | None = None) -> list[Outcome]:
        """One that has moved on from the revision `seen` stays."""
        revision_of = (seen or {}).get
        return self._each(
            ids, "deleted", lambda at, one: brains.remove(at, one, revision_of(one), by="operator")
        )

    def undelete(self, ids: Sequence[str]) -> list[Outcome]:
        now = datetime.now(UTC)
        return self._each(ids, "restored", lambda at, one: brains.restore(at, one, None, now))

    def restore(self, memory_id: str, revision: int | None = None) -> Memory:
        with self.store.writing() as transaction:
            return brains.restore(transaction, memory_id, revision, datetime.now(UTC))

    def purge(self, ids: Sequence[str]) -> list[Outcome]:
        from ...memory.embeddings.vectors import Vectors

        store = self.store
        with self._undisturbed():
            with rewriting(store) as transaction:
                purged = brains_purging.purge(transaction, ids)
            corpus = BrainsCorpus(store)
            Vectors(corpus).forget(corpus.passages())
        return [
            Outcome(one, "purged")
            if one in purged
            else Outcome(one, "failed", f"there is no memory {one!r}")
            for one in dict.fromkeys(ids)
        ]

    def export(self, *, deleted: bool = False) -> list[str]:
        with self.store.reading() as transaction:
            return list(brains_file.export_lines(transaction, deleted=deleted))

    def import_file(self, path: Path) -> Imported:
        store, now = self.store, datetime.now(UTC)
        moment = _date_reader(timezone_of(self.workspace, self.name))
        try:
            entries = brains_file.read_entries(_bytes_of(path), moment)
        except UsageError as error:
            raise UsageError(f"nothing was imported from {path}:\n{error}") from None
        with store.writing() as transaction:
            return brains_file.import_entries(transaction, entries, now)

    def _each(
        self, ids: Sequence[str], status: str, change: Callable[[Transaction, str], Memory]
    ) -> list[Outcome]:
        outcomes: list[Outcome] = []
        with self.store.writing() as transaction:
            for one in dict.fromkeys(ids):
                try:
                    change(transaction, one)
                    outcomes.append(Outcome(one, status))
                except (UsageError, ConflictError) as error:
                    outcomes.append(Outcome(one, "failed", str(error)))
        return outcomes

    @contextmanager
    def _undisturbed(self) -> Generator[None]:
        """A run or a dream may hold a memory's words, and would store them after a purge."""
        with ExitStack() as held:
            for lock in (dream_lock(self.workspace, self.name), self.workspace.run_lock(self.name)):
                try:
                    held.enter_context(lock.acquire(timeout=limits.MOVE_WAIT_SECONDS))
                except Timeout:
                    raise LookoutError(
                        f"`{self.name}` is still running or dreaming, so nothing was purged; "
                        "try again when that ends"
                    ) from None
            yield


def _bytes_of(path: Path) -> bytes:
    most = limits.MEMORY_FILE_BYTES
    try:
        with path.open("rb") as file:
            raw = file.read(most + 1)
    except OSError as error:
        raise UsageError(f"it cannot be read ({error.strerror})") from None
    if len(raw) > most:
        raise UsageError(f"a file holds at most {most // limits.MEGABYTE} MB; split it")
    return raw


def _date_reader(timezone: str) -> Callable[[str], datetime]:
    zone = ZoneInfo(timezone)

    def read(text: str) -> datetime:
        with suppress(ValueError):
            return datetime.fromisoformat(text)
        if re.fullmatch(r"[0-9]{9,10}(\.[0-9]+)?|[0-9]{12,13}", text):  # Unix time, in s or ms
            return datetime.fromtimestamp(float(text) / (1000 if float(text) > 1e11 else 1), UTC)
        if len(text) > 100 or not re.search(r"\d{4}", text):  # or each import would read it anew
            raise UsageError(f"`{text[:100]}` is not a date with its year; write it as 2027-03-01")
        return read_date(text, datetime(2000, 1, 1, tzinfo=zone))

    def moment(text: str) -> datetime:
        if (found := read(text)).year not in _YEARS:
            raise UsageError(f"`{text}` is out of range; write it as 2027-03-01")
        return (found if found.tzinfo else found.replace(tzinfo=zone)).astimezone(UTC)

    return moment
