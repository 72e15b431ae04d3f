"""Gives a page's headers and cookies to its own origin, and to no other."""

from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

from playwright.async_api import BrowserContext, Error

from ....core.errors import UnreadableError
from ..headers import PageHeaders
from .devtools import DevTools
from .gate import Endpoint, Gate

_UNREAD = frozenset({"Image", "Media", "Font"})  # they add no text


def endpoint_of(url: str) -> Endpoint:
    parts = urlsplit(url)
    return parts.hostname or "", parts.port or (443 if parts.scheme == "https" else 80)


def _origin_of(url: str) -> tuple[str, Endpoint]:
    return urlsplit(url).scheme, endpoint_of(url)


async def set_cookies(context: BrowserContext, url: str, headers: PageHeaders) -> None:
    """Scripts may read a plain cookie, such as a currency, but no secret one."""
    root = urlsplit(url)._replace(path="/", query="", fragment="").geturl()
    for pair in filter(str.strip, headers.own_origin.get("cookie", "").split(";")):
        name, _, value = pair.strip().partition("=")
        is_secret = any(value in secret or secret in value for secret in headers.secret_values)
        cookie: Any = {"name": name, "value": value, "url": root, "httpOnly": is_secret}
        try:
            await context.add_cookies([cookie | {"sameSite": "Strict"}])
        except Error as error:
            if "Invalid cookie" not in error.message:
                raise
            raise UnreadableError(
                "the browser refuses one of the page's cookies; each may have 4,096 bytes, and a "
                "name that starts with __Host- or __Secure- needs https://"
            ) from None


class Escort:
    """Sees each hop of each request of a page.

    Playwright's own routing would carry an added header along a redirect to anywhere.
    """

    def __init__(self, tools: DevTools, gate: Gate, url: str, headers: PageHeaders) -> None:
        self._tools = tools
        self._gate = gate
        self._origin = _origin_of(url)
        self._headers = {k: v for k, v in headers.own_origin.items() if k != "cookie"}
        self._first_navigation: str | None = None  # its latest hop
        self._has_left = False  # for good: another origin picks where it leads back to
        self._strayed: set[str] = set()  # requests with a hop at another origin

    async def start(self) -> None:
        self._tools.on("Fetch.requestPaused", self._pass_on)
        await self._tools.send("Fetch.enable")

    async def _pass_on(self, paused: dict[str, Any]) -> None:
        answer: dict[str, Any] = {"requestId": paused["requestId"]}
        with suppress(Error):  # the page has gone
            if paused["resourceType"] in _UNREAD:
                await self._tools.send("Fetch.failRequest", **answer, errorReason="Aborted")
                return
            self._note_navigation(paused)
            if self._stays_home(paused) and self._headers:
                sent = {k.lower(): v for k, v in paused["request"]["headers"].items()}
                merged = sent | self._headers
                answer["headers"] = [{"name": k, "value": v} for k, v in merged.items()]
            await self._tools.send("Fetch.continueRequest", **answer)

    def _note_navigation(self, paused: dict[str, Any]) -> None:
        if paused["resourceType"] != "Document" or paused["frameId"] != self._tools.frame:
            return
        url = paused["request"]["url"]
        self._has_left |= _origin_of(url) != self._origin
        if paused.get("redirectedRequestId") == self._first_navigation:
            self._first_navigation = paused["requestId"]
            self._gate.follow_redirect(endpoint_of(url))

    def _stays_home(self, paused: dict[str, Any]) -> bool:
        has_strayed = paused.get("redirectedRequestId") in self._strayed
        if has_strayed or _origin_of(paused["request"]["url"]) != self._origin:
            self._strayed.add(paused["requestId"])
            return False
        return not self._has_left and paused["frameId"] == self._tools.frame
