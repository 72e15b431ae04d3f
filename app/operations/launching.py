"""Starts a run in the warm service, and keeps how far it has come for whoever asks later."""

import asyncio
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from ...core.disk import full_disk
from ...core.errors import DefinitionError, StoreError

if TYPE_CHECKING:
    from prefect.client.schemas.objects import FlowRun

    from ...flows.runtime import Runtime


async def create_run(runtime: "Runtime", name: str, *, force: bool = False) -> "FlowRun":
    """It is due now. Hand it to the worker, or it waits for the next poll."""
    from ...flows.plans import run_plan

    if full := full_disk(runtime.host.workspace.data_dir):
        raise StoreError(full)  # Prefect would only answer 500
    plan = await asyncio.to_thread(run_plan, runtime.host.workspace, name)
    if plan.problem:
        raise DefinitionError(plan.problem)
    return await runtime.deployments.create_run(plan, force=force)


@dataclass
class Launch:
    run: str
    is_waiting: bool = False  # behind another run of the same agent
    sources: tuple[dict[str, Any], ...] = ()  # those read so far
    step: str = ""
    has_ended: bool = False

    def note(self, event: dict[str, Any]) -> None:
        self.is_waiting = event["event"] == "waiting"
        if event["event"] == "source":
            self.sources += (event,)
        elif event["event"] == "step":
            self.step = event["text"]

    def end(self, _: object) -> None:
        self.has_ended = True


@dataclass(frozen=True)
class Launches:
    """The latest of each agent."""

    latest: dict[str, Launch] = field(default_factory=dict[str, Launch])
    _starting: asyncio.Lock = field(default_factory=asyncio.Lock)

    async def start(self, runtime: "Runtime", name: str) -> Launch:
        """A second press, or a second person, joins the run that is under way."""
        async with self._starting:
            if (launch := self.latest.get(name)) and not launch.has_ended:
                return launch
            flow_run = await create_run(runtime, name)
            self.latest[name] = launch = Launch(str(flow_run.id))
            runtime.worker.submit(flow_run, launch.note).add_done_callback(launch.end)
            return launch
