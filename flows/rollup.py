"""The roll-up flow: one deployment for each schedule among an agent's or a group's targets."""

from pathlib import Path
from typing import Any

from prefect import flow, get_run_logger
from prefect.client.schemas.objects import State
from prefect.states import Completed, Failed

from ..agents.outboxes import rollup_lock
from ..agents.rollups import roll_up
from ..agents.routing import Owner
from ..agents.run import utc_now
from ..agents.turns import finish_in_thread, holding
from ..core.errors import LookoutError
from .deliver import start_delivery
from .hosting import hosted
from .slots import slot_of, this_run
from .states import skipped


def _run_name() -> str:
    parameters = this_run().parameters
    return str(Owner.of(parameters.get("agent"), parameters.get("group")))


@flow(name="roll-up", flow_run_name=_run_name, persist_result=False, result_storage=Path("unused"))
async def write_rollups(
    schedule: str, agent: str | None = None, group: str | None = None
) -> State[Any]:
    """Tell the targets that have this schedule of everything since their last roll-up."""
    owner, slot = Owner.of(agent, group), slot_of(this_run())
    try:
        async with hosted(owner) as host:
            async with holding(rollup_lock(host.workspace, owner)):
                entries = await finish_in_thread(
                    lambda: roll_up(host.workspace, owner, schedule, utc_now(), slot)
                )
            if not entries:
                return skipped("no target is owed a roll-up for this slot")
            await start_delivery(host, owner)
    except (LookoutError, OSError) as error:
        get_run_logger().error("%s", error)
        return Failed(message=str(error))
    return Completed(message=f"Roll-up for {', '.join(row.target for row, _ in entries)}")
