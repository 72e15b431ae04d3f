"""The service that stays up: Prefect's server and the worker, behind sockets that outlive both."""

import os
import secrets
import socket
import sys
from collections.abc import Callable, Generator
from contextlib import ExitStack, contextmanager
from dataclasses import asdict, dataclass, replace
from functools import partial

from ...agents.queues import refuse_if_joined, take_over_note
from ...agents.workspace import Workspace
from ...core import limits
from ...flows.server.home import Home
from ...flows.server.joining import api_url, ui_url
from ...flows.server.ports import LOOPBACK, listen, port_of
from ...flows.server.process import server_command, wait_for_server
from ...flows.server.settings import joined_settings, own_settings
from .children import Program
from .client import ServiceInfo, publish, withdraw
from .locks import wait_for_leftovers
from .notices import Notice
from .stand_in import StandIn
from .strays import Strays
from .supervisor import Standing, Supervisor

_WORKER = "The worker"


@dataclass(frozen=True)
class Service:
    home: Home
    info: ServiceInfo
    supervisor: Supervisor


def _server(home: Home, listener: socket.socket) -> Program:
    return Program(
        "Prefect's server",
        server_command(home, listener),
        home.server_log,
        [listener.fileno()],
        wait_until_ready=partial(wait_for_server, port_of(listener)),
        hang_seconds=limits.SERVER_HANG_SECONDS,
    )


@contextmanager
def supervised_service(
    workspace: Workspace,
    *,
    joined_queue: str | None = None,
    take_over: bool = False,
    host: str = LOOPBACK,
    port: int = 0,
    console_port: int = 0,
    console_host: str = LOOPBACK,
    public_url: str | None = None,
    strays: Strays | None = None,
    on_early_notice: Callable[[Notice], None] = lambda _: None,
) -> Generator[Service]:
    """Gives it once it is ready for runs. Call it under `sole_service`.

    With a `joined_queue`, it is the worker alone, on the server that the environment names.
    """
    home = Home.inside(workspace.data_dir)
    wait_for_leftovers(home)
    with ExitStack() as stack:
        if take_over:
            take_over_note(workspace).touch()
        stack.callback(take_over_note(workspace).unlink, missing_ok=True)
        console = stack.enter_context(listen(console_port, "--console-port", console_host))
        token = secrets.token_urlsafe(32)
        info = ServiceInfo(os.getpid(), 0, port_of(console), token, console_host, public_url)
        servers: list[Program] = []
        if joined_queue:
            info = replace(info, joined_queue=joined_queue, joined_ui_url=ui_url(api_url()))
            stack.enter_context(joined_settings(home))
        else:
            refuse_if_joined(workspace)
            prefect = stack.enter_context(listen(port, "--port", host))
            info = replace(info, port=port_of(prefect))
            stack.enter_context(own_settings(home, info.port, temporary=False))
            servers.append(_server(home, prefect))
        worker = Program(
            _WORKER,
            [sys.executable, "-P", "-m", f"{__package__}.worker_main"],
            home.worker_log,
            [console.fileno()],
            orders={
                "workspace": str(workspace.root),
                "listener": console.fileno(),
                "info": asdict(info),
                "password": home.password(),
            },
            stop_seconds=2 * limits.SERVER_STOP_SECONDS,
        )
        stand_in = stack.enter_context(StandIn(console))

        def on_change(standing: Standing) -> None:
            stand_in.set_needed(_WORKER in standing.unready)
            server_pid, worker_pid = (None, *standing.pids)[-2:]
            now = replace(info, server_pid=server_pid, worker_pid=worker_pid)
            publish(workspace, replace(now, ready=not standing.unready))

        stack.callback(withdraw, workspace)
        supervisor = stack.enter_context(Supervisor([*servers, worker], on_change, strays))
        stack.callback(withdraw, workspace)  # at once, so that no run is handed to it as it stops
        for notice in supervisor.notices():
            on_early_notice(notice)
        yield Service(home, info, supervisor)
