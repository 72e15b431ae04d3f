"""Fetches one URL: redirects by hand, retries, a total deadline, and the address rule."""

import asyncio
import random
import time
from dataclasses import dataclass
from enum import Enum, auto
from http import HTTPStatus

import httpx

from ...core import limits
from ...core.errors import UnreadableError
from ...memory.snapshot import Snapshot
from .addresses import host_and_port, is_public
from .body import ACCEPT_ENCODING, read_body
from .failures import PassingError, http_date, network_failure, status_failure
from .headers import PageHeaders
from .hosts import Host, Hosts, Resolver, TransportFactory, open_transport, origin_of, resolve_name

_DEFAULT_HEADERS = {
    "user-agent": "Mozilla/5.0 (compatible; Lookout; page monitor)",
    "accept": "text/html,application/xhtml+xml,text/markdown;q=0.9,text/plain;q=0.9,*/*;q=0.5",
    "accept-encoding": ACCEPT_ENCODING,
}


class Reach(Enum):
    """Which addresses a fetch may connect to."""

    AS_WRITTEN = auto()  # an operator's URL may be private; after a public hop, none may be
    PUBLIC_ONLY = auto()  # at every hop: for a URL that anyone else chose


@dataclass(frozen=True)
class Validators:
    """What makes a request conditional. They hold only for the URL that gave them."""

    url: str
    etag: str | None = None
    last_modified: str | None = None


@dataclass(frozen=True)
class Fetched:
    snapshot: Snapshot | None  # None when the server says that nothing was modified
    validators: Validators | None


class Fetcher:
    """Shared by all runs. Nothing that one fetch sent or received reaches another."""

    def __init__(
        self, resolve: Resolver = resolve_name, transport: TransportFactory = open_transport
    ) -> None:
        self._hosts = Hosts(resolve, transport)

    async def fetch(
        self,
        url: str,
        *,
        reach: Reach,
        headers: PageHeaders | None = None,
        validators: Validators | None = None,
    ) -> Fetched:
        """Raises `UnreadableError`, with one sentence for a person."""
        headers = headers or PageHeaders()
        try:
            return await _Fetch(self._hosts, url, reach, headers, validators).run()
        except UnreadableError as error:
            raise UnreadableError(headers.conceal_text(str(error))) from None

    async def aclose(self) -> None:
        await self._hosts.aclose()


