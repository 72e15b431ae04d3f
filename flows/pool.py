"""One queue of the work pool, as the worker sees it through Prefect's API."""

from collections.abc import Collection
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import Any
from uuid import UUID, uuid4, uuid5

from prefect import Flow
from prefect.client.orchestration import PrefectClient
from prefect.client.schemas.actions import WorkPoolCreate
from prefect.client.schemas.filters import (
    FlowRunFilter,
    FlowRunFilterEndTime,
    FlowRunFilterId,
    FlowRunFilterState,
    FlowRunFilterStateType,
    TaskRunFilter,
    TaskRunFilterState,
    TaskRunFilterStateType,
    WorkPoolFilter,
    WorkPoolFilterName,
    WorkQueueFilter,
    WorkQueueFilterName,
)
from prefect.client.schemas.objects import TERMINAL_STATES, FlowRun, State, StateType, TaskRun
from prefect.exceptions import ObjectAlreadyExists, ObjectNotFound
from prefect.states import Completed, Crashed, Pending, Scheduled

from ..agents.queues import DEFAULT_QUEUE
from .backlog import due_at
from .finding import PAGE, find

POOL = "lookout"
HEARTBEAT_SECONDS = 30

_UNFINISHED = (StateType.PENDING, StateType.RUNNING, StateType.CANCELLING)
_TASK_NEWS_DELAY = timedelta(seconds=30)  # a task's states reach the server as batched events


def _in_state(*types: StateType) -> FlowRunFilterState:
    return FlowRunFilterState(type=FlowRunFilterStateType(any_=list(types)))


class Pool:
    def __init__(self, client: PrefectClient, queue: str = DEFAULT_QUEUE) -> None:
        self._client = client
        self._queue = queue
        self._claimant = uuid4()

    async def create(self) -> None:
        try:
            await self._client.read_work_pool(POOL)
        except ObjectNotFound:
            # Of type `process`, so that a stock worker can serve it too.
            with suppress(ObjectAlreadyExists):  # another machine was quicker
                await self._client.create_work_pool(WorkPoolCreate(name=POOL, type="process"))
        try:
            await self._client.read_work_queue_by_name(self._queue, POOL)
        except ObjectNotFound:
            await self._client.create_work_queue(self._queue, work_pool_name=POOL)

    async def heartbeat(self) -> None:
        await self._client.send_worker_heartbeat(POOL, f"lookout-{self._queue}", HEARTBEAT_SECONDS)

    async def create_run(
        self, flow: Flow[..., Any], name: str, parameters: dict[str, Any]
    ) -> FlowRun:
        """A run that is due now, of a flow that has no deployment."""
        return await self._client.create_flow_run(
            flow,
            name,
            parameters,
            state=Scheduled(),
            work_pool_name=POOL,
            work_queue_name=self._queue,
        )

    async def due(self) -> list[FlowRun]:
        """Every run that is due, oldest first: one agent's long queue must not hide the rest."""
        runs: dict[UUID, FlowRun] = {}
        window = {"scheduled_before": datetime.now(UTC).isoformat()}
        while True:
            response = await self._client.request(
                "POST",
                "/work_pools/{name}/get_scheduled_flow_runs",
                path_params={"name": POOL},
                json={**window, "limit": PAGE, "work_queue_names": [self._queue]},
            )
            page = [FlowRun.model_validate(entry["flow_run"]) for entry in response.json()]
            runs.update({run.id: run for run in page})
            if len(page) < PAGE:
                return sorted(runs.values(), key=due_at)
            # Runs due at one instant may straddle pages. If they fill one, the rest come next time.
            times = sorted(map(due_at, page))
            after = max(times[-1], times[0] + timedelta(microseconds=1))
            window["scheduled_after"] = after.isoformat()

    async def claim(self, flow_run: FlowRun) -> bool:
        """False if the run was cancelled, deleted or taken since it was listed."""
        try:
            answer = await self._client.set_flow_run_state(
                flow_run.id, Pending(), transition_id=self._mark(flow_run.id)
            )
        except ObjectNotFound:
            return False
        # A claim whose answer was lost is sent again, and then refused, though it stands.
        if not self._is_own_claim(flow_run.id, answer.state):
            return False
        flow_run.state = answer.state
        return True

    async def claimed(self, run_id: UUID) -> FlowRun | None:
        """The run, if a claim that got no answer was stored all the same."""
        with suppress(ObjectNotFound):
            flow_run = await self._client.read_flow_run(run_id)
            if self._is_own_claim(run_id, flow_run.state):
                return flow_run
        return None

    def _mark(self, run_id: UUID) -> UUID:
        return uuid5(self._claimant, str(run_id))

    def _is_own_claim(self, run_id: UUID, state: State[Any] | None) -> bool:
        if state is None or not state.is_pending():
            return False
        return state.state_details.transition_id == self._mark(run_id)

    async def end(self, run_id: UUID, state: State[Any]) -> None:
        with suppress(ObjectNotFound):
            await self._client.set_flow_run_state(run_id, state, force=True)

    async def cancelled_among(self, run_ids: Collection[UUID]) -> list[UUID]:
        wanted = FlowRunFilter(
            id=FlowRunFilterId(any_=list(run_ids)),
            state=_in_state(StateType.CANCELLING, StateType.CANCELLED),
        )
        return [
            UUID(run["id"])
            for run in await find(self._client, "/flow_runs/filter", flow_runs=wanted)
        ]

    async def crash_orphans(self) -> None:
        """End the runs that a killed service left behind. Call it before starting any."""
        for run in await self._read_all(FlowRunFilter(state=_in_state(*_UNFINISHED))):
            if run.infrastructure_pid is None:  # a stock worker's run has a process of its own
                await self.end(run.id, Crashed(message="Lookout was killed during this run."))

    async def end_stray_tasks(self) -> None:
        """A kill on either side loses the events that say how a task ended."""
        state = TaskRunFilterState(type=TaskRunFilterStateType(any_=list(_UNFINISHED)))
        unfinished = TaskRunFilter(state=state)
        tasks = TaskRun.model_validate_list(
            await find(self._client, "/task_runs/filter", task_runs=unfinished)
        )
        if not (parents := [task.flow_run_id for task in tasks if task.flow_run_id]):
            return
        heard_by = datetime.now(UTC) - _TASK_NEWS_DELAY
        long_ended = FlowRunFilter(
            id=FlowRunFilterId(any_=parents),
            state=_in_state(*TERMINAL_STATES),
            end_time=FlowRunFilterEndTime.model_validate({"before_": heard_by}),
        )
        runs = {run.id: run for run in await self._read_all(long_ended)}
        for task in tasks:
            if task.flow_run_id and (run := runs.get(task.flow_run_id)):
                ending = Completed if run.state_type == StateType.COMPLETED else Crashed
                message = "Its own ending was lost, so this is taken from its run."
                await self._client.set_task_run_state(task.id, ending(message=message), force=True)

    async def _read_all(self, wanted: FlowRunFilter) -> list[FlowRun]:
        pool = WorkPoolFilter(name=WorkPoolFilterName(any_=[POOL]))
        queue = WorkQueueFilter(name=WorkQueueFilterName(any_=[self._queue]))
        found = await find(
            self._client,
            "/flow_runs/filter",
            flow_runs=wanted,
            work_pools=pool,
            work_pool_queues=queue,
        )
        return FlowRun.model_validate_list(found)
