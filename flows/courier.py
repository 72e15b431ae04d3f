"""Starts delivery flows in the warm worker: for new reports at once, and for others when due."""

import asyncio
import logging
import time
from collections.abc import Callable
from contextvars import copy_context
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from prefect.client.schemas.objects import FlowRun, State

from ..agents.outboxes import due_now
from ..agents.routing import Owner, targets_of
from ..agents.run import utc_now
from ..agents.workspace import Workspace
from ..core import limits
from ..core.errors import LookoutError
from ..memory import due
from .deliver import deliver
from .holders import Holders
from .pool import Pool

logger = logging.getLogger(__name__)

_STUCK_SECONDS = 60  # before another flow for a row that the last one did not move


@dataclass(frozen=True)
class _Errand:
    owner: Owner
    destination: str | None  # None: all that were due when it started
    started: datetime


class Courier:
    def __init__(
        self,
        workspace: Workspace,
        pool: Pool,
        submit: Callable[[FlowRun], asyncio.Future[State[Any]]],
        holders: Holders,
    ) -> None:
        self._holders = holders
        self._workspace = workspace
        self._pool = pool
        self._submit = submit
        self._context = copy_context()  # a delivery is no part of the flow that asks for it
        self._errands: dict[asyncio.Task[None], _Errand] = {}
        self._stuck_until: dict[tuple[Owner, str, datetime], float] = {}

    def start(
        self, owner: Owner, destination: str | None = None, *, retry: bool = False
    ) -> asyncio.Task[None]:
        parameters = {**owner.as_parameters(), "destination": destination, "retry": retry}
        task = asyncio.create_task(self._see_to(owner, parameters), context=self._context.copy())
        self._errands[task] = _Errand(owner, destination, utc_now())
        task.add_done_callback(self._errands.pop)
        return task

    async def wait_for(self, owner: Owner) -> None:
        """Until the owner's deliveries that are under way have had their attempt."""
        if tasks := [task for task, errand in self._errands.items() if errand.owner == owner]:
            await asyncio.wait(tasks)

    async def start_due(self) -> None:
        """One flow for each destination, so that a slow one delays no other's next attempt."""
        found = await asyncio.to_thread(due_now, self._workspace, utc_now())
        clock = time.monotonic()
        self._stuck_until = {key: end for key, end in self._stuck_until.items() if end > clock}
        room = limits.RUNS_AT_ONCE
        for (owner, key), since in sorted(found.items(), key=lambda item: item[1]):
            if (owner, key, since) in self._stuck_until or self._is_seen_to(owner, key, since):
                continue
            if room and await self._may_send(owner):
                self._stuck_until[owner, key, since] = clock + _STUCK_SECONDS
                self.start(owner, None if key == due.ANY else key)
                room -= 1

    def _is_seen_to(self, owner: Owner, key: str, since: datetime) -> bool:
        return any(
            errand.destination == key or (errand.destination is None and since <= errand.started)
            for errand in self._errands.values()
            if errand.owner == owner
        )

    async def _may_send(self, owner: Owner) -> bool:
        """A wrong definition is told of elsewhere, and its rows wait. An old copy's never go."""
        try:
            await asyncio.to_thread(targets_of, self._workspace, owner)
            await self._holders.require(owner, asking=False)
        except (LookoutError, OSError):
            return False
        return True

    async def _see_to(self, owner: Owner, parameters: dict[str, Any]) -> None:
        try:
            await self._submit(await self._pool.create_run(deliver, str(owner), parameters))
        except Exception:
            logger.exception("A delivery for %s could not be started; its rows wait", owner)
