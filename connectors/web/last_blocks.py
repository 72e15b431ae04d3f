"""The packed blocks of each page's latest snapshot. Only a cache: a miss costs one more parse."""

import random
from collections.abc import Hashable

from ...core import limits
from ...memory.snapshot import Snapshot


class LastBlocks:
    """`page` is whatever tells one page and its options from another."""

    def __init__(self, most_bytes: int = limits.LAST_BLOCKS_BYTES) -> None:
        self._entries: dict[tuple[Hashable, str | None], tuple[tuple[str, str], bytes]] = {}
        self._room = most_bytes
        self._largest = most_bytes // 8

    def take(self, page: Hashable, sha256: str | None, new: Snapshot) -> bytes | None:
        """Removes them, since `new` takes their place. They must have been read as it will be."""
        read_as, packed = self._entries.pop((page, sha256), (None, b""))
        self._room += len(packed)
        return packed if read_as == (new.content_type, new.final_url) else None

    def keep(self, page: Hashable, new: Snapshot, packed: bytes | None) -> None:
        self.take(page, new.sha256, new)
        if not packed or len(packed) > self._largest:
            return
        while self._room < len(packed):
            # Pages come round in turn, so the oldest entry is the very next to be needed.
            self._room += len(self._entries.pop(random.choice(list(self._entries)))[1])
        self._entries[page, new.sha256] = (new.content_type, new.final_url), packed
        self._room -= len(packed)

    async def aclose(self) -> None:
        self._entries.clear()
