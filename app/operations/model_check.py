"""The doctor's look at each model's settings. It asks no model anything, so it costs nothing."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from urllib.parse import urlsplit

from ...agents.definition import Agent
from ...agents.model.choice import ModelChoice, chosen_model, skill_models
from ...agents.model.profile import read_profile
from ...agents.workspace import Workspace
from ...core.errors import DefinitionError, MissingSecretError
from ...memory.spending import Spending
from .doctor import Finding

_THIS_MACHINE = ("localhost", "127.0.0.1", "::1")


def examine_models(workspace: Workspace, agents: Sequence[Agent]) -> Iterator[Finding]:
    settings = workspace.settings()
    shared = settings.model
    if choice := chosen_model(None, shared):
        yield from _examine(workspace, choice, "the workspace", Spending(workspace.data_dir))
    for agent in agents:
        if own := chosen_model(agent.model, None):
            spending = Spending(workspace.agent_data_dir(agent.name))
            yield from _examine(workspace, own, agent.name, spending)
        usual = chosen_model(agent.model, shared)
        others = [chosen_model(agent.dreams.model, None)]
        others += skill_models(agent, settings) if usual else []
        for other in others:
            if other and other != usual:
                yield from _missing_key(workspace, other, agent.name)
        if usual:
            try:
                read_profile(workspace.agent_dir(agent.name))
            except DefinitionError as error:
                yield Finding("problem", f"{agent.name}: {error}")


def _missing_key(workspace: Workspace, choice: ModelChoice, whose: str) -> list[Finding]:
    try:
        choice.api_key(workspace.secrets())
    except MissingSecretError as error:
        return [Finding("problem", f"{whose} cannot use {choice.name}: {error}")]
    return []


def _examine(
    workspace: Workspace, choice: ModelChoice, whose: str, spending: Spending
) -> Iterator[Finding]:
    if missing := _missing_key(workspace, choice, whose):
        yield from missing
        return
    key, address = choice.api_key(workspace.secrets()), urlsplit(choice.url)
    spent = spending.in_month_of(datetime.now(UTC))
    told = f"{whose} uses {choice.name} at {address.hostname}, {spent:,} tokens this month"
    if choice.monthly_tokens and spent >= choice.monthly_tokens:
        yield Finding("warning", f"{told}, which is all its budget", "raise `monthly_tokens`")
    else:
        yield Finding("ok", told)
    if key and address.scheme == "http" and address.hostname not in _THIS_MACHINE:
        yield Finding("warning", f"the key of {choice.name} travels unencrypted", "use https")
