"""Stops an agent's schedules, or starts them again."""

from ...agents.definition import AgentDefinition
from ...agents.loading.editing import Draft
from ...agents.workspace import Workspace


def set_paused(workspace: Workspace, name: str, *, paused: bool, expected: str) -> None:
    """Raises `ConflictError` unless the definition's fingerprint is the `expected` one."""
    workspace.agent(name)
    draft = Draft(workspace.agent_file(name), AgentDefinition)
    if paused:
        draft.put(("paused",), True)
    else:
        draft.remove_key(("paused",))
    draft.save(expected=expected)
