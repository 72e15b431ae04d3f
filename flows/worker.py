"""The warm worker: takes runs from the work pool and runs them in this process.

Prefect's `BaseWorker` is built to start infrastructure: it spends six more requests on each run,
and fills its slots in order of time, whichever agent the runs belong to.
"""

import asyncio
import logging
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any
from uuid import UUID

from prefect import Flow
from prefect.client.schemas.objects import FlowRun, State
from prefect.states import Cancelled, Crashed, Failed

from ..agents.approvals.prompts import Prompter
from ..core import limits
from . import backlog
from .engine import execute
from .hosting import Host, Progress, current_host, unwatched
from .pool import Pool
from .states import skipped

logger = logging.getLogger(__name__)

_STOPPED = "Lookout was stopped."
_BACKLOG_POLL_SECONDS = 20


@dataclass
class _Job:
    flow_run: FlowRun
    progress: Progress = unwatched
    prompter: Prompter | None = None
    followed: bool = False  # a person is waiting for it
    stop: asyncio.Future[str] = field(default_factory=asyncio.Future[str])
    ended: asyncio.Future[State[Any]] = field(default_factory=asyncio.Future[State[Any]])

    def tell(self, event: dict[str, Any]) -> None:
        self.progress(event)  # looked up late, since a follower may join a run that has begun

    def cancel(self, reason: str) -> None:
        if not self.stop.done():
            self.stop.set_result(reason)


