"""What agents changed in the knowledge base, and taking it back."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from heapq import merge
from itertools import islice
from pathlib import Path

from ...agents.workspace import Workspace
from ...connectors.documents.kinds import kind_by_name
from ...connectors.knowledge.diffs import diff_of
from ...connectors.knowledge.folder import FOLDER
from ...connectors.knowledge.journal import Change, Journal, has_journal
from ...connectors.knowledge.text import Saved
from ...connectors.knowledge.undoing import Undoing, undo_run
from ...core.errors import StoreError, ToolError, UsageError
from .records import known_store


@dataclass(frozen=True)
class PastChange:
    agent: str
    number: int  # among the agent's changes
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
        return (_past(agent, journal, *numbered) for numbered in journal.newest_first())

    agents = [name] if name else workspace.agents_with_data()
    each = (of(agent) for agent in agents if has_journal(workspace.agent_data_dir(agent)))
    return list(islice(merge(*each, key=lambda change: change.made, reverse=True), count))


def past_change(workspace: Workspace, name: str, number: int) -> tuple[PastChange, str]:
    """With its diff, which is empty unless the text of a plain document was changed."""
    journal = _journal(workspace, name)
    if not (change := journal.change(number)):
        raise UsageError(f"`{name}` has no write number {number}")
    return _past(name, journal, number, change), _diff(journal, change)


def _diff(journal: Journal, change: Change) -> str:
    steps = [step for step in change.steps if FOLDER not in (step.before, step.after)]
    if len(steps) != 1 or kind_by_name(steps[0].path):  # a move has two
        return ""
    [step] = steps
    try:
        before, after = (
            Saved.decode(step.path, journal.version(version)).text if version else ""
            for version in (step.before, step.after)
        )
    except ToolError:  # not text
        return ""
    except OSError as error:
        raise StoreError(f"a version of {step.path} cannot be read ({error.strerror})") from None
    return "\n".join(diff_of(step.path, before, after))


def undo_knowledge(workspace: Workspace, name: str, run: str) -> Undoing:
    """`run` is a run's id, or the start of one."""
    journal = _journal(workspace, name)
    start = run.strip().lower()
    runs = {one.run for _, one in journal.newest_first() if start and one.run.startswith(start)}
    if len(runs) != 1:
        problem = "more than one run" if runs else "no run"
        raise UsageError(
            f"{problem} of `{name}` that starts with `{run}` changed the knowledge base; "
            f"`lookout knowledge history {name}` lists those that did"
        )
    return undo_run(journal, runs.pop())


def _journal(workspace: Workspace, name: str) -> Journal:
    return Journal(workspace.root, known_store(workspace, name).folder)


def _past(agent: str, journal: Journal, number: int, change: Change) -> PastChange:
    old = change.steps[-1].before
    kept = journal.version_file(old) if old and old != FOLDER else None
    made = datetime.fromisoformat(change.made)
    return PastChange(agent, number, change.run, made, change.summary, change.undone, kept)
