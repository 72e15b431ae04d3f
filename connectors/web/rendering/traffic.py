"""Follows a page's requests: which are under way, which failed, and whether there are too many."""

import time
from collections.abc import Callable
from http import HTTPStatus
from typing import Any

import httpx
from playwright.async_api import Page, Request, Response

from ....core import limits
from ....core.errors import UnreadableError
from ..failures import PassingError, status_failure
from .credentials import endpoint_of
from .devtools import DevTools
from .gate import TOO_MUCH, Gate
from .result import Gap

_DRAWING = frozenset({"document", "script", "stylesheet", "xhr", "fetch"})


class Traffic:
    def __init__(self, page: Page, gate: Gate, on_excess: Callable[[str], None]) -> None:
        self.last_activity = time.monotonic()
        self.served_by: set[str] = set()
        self._page = page
        self._gate = gate
        self._on_excess = on_excess
        self._pending: set[Request] = set()
        self._failed: dict[str, Gap] = {}  # by URL, so that a retry that works takes it back
        self._document_failure: UnreadableError | None = None
        self._requests = 0
        self._bytes = 0

    async def start(self, tools: DevTools) -> None:
        self._page.on("request", self._began)
        self._page.on("response", self._answered)
        self._page.on("requestfinished", self._ended)
        self._page.on("requestfailed", self._broke)
        tools.on("Network.dataReceived", self._received)
        await tools.send("Network.enable", maxTotalBufferSize=0, maxResourceBufferSize=0)

    @property
    def is_busy(self) -> bool:
        return bool(self._pending)

    def gaps(self) -> set[Gap]:
        hosts = {endpoint_of(request.url)[0] for request in self._pending}
        stalled = (Gap(f"{host} was still answering", host=host) for host in hosts)
        return {*self._failed.values(), *stalled}

    def check_document(self) -> None:
        if self._document_failure:
            raise self._document_failure

    def _draws(self, request: Request) -> bool:
        is_web = request.url.startswith(("http://", "https://"))
        return is_web and request.resource_type in _DRAWING and self._is_top(request)

    def _is_top(self, request: Request) -> bool:
        return request.frame == self._page.main_frame

    def _began(self, request: Request) -> None:
        self._requests += 1
        if self._requests > limits.RENDER_REQUESTS:
            self._on_excess(f"the page makes more than {limits.RENDER_REQUESTS:,} requests")
        if self._draws(request):
            self._pending.add(request)
            self.last_activity = time.monotonic()

    def _answered(self, response: Response) -> None:
        request = response.request
        if request not in self._pending:
            return
        self._failed.pop(request.url, None)
        failure = None
        if response.status >= HTTPStatus.BAD_REQUEST:
            waits = [(b"retry-after", response.headers.get("retry-after", "").encode())]
            failure = status_failure(httpx.Response(response.status, headers=waits))
        else:
            self.served_by.add(endpoint_of(request.url)[0])
        if request.is_navigation_request():
            media_type = response.headers.get("content-type", "html").lower()
            if response.ok and "html" not in media_type:
                failure = UnreadableError("the page is not HTML; remove `render: browser`")
            self._document_failure = failure
            # What the page before had under way is dropped without a word.
            self._pending, self._failed = {request}, {}
        elif failure:
            self._note_gap(request, f"{endpoint_of(request.url)[0]} answered {failure}", failure)
            self._ended(request)  # a script seldom reads an error's body to its end

    def _ended(self, request: Request) -> None:
        if request in self._pending:
            self._pending.remove(request)
            self.last_activity = time.monotonic()

    def _broke(self, request: Request) -> None:
        if request not in self._pending:
            return
        self._ended(request)
        endpoint, code = endpoint_of(request.url), request.failure or ""
        if code == "net::ERR_ABORTED":  # by the page itself
            return
        failure = self._gate.failures.get(endpoint) or _network_failure(code, endpoint[0])
        if request.is_navigation_request():
            self._document_failure = failure
        else:
            self._note_gap(request, str(failure), failure)

    def _note_gap(self, request: Request, cause: str, failure: UnreadableError) -> None:
        endpoint = endpoint_of(request.url)
        is_outage = endpoint == endpoint_of(self._page.url) and isinstance(failure, PassingError)
        self._failed[request.url] = Gap(cause, is_outage, endpoint[0])

    def _received(self, event: dict[str, Any]) -> None:
        self._bytes += event["dataLength"]
        if self._bytes > limits.RENDER_BYTES:
            self._on_excess(f"{TOO_MUCH} once decompressed")


def _network_failure(code: str, host: str) -> UnreadableError:
    if code.startswith("net::ERR_CERT"):
        return UnreadableError(f"the certificate of {host} is not trusted ({code})")
    if code == "net::ERR_TOO_MANY_REDIRECTS":
        return UnreadableError(f"{host} redirects without end")
    if code == "net::ERR_UNSAFE_PORT":
        return UnreadableError(f"Chromium refuses that port of {host}; serve the page on another")
    return PassingError(f"a request to {host} failed ({code})")
