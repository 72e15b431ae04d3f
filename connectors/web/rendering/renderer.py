"""Draws one page: a fresh context behind a gate of its own, under a deadline."""

import asyncio
from contextlib import suppress
from dataclasses import replace

from playwright.async_api import Browser, BrowserContext, Error
from playwright.async_api import Page as Tab

from ....core import limits
from ....core.errors import UnreadableError
from ....memory.snapshot import Snapshot
from ..addresses import canonical_url
from ..failures import PassingError
from ..headers import PageHeaders
from ..page import Page
from .browser import SharedBrowser, through
from .credentials import Escort, endpoint_of, set_cookies
from .devtools import DevTools, script
from .drawing import Drawing
from .gate import Gate
from .result import Rendered
from .traffic import Traffic


async def render(
    page: Page, headers: PageHeaders, shared: SharedBrowser, program: str, *, sandbox: bool
) -> Rendered:
    """Raises `UnreadableError`, with one sentence for a person."""
    attempts = 1
    while True:
        try:
            async with shared.turn(program, sandbox=sandbox) as browser:
                return _concealed(await _Visit(page, headers, shared, browser).run(), headers)
        except UnreadableError as error:
            may_pass = isinstance(error, PassingError) and not error.retry_after
            if not may_pass or attempts >= limits.RENDER_ATTEMPTS:
                raise UnreadableError(headers.conceal_text(str(error))) from None
        attempts += 1
        await asyncio.sleep(limits.FETCH_BACKOFF_SECONDS)


class _Visit:
    def __init__(
        self, page: Page, headers: PageHeaders, shared: SharedBrowser, browser: Browser
    ) -> None:
        self._page = page
        self._url = canonical_url(page.url)
        self._headers = headers
        self._shared = shared
        self._browser = browser
        self._context: BrowserContext | None = None
        self._stopped: asyncio.Future[str] = asyncio.get_running_loop().create_future()

    async def run(self) -> Rendered:
        gate = Gate(
            endpoint_of(self._url),
            holds_cookies="cookie" in self._headers.own_origin,
            on_excess=self._stop,
        )
        async with gate:
            drawing = asyncio.create_task(self._draw(gate))
            try:
                await asyncio.wait(
                    [drawing, self._stopped],
                    timeout=limits.RENDER_SECONDS,
                    return_when=asyncio.FIRST_COMPLETED,
                )
                if self._stopped.done():
                    raise UnreadableError(self._stopped.result())
                if not drawing.done():
                    raise UnreadableError(
                        f"the page was not drawn after {limits.RENDER_SECONDS:g} seconds"
                    )
                return drawing.result()
            except Error:  # its message may quote the URL
                raise PassingError("the browser stopped while it drew the page") from None
            finally:
                drawing.cancel()
                await asyncio.gather(drawing, return_exceptions=True)
                await self._close()

    def _stop(self, reason: str) -> None:
        if not self._stopped.done():
            self._stopped.set_result(reason)

    async def _draw(self, gate: Gate) -> Rendered:
        anywhere = dict(self._headers.anywhere)
        # Locale, zone and size are fixed, so that a page reads alike on every machine.
        self._context = context = await self._browser.new_context(
            proxy=through(gate),
            user_agent=anywhere.pop("user-agent", None) or _user_agent(self._browser),
            extra_http_headers=anywhere,
            locale=self._page.locale or _first_language(anywhere.get("accept-language", "en-US")),
            timezone_id="UTC",
            viewport={"width": 1280, "height": 2000},
            reduced_motion="reduce",
            service_workers="block",
            accept_downloads=False,
        )
        await set_cookies(context, self._url, self._headers)
        tab = await context.new_page()
        context.on("page", _close_popup)
        tab.on("crash", lambda _: self._stop("the page crashed its tab, or ran out of memory"))
        await tab.add_init_script(f"({script('timers')})({limits.RENDER_TIMER_SECONDS * 1000})")
        # A shared worker's requests are out of sight, so they could be neither awaited nor counted.
        await tab.add_init_script("delete window.SharedWorker")
        tools, traffic = await DevTools.attach(tab), Traffic(tab, gate, self._stop)
        await traffic.start(tools)
        await Escort(tools, gate, self._url, self._headers).start()
        return await Drawing(tab, tools, traffic).run(self._page)

    async def _close(self) -> None:
        if self._context is None:
            self._shared.distrust(self._browser)
            return
        try:
            async with asyncio.timeout(limits.BROWSER_CLOSE_SECONDS):
                await self._context.close()
        except (Error, TimeoutError):
            self._shared.distrust(self._browser)


async def _close_popup(popup: Tab) -> None:
    with suppress(Error):
        await popup.close()


def _user_agent(browser: Browser) -> str:
    engine = f"AppleWebKit/537.36 (KHTML, like Gecko) Chrome/{browser.version} Safari/537.36"
    return f"Mozilla/5.0 (X11; Linux x86_64) {engine} Lookout"


def _first_language(accepted: str) -> str:
    return accepted.partition(",")[0].partition(";")[0].strip()


def _concealed(rendered: Rendered, headers: PageHeaders) -> Rendered:
    drawn, conceal = rendered.snapshot, headers.conceal_text
    return Rendered(
        Snapshot(headers.conceal(drawn.body), drawn.content_type, conceal(drawn.final_url)),
        tuple(replace(g, cause=conceal(g.cause), host=conceal(g.host)) for g in rendered.gaps),
        tuple(map(conceal, rendered.hosts)),
    )
