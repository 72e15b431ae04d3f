"""The service's event loop. Importing this imports Prefect, so its settings must be in place."""

import asyncio
import socket
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any

import uvicorn
from prefect.client.schemas.objects import FlowRun, State
from starlette.routing import BaseRoute, Mount, Route, Router

from ...agents.workspace import Workspace
from ...core.disk import full_disk
from ...flows.runtime import open_runtime
from ...flows.states import is_noteworthy
from ..console.address import Address
from ..console.guarding import Guard
from ..operations.board import Board
from .api import create_api
from .client import ServiceInfo
from .health import Health, Heartbeat
from .notices import Notice

_PAGE_PATIENCE_SECONDS = 0.06
_DISK_LOOK_SECONDS = 5


async def serve(
    workspace: Workspace,
    listener: socket.socket,
    info: ServiceInfo,
    password: str,
    *,
    scheduling: bool,
    wait_for_server: Callable[[], None],
    on_ready: Callable[[], None],
    on_notice: Callable[[Notice], None],
    stop: Future[None],
) -> None:
    board = Board(workspace, _PAGE_PATIENCE_SECONDS)
    if scheduling:
        board.refresh()  # while Prefect's server starts
    stop.add_done_callback(lambda _: board.close())

    def on_end(flow_run: FlowRun, state: State[Any]) -> None:
        if scheduling:
            board.note_run()
        if is_noteworthy(state):
            parameters = flow_run.parameters
            agent = str(parameters.get("agent") or parameters.get("group") or flow_run.name)
            on_notice(Notice(agent, state.message or str(state.name), not state.is_completed()))

    async with open_runtime(
        workspace,
        scheduling=scheduling,
        server_ready=asyncio.to_thread(wait_for_server),
        on_end=on_end,
        joined_queue=info.joined_queue,
    ) as runtime:
        address = Address(info.console_port, info.public_url)
        health = Health(lambda: runtime.worker.polled_at, lambda: full_disk(workspace.data_dir))
        routes: list[BaseRoute] = [
            Route("/health", health.answer),
            Mount("/api", create_api(runtime, info.token, board)),
        ]
        beating = None
        if scheduling:  # nobody browses a temporary service
            from ..console.app import Setup, create_console
            from ..operations.skill_catalogue import Catalogue

            catalogue = Catalogue(_PAGE_PATIENCE_SECONDS)
            catalogue.refresh(workspace)
            setup = Setup(runtime, address, info.ui_url, password, board, catalogue)
            routes.append(Mount("", create_console(setup)))
            beating = asyncio.create_task(Heartbeat(workspace, health, on_notice).keep_beating())
        api = Guard(Router(routes), address)
        server = uvicorn.Server(
            uvicorn.Config(
                api,
                log_config=None,
                access_log=False,
                lifespan="off",
                timeout_keep_alive=60,  # longer than clients keep theirs
                timeout_graceful_shutdown=1,
            )
        )
        answering = asyncio.create_task(server.serve([listener]))
        looking = asyncio.create_task(_tell_of_disk(workspace, on_notice))
        on_ready()
        await asyncio.wait(
            [answering, runtime.ousted, asyncio.wrap_future(stop)],
            return_when=asyncio.FIRST_COMPLETED,
        )
        looking.cancel()
        if beating:
            beating.cancel()
    # The API goes last, so that whoever follows a run hears how it ended.
    server.should_exit = True
    await answering
    if runtime.ousted.done():
        raise runtime.ousted.result()


async def _tell_of_disk(workspace: Workspace, on_notice: Callable[[Notice], None]) -> None:
    told = None
    while True:
        if (full := await asyncio.to_thread(full_disk, workspace.data_dir)) != told:
            on_notice(Notice("(lookout)", full or "The disk has room again", bool(full)))
        told = full
        await asyncio.sleep(_DISK_LOOK_SECONDS)
