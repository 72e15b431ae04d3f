"""An agent's Brains, as something to search."""

import json
from collections.abc import Hashable
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from pathlib import Path

from .brains import LIVE
from .database import Transaction
from .search.corpus import Passage
from .store import AgentStore

_VERSION = "hash(id, title, content, created)"
_EPOCH = datetime.fromtimestamp(0, UTC)


class BrainsCorpus:
    def __init__(self, store: AgentStore) -> None:
        self.store = store
        self._held: dict[int, Passage] = {}  # by version

    @property
    def name(self) -> str:
        return f"{self.folder.name}/brains"

    @property
    def folder(self) -> Path:
        return self.store.folder

    def stamp(self) -> Hashable:
        try:
            file = self.store.path.stat()
        except FileNotFoundError:
            return None
        was_cut_short = self.store.path.with_suffix(".duckdb.wal").exists()
        return _revisions(self.folder, (file.st_ino, file.st_mtime_ns, file.st_size, was_cut_short))

    def passages(self) -> list[Passage]:
        """Reads the text of those alone that have changed since this corpus last gave them."""
        with self.store.reading() as transaction:
            query = f"SELECT list({_VERSION} ORDER BY position) FROM memories WHERE {LIVE}"
            versions: list[int] = transaction.value(query) or []
            held = self._held
            if missing := [one for one in versions if one not in held]:
                held = held | _read(transaction, missing if held else None)
        passages = [held[one] for one in versions]
        self._held = dict(zip(versions, passages, strict=True))  # what is gone leaves memory
        return passages


def _read(transaction: Transaction, versions: list[int] | None) -> dict[int, Passage]:
    """With None, all."""
    among = f"""AND {_VERSION} IN (SELECT unnest(from_json(?, '["UBIGINT"]')))"""
    rows = transaction.tuples(
        f"SELECT {_VERSION}, id, title, content, epoch_us(created) FROM memories"
        f" WHERE {LIVE} {among if versions else ''}",
        *([json.dumps(versions)] if versions else []),
    )
    return {
        version: Passage(key, title, text, _EPOCH + timedelta(microseconds=created))
        for version, key, title, text, created in rows
    }


@lru_cache(maxsize=4096)
def _revisions(folder: Path, _file: Hashable) -> int | None:
    """Every run writes to the file, and few change a memory. The rest must cost no new index."""
    with AgentStore(folder).reading() as transaction:
        query = f"SELECT bit_xor(hash(id, revision, title, fingerprint)) FROM memories WHERE {LIVE}"
        return transaction.value(query)
