"""The worker and the deployments of one workspace, and the chores that keep them going."""

import asyncio
import logging
import time
from collections.abc import AsyncGenerator, Awaitable, Callable
from contextlib import AsyncExitStack, aclosing, asynccontextmanager, suppress
from dataclasses import dataclass
from typing import Any, cast

from prefect.client.schemas.objects import FlowRun, State
from prefect.context import AsyncClientContext, SyncClientContext
from prefect.events.worker import EventsWorker
from prefect.logging.handlers import APILogHandler

from ..agents.holding import NotHeldError
from ..agents.queues import DEFAULT_QUEUE, note_joined, take_over_note
from ..agents.workspace import Workspace
from ..connectors.isolation import Isolation
from ..connectors.shared import Shared
from ..connectors.web.examining import warm_up
from ..core import limits
from ..core.errors import LookoutError
from .courier import Courier
from .deadline import watch_threads
from .deployments import Deployments
from .footprint import keep_small
from .holders import Holders
from .hosting import Host
from .indexing import Indexer
from .plans import FLOWS, plans
from .pool import HEARTBEAT_SECONDS, Pool
from .server.postgres import database_url
from .tidying import TICK_SECONDS, Tidier
from .watching import Stamps, stamps
from .worker import Worker

logger = logging.getLogger(__name__)

_POLL_SECONDS = 5
_CANCEL_POLL_SECONDS = 1
_FILE_POLL_SECONDS = 1
_FIRST_DEPLOY_SECONDS = 10  # hundreds of new agents take longer, and the service does not wait
_STRAY_TASK_SECONDS = 60
_REMATCH_SECONDS = 300  # mends a deployment that was deleted in the UI


@dataclass(frozen=True)
class Runtime:
    host: Host
    worker: Worker
    deployments: Deployments
    courier: Courier
    pool: Pool
    indexer: Indexer
    ousted: asyncio.Future[NotHeldError]  # another folder took over the queue


@asynccontextmanager
async def open_runtime(
    workspace: Workspace,
    *,
    scheduling: bool,
    server_ready: Awaitable[None],
    on_end: Callable[[FlowRun, State[Any]], None],
    joined_queue: str | None = None,
) -> AsyncGenerator[Runtime]:
    """Without `scheduling`, only the runs that are handed to the worker are run.

    Without `joined_queue`, the server is Lookout's own, and the queue is the default one.
    """
    watch_threads()
    keep_small()
    async with AsyncExitStack() as stack:
        # Runs find these two clients in their context. Making one takes longer than a quiet run.
        client = (await stack.enter_async_context(AsyncClientContext())).client
        stack.enter_context(SyncClientContext())
        shared = await stack.enter_async_context(Shared())
        await asyncio.gather(server_ready, _warm_up(shared))
        # An SQLite database is part of this folder, whichever folder it was copied from.
        is_shared = bool(joined_queue or database_url())
        holders = Holders(client, workspace, joined_queue or DEFAULT_QUEUE, is_shared=is_shared)
        note = take_over_note(workspace)
        await holders.serve_queue(take_over=note.exists())
        note.unlink(missing_ok=True)
        if joined_queue:
            note_joined(workspace, joined_queue)
        pool = Pool(client, holders.queue)
        await pool.create()
        await pool.crash_orphans()
        flows = {await client.create_flow(flow): flow for flow in FLOWS}
        courier = Courier(workspace, pool, lambda flow_run: worker.submit(flow_run), holders)
        host = Host(workspace, shared, send_off=courier.start, holders=holders)
        worker: Worker = Worker(pool, flows, host, on_end)
        deployments = Deployments(client, flows, on_end, holders)
        indexer = await stack.enter_async_context(aclosing(Indexer(workspace, shared)))

        ousted = asyncio.Future[NotHeldError]()

        async def poll() -> None:
            try:
                if is_shared:
                    await holders.serve_queue()
            except NotHeldError as error:
                if not ousted.done():
                    ousted.set_result(error)
            else:
                await worker.poll()

        chores = [(_CANCEL_POLL_SECONDS, worker.notice_cancellations)]
        if scheduling:
            definitions = _Definitions(workspace, deployments, holders.queue)
            deploying = asyncio.create_task(definitions.deploy_first())
            stack.callback(deploying.cancel)
            await asyncio.wait([deploying], timeout=_FIRST_DEPLOY_SECONDS)
            chores += [
                (_POLL_SECONDS, poll),
                (_POLL_SECONDS, courier.start_due),
                (_POLL_SECONDS, indexer.notice),
                (HEARTBEAT_SECONDS, pool.heartbeat),
                (TICK_SECONDS, Tidier(workspace).tick),
                (_STRAY_TASK_SECONDS, pool.end_stray_tasks),
                (_FILE_POLL_SECONDS, definitions.deploy_if_edited),
            ]
        tasks = [asyncio.create_task(_repeat(seconds, chore)) for seconds, chore in chores]
        try:
            yield Runtime(host, worker, deployments, courier, pool, indexer, ousted)
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.wait(tasks)
            await worker.close()
            await _send_last_logs()


class _Definitions:
    def __init__(self, workspace: Workspace, deployments: Deployments, queue: str) -> None:
        self._queue = queue
        self._workspace = workspace
        self._deployments = deployments
        self._seen: Stamps = stamps(workspace)
        self._deployed: Stamps | None = None
        self._again_at = 0.0
        self._has_tried = False

    async def deploy_first(self) -> None:
        try:
            await self.deploy()
        except Exception:
            logger.exception("The first deployment failed, and will be tried again")
        self._has_tried = True

    async def deploy(self) -> None:
        wanted = await asyncio.to_thread(plans, self._workspace, self._queue)
        matched = await self._deployments.match(wanted)
        self._deployed = self._seen
        self._again_at = time.monotonic() + (_REMATCH_SECONDS if matched else HEARTBEAT_SECONDS)

    async def deploy_if_edited(self) -> None:
        if not self._has_tried:
            return
        before, self._seen = self._seen, await asyncio.to_thread(stamps, self._workspace)
        at_rest = self._seen == before  # an editor may empty or move a file on its way to saving
        if (at_rest and self._seen != self._deployed) or time.monotonic() > self._again_at:
            await self.deploy()


async def _warm_up(shared: Shared) -> None:
    """Start the parsing processes while the server loads, so that the first run is quick too."""
    parse = shared.use(Isolation).call
    with suppress(LookoutError):  # a run will meet the same fault, and report it
        await asyncio.gather(*(parse(warm_up) for _ in range(limits.CHILDREN)))


async def _repeat(seconds: float, chore: Callable[[], Awaitable[object]]) -> None:
    while True:
        try:
            await chore()
        except Exception:
            logger.exception("%s failed, and will be tried again", chore.__qualname__)
        # In step with the clock, so that a poll falls just after each minute's slots.
        await asyncio.sleep(seconds - time.time() % seconds + 0.01)


async def _send_last_logs() -> None:
    with suppress(TimeoutError):
        async with asyncio.timeout(limits.RUN_STOP_SECONDS):
            events = cast(Awaitable[object], EventsWorker.drain_all())  # it is, inside a loop
            await asyncio.gather(APILogHandler.aflush(), events)
