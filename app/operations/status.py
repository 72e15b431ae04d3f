"""How each agent stands."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from typing import Any
from zoneinfo import ZoneInfo

from ...agents.definition import Agent
from ...agents.results import delivery_as_json, run_as_json
from ...agents.schedule import next_runs
from ...agents.workspace import DATA_FOLDER, Workspace
from ...core.disk import full_disk
from ...core.errors import LookoutError
from ...memory.outbox import Delivery
from ...memory.runs import RunRecord
from ...memory.sources import SourceState
from .board import Board, GroupStanding
from .standing import Standing, State
from .troubles import Trouble, agent_troubles, group_troubles


@dataclass(frozen=True)
class AgentStatus:
    name: str
    state: State
    schedule: str | None = None
    next_run: datetime | None = None
    sources: Sequence[str] = ()
    last_run: RunRecord | None = None
    failing: Sequence[SourceState] = ()
    problem: str | None = None
    undelivered: Sequence[Delivery] = ()
    proposals_waiting: int = 0
    queue: str | None = None

    def as_json(self) -> dict[str, Any]:
        failing = [
            {"source": state.address, "error": state.error, "since": _iso(state.failing_since)}
            for state in self.failing
        ]
        last_run = self.last_run and run_as_json(self.last_run)
        described = {"next_run": _iso(self.next_run), "last_run": last_run, "failing": failing}
        return vars(self) | described | _undelivered_as_json(self)


class GroupStatus(GroupStanding):
    def as_json(self) -> dict[str, Any]:
        return vars(self) | _undelivered_as_json(self)


def _undelivered_as_json(status: AgentStatus | GroupStatus) -> dict[str, Any]:
    return {"undelivered": [delivery_as_json(row) for row in status.undelivered]}


def _iso(moment: datetime | None) -> str | None:
    return moment and moment.isoformat()


def overview(workspace: Workspace, now: datetime, board: Board | None = None) -> dict[str, Any]:
    """All that `status` shows, as JSON, so that the warm service can answer for it."""
    agents, groups = statuses(workspace, now, board)
    try:
        zone = ZoneInfo(workspace.timezone())
    except LookoutError:  # each agent tells of it
        zone = ZoneInfo("UTC")
    troubles = [trouble for agent in agents for trouble in agent_troubles(agent, zone)]
    troubles += [trouble for group in groups for trouble in group_troubles(group)]
    if full := full_disk(workspace.root / DATA_FOLDER):
        troubles.append(Trouble("problem", full))
    return {
        "timezone": zone.key,
        "agents": [agent.as_json() for agent in agents],
        "groups": [group.as_json() for group in groups],
        "troubles": [vars(trouble) for trouble in troubles],
    }


def statuses(
    workspace: Workspace, now: datetime, board: Board | None = None
) -> tuple[list[AgentStatus], list[GroupStatus]]:
    view = (board or Board(workspace)).sweep()
    agents = [_status_of(standing, now) for standing in view.agents.values()]
    return agents, [GroupStatus(**vars(group)) for group in view.groups]


def next_run(agent: Agent | None, now: datetime) -> datetime | None:
    if agent is None or agent.paused or agent.schedule is None:
        return None
    return _next_time(agent.schedule, agent.timezone, now)


@lru_cache(maxsize=64)
def _next_time(cron: str, timezone: str, now: datetime) -> datetime:
    """Most agents share a few schedules."""
    return next_runs(cron, timezone, now, 1)[0]


def _status_of(standing: Standing, now: datetime) -> AgentStatus:
    return AgentStatus(
        standing.name,
        standing.state,
        standing.agent and standing.agent.schedule,
        next_run(standing.agent, now),
        standing.defined.sources,
        standing.last_run,
        standing.failing,
        standing.problem,
        standing.undelivered,
        standing.stored.proposals,
        standing.agent and standing.agent.queue,
    )
