"""Ends a flow that runs too long. A thread cannot be killed, so if one hangs, its process goes."""

import asyncio
import logging
import os
import time
from collections.abc import AsyncGenerator, Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import asynccontextmanager, suppress
from contextvars import ContextVar
from typing import Any, NoReturn, ParamSpec, TypeVar

from prefect.client.orchestration import get_client
from prefect.states import Failed

from ..agents.workspace import Workspace
from ..core import limits
from ..core.errors import LookoutError, OverdueError
from .slots import this_run

logger = logging.getLogger(__name__)

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

_current: ContextVar["_Watch | None"] = ContextVar("watch", default=None)
_in_time: set["_Watch"] = set()


class _WatchedThreads(ThreadPoolExecutor):
    def submit(
        self, fn: Callable[Arguments, Result], /, *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> Future[Result]:
        work = super().submit(fn, *args, **kwargs)
        if watch := _current.get():
            watch.in_threads.add(work)
            work.add_done_callback(watch.in_threads.discard)
        return work


def watch_threads() -> None:
    """From now on, each deadline knows what its flow has handed to this loop's threads."""
    asyncio.get_running_loop().set_default_executor(_WatchedThreads(limits.WORKER_THREADS))


class _Watch:
    def __init__(self) -> None:
        self.in_threads: set[Future[Any]] = set()
        self.overdue: str | None = None

    async def enforce(self, workspace: Workspace, flow: asyncio.Task[Any]) -> None:
        began = time.monotonic()
        await asyncio.sleep(limits.RUN_SHORTEST_DEADLINE_SECONDS)  # most runs never need the file
        seconds = await _allowed_seconds(workspace)
        await asyncio.sleep(began + seconds - time.monotonic())
        self.overdue = (
            f"it was stopped at its deadline of {seconds:g} s (`max_run_seconds` in lookout.yaml)"
        )
        _in_time.discard(self)
        flow.cancel(self.overdue)
        await asyncio.sleep(limits.RUN_UNWIND_SECONDS)
        await _end_process(f"{self.overdue}, but hung in a thread, so its worker was ended")


@asynccontextmanager
async def deadline(workspace: Workspace) -> AsyncGenerator[None]:
    flow, watch = asyncio.current_task(), _Watch()
    assert flow is not None
    enforcing = asyncio.create_task(watch.enforce(workspace, flow))
    token = _current.set(watch)
    _in_time.add(watch)
    try:
        yield
    except asyncio.CancelledError:
        if not watch.overdue or flow.uncancel():
            raise
        if left := watch.in_threads.copy():
            await asyncio.wait(map(asyncio.wrap_future, left))
        raise OverdueError(watch.overdue) from None
    finally:
        enforcing.cancel()
        _in_time.discard(watch)
        _current.reset(token)


async def _allowed_seconds(workspace: Workspace) -> float:
    try:
        async with asyncio.timeout(limits.RUN_UNWIND_SECONDS):
            return (await asyncio.to_thread(workspace.settings)).max_run_seconds
    except (LookoutError, OSError):
        return limits.RUN_SECONDS


async def _end_process(reason: str) -> NoReturn:
    """`lookout up` starts another worker. The other runs get time to finish first."""
    with suppress(TimeoutError):
        async with asyncio.timeout(limits.RUN_BYSTANDER_SECONDS):
            while _in_time:  # noqa: ASYNC110 (flows come and go)
                await asyncio.sleep(0.1)
    run = this_run()
    try:
        # The last error in the log is what `up` gives as the cause.
        logger.error("Run %s hangs", run.id, exc_info=OverdueError(f"{run.name}: {reason}"))
        async with asyncio.timeout(limits.RUN_UNWIND_SECONDS), get_client() as client:
            await client.set_flow_run_state(run.id, Failed(message=reason), force=True)
    finally:
        os._exit(1)
