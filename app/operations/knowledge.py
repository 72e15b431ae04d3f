"""What agents changed in the knowledge base, and taking it back."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from heapq import merge
from itertools import islice
from pathlib import Path

from ...agents.workspace import Workspace
from ...connectors.knowledge.folder import FOLDER
from ...connectors.knowledge.journal import Change, Journal
from ...connectors.knowledge.undoing import Undoing, undo_run
from ...core.errors import UsageError
from .records import known_store


@dataclass(frozen=True)
class PastChange:
    agent: str
    run: str
    made: datetime
    summary: str
    undone: bool
    old_version: Path | None  # a copy of the document before the change


def knowledge_history(workspace: Workspace, name: str | None, count: int) -> list[PastChange]:
    """Newest first, of one agent or of all."""
    if name:
        known_store(workspace, name)

    def of(agent: str) -> Iterator[PastChange]:
        journal = Journal(workspace.root, workspace.agent_data_dir(agent))
        return (_past(agent, journal, change) for change in journal.newest_first())

    each = map(of, [name] if name else workspace.agents_with_data())
    return list(islice(merge(*each, key=lambda change: change.made, reverse=True), count))


def undo_knowledge(workspace: Workspace, name: str, run: str) -> Undoing:
    """`run` is a run's id, or the start of one."""
    journal = _journal(workspace, name)
    start = run.strip().lower()
    runs = {one.run for one in journal.newest_first() if start and one.run.startswith(start)}
    if len(runs) != 1:
        problem = "more than one run" if runs else "no run"
        raise UsageError(
            f"{problem} of `{name}` that starts with `{run}` changed the knowledge base; "
            f"`lookout knowledge history {name}` lists those that did"
        )
    return undo_run(journal, runs.pop())


def _journal(workspace: Workspace, name: str) -> Journal:
    return Journal(workspace.root, known_store(workspace, name).folder)


def _past(agent: str, journal: Journal, change: Change) -> PastChange:
    old = change.steps[-1].before
    kept = journal.version_file(old) if old and old != FOLDER else None
    made = datetime.fromisoformat(change.made)
    return PastChange(agent, change.run, made, change.summary, change.undone, kept)
