"""Start the service, and stop it cleanly. One process can do so once, from its main thread."""

import asyncio
import gc
import logging
import secrets
import signal
import socket
import threading
from collections.abc import Generator, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import ExitStack, contextmanager, suppress
from os import getpid
from queue import Empty, SimpleQueue

from ...agents.workspace import Workspace
from ...core import limits
from ...core.errors import LookoutError, ServiceError
from ...flows.server.home import Home, log_to
from ...flows.server.ports import LOOPBACK, listen, port_of
from ...flows.server.process import ServerProcess
from ...flows.server.settings import own_settings
from .client import ServiceInfo, published
from .notices import Notice

logger = logging.getLogger(__name__)


class Service:
    """Runs its event loop in a thread: on the main one, Prefect would take over SIGTERM."""

    def __init__(self, home: Home, server: ServerProcess, info: ServiceInfo) -> None:
        self.home = home
        self.info = info
        self._server = server
        self._notices: SimpleQueue[Notice] = SimpleQueue()
        self._ready: Future[None] = Future()
        self._stop: Future[None] = Future()
        self._ended: Future[None] = Future()

    def notices(self) -> Iterator[Notice]:
        """News and trouble, for as long as the service lives. Raises if a part of it dies."""
        while True:
            self._check()
            with suppress(Empty):
                yield self._notices.get(timeout=1)

    def drop_notices(self) -> None:
        """Those so far, for a caller that has shown the same runs itself."""
        while not self._notices.empty():
            self._notices.get()

    @contextmanager
    def serving(
        self, workspace: Workspace, listener: socket.socket, scheduling: bool
    ) -> Generator[None]:
        arguments = (workspace, listener, scheduling)
        threading.Thread(target=self._serve, args=arguments, name="worker", daemon=True).start()
        try:
            wait([self._ready, self._ended], return_when=FIRST_COMPLETED)
            self._check()
            yield
        finally:
            self._stop.set_result(None)
            if self._ready.done() and self._server.is_running:
                wait([self._ended], timeout=2 * limits.SERVER_STOP_SECONDS)

    def _serve(self, workspace: Workspace, listener: socket.socket, scheduling: bool) -> None:
        try:
            gc.disable()  # importing makes a million objects and no garbage
            from .serving import serve

            gc.freeze()
            gc.enable()
            asyncio.run(
                serve(
                    *(workspace, listener, self.info, self.home.password()),
                    scheduling=scheduling,
                    wait_for_server=self._server.wait_until_ready,
                    on_ready=lambda: self._ready.set_result(None),
                    on_notice=self._notices.put,
                    stop=self._stop,
                )
            )
            self._ended.set_result(None)
        except BaseException as error:
            if not self._stop.done():
                logger.exception("The worker stopped")
            self._ended.set_exception(error)

    def _check(self) -> None:
        self._server.check()
        if self._ended.done():
            error = self._ended.exception()
            if isinstance(error, LookoutError):
                raise error
            raise ServiceError(f"the worker stopped; see {self.home.worker_log}")


def interrupt_on_signals() -> None:
    """Make every polite request to stop a KeyboardInterrupt, which unwinds the service."""
    signal.signal(signal.SIGINT, signal.default_int_handler)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if signal.getsignal(signal.SIGHUP) is not signal.SIG_IGN:  # as under nohup
        signal.signal(signal.SIGHUP, signal.default_int_handler)


@contextmanager
def running_service(
    workspace: Workspace,
    *,
    port: int = 0,
    console_port: int = 0,
    console_host: str = LOOPBACK,
    public_url: str | None = None,
    temporary: bool = False,
) -> Generator[Service]:
    """Call it with the workspace's server lock held (see locks.py).

    A temporary service has no UI and no schedules, and other commands do not see it.
    """
    home = Home.inside(workspace.data_dir)
    with home.database_lock():
        pass  # the server of a killed service has now gone, and freed its port
    with ExitStack() as stack:
        prefect_listener = stack.enter_context(listen(port, "--port"))
        api_listener = stack.enter_context(listen(console_port, "--console-port", console_host))
        ports = (port_of(prefect_listener), port_of(api_listener))
        info = ServiceInfo(getpid(), *ports, secrets.token_urlsafe(32), console_host, public_url)
        log_to(home.worker_log)
        stack.enter_context(own_settings(home, info.port, temporary=temporary))
        service = Service(home, stack.enter_context(ServerProcess(home, prefect_listener)), info)
        stack.enter_context(service.serving(workspace, api_listener, scheduling=not temporary))
        if not temporary:
            stack.enter_context(published(workspace, info))
        yield service
