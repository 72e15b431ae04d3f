"""Adding, changing and removing goals in goals.yaml."""

from collections.abc import Mapping
from pathlib import Path

from ...agents.goals import Goal, Goals, read_goals
from ...agents.loading.editing import Draft, fingerprint_of
from ...agents.workspace import Workspace, yaml_file
from ...core.errors import UsageError

FIELDS = ("title", "description", "owner", "due")


def goals_and_fingerprint(workspace: Workspace) -> tuple[tuple[Goal, ...], str]:
    fingerprint = fingerprint_of(_file(workspace))  # first, so that it is never the newer one
    return read_goals(workspace.root), fingerprint


def add_goal(workspace: Workspace, typed: Mapping[str, str], expected: str) -> None:
    draft, fields = Draft(_file(workspace), Goals, expected), _checked(typed)
    key = Goal(title=fields["title"]).key
    if any(goal.key == key for goal in draft.loaded().goals):
        raise UsageError("there is a goal of this name already; give this one another title")
    draft.add_item(("goals",), {name: text for name, text in fields.items() if text})
    draft.save()


def edit_goal(workspace: Workspace, key: str, typed: Mapping[str, str], expected: str) -> None:
    """A goal keeps its id under a new title, since insights name it by that."""
    draft, fields = Draft(_file(workspace), Goals, expected), _checked(typed)
    position, goal = _find(draft, key)
    changed = {name: text for name, text in fields.items() if text != getattr(goal, name).strip()}
    if not changed:
        return
    if Goal(title=fields["title"], id=goal.id).key != key:
        changed["id"] = key
    written = draft.written(("goals", position))
    entry = {"title": written} if isinstance(written, str) else dict(written)
    kept = {name: text for name, text in (entry | changed).items() if changed.get(name) != ""}
    draft.put(("goals", position), kept)
    draft.save()


def remove_goal(workspace: Workspace, key: str, expected: str) -> None:
    draft = Draft(_file(workspace), Goals, expected)
    draft.remove_key(("goals", _find(draft, key)[0]))
    draft.save()


def _file(workspace: Workspace) -> Path:
    return yaml_file(workspace.root, "goals")


def _find(draft: Draft, key: str) -> tuple[int, Goal]:
    for position, goal in enumerate(draft.loaded().goals):
        if goal.key == key:
            return position, goal
    raise UsageError(f"there is no goal `{key}`")


def _checked(typed: Mapping[str, str]) -> dict[str, str]:
    fields = {name: typed[name].strip() for name in FIELDS}
    if not fields["title"]:
        raise UsageError("a goal needs a title")
    return fields
