"""agent.yaml, and the agent that it defines."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from pydantic import Field, ValidationError, field_validator

from ..connectors.source import Source
from ..core import limits
from ..core.definition import Definition
from ..core.secrets import SecretName
from ..memory.kind import Kind
from .access import Access
from .approvals.policy import Switches
from .dreams.definition import Dreaming
from .groups import Queue, Targets
from .model.choice import ModelKey, SkillModel
from .queues import DEFAULT_QUEUE
from .retention import Periods, Retention
from .schedule import Cron, Timezone, next_runs


class Reporting(Definition):
    when: Literal["changed", "always"] = "changed"
    always: tuple[Kind, ...] = ()  # kinds of change that a model may not judge unimportant
    deliver: Targets = ()


class AgentDefinition(Definition):
    brief: str
    schedule: Cron | None = None  # None: runs only when asked
    timezone: Timezone | None = None  # None: the workspace's
    paused: bool = False
    queue: Queue = DEFAULT_QUEUE
    groups: tuple[str, ...] = ()
    skills: tuple[str, ...] = ()
    secrets: tuple[str, ...] = ()
    access: Access = Field(default_factory=Access)
    report: Reporting = Field(default_factory=Reporting)
    approvals: Switches = Field(default_factory=Switches)
    model: ModelKey | None = None  # None: the workspace's
    skill_models: tuple[SkillModel, ...] = ()  # that a skill may name
    dreams: Dreaming = Field(default_factory=Dreaming)
    retention: Retention = Field(default_factory=Periods)

    @field_validator("brief")
    @classmethod
    def _says_something(cls, brief: str) -> str:
        if not brief.strip():
            raise ValueError("`brief` is empty; say what you want to hear about")
        return brief.strip()

    @field_validator("secrets")
    @classmethod
    def _are_names(cls, names: tuple[str, ...]) -> tuple[str, ...]:
        if len(names) > limits.SECRETS_PER_AGENT:
            raise ValueError(f"an agent lists at most {limits.SECRETS_PER_AGENT} secrets")
        try:
            return tuple(dict.fromkeys(SecretName(env=name).env for name in names))
        except ValidationError:
            raise ValueError(
                "`secrets` lists names, such as ACME_TOKEN; put each value in .env"
            ) from None


@dataclass(frozen=True)
class Agent:
    """A definition with its name, and with what it leaves to the workspace filled in."""

    name: str
    brief: str
    schedule: str | None
    timezone: str
    paused: bool
    access: Access
    report: Reporting
    groups: tuple[str, ...] = ()
    approvals: Switches = field(default_factory=Switches)
    model: ModelKey | None = None
    dreams: Dreaming = field(default_factory=Dreaming)
    skills: tuple[str, ...] = ()  # its own; `Library.assigned` adds the shared ones
    skill_models: tuple[SkillModel, ...] = ()
    secrets: tuple[str, ...] = ()  # the names that its tools may have filled in
    retention: Periods = field(default_factory=Periods)  # its own; see `in_force`
    queue: str = DEFAULT_QUEUE

    def sources(self) -> list[Source]:
        return self.access.sources()

    def next_runs(self, after: datetime, count: int) -> list[datetime]:
        """In the agent's timezone. Empty if it is paused or has no schedule."""
        if self.paused or self.schedule is None:
            return []
        return next_runs(self.schedule, self.timezone, after, count)
