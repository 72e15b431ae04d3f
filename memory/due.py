"""A small file beside a store that says when its outbox needs a sender, so no store is polled.

It exists while any row is unsent. It is written under the store's lock, before new rows are
committed and after changed ones are, so a kill can leave it early but never late.
"""

import json
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from pathlib import Path

from ..core.files import write_atomically
from . import outbox
from .database import Database, Transaction

NAME = "due.json"
ANY = "*"  # stands for every destination, when the file is damaged


def enqueue(store: Database, transaction: Transaction, entries: Sequence[outbox.Entry]) -> None:
    if entries:
        before = outbox.due_times(transaction)
        outbox.add(transaction, entries)
        after = outbox.due_times(transaction)
        earliest = {
            key: min(filter(None, (before.get(key), time)), default=None)
            for key, time in after.items()
        }
        _write(store, earliest)


def note(store: Database, transaction: Transaction) -> None:
    """Only in a transaction that puts no row off."""
    _write(store, outbox.due_times(transaction))


def refresh(store: Database) -> None:
    with store.reading() as transaction:
        note(store, transaction)


def has_unsent(store: Database) -> bool:
    return _file(store).exists()


def read(file: Path, now: datetime) -> dict[str, datetime]:
    """The destinations that are due, and since when."""
    try:
        written: dict[str, str | None] = json.loads(file.read_bytes())
        times = {key: datetime.fromisoformat(time) for key, time in written.items() if time}
        return {key: time for key, time in times.items() if time <= now}
    except FileNotFoundError:
        return {}
    except (OSError, ValueError, TypeError, AttributeError):
        return {ANY: datetime.min.replace(tzinfo=UTC)}


def is_due(store: Database, now: datetime) -> bool:
    return bool(read(_file(store), now))


def _file(store: Database) -> Path:
    return store.path.with_name(NAME)


def _write(store: Database, times: Mapping[str, datetime | None]) -> None:
    if times:
        write_atomically(_file(store), json.dumps(times, default=datetime.isoformat).encode())
    else:
        _file(store).unlink(missing_ok=True)
