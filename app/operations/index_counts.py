"""How the index stands, from what the service noted while indexing. It opens no store."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace

from ...agents.workspace import Workspace
from ...connectors.embedders.state import Standing
from ...connectors.embedding_connection import chosen
from ...core.errors import LookoutError


@dataclass(frozen=True)
class IndexCounts:
    model: str | None  # None: embeddings are off
    errors: list[str] = field(default_factory=list[str])
    kinds: dict[str, Standing] = field(default_factory=dict[str, Standing])  # summed
    brains: dict[str, Standing] = field(default_factory=dict[str, Standing])  # by agent, if counted
    progress: tuple[str, int, int] | None = None


def index_counts(
    workspace: Workspace,
    agents: Collection[str],
    standings: Mapping[str, Standing],
    progress: tuple[str, int, int] | None,
    failed_test: str | None,
) -> IndexCounts:
    """Of these agents' brains and signals, and of the knowledge base."""
    try:
        choice = chosen(workspace.settings().embeddings)
    except LookoutError:
        return IndexCounts(None, ["lookout.yaml has a fault, so nothing is indexed"])
    if choice is None:
        return IndexCounts(None)
    if progress:
        corpus, done, total = progress
        before = standings.get(corpus, Standing())
        now = replace(before, indexed=before.indexed + done, pending=total - done, error=None)
        standings = {**standings, corpus: now}
    kinds: dict[str, Standing] = {}
    brains: dict[str, Standing] = {}
    errors = [failed_test]
    for corpus, one in standings.items():
        agent, _, kind = corpus.rpartition("/")
        if agent and agent not in agents:  # another's, or removed since
            continue
        so_far = kinds.get(kind, Standing())
        kinds[kind] = Standing(
            so_far.indexed + one.indexed, so_far.pending + one.pending, so_far.failed + one.failed
        )
        errors.append(one.error)
        if kind == "brains":
            brains[agent] = one
    return IndexCounts(choice.id, [*dict.fromkeys(filter(None, errors))], kinds, brains, progress)
