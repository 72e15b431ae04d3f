"""Keeps one queue's deployments as the workspace's files say they should be."""

import asyncio
import logging
from collections.abc import Callable, Mapping
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any
from uuid import UUID

from prefect import Flow
from prefect.client.orchestration import PrefectClient
from prefect.client.schemas.actions import DeploymentScheduleCreate
from prefect.client.schemas.filters import FlowFilter, FlowFilterId
from prefect.client.schemas.objects import FlowRun, State
from prefect.client.schemas.responses import DeploymentResponse
from prefect.client.schemas.schedules import CronSchedule
from prefect.exceptions import ObjectNotFound
from prefect.logging.loggers import flow_run_logger
from prefect.states import Failed

from ..agents.schedule import firing_zone
from .finding import find
from .holders import Holders
from .plans import Plan
from .pool import POOL

logger = logging.getLogger(__name__)


class Deployments:
    def __init__(
        self,
        client: PrefectClient,
        flows: Mapping[UUID, Flow[..., Any]],
        on_broken: Callable[[FlowRun, State[Any]], None],
        holders: Holders,
    ) -> None:
        self._client = client
        self._holders = holders
        self._flow_ids = {flow.name: flow_id for flow_id, flow in flows.items()}
        self._on_broken = on_broken
        self._changing = asyncio.Lock()

    async def match(self, plans: list[Plan]) -> bool:
        """Create, change and delete until these are the only ones. False if one was refused."""
        await self._holders.reconcile({plan.owner for plan in plans if plan.owner})
        async with self._changing:
            existing = await self._read_all()
        matched = True
        for plan in plans:
            current = existing.pop((self._flow_ids[plan.flow.name], plan.name), None)
            if not (current and self._is_own(current) and current.version == plan.version):
                try:
                    if await self._is_anothers(plan, current):
                        matched = False  # its worker may yet let go of it
                    else:
                        await self._ensure(plan)
                except Exception:
                    logger.exception("Could not deploy %s", plan.name)
                    matched = False
        for unwanted in existing.values():
            if self._is_own(unwanted):
                with suppress(ObjectNotFound):
                    # Its new holder may have taken it since the list was read.
                    if self._is_own(await self._client.read_deployment(unwanted.id)):
                        await self._client.delete_deployment(unwanted.id)
        return matched

    def _is_own(self, deployment: DeploymentResponse) -> bool:
        place = (deployment.work_pool_name, deployment.work_queue_name)
        return place == (POOL, self._holders.queue)

    async def _is_anothers(self, plan: Plan, current: DeploymentResponse | None) -> bool:
        """While two machines' files disagree, the one that has the data keeps the deployment."""
        if current and self._is_own(current):
            return False
        if current and plan.queue is None:
            return True
        if plan.owner and (current or plan.queue is None):
            return await self._holders.is_elsewhere(plan.owner)
        return False

    async def create_run(self, plan: Plan, **parameters: Any) -> FlowRun:
        """A run that is due now, even of an agent whose file was written a moment ago."""
        if plan.owner:
            await self._holders.require(plan.owner)
        return await self._client.create_flow_run_from_deployment(
            await self._ensure(plan), name=plan.name, parameters=parameters
        )

    async def _read_all(self) -> dict[tuple[UUID, str], DeploymentResponse]:
        ours = FlowFilter(id=FlowFilterId(any_=list(self._flow_ids.values())))
        found = await find(self._client, "/deployments/filter", flows=ours)
        return {
            (one.flow_id, one.name): one for one in DeploymentResponse.model_validate_list(found)
        }

    async def _ensure(self, plan: Plan) -> UUID:
        async with self._changing:
            current = None
            with suppress(ObjectNotFound):
                full_name = f"{plan.flow.name}/{plan.name}"
                current = await self._client.read_deployment_by_name(full_name)
            if current and self._is_own(current) and current.version == plan.version:
                return current.id
            deployment_id = await self._write(plan, current)
            if plan.problem:
                await self._record_failed_run(deployment_id, plan.name, plan.problem)
            return deployment_id

    async def _write(self, plan: Plan, current: DeploymentResponse | None) -> UUID:
        if plan.problem and current:
            schedules, paused = [each.schedule for each in current.schedules], current.paused
        else:
            zone = plan.cron and plan.timezone and firing_zone(plan.cron, plan.timezone)
            schedules = [CronSchedule(cron=plan.cron, timezone=zone)] if plan.cron else []
            paused = plan.paused
        began = datetime.now(UTC)
        deployment_id = await self._client.create_deployment(
            self._flow_ids[plan.flow.name],
            plan.name,
            version=plan.version,
            description=plan.description,
            parameters=plan.parameters,
            parameter_openapi_schema=plan.flow.parameters.model_dump_for_openapi(),
            schedules=[DeploymentScheduleCreate(schedule=each, active=True) for each in schedules],
            paused=paused,
            work_pool_name=POOL,
            work_queue_name=self._holders.queue,
            entrypoint=f"{plan.flow.fn.__module__}.{plan.flow.fn.__name__}",
        )
        if schedules and not paused:
            # Writing dropped the coming runs: a slot before the scheduler's turn would be lost.
            await self._client.request(
                "POST",
                "/deployments/{id}/schedule",
                path_params={"id": deployment_id},
                json={"start_time": began.isoformat()},
            )
        return deployment_id

    async def _record_failed_run(self, deployment_id: UUID, name: str, problem: str) -> None:
        state: State[Any] = Failed(message=problem)
        flow_run = await self._client.create_flow_run_from_deployment(
            deployment_id, name=name, state=state
        )
        flow_run_logger(flow_run).error("%s", problem)
        self._on_broken(flow_run, state)
