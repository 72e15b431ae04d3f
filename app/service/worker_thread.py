"""The worker's event loop, in a thread: on the main one, Prefect would take over SIGTERM."""

import asyncio
import gc
import logging
import socket
import threading
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, wait

from ...agents.workspace import Workspace
from ...core import limits
from .client import ServiceInfo
from .notices import Notice

logger = logging.getLogger(__name__)


class WorkerThread:
    """One process can start one, with Prefect's settings in place."""

    def __init__(
        self,
        workspace: Workspace,
        listener: socket.socket,
        info: ServiceInfo,
        password: str,
        *,
        scheduling: bool,
        wait_for_server: Callable[[], None],
        on_notice: Callable[[Notice], None] = lambda _: None,
        on_pulse: Callable[[], None] = lambda: None,
    ) -> None:
        self.ready: Future[None] = Future()
        self.ended: Future[None] = Future()
        self._imported: Future[None] = Future()
        self._stop: Future[None] = Future()

        async def pulse() -> None:
            while True:
                on_pulse()
                await asyncio.sleep(limits.PULSE_SECONDS)

        async def work() -> None:
            gc.disable()  # importing makes a million objects and no garbage
            from .serving import serve

            gc.freeze()
            gc.enable()
            self._imported.set_result(None)
            if self._stop.done():
                return
            pulsing = asyncio.create_task(pulse())
            await serve(
                *(workspace, listener, info, password),
                scheduling=scheduling,
                wait_for_server=wait_for_server,
                on_ready=lambda: self.ready.set_result(None),
                on_notice=on_notice,
                stop=self._stop,
            )
            pulsing.cancel()

        def run() -> None:
            try:
                asyncio.run(work())
                self.ended.set_result(None)
            except BaseException as error:
                if not self._stop.done():
                    logger.exception("The worker stopped")
                self.ended.set_exception(error)

        threading.Thread(target=run, name="worker", daemon=True).start()

    def wait_until_started(self) -> None:
        """Until it is ready, or has ended."""
        wait([self.ready, self.ended], return_when=FIRST_COMPLETED)

    def stop(self, *, waiting: bool = True) -> None:
        self._stop.set_result(None)
        # Python aborts if it exits while another thread loads an extension module.
        wait([self._imported, self.ended], return_when=FIRST_COMPLETED)
        if waiting and self.ready.done():
            wait([self.ended], timeout=2 * limits.SERVER_STOP_SECONDS)
