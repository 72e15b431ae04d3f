"""Lookout's flows, and the deployments that a workspace's files ask for."""

import hashlib
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from prefect import Flow

from ..agents.definition import Agent
from ..agents.markdown import escape
from ..agents.queues import DEFAULT_QUEUE
from ..agents.routing import Owner, agent_targets, check_group, load_agents
from ..agents.workspace import Workspace
from ..connectors.embedding_connection import chosen
from ..connectors.targets import Target
from ..core.errors import LookoutError
from .ask import ask_agent
from .deliver import deliver
from .dream import dream_agent
from .insights import refresh_insights
from .rollup import write_rollups
from .run import run_agent
from .sync import sync_skills

# The worker runs these and no others. A new flow joins here, and in `plans` if it has a schedule.
FLOWS: list[Flow[..., Any]] = [
    run_agent,
    ask_agent,
    deliver,
    write_rollups,
    dream_agent,
    refresh_insights,
    sync_skills,
]
_INSIGHTS_CRON = "30 */6 * * *"


@dataclass(frozen=True)
class Plan:
    """One deployment, as it should be."""

    flow: Flow[..., Any] = field(repr=False)
    name: str
    parameters: dict[str, Any]
    description: str
    cron: str | None = None
    timezone: str | None = None
    paused: bool = False
    problem: str | None = None  # the definition is wrong, so the last good schedule stays
    queue: str | None = DEFAULT_QUEUE  # None: the definition does not tell

    @property
    def owner(self) -> Owner | None:
        agent, group = self.parameters.get("agent"), self.parameters.get("group")
        return Owner.of(agent, group) if agent or group else None

    @property
    def version(self) -> str:
        what = repr((self, self.flow.parameters.model_dump_for_openapi()))
        return hashlib.sha256(what.encode()).hexdigest()[:12]


def run_plan(workspace: Workspace, name: str) -> Plan:
    parameters = {"agent": name}
    try:
        agent = workspace.agent(name)
        agent_targets(workspace, agent, workspace.settings())
    except (LookoutError, OSError) as error:
        description = f"This agent's definition is wrong. {escape(str(error))}"
        accepted_name = re.sub(r"[/%&<>]", "-", name)  # what is wrong may be the name
        return Plan(
            run_agent, accepted_name, parameters, description, problem=str(error), queue=None
        )
    timing = (agent.schedule, agent.timezone, agent.paused)
    return Plan(run_agent, name, parameters, escape(agent.brief), *timing, queue=agent.queue)


def plans(workspace: Workspace, queue: str = DEFAULT_QUEUE) -> list[Plan]:
    """Those of one queue, and those that may be."""
    runs = [run_plan(workspace, name) for name in workspace.agent_names()]
    agents = load_agents(workspace)
    here = [agent for agent in agents.values() if agent and agent.queue == queue]
    rollups = [
        plan
        for agent in here
        for plan in _rollup_plans(
            Owner("agent", agent.name), agent.report.deliver, agent.timezone, paused=agent.paused
        )
    ]
    # Each folder has its own insights and its own copy of the skills.
    suffix = "" if queue == DEFAULT_QUEUE else f" on {queue}"
    chores = [
        replace(plan, name=plan.name + suffix)
        for plan in (*_insights_plans(workspace, here), *_skill_sync_plans(workspace))
    ]
    groups = _group_plans(workspace, list(agents.values()), queue)
    others = (*rollups, *_dream_plans(here), *chores, *groups)
    return [
        *(plan for plan in runs if plan.queue in (queue, None)),
        *(replace(plan, queue=queue) for plan in others),
    ]


def _dream_plans(agents: Iterable[Agent | None]) -> Iterator[Plan]:
    for agent in agents:
        if agent and agent.dreams.schedule:
            timing = (agent.dreams.schedule, agent.timezone, agent.paused)
            description = "Looks back over this agent's evidence, and remembers what lasts."
            yield Plan(dream_agent, agent.name, {"agent": agent.name}, description, *timing)


def _insights_plans(workspace: Workspace, agents: Iterable[Agent | None]) -> Iterator[Plan]:
    rows = [agent.access.slack for agent in agents if agent and agent.access.slack]
    try:
        is_wanted = any(row.level == "capture" for row in rows)
        if not (is_wanted and chosen(workspace.settings().embeddings)):
            return
        timezone = workspace.timezone()
    except (LookoutError, OSError):  # each agent's plan tells of it
        return
    description = "Finds the themes that recur in captured messages."
    yield Plan(refresh_insights, "insights", {}, description, _INSIGHTS_CRON, timezone)


def _skill_sync_plans(workspace: Workspace) -> Iterator[Plan]:
    try:
        cron, timezone = workspace.settings().skill_sync, workspace.timezone()
    except (LookoutError, OSError):  # each agent's plan tells of it
        return
    if cron:
        description = "Updates the imported skills that follow a branch."
        yield Plan(sync_skills, "skill-sync", {}, description, cron, timezone)


def _group_plans(
    workspace: Workspace, agents: Sequence[Agent | None], queue: str
) -> Iterator[Plan]:
    try:
        settings, timezone = workspace.settings(), workspace.timezone()
    except (LookoutError, OSError):  # each agent's plan tells of it
        return
    for name, group in settings.groups.items():
        if group.queue != queue:
            continue
        found = list(_rollup_plans(Owner("group", name), group.deliver, timezone))
        try:
            check_group(workspace, name, settings, agents)
        except LookoutError as error:
            found = [replace(plan, problem=str(error)) for plan in found]
        yield from found


def _rollup_plans(
    owner: Owner, targets: Sequence[Target], timezone: str, *, paused: bool = False
) -> Iterator[Plan]:
    for cron in dict.fromkeys(target.schedule for target in targets if target.schedule):
        names = [one.name for t in targets if t.schedule == cron for one in t.destinations()]
        name = f"{owner} at {cron.replace('/', '÷')}"  # Prefect allows no slash in a name
        parameters = {"schedule": cron, **owner.as_parameters()}
        description = escape(f"A roll-up for {', '.join(names)}")
        yield Plan(write_rollups, name, parameters, description, cron, timezone, paused)
