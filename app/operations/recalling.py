"""Searching and indexing an agent's Brains, in the service or in a command's own process."""

import asyncio
from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any

from ...agents.workspace import Workspace
from ...connectors.brains.recalling import recall
from ...connectors.embedding import index
from ...connectors.shared import Shared
from ...connectors.source import Context
from ...core import limits
from ...core.errors import UsageError
from ...memory.brains import Memory
from ...memory.brains_corpus import BrainsCorpus
from ...memory.store import AgentStore
from .records import known_store


async def search_brains(
    workspace: Workspace, shared: Shared, name: str, query: str, limit: int
) -> list[dict[str, Any]]:
    found = await best_memories(workspace, shared, name, query, limit)
    return [{**memory.as_json(), "score": round(float(score), 4)} for memory, score in found]


async def best_memories(
    workspace: Workspace, shared: Shared, name: str, query: str, limit: int
) -> list[tuple[Memory, float]]:
    if len(query) > limits.MEMORY_QUERY_CHARACTERS:
        raise UsageError(f"a query holds at most {limits.MEMORY_QUERY_CHARACTERS:,} characters")
    context, store = await asyncio.to_thread(_open, workspace, shared, name)
    return await recall(context, store, query, limit) if query.strip() else []


async def index_brains(
    workspace: Workspace, shared: Shared, name: str, on_progress: Callable[[int, int], None]
) -> str | None:
    """Gives why it could not finish, if so."""
    context, store = await asyncio.to_thread(_open, workspace, shared, name)
    return (await index(context, BrainsCorpus(store), on_progress)).error or None


def _open(workspace: Workspace, shared: Shared, name: str) -> tuple[Context, AgentStore]:
    return workspace.context(shared, datetime.now(UTC)), known_store(workspace, name)
