"""Who has a skill, and the changes to lookout.yaml and agent.yaml that give or take one."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from ...core import limits
from ...core.errors import DefinitionError, UsageError
from ..definition import Agent, AgentDefinition
from ..loading.editing import Draft
from ..loading.problems import suggest
from ..settings import Settings
from .definition import Lifecycle
from .library import Library, assigned_ids, is_builtin, names, same_name

# Every agent's name, with its definition where the caller has read it already.
Roster = Mapping[str, Agent | None]


@dataclass(frozen=True)
class Holders:
    """The places where a skill is assigned, or is to be."""

    all: bool = False
    groups: Sequence[str] = ()
    agents: Sequence[str] = ()

    def __bool__(self) -> bool:
        return bool(self.all or self.groups or self.agents)

    def __str__(self) -> str:
        groups = (f"group {name}" for name in self.groups)
        return ", ".join([*["all agents"] * self.all, *groups, *self.agents])


class Assignments:
    """One reading of the definitions. Each change is checked in full before any file is saved."""

    def __init__(self, library: Library, roster: Roster | None = None) -> None:
        self._library, self._workspace = library, library.workspace
        self._settings = library.settings()
        self.unreadable: list[str] = []  # agents whose definition is wrong
        self._agents: dict[str, Agent] = {}
        if roster is None:
            roster = dict.fromkeys(self._workspace.agent_names())
        for name, agent in roster.items():
            try:
                self._agents[name] = agent or self._workspace.agent(name)
            except DefinitionError:
                self.unreadable.append(name)

    def holders(self, skill_id: str) -> Holders:
        groups = self._settings.groups
        return Holders(
            names(self._settings.skills, skill_id),
            [name for name, group in groups.items() if names(group.skills, skill_id)],
            list(self._listing.get(skill_id.casefold(), ())),
        )

    def agents_with(self, skill_id: str) -> list[str]:
        """However they come by it."""
        folded = skill_id.casefold()
        return [name for name, held in self._held.items() if folded in held]

    def assign(self, skill_id: str, to: Holders) -> None:
        to = self.known(to)
        folders = self._library.folders()
        custom = {name.casefold() for name, folder in folders.items() if not is_builtin(folder)}
        if skill_id.casefold() in custom:
            for who, held in self._reached(to).items():
                # Disabled ones count, so that switching one on never pushes another out.
                count = len(custom & set(map(str.casefold, held)))
                if count >= limits.SKILLS_PER_AGENT and not names(held, skill_id):
                    raise UsageError(
                        f"{who} already has {count} custom skills, and an agent holds at most "
                        f"{limits.SKILLS_PER_AGENT}; unassign one first"
                    )
        drafts = self._drafts(to)
        for draft, keys in drafts:
            draft.add_entry(keys, skill_id)
        _save(drafts)

    def unassign(self, skill_id: str, away_from: Holders) -> None:
        away_from, holders = self.known(away_from), self.holders(skill_id)
        if holders.all and not away_from.all:
            raise UsageError(
                f"`{skill_id}` is assigned to all agents, so it cannot be unassigned for some; "
                f"run `lookout skills unassign {skill_id} --all`, then assign it where it belongs"
            )
        for name in away_from.agents:
            for group in holders.groups:
                if group not in away_from.groups and names(self._agents[name].groups, group):
                    raise UsageError(
                        f"{name} has `{skill_id}` through the group {group}; "
                        f"unassign it with `--group {group}`, or take {name} out of the group"
                    )
        drafts = self._drafts(away_from)
        for draft, keys in drafts:
            draft.remove_entry(keys, skill_id)
        _save(drafts)

    def forget(self, skill_id: str) -> None:
        """Removes every assignment of it, and its settings."""
        drafts = self._drafts(self.holders(skill_id))
        for draft, keys in drafts:
            draft.remove_entry(keys, skill_id)
        self._settings_draft.remove_key(("skill_settings", skill_id))
        _save([*drafts, (self._settings_draft, ())])

    def known(self, holders: Holders) -> Holders:
        """With groups spelled as in lookout.yaml. Raises for an unknown group or agent."""
        for name in holders.agents:
            if name not in self._agents:
                self._workspace.agent(name)  # says what is wrong
        groups = [self._group(name) for name in holders.groups]
        return replace(holders, groups=groups, agents=list(dict.fromkeys(holders.agents)))

    @cached_property
    def _listing(self) -> dict[str, list[str]]:
        """For each id, the agents whose own definition lists it."""
        listing: dict[str, list[str]] = {}
        for name, agent in self._agents.items():
            for skill_id in set(map(str.casefold, agent.skills)):
                listing.setdefault(skill_id, []).append(name)
        return listing

    @cached_property
    def _held(self) -> dict[str, set[str]]:
        return {
            name: set(map(str.casefold, assigned_ids(agent, self._settings)))
            for name, agent in self._agents.items()
        }

    @cached_property
    def _settings_draft(self) -> Draft:
        return Draft(self._workspace.settings_file, Settings)

    def _group(self, written: str) -> str:
        groups = self._settings.groups
        if found := next((name for name in groups if same_name(name, written)), None):
            return found
        fix = suggest(written, groups) if groups else "add it under `groups` in lookout.yaml"
        raise UsageError(f"there is no group `{written}`; {fix}")

    def _reached(self, holders: Holders) -> dict[str, list[str]]:
        """What is held by each agent that an assignment reaches, and by any that joins later."""
        shared = list(self._settings.skills)
        reached = {
            name: list(self._held[name])
            for name, agent in self._agents.items()
            if holders.all
            or name in holders.agents
            or any(names(agent.groups, group) for group in holders.groups)
        }
        for name, group in self._settings.groups.items():
            if name in holders.groups or (holders.all and group.skills):
                reached[f"the group {name}"] = [*shared, *group.skills]
        return reached | ({"every agent": shared} if holders.all else {})

    def _drafts(self, holders: Holders) -> list[tuple[Draft, tuple[str, ...]]]:
        shared: list[tuple[str, ...]] = [("skills",)] if holders.all else []
        shared += [("groups", name, "skills") for name in holders.groups]
        files = map(self._workspace.agent_file, holders.agents)
        return [
            *((self._settings_draft, keys) for keys in shared),
            *((Draft(path, AgentDefinition), ("skills",)) for path in files),
        ]


def settings_with(
    library: Library, skill_id: str, lifecycle: Lifecycle | None, always_on: bool | None
) -> Draft:
    """lookout.yaml with these changed, not yet saved. None leaves one as it is."""
    draft = Draft(library.workspace.settings_file, Settings)
    if lifecycle == "available":
        draft.remove_key(("skill_settings", skill_id, "lifecycle"))
    elif lifecycle:
        draft.put(("skill_settings", skill_id, "lifecycle"), lifecycle)
    if always_on is not None:
        draft.put(("skill_settings", skill_id, "always_on"), always_on)
    return draft


def _save(drafts: Sequence[tuple[Draft, tuple[str, ...]]]) -> None:
    for draft in dict.fromkeys(draft for draft, _ in drafts):
        draft.save()
