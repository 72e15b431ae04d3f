"""The dream flow: one deployment for each agent that schedules its dreams."""

import asyncio
from datetime import datetime
from pathlib import Path
from typing import Any
from uuid import uuid4

from prefect import flow, get_run_logger
from prefect.client.schemas.objects import State
from prefect.states import Completed, Failed

from ..agents.dreams.cycle import Cycle
from ..agents.history import store_of
from ..agents.routing import Owner
from ..agents.run import utc_now
from ..agents.workspace import Workspace
from ..core.errors import LookoutError
from ..memory import dreams
from .hosting import hosted
from .slots import slot_of, this_run
from .states import QUIET, skipped


@flow(name="dream", flow_run_name="{agent}", persist_result=False, result_storage=Path("unused"))
async def dream_agent(agent: str, preview: bool = False) -> State[Any]:
    """Look back over an agent's evidence, and remember what lasts. `preview` saves nothing."""
    log, slot = get_run_logger(), slot_of(this_run())
    try:
        async with hosted(Owner("agent", agent)) as host:
            if slot and (reason := await asyncio.to_thread(_why_skip, host.workspace, agent, slot)):
                return skipped(reason)
            trigger = "preview" if preview else "schedule" if slot else "manual"
            record = await Cycle(
                *(host.workspace, agent, uuid4().hex[:10], trigger, utc_now),
                on_step=lambda text: host.progress({"event": "step", "text": text}),
            ).dream()
    except (LookoutError, OSError) as error:
        log.error("%s", error)
        return Failed(message=str(error))
    # No purge reaches Prefect's database, so it gets counts and errors, and none of the text.
    host.progress({"event": "dreamt", "dream": dreams.RECORD.dump_python(record, mode="json")})
    (log.warning if record.error else log.info)("Dream %s: %s", record.id, record.summary)
    message = f"{'Preview of a dream' if preview else 'Dream'} {record.status}: {record.summary}"
    if record.status in ("failed", "interrupted"):
        return Failed(message=message)
    is_quiet = not (record.decisions or record.error)
    return Completed(message=QUIET if is_quiet else message)


def _why_skip(workspace: Workspace, name: str, slot: datetime) -> str | None:
    agent = workspace.agent(name)
    if agent.paused or agent.dreams.schedule is None:
        return "the agent no longer dreams on a schedule"
    with store_of(workspace, name).reading() as transaction:
        last = dreams.latest(transaction, 1)
    if last and last[0].status == "completed" and slot < last[0].started:
        return "the agent has dreamt since this slot"
    return None
