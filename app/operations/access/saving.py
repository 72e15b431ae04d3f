"""Writes staged edits to an agent's file, all of them or none."""

from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, cast

from ....agents.access import Access
from ....agents.definition import Agent, AgentDefinition
from ....agents.loading import load_text
from ....agents.loading.editing import Draft
from ....agents.names import check_new_name
from ....agents.workspace import Workspace
from ....core.errors import DefinitionError
from ..creating import DEFAULT_BRIEF, create_agent, first_draft, with_pages
from .staging import Staged, check_room, handle_of, level_in, row_in, sources_in
from .targets import AS_LISTED, OFF, PAGES, Target


def save_access(workspace: Workspace, name: str, staged: Staged, expected: str) -> None:
    """Raises `ConflictError` unless the file still has the `expected` fingerprint."""
    draft = Draft(workspace.agent_file(name), AgentDefinition, expected)
    _apply(draft, staged)
    draft.save()


def unsaved_agent() -> Agent:
    """What `lookout new` would make."""
    written = load_text(first_draft("new", DEFAULT_BRIEF, (), None), AgentDefinition)
    return Agent(**dict(written.model_copy(update={"timezone": "UTC"})), name="new")


def save_new_agent(
    workspace: Workspace, name: str, brief: str, schedule: str | None, staged: Staged
) -> Agent:
    """`staged` holds edits to the list of `unsaved_agent`."""
    check_new_name(name, taken=workspace.agent_names())
    check_room(len(staged.access().sources()))
    others = [one for one in staged.added if one[0] != PAGES.key]
    text = first_draft(name, brief, (), schedule)
    load_text(text, AgentDefinition)  # so that an error names no temporary file
    # Edited elsewhere, so that no run ever sees the agent with more access than was chosen.
    with TemporaryDirectory() as folder:
        path = Path(folder) / "agent.yaml"
        path.write_text(text, encoding="utf-8")
        draft = Draft(path, AgentDefinition)
        _apply(draft, replace(staged, added=others))
        draft.save()
        text = path.read_text(encoding="utf-8")
    return create_agent(workspace, name, with_pages(text, staged.new(PAGES)))


def _apply(draft: Draft, staged: Staged) -> None:
    wanted = staged.access()
    check_room(len(wanted.sources()))
    if not (touched := staged.touched()):
        return
    rows: dict[str, Any] = draft.written(("access",)) or {}
    for target in touched:
        if target.server:
            grants: dict[str, Any] = rows.get("mcp") or {}
            name = next((n for n in grants if n.strip().lower() == target.server), target.server)
            _put(grants, name, _rewritten(grants.get(name), target, staged))
            _put(rows, "mcp", grants)
        else:
            _put(rows, target.row, _rewritten(rows.get(target.row), target, staged))
    if rows:
        draft.put(("access",), rows)
    else:
        draft.remove_key(("access",))
    if _reach(draft.loaded().access, touched) != _reach(wanted, touched):
        raise DefinitionError(f"{draft.path}: `access` cannot be changed safely; change it by hand")


def _put(mapping: dict[str, Any], key: str, value: object) -> None:
    if value:
        mapping[key] = value
    else:
        mapping.pop(key, None)


def _rewritten(written: Any, target: Target, staged: Staged) -> object:
    """In the spelling that it had, where that can still say it."""
    level = staged.level(target)
    if target.kind == "pages":
        return _entries(written, target, staged)
    if target.kind == "connection" and level == OFF:
        return None
    if row_in(staged.saved, target) is None:
        written = None
    row: dict[str, Any] = {}
    if isinstance(written, dict):
        row = cast(dict[str, Any], written)
    elif isinstance(written, list):
        row = {"tools" if target.server else "channels": written}
    elif target.server and level_in(staged.saved, target) == AS_LISTED:
        row = {"tools": written}
    elif written:
        row = {"level": written}
    if target.key in staged.levels:
        row["level"] = level
    if level == "host" and not (staged.saved.shell and staged.saved.shell.network):
        row.pop("network", None)
    if target.scoping:
        _put(row, target.scoping.key, _entries(row.get(target.scoping.key), target, staged))
    if isinstance(written, list) and len(row) == 1:
        return next(iter(row.values()))
    is_bare = not row or (row.keys() == {"level"} and not isinstance(written, dict))
    return level if is_bare else row


def _entries(written: Any, target: Target, staged: Staged) -> list[Any]:
    saved = sources_in(staged.saved, target)
    listed = cast(list[Any], written) if isinstance(written, list) else [written] * len(saved)
    pairs = zip(listed, saved, strict=True)
    kept = [entry for entry, source in pairs if handle_of(source) not in staged.removed]
    return [*kept, *staged.new(target)]


def _reach(access: Access, targets: list[Target]) -> list[object]:
    return [
        (level_in(access, one), [source.scope for source in sources_in(access, one)])
        for one in targets
    ]
