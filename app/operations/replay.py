"""`replay`: what today's rules, or rules on trial, would have reported."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any, TypeVar, cast

from pydantic import BaseModel, TypeAdapter, ValidationError

from ...agents.definition import Agent
from ...agents.replaying.replaying import replay_agent
from ...agents.replaying.results import Replay
from ...agents.workspace import Workspace
from ...connectors.scope import Patterns, Scope
from ...connectors.shared import Shared
from ...connectors.source import SnapshotSource
from ...core.errors import UsageError
from .naming import find_source

Value = TypeVar("Value")


async def replay(
    workspace: Workspace,
    name: str,
    *,
    since: datetime,
    model: bool = False,
    agent: Agent | None = None,
    source: str | None = None,
    ignore: Sequence[str] = (),
    shared: Shared | None = None,
) -> Replay:
    """Sends nothing, and stores nothing but the count of a model's tokens.

    Args:
        agent: A definition that is not saved, in the place of the agent's own.
        source: Only this one, by its id, label or address, or a part of either.
        ignore: Patterns to try, besides those that each source has.
        shared: A running service's, whose child processes are warm.
    """
    agent = replace(agent, name=name) if agent else workspace.agent(name)
    if ignore:
        agent = replace(agent, access=_ignoring(agent.access, _checked(ignore)))
    only = find_source(agent.sources(), name, source) if source else None
    chosen = [only] if only else agent.sources()
    if ignore and not any(isinstance(one, SnapshotSource) for one in chosen):
        raise UsageError("--ignore is for pages, Notion and MCP calls; a channel takes `match`")
    async with Shared() as own:
        context = workspace.context(shared or own, datetime.now(UTC))
        return await replay_agent(workspace, agent, context, since, model=model, only=only)


def _checked(patterns: Sequence[str]) -> tuple[str, ...]:
    try:
        return TypeAdapter[tuple[str, ...]](Patterns).validate_python(patterns)
    except ValidationError as error:
        reason = error.errors()[0]["msg"].removeprefix("Value error, ")
        raise UsageError(f"--ignore: {reason}") from None


def _ignoring(value: Value, patterns: Sequence[str]) -> Value:
    """A copy of any part of an access list, with the patterns added to each scope in it."""
    if isinstance(value, Scope) and (own := getattr(value, "ignore", None)) is not None:
        return value.model_copy(update={"ignore": (*own, *patterns)})
    if isinstance(value, BaseModel):
        return value.model_copy(update={name: _ignoring(part, patterns) for name, part in value})
    if isinstance(value, tuple):
        return cast(Value, tuple(_ignoring(one, patterns) for one in cast(tuple[Any], value)))
    if isinstance(value, dict):
        parts = cast(dict[str, Any], value).items()
        return cast(Value, {name: _ignoring(one, patterns) for name, one in parts})
    return value
