"""The insights flow: one deployment for the workspace, while some agent captures."""

import asyncio
from pathlib import Path
from typing import Any

from prefect import flow, get_run_logger
from prefect.client.schemas.objects import State
from prefect.states import Completed, Failed

from ..agents.run import utc_now
from ..core.errors import LookoutError
from .hosting import hosted


@flow(name="insights", persist_result=False, result_storage=Path("unused"))
async def refresh_insights() -> State[Any]:
    """Find the themes that recur in what all agents have captured."""
    from ..agents.insights.refreshing import refresh  # it loads numpy

    try:
        async with hosted() as host:
            context = await asyncio.to_thread(host.workspace.context, host.shared, utc_now())
            refreshed = await refresh(
                host.workspace, context, lambda text: host.progress({"event": "step", "text": text})
            )
    except (LookoutError, OSError) as error:
        get_run_logger().error("%s", error)
        return Failed(message=str(error))
    # Counts alone, since no purge reaches Prefect's database.
    host.progress({"event": "refreshed", **vars(refreshed)})
    return Completed(message=str(refreshed))
