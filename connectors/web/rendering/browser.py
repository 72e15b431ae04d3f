"""The one browser of a process: started on demand, closed when idle, replaced when it dies."""

import asyncio
from collections.abc import AsyncGenerator
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from contextvars import Context

from playwright.async_api import Browser, Error, ProxySettings, async_playwright

from ....core import limits
from ....core.errors import UnreadableError
from .chromium import FLAGS, environment
from .gate import Gate


def through(gate: Gate) -> ProxySettings:
    # Without this rule, Chromium goes straight to loopback and link-local addresses.
    return {"server": f"socks5://127.0.0.1:{gate.port}", "bypass": "<-loopback>"}


class SharedBrowser:
    def __init__(self) -> None:
        self._turns = asyncio.Semaphore(limits.BROWSER_PAGES)
        self._changing = asyncio.Lock()
        self._running = AsyncExitStack()
        self._browser: Browser | None = None
        self._started_as: tuple[str, bool] | None = None
        self._users = 0
        self._idle_timer: asyncio.Task[None] | None = None

    @property
    def is_running(self) -> bool:
        return self._browser is not None and self._browser.is_connected()

    @asynccontextmanager
    async def turn(self, program: str, *, sandbox: bool) -> AsyncGenerator[Browser]:
        try:
            async with asyncio.timeout(limits.FETCH_QUEUE_SECONDS):
                await self._turns.acquire()
        except TimeoutError:
            raise UnreadableError(
                f"the page waited {limits.FETCH_QUEUE_SECONDS:g} seconds for the browser"
            ) from None
        self._users += 1
        try:
            yield await self._started(program, sandbox)
        finally:
            self._users -= 1
            self._turns.release()
            if not self._users:
                if self._idle_timer:
                    self._idle_timer.cancel()
                # A context of its own: the task outlives the run that happened to start it.
                self._idle_timer = asyncio.create_task(self._close_when_idle(), context=Context())

    def distrust(self, browser: Browser) -> None:
        """It no longer answers, so the next page gets a new one."""
        if browser is self._browser:
            self._browser = None

    async def aclose(self) -> None:
        if self._idle_timer:
            self._idle_timer.cancel()
        async with self._changing:
            await self._stop()

    async def _started(self, program: str, sandbox: bool) -> Browser:
        async with self._changing:
            # A new setting waits until no other page is being drawn.
            is_outdated = self._started_as != (program, sandbox) and self._users == 1
            if self._browser is None or not self.is_running or is_outdated:
                await self._stop()
                self._browser = await self._launch(program, sandbox)
                self._started_as = (program, sandbox)
            return self._browser

    async def _launch(self, program: str, sandbox: bool) -> Browser:
        shut = await self._running.enter_async_context(Gate())  # for the browser's own requests
        playwright = await async_playwright().start()
        self._running.push_async_callback(playwright.stop)  # which ends its browser too
        try:
            return await playwright.chromium.launch(
                executable_path=program,
                args=FLAGS,
                env=environment(),
                proxy=through(shut),
                chromium_sandbox=sandbox,
                handle_sigint=False,
                timeout=limits.BROWSER_START_SECONDS * 1000,
            )
        except Error as error:
            if "No usable sandbox" in error.message or "sandboxing failed" in error.message:
                raise UnreadableError(
                    "Chromium cannot start its sandbox here; allow it user namespaces, or write "
                    "`browser: {sandbox: false}` in lookout.yaml"
                ) from None
            raise UnreadableError(
                f"{program} does not start as Chromium; run it with --headless to see why"
            ) from None

    async def _close_when_idle(self) -> None:
        await asyncio.sleep(limits.BROWSER_IDLE_SECONDS)
        await asyncio.shield(self._stop_if_unused())

    async def _stop_if_unused(self) -> None:
        async with self._changing:
            if not self._users:
                await self._stop()

    async def _stop(self) -> None:
        self._browser = None
        with suppress(Error, TimeoutError):
            async with asyncio.timeout(limits.BROWSER_CLOSE_SECONDS):
                await self._running.aclose()
