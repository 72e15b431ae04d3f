"""Searching an agent's signals, for its tool and for the operator."""

import asyncio
from collections.abc import Collection
from dataclasses import dataclass

from ...memory import signals
from ...memory.signal import Signal
from ...memory.signals_corpus import SignalsCorpus
from ...memory.store import AgentStore
from ..source import Context


@dataclass(frozen=True)
class _KeysOf:
    channels: frozenset[str]

    def __contains__(self, key: object) -> bool:
        return str(key).partition(":")[0] in self.channels


async def recall_signals(
    context: Context, store: AgentStore, query: str, channels: Collection[str] | None, limit: int
) -> list[Signal]:
    """The best first. `channels` are ids; None stands for all."""
    from ..searching import search  # it loads numpy

    among = None if channels is None else _KeysOf(frozenset(channels))
    keys = [hit.key for hit in await search(context, SignalsCorpus(store), query, limit, among)]

    def load() -> list[Signal]:
        with store.reading() as transaction:
            found = signals.by_keys(transaction, keys)
        return [found[key] for key in keys if key in found]

    return await asyncio.to_thread(load) if keys else []
