"""An access list as it is shown: each row with its levels, their tools, and its scopes."""

import inspect
from collections.abc import Sequence
from dataclasses import dataclass, replace

from ....agents.definition import Agent
from ....agents.skills.loading import ROW as LIBRARY_ROW
from ....agents.workspace import Workspace
from ....connectors.mcp.row import McpSource
from ....connectors.notion.row import NotionSource
from ....connectors.source import Source
from ....connectors.tool import Risk, Tool
from ..granting import COMPLETE_TASK, has_model, tools_without_servers
from .concealing import without_keys
from .providers import is_connected
from .staging import Staged, handle_of, level_in, row_in, sources_in
from .targets import (
    AS_LISTED,
    CAPABILITIES,
    NOTION,
    OFF,
    PAGES,
    SLACK,
    Level,
    Target,
    server_target,
)

_ADDRESS_KEYS = {"url", "channel", "tool", "label"}


@dataclass(frozen=True)
class ShownTool:
    name: str
    risk: Risk
    about: str

    @classmethod
    def of(cls, tool: Tool) -> "ShownTool":
        said = tool.description.partition("It says: ")[2] or inspect.getdoc(tool.function) or ""
        sentence = " ".join(said.split("\n\n")[0].split()).split(". ")[0]
        return cls(tool.name, tool.risk, sentence.removesuffix("."))


@dataclass(frozen=True)
class ShownScope:
    handle: str
    address: str
    label: str
    options: Sequence[str]  # their names, and never their values
    is_new: bool


@dataclass(frozen=True)
class Choice:
    level: Level
    tools: Sequence[ShownTool]
    warnings: Sequence[str]


@dataclass(frozen=True)
class ShownRow:
    target: Target
    level: str
    saved_level: str
    choices: Sequence[Choice]
    scopes: Sequence[ShownScope]
    is_connected: bool
    named_tools: Sequence[str]  # to which an MCP grant is narrowed


@dataclass(frozen=True)
class Listing:
    rows: Sequence[ShownRow]
    offers: Sequence[tuple[Target, bool]]  # connections to add, and whether each is connected
    always: Sequence[ShownTool]  # that no row builds
    scopes: int
    has_model: bool


def connections(workspace: Workspace, staged: Staged) -> list[Target]:
    """Those of the workspace, and any other that the list names."""
    granted = staged.saved.mcp.grants if staged.saved.mcp else {}
    staged_servers = (one.server for one in staged.touched() if one.server)
    servers = {*workspace.settings().mcp, *granted, *staged_servers}
    return [SLACK, NOTION, *map(server_target, sorted(servers))]


def listing(workspace: Workspace, agent: Agent, staged: Staged) -> Listing:
    access, possible = staged.access(), connections(workspace, staged)
    shown = [PAGES, *(one for one in possible if staged.level(one) != OFF), *CAPABILITIES]
    choices, always = _choices(workspace, agent, staged, shown)
    saved = set(map(handle_of, staged.saved.sources()))
    rows = [
        ShownRow(
            target,
            staged.level(target),
            level_in(staged.saved, target),
            choices[target.key],
            [_shown(one, saved) for one in sources_in(access, target)],
            target.kind != "connection" or is_connected(workspace, target),
            (row_in(access, target).tools or ()) if target.server else (),
        )
        for target in shown
    ]
    offers = [(one, is_connected(workspace, one)) for one in possible if one not in shown]
    return Listing(rows, offers, always, len(access.sources()), has_model(workspace, agent))


def _choices(
    workspace: Workspace, agent: Agent, staged: Staged, shown: Sequence[Target]
) -> tuple[dict[str, list[Choice]], list[ShownTool]]:
    """Builds the whole list once with every row at its first level, then its second, and so on."""
    choices: dict[str, list[Choice]] = {target.key: [] for target in shown}
    always: list[ShownTool] = []
    for rank in range(max(len(target.levels) for target in shown)):
        ranked = {one: one.levels[rank] for one in shown if rank < len(one.levels)}
        levels = {one.key: level.value for one, level in ranked.items() if not one.server}
        access = replace(staged, levels=staged.levels | levels).access()
        tools = tools_without_servers(workspace, replace(agent, access=access))
        if not rank:
            ranked[PAGES] = Level("read", "Read", PAGES.about)
            always = [ShownTool.of(tool) for tool in tools if tool.row == LIBRARY_ROW]
        for target, level in ranked.items():
            if level.value == AS_LISTED != level_in(staged.saved, target):
                continue
            own = [ShownTool.of(tool) for tool in tools if tool.row == target.row]
            warnings = access.shell.warnings() if access.shell and target.row == "shell" else []
            choices[target.key].append(Choice(level, own, warnings))
    return choices, [*always, ShownTool(COMPLETE_TASK.name, COMPLETE_TASK.risk, "End the work")]


def _shown(source: Source, saved: set[str]) -> ShownScope:
    if isinstance(source, McpSource):
        address = source.scope.tool  # an argument may be a secret
    elif isinstance(source, NotionSource):
        address = source.label
    else:
        address = without_keys(source.address)
    label = without_keys(source.scope.label or "")
    options = sorted(source.scope.model_dump(exclude_defaults=True).keys() - _ADDRESS_KEYS)
    handle = handle_of(source)
    return ShownScope(handle, address, label * (label != address), options, handle not in saved)
