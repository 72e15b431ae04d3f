"""Searching an agent's Brains, for its tools and for the operator."""

import asyncio

from ...memory import brains
from ...memory.brains import Memory
from ...memory.brains_corpus import BrainsCorpus
from ...memory.store import AgentStore
from ..source import Context


async def recall(
    context: Context, store: AgentStore, query: str, limit: int
) -> list[tuple[Memory, float]]:
    """The best first, each with its score."""
    from ..searching import search  # it loads numpy

    hits = await search(context, BrainsCorpus(store), query, limit)

    def load() -> dict[str, Memory]:
        with store.reading() as transaction:
            return brains.by_ids(transaction, [hit.key for hit in hits])

    found = await asyncio.to_thread(load) if hits else {}
    return [(found[hit.key], hit.score) for hit in hits if hit.key in found]
