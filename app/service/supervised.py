"""The service that stays up: Prefect's server and the worker, behind sockets that outlive both."""

import os
import secrets
import sys
from collections.abc import Callable, Generator
from contextlib import ExitStack, contextmanager
from dataclasses import asdict, dataclass, replace
from functools import partial

from ...agents.workspace import Workspace
from ...core import limits
from ...flows.server.home import Home
from ...flows.server.ports import LOOPBACK, listen, port_of
from ...flows.server.process import server_command, wait_for_server
from ...flows.server.settings import own_settings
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


@contextmanager
def supervised_service(
    workspace: Workspace,
    *,
    port: int = 0,
    console_port: int = 0,
    console_host: str = LOOPBACK,
    public_url: str | None = None,
    strays: Strays | None = None,
    on_early_notice: Callable[[Notice], None] = lambda _: None,
) -> Generator[Service]:
    """Gives it once it is ready for runs. Call it under `sole_service`."""
    home = Home.inside(workspace.data_dir)
    wait_for_leftovers(home)
    with ExitStack() as stack:
        prefect = stack.enter_context(listen(port, "--port"))
        console = stack.enter_context(listen(console_port, "--console-port", console_host))
        ports = (port_of(prefect), port_of(console))
        info = ServiceInfo(os.getpid(), *ports, secrets.token_urlsafe(32), console_host, public_url)
        stack.enter_context(own_settings(home, info.port, temporary=False))
        server = Program(
            "Prefect's server",
            server_command(home, prefect),
            home.server_log,
            [prefect.fileno()],
            wait_until_ready=partial(wait_for_server, info.port),
        )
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
            server_pid, worker_pid = standing.pids
            now = replace(info, server_pid=server_pid, worker_pid=worker_pid)
            publish(workspace, replace(now, ready=not standing.unready))

        stack.callback(withdraw, workspace)
        supervisor = stack.enter_context(Supervisor([server, worker], on_change, strays))
        stack.callback(withdraw, workspace)  # at once, so that no run is handed to it as it stops
        for notice in supervisor.notices():
            on_early_notice(notice)
        yield Service(home, info, supervisor)
