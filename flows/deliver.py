"""The delivery flow, which drains one outbox."""

import asyncio
from collections.abc import Awaitable
from pathlib import Path
from typing import Any, cast

from prefect import flow, get_run_logger
from prefect.client.schemas.objects import State
from prefect.states import Completed, Failed

from ..agents.results import describe_delivery
from ..agents.routing import Owner
from ..core.errors import LookoutError
from .draining import Drain
from .hosting import Host, hosted
from .states import DELIVERED


@flow(name="deliver", persist_result=False, result_storage=Path("unused"))
async def deliver(
    agent: str | None = None,
    group: str | None = None,
    destination: str | None = None,
    retry: bool = False,
) -> State[Any]:
    """Send what is due in an agent's or a group's outbox. `retry` tries every unsent row."""
    log, owner = get_run_logger(), Owner.of(agent, group)
    try:
        async with hosted(owner) as host:
            drain = await asyncio.to_thread(Drain, host.workspace, owner, host.shared)
            tried = await (drain.retry() if retry else drain.send_due(destination))
    except (LookoutError, OSError) as error:
        log.error("%s", error)
        return Failed(message=str(error))
    if tried:
        log.info("%s", "\n".join(map(describe_delivery, tried)))
    unsent = {row.destination: row for row in tried if row.status != "sent"}.values()
    message = "; ".join(map(describe_delivery, unsent))
    if any(row.status == "failed" for row in unsent):
        return Failed(message=message)
    return Completed(name="Unsent", message=message) if unsent else Completed(message=DELIVERED)


async def start_delivery(host: Host, owner: Owner) -> None:
    """Beside the calling flow in Lookout's worker. Under a stock worker, as its subflow."""
    if host.send_off:
        host.send_off(owner)
        host.progress({"event": "delivering"})
    else:
        names = (None, owner.name) if owner.kind == "group" else (owner.name, None)
        await cast(Awaitable[object], deliver(*names, return_state=True))
