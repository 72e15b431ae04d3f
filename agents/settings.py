"""lookout.yaml: what holds for a whole workspace."""

from pydantic import Field

from ..connectors.connections import Connections
from ..connectors.targets import Webhook
from ..core import limits
from .groups import Group, Groups
from .model.choice import ModelKey, SkillModel
from .retention import Periods, Retention
from .schedule import Cron, Timezone
from .skills.definition import SkillSettings


class Settings(Connections):
    timezone: Timezone | None = None  # None: the machine's
    model: ModelKey | None = None
    max_run_seconds: float = Field(
        default=limits.RUN_SECONDS, ge=limits.RUN_SHORTEST_DEADLINE_SECONDS, allow_inf_nan=False
    )
    heartbeat: Webhook | None = Field(default=None, repr=False)
    skill_sync: Cron | None = None  # None: only on `lookout skills sync`
    skill_models: tuple[SkillModel, ...] = ()  # that a skill may name
    groups: Groups = Field(default_factory=dict[str, Group])
    retention: Retention = Field(default_factory=Periods)
    skills: tuple[str, ...] = ()  # that every agent has
    skill_settings: dict[str, SkillSettings | None] = Field(
        default_factory=dict[str, SkillSettings | None]
    )
