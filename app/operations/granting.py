"""What an agent's access list grants: `tools`, and the part of `check` that concerns it."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime

from ...agents.access import Access
from ...agents.definition import Agent
from ...agents.goals import read_goals
from ...agents.history import store_of
from ...agents.model.choice import chosen_model, skill_models
from ...agents.skills.library import Library
from ...agents.skills.loading import ROW as LIBRARY_ROW
from ...agents.skills.loading import Loadout, Shelf
from ...agents.skills.needs import unmet_needs
from ...agents.workspace import Workspace
from ...connectors.shared import Shared
from ...connectors.tool import Bench, Risk, Tool
from ...connectors.web.search import KEYS
from ...core import limits
from .mcp_check import open_servers
from .shell_check import shell_warnings

_REACHES = {"slack": ("channels", "channel"), "notion": ("pages", "page and database")}


@dataclass(frozen=True)
class Handed:
    name: str
    row: str
    risk: Risk


COMPLETE_TASK = Handed("complete_task", "always", "low")


@dataclass(frozen=True)
class Granted:
    levels: dict[str, str]  # of every row, those that are off too
    tools: Sequence[Handed]
    warnings: Sequence[str]
    others: Sequence[Handed] = ()  # not in the first request; loading a skill may bring them
    rule_names: frozenset[str] = frozenset()  # what trust.json may call any of them


def granted(workspace: Workspace, name: str) -> Granted:
    """The tools are built as a run builds them, and none is called."""
    agent = workspace.agent(name)
    shelf, of_servers = asyncio.run(opened_shelf(workspace, agent))
    loadout = _first_loadout(shelf)
    tools = [Handed(tool.name, tool.row, tool.risk) for tool in loadout.tools.values()]
    possible = (*shelf.granted, *shelf.skill_tools())
    names = frozenset(name for tool in possible for name in tool.rule_names)
    others = [
        Handed(tool.name, tool.row, tool.risk)
        for tool in possible
        if tool.name not in loadout.tools
    ]
    levels = {row: agent.access.level(row) for row in Access.model_fields}
    if loadout.parts:
        levels[LIBRARY_ROW] = "assigned"
    warnings = [*access_warnings(workspace, agent, shelf), *of_servers]
    if not has_model(workspace, agent):
        warnings.append("it has no model to hand these to; set `model` in lookout.yaml")
    return Granted(levels, [*tools, COMPLETE_TASK], warnings, others, names)


def tools_without_servers(workspace: Workspace, agent: Agent) -> list[Tool]:
    """As in `granted`, for a definition that need not be saved. No MCP server is started."""
    shelf = Shelf.of(workspace, agent, _bench(workspace, agent))
    return list(_first_loadout(shelf).tools.values())


def tools_of_servers(workspace: Workspace, agent: Agent) -> tuple[list[Tool], list[str]]:
    """With what to warn of."""
    shelf, warnings = asyncio.run(opened_shelf(workspace, agent))
    return [tool for tool in _first_loadout(shelf).tools.values() if tool.row == "mcp"], warnings


def _first_loadout(shelf: Shelf) -> Loadout:
    loadout = Loadout(shelf)
    loadout.refresh()
    return loadout


def has_model(workspace: Workspace, agent: Agent) -> bool:
    return chosen_model(agent.model, workspace.settings().model) is not None


def access_warnings(workspace: Workspace, agent: Agent, shelf: Shelf) -> list[str]:
    """Raises `DefinitionError` if the agent reads goals and goals.yaml is wrong."""
    warnings = [
        f"`{row}` has no `{_REACHES[row][0]}` key, so its tools reach every {_REACHES[row][1]} "
        f"that the token can see, for at most {limits.SCOPES_PER_AGENT} sources a run together "
        "with those listed; add the key to narrow it"
        for row in agent.access.unscoped()
    ]
    search = workspace.settings().search
    key = search and KEYS.get(search.provider)
    if key and agent.access.row("web") and not workspace.secrets().find(key):
        warnings.append(f"web_search will fail, since {key} is not set; add `{key}=...` to .env")
    warnings += shell_warnings(workspace, agent)
    if agent.access.row("goals"):
        read_goals(workspace.root)
    if Library(workspace).assigned(agent):
        models = skill_models(agent, workspace.settings())
        warnings += unmet_needs(shelf, models)
    return warnings


async def opened_shelf(workspace: Workspace, agent: Agent) -> tuple[Shelf, list[str]]:
    """With what to warn of. Its MCP servers are asked for their tools, and then ended."""
    async with Shared() as held:
        bench = replace(_bench(workspace, agent), held=held)
        warnings = await open_servers(agent, bench)
        return Shelf.of(workspace, agent, bench), warnings


def _bench(workspace: Workspace, agent: Agent) -> Bench:
    context, store = workspace.context(Shared(), datetime.now(UTC)), store_of(workspace, agent.name)
    return Bench(workspace.root, agent.name, "", context, store, agent.sources())