class _Fetch:
    """One URL's way through its redirects and retries."""

    def __init__(
        self,
        hosts: Hosts,
        url: str,
        reach: Reach,
        headers: PageHeaders,
        validators: Validators | None,
    ) -> None:
        self._hosts = hosts
        self._url = _web_url(httpx.URL(), url, "the URL")
        self._public_only = reach is Reach.PUBLIC_ONLY
        self._headers = headers
        self._validators = validators
        self._at_own_origin = True
        self._cookies: httpx.Cookies | None = None  # set by redirects, and gone with this fetch
        self._redirects = 0
        self._seconds_left = limits.FETCH_SECONDS
        self._receiving = False

    @property
    def _host_name(self) -> str:
        return self._url.raw_host.decode()

    async def run(self) -> Fetched:
        attempts = 1
        while True:
            try:
                if fetched := await self._take_turn():
                    return fetched
            except PassingError as error:
                backoff = limits.FETCH_BACKOFF_SECONDS * 4 ** (attempts - 1)
                pause = max(error.retry_after or 0, backoff * random.uniform(0.75, 1.25))
                if error.retry_after and pause >= self._seconds_left:
                    raise UnreadableError(
                        f"{error}, and the server asks to wait {error.retry_after:.0f} seconds"
                    ) from None
                if attempts >= limits.FETCH_ATTEMPTS or pause >= self._seconds_left:
                    raise
                attempts += 1
                self._seconds_left -= pause
                await asyncio.sleep(pause)

    async def _take_turn(self) -> Fetched | None:
        """One request; None after a redirect. The clock runs only once it is this page's turn."""
        async with self._hosts.turn(self._url) as host:
            started, self._receiving = time.monotonic(), False
            try:
                async with asyncio.timeout(self._seconds_left):
                    return await self._exchange(host)
            except TimeoutError:
                fault = "was still sending the page" if self._receiving else "had not answered"
                raise UnreadableError(
                    f"{self._host_name} {fault} after {limits.FETCH_SECONDS:g} seconds"
                ) from None
            except (httpx.HTTPError, OSError, UnicodeError) as error:
                raise network_failure(error, self._host_name) from None
            except PassingError as error:
                if error.retry_after and error.retry_after < self._seconds_left:
                    host.hold(error.retry_after)
                raise
            finally:
                self._seconds_left -= time.monotonic() - started

    async def _exchange(self, host: Host) -> Fetched | None:
        addresses = await host.addresses(public_only=self._public_only)
        if not addresses:
            subject = "the page redirects to" if self._redirects else "the URL points to"
            raise UnreadableError(
                f"{subject} a private address ({self._host_name}), which is not allowed"
            )
        conditions = self._conditions()
        response, address = await host.send(self._request(conditions), addresses)
        try:
            self._public_only = self._public_only or is_public(address)
            if response.has_redirect_location:
                self._follow(response)
                return None
            if response.status_code == HTTPStatus.NOT_MODIFIED and conditions:
                await response.aread()  # empty, but only a finished answer frees its connection
                return Fetched(None, self._validators)
            if not response.is_success or response.status_code == HTTPStatus.PARTIAL_CONTENT:
                raise self._refusal(response)
            self._receiving = True
            return self._fetched(response, await read_body(response))
        finally:
            await response.aclose()

    def _conditions(self) -> dict[str, str]:
        known = self._validators
        if known is None or known.url != self._headers.conceal_text(str(self._url)):
            return {}
        conditions = {"if-none-match": known.etag, "if-modified-since": known.last_modified}
        return {name: value for name, value in conditions.items() if value}

    def _request(self, conditions: dict[str, str]) -> httpx.Request:
        headers = {"host": self._url.netloc.decode(), **_DEFAULT_HEADERS}
        headers |= {**self._headers.anywhere, **conditions}
        if self._at_own_origin:
            headers |= self._headers.own_origin
        if self._cookies:
            given = httpx.Request("GET", self._url, cookies=self._cookies).headers.get("cookie")
            if given:
                headers["cookie"] = "; ".join(filter(None, [headers.get("cookie"), given]))
        return httpx.Request("GET", self._url, headers=httpx.Headers(headers, encoding="utf-8"))

    def _follow(self, response: httpx.Response) -> None:
        self._redirects += 1
        if self._redirects > limits.FETCH_REDIRECTS:
            raise UnreadableError(f"the page redirects more than {limits.FETCH_REDIRECTS} times")
        target = _web_url(self._url, response.headers["location"], "the page's redirect")
        if "set-cookie" in response.headers:
            self._cookies = self._cookies or httpx.Cookies()
            self._cookies.extract_cookies(response)
        if self._at_own_origin and origin_of(target) != origin_of(self._url):
            self._at_own_origin = False  # for good: the other origin picks where it leads back to
            if self._headers.own_origin:
                self._cookies = None  # a session won with a secret is a secret too
        self._url = target

    def _refusal(self, response: httpx.Response) -> UnreadableError:
        failure = status_failure(response)
        withheld = self._headers.own_origin and not self._at_own_origin
        if withheld and response.status_code in (401, 403):
            return UnreadableError(
                f"{failure} after a redirect to {self._url.scheme}://{self._url.netloc.decode()}, "
                "where the page's headers and cookies do not follow; watch the final URL instead"
            )
        return failure

    def _fetched(self, response: httpx.Response, body: bytes) -> Fetched:
        final_url = self._headers.conceal_text(str(self._url))
        content_type = self._headers.conceal_text(response.headers.get("content-type", ""))
        snapshot = Snapshot(self._headers.conceal(body), content_type, final_url)
        etag = self._headers.conceal_text(response.headers.get("etag", "")) or None
        last_modified = _settled_last_modified(response.headers)
        if etag or last_modified:
            return Fetched(snapshot, Validators(final_url, etag, last_modified))
        return Fetched(snapshot, None)


def _web_url(base: httpx.URL, reference: str, subject: str) -> httpx.URL:
    try:
        url = base.join(reference).copy_with(userinfo=b"", fragment=None)
        if url.scheme in ("http", "https"):
            host_and_port(str(url))
            return url
    except (httpx.InvalidURL, ValueError):
        pass
    raise UnreadableError(f"{subject} is not a valid http or https address")


def _settled_last_modified(headers: httpx.Headers) -> str | None:
    """A date in the second of the answer is no validator: the page may change again within it."""
    modified = http_date(headers.get("last-modified", ""))
    answered = http_date(headers.get("date", ""))
    return headers["last-modified"] if modified and answered and modified < answered else None
