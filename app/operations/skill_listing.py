"""`skills list`, `search` and `show`."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from ...agents.settings import Settings
from ...agents.skills.assignments import Assignments, Holders, Roster
from ...agents.skills.definition import Lifecycle
from ...agents.skills.library import Library, is_builtin, settings_of
from ...agents.skills.skill import Skill
from ...agents.skills.upstream.notes import Note, note_on
from ...agents.skills.upstream.origin import RECORD, origin_of
from ...agents.workspace import Workspace
from ...core import limits
from ...core.errors import DefinitionError, UsageError

Source = Literal["builtin", "local", "imported"]


@dataclass(frozen=True)
class Found:
    """What the disk holds of one skill."""

    source: Source
    skill: Skill | DefinitionError
    note: Note | None  # of an imported one whose record can be read


@dataclass(frozen=True)
class Listed:
    id: str
    source: Source
    lifecycle: Lifecycle
    assigned: Holders
    agents: list[str]  # that have it, however they come by it
    skill: Skill | None
    error: str | None  # why there is no `skill`
    note: Note | None = None

    def as_json(self) -> dict[str, object]:
        skill = self.skill
        return {
            "id": self.id,
            "description": skill.description if skill else "",
            "lifecycle": self.lifecycle,
            "warnings": list(skill.warnings) if skill else [self.error],
            "error": self.error,
            "source": self.source,
            "tokens": skill and {"prompt": skill.prompt_tokens, "loaded": skill.loaded_tokens},
            "assigned": vars(self.assigned),
            "agents": self.agents,
            "name": skill and skill.name,
            "always_on": skill and skill.always_on,
            "mode": skill and skill.mode,
            "model": skill and skill.model,
            "allowed_tools": skill and skill.allowed_tools,
        }


@dataclass(frozen=True, kw_only=True)
class Filters:
    """
    Args:
        lifecycle: Only those at this stage.
        source: Only those from here.
        agent: Only those that this agent has, however it comes by them.
        group: Only those assigned to this group.
        unassigned: Only those assigned nowhere.
        broken: Only those that do not load.
    """

    lifecycle: Lifecycle | None = None
    source: Source | None = None
    agent: str | None = None
    group: str | None = None
    unassigned: bool = False
    broken: bool = False


def survey_skills(workspace: Workspace) -> dict[str, Found]:
    library = Library(workspace)
    folders = library.folders()
    return {
        skill_id: _found(library, folders[skill_id], skill)
        for skill_id, skill in library.survey().items()
        if skill_id in folders
    }


def list_skills(
    workspace: Workspace,
    filters: Filters | None = None,
    roster: Roster | None = None,
    survey: Mapping[str, Found] | None = None,
) -> list[Listed]:
    """A caller that has read the agents or the skills already passes them."""
    library, only = Library(workspace), filters or Filters()
    assignments, settings = Assignments(library, roster), library.settings()
    among = assignments.known(
        Holders(False, [only.group] if only.group else [], [only.agent] if only.agent else [])
    )
    listed = (
        _listed(skill_id, found, assignments, settings)
        for skill_id, found in (survey or survey_skills(workspace)).items()
    )
    return [
        one
        for one in listed
        if only.lifecycle in (None, one.lifecycle)
        and only.source in (None, one.source)
        and set(among.agents) <= set(one.agents)
        and set(among.groups) <= set(one.assigned.groups)
        and not (only.unassigned and one.assigned)
        and not (only.broken and one.skill)
    ]


def matching(listed: list[Listed], query: str) -> list[Listed]:
    """Those that hold every word. One in the id counts most, and one in the instructions least."""
    words = query.casefold().split()
    if not words or len(query) > limits.SKILL_QUERY_CHARACTERS:
        raise UsageError(f"search for some words, in {limits.SKILL_QUERY_CHARACTERS:,} characters")
    scored = [(_score(one, words), one) for one in listed]
    return [one for score, one in sorted(scored, key=lambda pair: -pair[0]) if score]


def show_skill(workspace: Workspace, skill_id: str) -> tuple[Listed, Skill]:
    listed = describe_skill(workspace, skill_id)
    if not listed.skill:
        raise DefinitionError(listed.error)
    return listed, listed.skill


def describe_skill(workspace: Workspace, skill_id: str, roster: Roster | None = None) -> Listed:
    """Also one that does not load."""
    library = Library(workspace)
    folder, settings = library.folder_of(skill_id), library.settings()
    try:
        skill = library.get(folder.name)
    except DefinitionError as error:
        skill = error
    found = _found(library, folder, skill)
    return _listed(folder.name, found, Assignments(library, roster), settings)


def source_of(folder: Path) -> Source:
    if is_builtin(folder):
        return "builtin"
    return "imported" if any(folder.glob(RECORD)) else "local"


def _found(library: Library, folder: Path, skill: Skill | DefinitionError) -> Found:
    source, note = source_of(folder), None
    with suppress(DefinitionError, OSError):  # `sync` and `doctor` tell of a damaged record
        if source == "imported" and (origin := origin_of(folder)):
            note = note_on(library, folder.name, origin)
    return Found(source, skill, note)


def _listed(skill_id: str, found: Found, assignments: Assignments, settings: Settings) -> Listed:
    skill = found.skill if isinstance(found.skill, Skill) else None
    return Listed(
        skill_id,
        found.source,
        (skill or settings_of(skill_id, settings)).lifecycle,
        assignments.holders(skill_id),
        assignments.agents_with(skill_id),
        skill,
        None if skill else str(found.skill),
        found.note,
    )


def _score(listed: Listed, words: list[str]) -> int:
    texts = {4: listed.id}
    if skill := listed.skill:
        texts = {4: f"{skill.id} {skill.name}", 2: skill.description, 1: skill.body}
    folded = {weight: text.casefold() for weight, text in texts.items()}
    scores = [sum(weight for weight, text in folded.items() if word in text) for word in words]
    return sum(scores) if all(scores) else 0
