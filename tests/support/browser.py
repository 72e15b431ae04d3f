"""Real Chromium for tests: `pytestmark = needs_browser`, and `chromium.launch(**LAUNCH)`."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import pytest

from lookout.connectors.connections import BrowserConnection
from lookout.connectors.web.rendering.chromium import FLAGS, find_chromium, is_sandboxed
from lookout.core.errors import UnreadableError

try:
    CHROMIUM, _lack = find_chromium(BrowserConnection(), Path()), ""
except UnreadableError as error:
    CHROMIUM, _lack = None, str(error)

needs_browser = pytest.mark.skipif(CHROMIUM is None, reason=_lack)

# With these flags, 127.0.0.1 is the only host that the browser can find.
LAUNCH = {
    "executable_path": CHROMIUM,
    "args": FLAGS,
    "chromium_sandbox": is_sandboxed(BrowserConnection()),
}


def aside(function, *arguments):
    """Calls it in another thread, since `asyncio.run` refuses one in which Playwright works."""
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(function, *arguments).result()


class Chromium:
    """One browser for several tests. Its event loop holds the thread only while a page is open."""

    def __enter__(self):
        if CHROMIUM is None:
            pytest.skip(_lack)
        from playwright.sync_api import expect, sync_playwright

        expect.set_options(timeout=30_000)
        self._playwright = sync_playwright().start()
        self._loop = asyncio.get_running_loop()
        try:
            self._browser = self._playwright.chromium.launch(**LAUNCH)
        except BaseException:
            self._playwright.stop()
            raise
        asyncio._set_running_loop(None)
        return self

    def __exit__(self, *_):
        with self._in_its_loop():
            self._browser.close()
            self._playwright.stop()

    @contextmanager
    def _in_its_loop(self):
        asyncio._set_running_loop(self._loop)
        try:
            yield
        finally:
            asyncio._set_running_loop(None)

    @contextmanager
    def signed_in(self, visitor):
        """A page of the console, which fails the test on a script or content-policy error."""
        errors = []

        def note(message):
            is_refused_form = message.text.startswith("Failed to load resource") and (
                "/static/" not in message.location["url"]
            )
            if message.type == "error" and not is_refused_form:
                errors.append(message.text)

        with self._in_its_loop(), self._browser.new_context(base_url=visitor.url) as context:
            context.on("console", note)
            context.on("weberror", lambda raised: errors.append(str(raised.error)))
            page = context.new_page()
            page.goto(visitor.link)
            yield page
        assert errors == []
