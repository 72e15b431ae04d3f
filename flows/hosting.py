"""What the process that runs a flow lends to it. Under a stock worker, a flow makes its own."""

from collections.abc import AsyncGenerator, Callable
from contextlib import asynccontextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

from ..agents.approvals.prompts import Prompter
from ..agents.routing import Owner
from ..agents.workspace import Workspace
from ..connectors.shared import Shared
from .deadline import deadline, watch_threads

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


current_host: ContextVar[Host | None] = ContextVar("current_host", default=None)


@asynccontextmanager
async def hosted() -> AsyncGenerator[Host]:
    """Every flow does its work in here, and so has a deadline."""
    if host := current_host.get():
        async with deadline(host.workspace):
            yield host
    else:
        watch_threads()
        workspace = Workspace.find(None)
        async with Shared() as shared, deadline(workspace):
            yield Host(workspace, shared)
