"""lookout.yaml: what holds for a whole workspace."""

from typing import Annotated

from pydantic import AfterValidator, Field

from ..connectors.connections import Connections
from ..connectors.web.addresses import complete_url
from ..core import limits
from ..core.secrets import SecretName
from .groups import Group, Groups
from .model.choice import ModelKey, SkillModel
from .retention import Periods, Retention
from .schedule import Cron, Timezone
from .skills.definition import SkillSettings


def _heartbeat(written: str | SecretName) -> str | SecretName:
    try:
        return complete_url(written) if isinstance(written, str) else written
    except ValueError:  # which would repeat a secret
        raise ValueError("`heartbeat` takes one http(s) URL, or `{env: NAME}`") from None


class Settings(Connections):
    timezone: Timezone | None = None  # None: the machine's
    model: ModelKey | None = None
    max_run_seconds: float = Field(
        default=limits.RUN_SECONDS, ge=limits.RUN_SHORTEST_DEADLINE_SECONDS, allow_inf_nan=False
    )
    heartbeat: Annotated[str | SecretName, AfterValidator(_heartbeat)] | None = Field(
        default=None, repr=False
    )
    skill_sync: Cron | None = None  # None: only on `lookout skills sync`
    skill_models: tuple[SkillModel, ...] = ()  # that a skill may name
    groups: Groups = Field(default_factory=dict[str, Group])
    retention: Retention = Field(default_factory=Periods)
    skills: tuple[str, ...] = ()  # that every agent has
    skill_settings: dict[str, SkillSettings | None] = Field(
        default_factory=dict[str, SkillSettings | None]
    )
