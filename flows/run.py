"""The run flow: read, compare, stop if nothing is pending, report, settle, deliver."""

import asyncio
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path
from typing import Any
from uuid import uuid5

from prefect import flow, get_run_logger, task
from prefect.cache_policies import NO_CACHE
from prefect.client.schemas.objects import State
from prefect.states import Completed, Failed

from ..agents.history import last_start
from ..agents.results import Report, RunResult, SourceResult
from ..agents.routing import Owner
from ..agents.run import Run
from ..agents.workspace import Workspace
from ..core.errors import LookoutError
from .artifacts import publish
from .deliver import start_delivery
from .hosting import Host, hosted
from .slots import slot_of, this_run
from .states import QUIET, skipped


# Nothing is written to `result_storage`; naming one spares two blocking requests for a default.
@flow(name="run", flow_run_name="{agent}", persist_result=False, result_storage=Path("unused"))
async def run_agent(agent: str, force: bool = False) -> State[Any]:
    """Read an agent's sources, and report what changed. `force` reports even if nothing did."""
    try:
        async with hosted(Owner("agent", agent)) as host:
            slot = slot_of(this_run())
            if slot and (reason := await asyncio.to_thread(_why_skip, host.workspace, agent, slot)):
                return skipped(reason)

            async with prepare_run(host, agent, force=force) as run:
                _log_sources(await run.read_sources())
                report = await write_report(run) if run.has_news else None
                result = await run.settle(report)

            if run.has_deliveries_due:
                await start_delivery(host, Owner("agent", agent))
            if report or result.status == "partial":
                await publish(result)
            return Completed(message=_summary(result))
    except (LookoutError, OSError) as error:
        get_run_logger().error("%s", error)
        return Failed(message=str(error))


@task(name="report", task_run_name="report", cache_policy=NO_CACHE, persist_result=False)
async def write_report(run: Run) -> Report | None:
    return await run.write_report()


def _why_skip(workspace: Workspace, name: str, slot: datetime) -> str | None:
    agent = workspace.agent(name)
    if agent.paused or agent.schedule is None:
        return "the agent no longer runs on a schedule"
    if (started := last_start(workspace, name)) and slot < started:
        return "the agent has run since this slot"
    return None


def prepare_run(host: Host, agent: str, *, force: bool = False) -> Run:
    flow_run, log = this_run(), get_run_logger()

    def on_step(text: str) -> None:
        log.info("%s", text)
        host.progress({"event": "step", "text": text})

    # Retry in Prefect's UI uses a flow run again, and each attempt needs a record of its own.
    run_id = uuid5(flow_run.id, str(flow_run.run_count)) if flow_run.run_count > 1 else flow_run.id
    return Run(
        host.workspace,
        agent,
        str(run_id),
        host.shared,
        force=force,
        trigger="schedule" if slot_of(flow_run) else "manual",
        on_source=lambda source: host.progress({"event": "source", **vars(source)}),
        on_step=on_step,
        prompter=host.prompter,
    )


def _log_sources(sources: Sequence[SourceResult]) -> None:
    lines = [f"Read {len(sources)} source{'' if len(sources) == 1 else 's'}"]
    for source in sources:
        reason = f" ({source.error})" if source.error else ""
        lines.append(f"{source.label}: {source.outcome}{reason}")
    log = get_run_logger()
    (log.warning if any(source.error for source in sources) else log.info)("\n".join(lines))


def _summary(result: RunResult) -> str:
    if result.report:
        return result.report.title
    if result.error:
        return result.error
    unreadable = sum(source.outcome == "unreadable" for source in result.sources)
    if unreadable:
        return f"{unreadable} of {len(result.sources)} sources could not be read."
    return QUIET
