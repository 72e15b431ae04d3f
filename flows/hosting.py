"""What the process that runs a flow lends to it. Under a stock worker, a flow makes its own."""

from collections.abc import AsyncGenerator, Callable
from contextlib import asynccontextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

from prefect import get_client

from ..agents.approvals.prompts import Prompter
from ..agents.holding import queue_of
from ..agents.queues import DEFAULT_QUEUE
from ..agents.routing import Owner
from ..agents.workspace import Workspace
from ..connectors.shared import Shared
from .deadline import deadline, watch_threads
from .holders import Holders
from .slots import this_run

Progress = Callable[[dict[str, Any]], None]


def unwatched(_: dict[str, Any]) -> None:
    """Progress that nobody follows."""


@dataclass(frozen=True)
class Host:
    # Never a flow parameter: whoever can start a run must not choose which folder it reads.
    workspace: Workspace
    shared: Shared
    progress: Progress = unwatched
    send_off: Callable[[Owner], object] | None = None  # starts a delivery flow, and does not wait
    prompter: Prompter | None = None  # None: nobody is at a terminal
    holders: Holders | None = None  # None: under a stock worker


current_host: ContextVar[Host | None] = ContextVar("current_host", default=None)


@asynccontextmanager
async def hosted(owner: Owner | None = None) -> AsyncGenerator[Host]:
    """Every flow does its work in here, and so has a deadline.

    One that touches an `owner`'s data is refused unless this folder holds that data.
    """
    if host := current_host.get():
        async with deadline(host.workspace):
            if owner and host.holders:
                # A deployment is on its holder's queue, so its runs need not ask again.
                await host.holders.require(owner, asking=this_run().deployment_id is None)
            yield host
    else:
        watch_threads()
        workspace = Workspace.find(None)
        async with Shared() as shared, deadline(workspace):
            if owner:
                queue = this_run().work_queue_name or queue_of(workspace, owner) or DEFAULT_QUEUE
                async with get_client() as client:
                    await Holders(client, workspace, queue).require(owner)
            yield Host(workspace, shared)
