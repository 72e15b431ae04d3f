"""Which targets an agent or a group has, checked against the rest of the workspace."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, get_args

from pydantic import BaseModel

from ..connectors.targets import Destination, Target
from ..core.errors import DefinitionError, LookoutError
from ..memory.kind import Kind
from .definition import Agent, AgentDefinition
from .loading.fitting import Fitting
from .loading.problems import Place, quote, suggest
from .loading.syntax import parse, read_text
from .settings import Settings
from .workspace import Workspace

KINDS: tuple[str, ...] = get_args(Kind)
_Fault = tuple[Place, str]


@dataclass(frozen=True, order=True)
class Owner:
    """Whose outbox it is."""

    kind: Literal["agent", "group"]
    name: str

    def __str__(self) -> str:
        return self.name if self.kind == "agent" else f"group {self.name}"

    def as_parameters(self) -> dict[str, str]:
        return {self.kind: self.name}

    @classmethod
    def of(cls, agent: str | None, group: str | None) -> "Owner":
        return cls("group", group) if group else cls("agent", agent or "")


def agent_targets(workspace: Workspace, agent: Agent, settings: Settings) -> list[Target]:
    """Its own, and those of its groups that take each report at once."""
    faults = list(agent_faults(agent, settings))
    _refuse(faults, workspace, agent.name)
    targets: list[Target] = list(agent.report.deliver)
    for name in filter(None, (_group_named(name, settings) for name in agent.groups)):
        _refuse(list(_mail_faults(*_listed(name, settings), settings)), workspace)
        targets += [target for target in settings.groups[name].deliver if not target.schedule]
    return targets


def group_targets(workspace: Workspace, name: str, settings: Settings) -> list[Target]:
    """Empty if the group is no longer defined."""
    if name not in settings.groups:
        return []
    _refuse(list(_mail_faults(*_listed(name, settings), settings)), workspace)
    return list(settings.groups[name].deliver)


def targets_of(workspace: Workspace, owner: Owner) -> list[Target]:
    settings = workspace.settings()
    if owner.kind == "group":
        return group_targets(workspace, owner.name, settings)
    return agent_targets(workspace, workspace.agent(owner.name), settings)


def destinations_of(targets: Iterable[Target]) -> dict[str, Destination]:
    return {one.key: one for target in targets for one in target.destinations()}


def load_agents(workspace: Workspace) -> dict[str, Agent | None]:
    """None for each whose definition is wrong."""
    loaded: dict[str, Agent | None] = {}
    for name in workspace.agent_names():
        try:
            loaded[name] = workspace.agent(name)
        except (LookoutError, OSError):
            loaded[name] = None
    return loaded


def is_member(agent: Agent, group: str) -> bool:
    return group.casefold() in map(str.casefold, agent.groups)


def check_group(
    workspace: Workspace, name: str, settings: Settings, agents: Collection[Agent | None]
) -> None:
    """A group's `only` may name a source of any member, so it is checked apart from them."""
    group_targets(workspace, name, settings)
    members = [agent for agent in agents if agent and is_member(agent, name)]
    if (group := settings.groups.get(name)) and any(target.schedule for target in group.deliver):
        faults: list[_Fault] = [
            (
                ("groups", name),
                f"a roll-up reads its members' data, but `{member.name}` is on the queue "
                f"`{member.queue}` and the group on `{group.queue}`; give both the same `queue`",
            )
            for member in members
            if member.queue != group.queue
        ]
        _refuse(faults, workspace)
    if members and all(agents):  # a broken agent may be the member that has the label
        _refuse(list(_only_faults(*_listed(name, settings), members)), workspace)


def group_problems(workspace: Workspace, agent: Agent, settings: Settings) -> list[str]:
    """What is wrong with an agent's groups without stopping its runs."""
    names = [name for name in settings.groups if is_member(agent, name)]
    agents = list(load_agents(workspace).values()) if names else []
    problems: list[str] = []
    for name in names:
        try:
            check_group(workspace, name, settings, agents)
        except DefinitionError as error:
            problems.append(f"group {name}: {error}")
    return problems


def _listed(group: str, settings: Settings) -> tuple[Place, Sequence[Target]]:
    return ("groups", group, "deliver"), settings.groups[group].deliver


def _group_named(written: str, settings: Settings) -> str | None:
    return next((name for name in settings.groups if name.casefold() == written.casefold()), None)


def agent_faults(agent: Agent, settings: Settings) -> Iterator[_Fault]:
    for position, name in enumerate(agent.groups):
        if not _group_named(name, settings):
            fix = "define it under `groups` in lookout.yaml"
            fix = suggest(name, settings.groups) if settings.groups else fix
            yield ("groups", position), f"lookout.yaml has no group {quote(name)}; {fix}"
    yield from _mail_faults(("report", "deliver"), agent.report.deliver, settings)
    yield from _only_faults(("report", "deliver"), agent.report.deliver, [agent])


def _mail_faults(place: Place, targets: Sequence[Target], settings: Settings) -> Iterator[_Fault]:
    for position, target in enumerate(targets):
        if target.email and settings.email is None:
            yield (
                (*place, position, "email"),
                "no mail server is set; add `email: {host: smtp.example.com, "
                "from: lookout@example.com}` to lookout.yaml",
            )


def _only_faults(
    place: Place, targets: Sequence[Target], agents: Sequence[Agent]
) -> Iterator[_Fault]:
    if not any(target.only for target in targets):
        return
    choices = [*KINDS, *(source.label for agent in agents for source in agent.sources())]
    known = {choice.casefold() for choice in choices}
    for position, target in enumerate(targets):
        for index, word in enumerate(target.only):
            if word.casefold() not in known:
                yield (
                    (*place, position, "only", index),
                    f"{quote(word)} is neither a kind nor a source's label; "
                    + suggest(word, dict.fromkeys(choices)),
                )


def _refuse(faults: Sequence[_Fault], workspace: Workspace, agent: str | None = None) -> None:
    if faults:
        path = workspace.agent_file(agent) if agent else workspace.settings_file
        lines = _lines(path, AgentDefinition if agent else Settings)
        raise DefinitionError(
            "\n".join(f"{path}:{lines.get(place, 1)}: {message}" for place, message in faults)
        )


def _lines(path: Path, model: type[BaseModel]) -> dict[Place, int]:
    return Fitting(parse(read_text(path)), model).lines