class Worker:
    """Runs only `flows`, by their ids. What a deployment names as its code is never loaded."""

    def __init__(
        self,
        pool: Pool,
        flows: Mapping[UUID, Flow[..., Any]],
        host: Host,
        on_end: Callable[[FlowRun, State[Any]], None],
    ) -> None:
        self._pool = pool
        self._flows = flows
        self._host = host
        self._on_end = on_end
        self._waiting: dict[UUID, _Job] = {}
        self._active: dict[UUID, _Job] = {}
        self._tasks: set[asyncio.Task[None]] = set()
        self._seen_since_poll: set[UUID] = set()
        self._unrecorded: dict[UUID, State[Any]] = {}
        self._unanswered_claims: set[UUID] = set()
        self._closing = False
        self.polled_at: float | None = None  # by the monotonic clock

    def submit(
        self, flow_run: FlowRun, progress: Progress = unwatched, prompter: Prompter | None = None
    ) -> asyncio.Future[State[Any]]:
        """Start a run as soon as its agent is free, ahead of those that nobody waits for."""
        if self._closing:
            refused = _Job(flow_run).ended
            refused.set_result(Cancelled(message=_STOPPED))
            return refused
        job = self._active.get(flow_run.id) or self._waiting.setdefault(flow_run.id, _Job(flow_run))
        job.progress, job.prompter, job.followed = progress, prompter, True
        self._start_what_can()
        if flow_run.id in self._waiting:
            progress({"event": "waiting"})
        return job.ended

    async def poll(self) -> None:
        """Take on the runs that are due."""
        is_fresh = self.polled_at and time.monotonic() - self.polled_at < _BACKLOG_POLL_SECONDS
        if is_fresh and self._has_backlog():
            return  # listing hundreds of runs is dear, and a new one would wait behind these
        self._seen_since_poll = set(self._active)
        claimed = await self._claims_that_stand()
        due = await self._pool.due()
        self.polled_at = time.monotonic()
        # The answer may be older than a run's start, or even its end.
        stale = self._seen_since_poll | set(self._unrecorded)
        dropped = {run.id for run in backlog.overtaken(due)} - stale
        due = [run for run in claimed + due if run.id not in stale]
        followed = {run_id: job for run_id, job in self._waiting.items() if job.followed}
        self._waiting = {run.id: _Job(run) for run in due if run.id not in dropped} | followed
        self._start_what_can()
        self._unrecorded |= {run_id: skipped("a later slot was due too") for run_id in dropped}
        await self._record_endings()

    def _has_backlog(self) -> bool:
        """Whether the runs that wait only for room could fill the worker again."""
        waiting = [job.flow_run for job in self._waiting.values()]
        ready = backlog.startable(waiting, self._busy_lanes(), limits.RUNS_AT_ONCE)
        return len(ready) == limits.RUNS_AT_ONCE

    def _busy_lanes(self) -> list[backlog.Lane]:
        return [backlog.lane(job.flow_run) for job in self._active.values()]

    async def _claims_that_stand(self) -> list[FlowRun]:
        """They are Pending, so no list of due runs will show them again."""
        runs: list[FlowRun] = []
        for run_id in self._unanswered_claims - set(self._active):
            if run := await self._pool.claimed(run_id):
                runs.append(run)
            elif run_id not in self._seen_since_poll:
                self._unanswered_claims.discard(run_id)
        return runs

    async def notice_cancellations(self) -> None:
        if self._active:
            for run_id in await self._pool.cancelled_among(self._active):
                if job := self._active.get(run_id):
                    job.cancel("Cancelled in Prefect.")

    async def close(self) -> None:
        """Let runs finish for a moment, then cancel them. Those that wait stay scheduled."""
        self._closing = True
        for job in self._waiting.values():
            job.ended.set_result(Cancelled(message=_STOPPED))
        if self._tasks:
            await asyncio.wait(self._tasks, timeout=limits.RUN_STOP_SECONDS)
        for job in self._active.values():
            job.cancel(_STOPPED)
        if self._tasks:
            await asyncio.wait(self._tasks, timeout=limits.SERVER_STOP_SECONDS)

    def _start_what_can(self) -> None:
        if not self._closing:
            self._start([job for job in self._waiting.values() if job.followed], len(self._waiting))
            # Slow deliveries, which are all followed, must leave scheduled runs their room.
            taken = sum(not job.followed for job in self._active.values())
            self._start(list(self._waiting.values()), limits.RUNS_AT_ONCE - taken)

    def _start(self, jobs: list[_Job], room: int) -> None:
        busy = self._busy_lanes()
        for flow_run in backlog.startable([job.flow_run for job in jobs], busy, room):
            self._active[flow_run.id] = job = self._waiting.pop(flow_run.id)
            self._seen_since_poll.add(flow_run.id)
            task = asyncio.create_task(self._see_through(job))
            self._tasks.add(task)
            task.add_done_callback(self._tasks.discard)

    async def _see_through(self, job: _Job) -> None:
        state: State[Any] = Crashed(message="Prefect's server could not be reached.")
        try:
            state = await self._run(job)
        except Exception:
            logger.exception("Run %s could not be started or recorded", job.flow_run.id)
        finally:
            del self._active[job.flow_run.id]
            job.ended.set_result(state)
            self._start_what_can()

    async def _run(self, job: _Job) -> State[Any]:
        flow_run = job.flow_run
        self._unanswered_claims.add(flow_run.id)
        is_claimed = await self._pool.claim(flow_run)
        self._unanswered_claims.discard(flow_run.id)
        if not is_claimed:
            return Cancelled(message="Cancelled, or taken by another worker, before it began.")
        if flow := self._flows.get(flow_run.flow_id):
            current_host.set(replace(self._host, progress=job.tell, prompter=job.prompter))
            state, recorded = await execute(flow, flow_run, job.stop)
        else:
            state, recorded = Failed(message="This worker runs Lookout's own flows only."), False
        if not recorded:
            self._unrecorded[flow_run.id] = state
        self._on_end(flow_run, state)
        if not recorded:
            await self._record_endings()
        return state

    async def _record_endings(self) -> None:
        """An ending that the server did not take is offered again, or the run would look stuck."""
        while self._unrecorded:
            run_id, state = self._unrecorded.popitem()
            try:
                await self._pool.end(run_id, state)
            except Exception as error:
                # To the back of the queue, so that one which is always refused holds up no other.
                self._unrecorded = {run_id: state} | self._unrecorded
                logger.warning("The end of run %s is not recorded yet: %r", run_id, error)
                return
