"""Tells an address that a person put in the knowledge base from one that an agent did."""

from collections.abc import Iterator

from ...connectors.documents.kinds import kind_by_name
from ...connectors.knowledge.extracts import Extracts
from ...connectors.knowledge.folder import FOLDER, Folder, State
from ...connectors.knowledge.journal import Change, Journal
from ...connectors.knowledge.text import Saved
from ...connectors.knowledge.texts import texts
from ...connectors.knowledge.view import View
from ...core.errors import LookoutError
from ..workspace import Workspace
from .wording import folded


def is_from_a_person(workspace: Workspace, address: str) -> bool:
    """It is on disk, so no mere proposal, and no change by any agent brought it in."""
    try:
        documents = texts(View(Folder(workspace.root), ()), workspace.root, "", "")
        on_disk = (f"{one.path}\n{one.text}" for one in documents)
        return any(address in text or address in folded(text) for text in on_disk) and not any(
            address in spell(after) and address not in spell(before)
            for before, after in _changes_by_agents(workspace)
            for spell in (str, folded)
        )
    except (LookoutError, OSError):  # what cannot be traced is not vouched for
        return False


def _changes_by_agents(workspace: Workspace) -> Iterator[tuple[str, str]]:
    with Extracts(workspace.root) as extracts:
        for agent in workspace.agents_with_data():
            journal = Journal(workspace.root, workspace.agent_data_dir(agent))
            with journal.locked():
                changes = journal.changes().values()
            yield from (_sides(change, journal, extracts) for change in changes)


def _sides(change: Change, journal: Journal, extracts: Extracts) -> tuple[str, str]:
    """A file that was only moved or deleted brings in no text, and may not be readable."""
    found = {step.before for step in change.steps}
    is_written = any(step.after not in (None, FOLDER, *found) for step in change.steps)

    def text(path: str, state: State) -> str:
        if state is None:
            return ""
        if state == FOLDER or not is_written:
            return path
        content = journal.version(state)
        if not (kind := kind_by_name(path)):
            return f"{path}\n{Saved.decode(path, content).text}"
        parts = extracts.of(state, content, kind).parts
        lines = (line.text for part in parts for line in part.lines)
        return "\n".join([path, *(part.name for part in parts), *lines])

    return (
        "\n".join(text(step.path, step.before) for step in change.steps),
        "\n".join(text(step.path, step.after) for step in change.steps),
    )
