"""A service for the length of one command. Its worker is a thread, which is quicker to start."""

import os
import secrets
import signal
from collections.abc import Generator
from contextlib import ExitStack, contextmanager

from ...agents.queues import refuse_if_joined
from ...agents.workspace import Workspace
from ...core.errors import LookoutError, ServiceError
from ...flows.server.home import Home, log_to
from ...flows.server.ports import listen, port_of
from ...flows.server.process import ServerProcess
from ...flows.server.settings import own_settings
from .client import ServiceInfo
from .locks import wait_for_leftovers


def interrupt_on_signals() -> None:
    """Make every polite request to stop a KeyboardInterrupt, which unwinds the service."""
    signal.signal(signal.SIGINT, signal.default_int_handler)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if signal.getsignal(signal.SIGHUP) is not signal.SIG_IGN:  # as under nohup
        signal.signal(signal.SIGHUP, signal.default_int_handler)


@contextmanager
def temporary_service(workspace: Workspace) -> Generator[ServiceInfo]:
    """Call it once, from the main thread, with the workspace's server lock held (see locks.py).

    It has no UI and no schedules, and other commands do not see it.
    """
    refuse_if_joined(workspace)
    home = Home.inside(workspace.data_dir)
    wait_for_leftovers(home)
    with ExitStack() as stack:
        prefect = stack.enter_context(listen(0, "--port"))
        api = stack.enter_context(listen(0, "--console-port"))
        info = ServiceInfo(os.getpid(), port_of(prefect), port_of(api), secrets.token_urlsafe(32))
        stack.enter_context(own_settings(home, info.port, temporary=True))
        server = stack.enter_context(ServerProcess(home, prefect))
        log_to(home.worker_log)
        from .worker_thread import WorkerThread  # asyncio, which a supervisor does without

        worker = WorkerThread(
            *(workspace, api, info, home.password()),
            scheduling=False,
            wait_for_server=server.wait_until_ready,
        )
        stack.callback(lambda: worker.stop(waiting=server.is_running))
        worker.wait_until_started()
        server.check()
        if worker.ended.done():
            if isinstance(error := worker.ended.exception(), LookoutError):
                raise error
            raise ServiceError(f"the worker stopped; see {home.worker_log}")
        yield info
