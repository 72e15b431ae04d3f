"""Takes one open tab through its steps, until the page has stopped changing."""

import asyncio
import time
from collections.abc import Generator
from contextlib import contextmanager, suppress
from urllib.parse import urldefrag

from playwright.async_api import Error, Locator
from playwright.async_api import Page as Tab
from playwright.async_api import TimeoutError as StepTimeoutError

from ....core import limits
from ....core.errors import UnreadableError
from ....memory.snapshot import Snapshot
from ..addresses import linkable_url
from ..page import Page
from .devtools import DevTools
from .result import Gap, Rendered
from .traffic import Traffic

_LOOK_SECONDS = 0.1


class Drawing:
    def __init__(self, tab: Tab, tools: DevTools, traffic: Traffic) -> None:
        self._tab = tab
        self._tools = tools
        self._traffic = traffic
        self._is_loading = False

    async def run(self, page: Page) -> Rendered:
        await self._open(linkable_url(page.url))  # to a script, the fragment may name the page
        self._tab.set_default_timeout(limits.RENDER_STEP_SECONDS * 1000)
        for target in page.click:
            await self._settle()  # a button shows before its script is ready for a click
            with self._step("click", target, "nothing that can be clicked"):
                await self._first_visible(target).click()
        if page.wait_for:
            with self._step("wait_for", page.wait_for, "nothing visible"):
                await self._first_visible(page.wait_for).wait_for()
        await self._settle()
        return await self._capture()

    async def _open(self, url: str) -> None:
        try:
            await self._tab.goto(url, wait_until="commit", timeout=limits.FETCH_SECONDS * 1000)
        except StepTimeoutError:
            raise UnreadableError(
                f"the server had not answered after {limits.FETCH_SECONDS:g} seconds"
            ) from None
        except Error as error:
            with suppress(Error):  # a round trip, after which the request's own event has come
                await self._tools.send("Page.getFrameTree")
            self._traffic.check_document()
            if "Download is starting" in error.message:
                raise UnreadableError("the page is a download; remove `render: browser`") from None
            raise
        self._traffic.check_document()

    def _first_visible(self, target: str) -> Locator:
        selector = target if target.startswith("text=") else f"css={target}"
        return self._tab.locator(selector).filter(visible=True).first

    @contextmanager
    def _step(self, option: str, target: str, lack: str) -> Generator[None]:
        try:
            yield
        except StepTimeoutError:
            self._traffic.check_document()
            hint = min(self._traffic.gaps(), default=Gap("the page may have a new layout")).cause
            raise UnreadableError(
                f"`{option}: {target}` matches {lack} after "
                f"{limits.RENDER_STEP_SECONDS:g} seconds; {hint}"
            ) from None
        except Error as error:
            if "selector" not in error.message.partition("\n")[0]:
                raise
            raise UnreadableError(
                f"the browser does not know the selector in `{option}: {target}`; "
                "write plain CSS, or `text=Words`"
            ) from None

    async def _settle(self) -> None:
        started = quiet_since = time.monotonic()
        text_hash = None
        while time.monotonic() - started < limits.RENDER_SETTLE_SECONDS:
            self._traffic.check_document()
            try:
                progress = await self._tools.call("progress")
            except Error:
                if self._tab.is_closed():
                    raise
                quiet_since = time.monotonic()  # it is on its way to another page
            else:
                self._is_loading = progress["loading"] or progress["empty"]
                expects_more = self._is_loading or progress["waiting"] or self._traffic.is_busy
                if expects_more or progress["hash"] != text_hash:
                    text_hash, quiet_since = progress["hash"], time.monotonic()
                quiet_since = max(quiet_since, self._traffic.last_activity)
                if time.monotonic() - quiet_since >= limits.RENDER_QUIET_SECONDS:
                    return
            await asyncio.sleep(_LOOK_SECONDS)

    async def _capture(self) -> Rendered:
        gaps = self._traffic.gaps()
        if self._is_loading:
            gaps.add(Gap("it was still loading", is_outage=self._traffic.is_busy))
        html: str | None = await self._tools.call("capture", limits.PAGE_BYTES)
        self._traffic.check_document()
        if not self._tab.url.startswith(("http://", "https://")):
            raise UnreadableError("the page leads to something that is not a web page")
        if html is None or len(body := html.encode()) > limits.PAGE_BYTES:
            size = limits.PAGE_BYTES // limits.MEGABYTE
            raise UnreadableError(f"the page is larger than {size} MB once drawn")
        snapshot = Snapshot(body, "text/html; charset=utf-8", urldefrag(self._tab.url).url)
        return Rendered(snapshot, tuple(sorted(gaps)), tuple(sorted(self._traffic.served_by)))
