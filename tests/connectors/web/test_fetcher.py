import asyncio
import gzip
import itertools
import socket
import ssl
import threading
import tracemalloc
import zlib
from contextlib import aclosing
from ipaddress import ip_address

import httpx
import pytest
import trustme

from lookout.connectors.web.failures import retry_after
from lookout.connectors.web.fetcher import Fetcher, Reach
from lookout.connectors.web.headers import reveal_headers
from lookout.core import limits
from lookout.core.errors import UnreadableError
from lookout.core.secrets import SecretName, Secrets
from support.site import Reply, Site

pytestmark = pytest.mark.anyio

TEXT = b"<p>Pro costs $20</p>"


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture
async def fetch(monkeypatch):
    async def resolve(name):
        pytest.fail(f"{name} was looked up")

    monkeypatch.setattr(limits, "FETCH_BACKOFF_SECONDS", 0.001)
    async with aclosing(Fetcher(resolve)) as fetcher:

        async def fetch(url, **options):
            return (await fetcher.fetch(url, reach=Reach.AS_WRITTEN, **options)).snapshot

        yield fetch


@pytest.fixture
def credentials(monkeypatch):
    monkeypatch.setenv("KEY", "key-0123456789")
    headers = {"X-Key": SecretName(env="KEY"), "Authorization": "plain", "User-Agent": "Mine"}
    return reveal_headers(headers, {"session": "abc"}, "de-DE", Secrets())


def in_turn(*replies):
    remaining = iter(replies)
    return lambda _: next(remaining)


def raw_deflate(data):
    return zlib.compress(data, wbits=-zlib.MAX_WBITS)


@pytest.mark.parametrize(
    ("encoding", "body"),
    [
        ("identity", TEXT),
        ("UTF-8", TEXT),
        ("GZIP", gzip.compress(TEXT)),
        ("gzip", gzip.compress(TEXT[:5]) + gzip.compress(TEXT[5:]) + b"\n"),
        ("gzip, gzip", gzip.compress(gzip.compress(TEXT))),
        ("deflate", zlib.compress(TEXT)),
        ("deflate", raw_deflate(TEXT)),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
async def test_a_body_arrives_decompressed(site, fetch, encoding, body):
    site.put("/p", body, headers={"Content-Encoding": encoding})
    assert (await fetch(site.url("/p"))).body == TEXT


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (Reply(status=404), "^HTTP 404 Not Found$"),
        (Reply(status=502), "^HTTP 502 Bad Gateway$"),
        (Reply(status=304), "^HTTP 304 Not Modified$"),
        (Reply(TEXT, 206), "^HTTP 206 Partial Content$"),
        (Reply(status=429, headers={"Retry-After": "3600"}), "asks to wait 3600 seconds"),
        (Reply(gzip.compress(TEXT)[:-9], headers={"Content-Encoding": "gzip"}), "cut short"),
        (Reply(b"\x1f\x8b" + TEXT, headers={"Content-Encoding": "gzip"}), "damaged"),
        (Reply(TEXT, headers={"Content-Encoding": "br"}), "compressed as br"),
        (Reply([TEXT], headers={"Content-Length": "999"}), "broke off"),
        (Reply([TEXT], headers={"Content-Length": str(10**12)}), "larger than 25 MB"),
        (Reply(itertools.repeat(TEXT * 5000)), "larger than 25 MB"),
        (Reply(status=302, headers={"Location": "/p"}), "redirects more than 10 times"),
        (Reply(status=302, headers={"Location": "mailto:ann"}), "redirect is not"),
        (Reply(status=302, headers={"Location": "http://[broken"}), "redirect is not"),
    ],
)
async def test_a_bad_answer_is_unreadable_with_its_cause(site, fetch, reply, cause):
    site.handle("/p", lambda _: reply)
    with pytest.raises(UnreadableError, match=cause):
        await fetch(site.url("/p"))


async def test_a_gzip_bomb_is_refused_in_bounded_memory(site, fetch):
    packer = zlib.compressobj(wbits=31)
    pieces = [packer.compress(bytes(limits.MEGABYTE)) for _ in range(100)]
    site.put("/p", b"".join(pieces) + packer.flush(), headers={"Content-Encoding": "gzip"})
    tracemalloc.start()
    try:
        with pytest.raises(UnreadableError, match="25 MB once decompressed"):
            await fetch(site.url("/p"))
        assert tracemalloc.get_traced_memory()[1] < 4 * limits.PAGE_BYTES
    finally:
        tracemalloc.stop()


async def test_a_dripping_or_silent_server_meets_the_deadline(site, fetch, monkeypatch):
    def drip():
        while not site.closing.wait(0.01):
            yield b"."

    monkeypatch.setattr(limits, "FETCH_SECONDS", 0.7)
    site.handle("/drip", lambda _: Reply(drip()))
    site.handle("/silent", lambda _: site.closing.wait() and Reply())
    dripping, silent = await asyncio.gather(
        fetch(site.url("/drip")), fetch(site.url("/silent")), return_exceptions=True
    )
    assert str(dripping) == "127.0.0.1 was still sending the page after 0.7 seconds"
    assert str(silent) == "127.0.0.1 had not answered after 0.7 seconds"


async def test_time_in_the_queue_does_not_count_against_a_page(site, fetch, monkeypatch):
    monkeypatch.setattr(limits, "FETCH_SECONDS", 0.7)
    site.handle("/silent", lambda _: site.closing.wait() and Reply())
    site.put("/p", TEXT)
    paths = ["/silent"] * 2 * limits.HOST_CONNECTIONS + ["/p"]
    *ahead, last = await asyncio.gather(*map(fetch, map(site.url, paths)), return_exceptions=True)
    assert all(isinstance(error, UnreadableError) for error in ahead)
    assert last.body == TEXT


async def test_pages_of_one_host_share_a_few_connections_at_once(site, fetch):
    together = threading.Barrier(limits.HOST_CONNECTIONS, timeout=10)
    site.handle("/p", lambda _: Reply(str(together.wait())))
    await asyncio.gather(*(fetch(site.url("/p")) for _ in range(5 * limits.HOST_CONNECTIONS)))
    assert len({request.client_port for request in site.requests}) == limits.HOST_CONNECTIONS


async def test_cancelled_fetches_give_their_turns_back(site, fetch):
    site.handle("/silent", lambda _: site.closing.wait() and Reply())
    site.put("/p", TEXT)
    fetches = [asyncio.create_task(fetch(site.url("/silent"))) for _ in range(10)]
    while len(site.requests) < limits.HOST_CONNECTIONS:  # noqa: ASYNC110 (set by a thread)
        await asyncio.sleep(0.01)
    for task in fetches:
        task.cancel()
    assert (await fetch(site.url("/p"))).body == TEXT


async def test_passing_failures_are_retried_and_lasting_ones_are_not(site, fetch):
    site.handle("/p", in_turn(Reply(status=503), Reply(status=429), Reply(TEXT)))
    assert (await fetch(site.url("/p"))).body == TEXT
    with pytest.raises(UnreadableError):
        await fetch(site.url("/missing"))
    assert [request.path for request in site.requests] == ["/p"] * 3 + ["/missing"]


@pytest.mark.parametrize(
    ("value", "seconds"),
    [
        ("7", 7),
        ("Mon, 01 Jan 2001 00:00:09 GMT", 9),
        ("Monday, 01-Jan-01 00:00:09 GMT", 9),
        ("Sun, 31 Dec 2000 00:00:00 GMT", 0),
        ("soon", None),
        ("-1", None),
    ],
)
def test_retry_after_is_read_in_both_spellings_by_the_servers_clock(value, seconds):
    headers = httpx.Headers({"Retry-After": value, "Date": "Mon, 01 Jan 2001 00:00:00 GMT"})
    assert retry_after(headers) == seconds


async def test_no_retry_comes_before_the_server_is_ready(site, fetch):
    ready = threading.Event()

    def answer(_):
        if ready.is_set():
            return Reply(TEXT)
        threading.Timer(0.5, ready.set).start()
        return Reply(status=429, headers={"Retry-After": "1"})

    site.handle("/p", answer)
    assert (await fetch(site.url("/p"))).body == TEXT
    assert len(site.requests) == 2


async def test_a_refused_connection_is_named(fetch):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        with pytest.raises(UnreadableError, match=r"^127\.0\.0\.1 refused the connection$"):
            await fetch(f"http://127.0.0.1:{unused.getsockname()[1]}/")


async def test_https_to_a_plain_port_suggests_http(site, fetch):
    with pytest.raises(UnreadableError, match="try http://"):
        await fetch(site.url("/p").replace("http", "https"))


async def test_a_cookie_lasts_for_one_chain_of_redirects_only(site, fetch):
    site.put("/p", status=302, headers={"Location": "/final#top", "Set-Cookie": "seen=1"})
    site.put("/final", TEXT, headers={"Set-Cookie": "visitor=7"})
    assert (await fetch(site.url("/p"))).final_url == site.url("/final")
    await fetch(site.url("/final"))
    assert [request.headers["Cookie"] for request in site.requests] == [None, "seen=1", None]


async def test_credentials_stay_behind_once_a_redirect_leaves_the_origin(site, fetch, credentials):
    with Site() as other:
        site.put("/1", status=301, headers={"Location": "/2"})
        site.put("/2", status=307, headers={"Location": other.url("/3"), "Set-Cookie": "won=1"})
        other.put("/3", status=302, headers={"Location": site.url("/4")})
        site.put("/4", status=401)
        with pytest.raises(UnreadableError, match="headers and cookies do not follow"):
            await fetch(site.url("/1"), headers=credentials)
    sent = [
        [request.headers[name] for name in ("X-Key", "Authorization", "Cookie")]
        for request in (*site.requests, *other.requests)
    ]
    assert sent == [["key-0123456789", "plain", "session=abc"]] * 2 + [[None] * 3] * 2
    assert other.requests[0].headers["Accept-Language"] == "de-DE,de;q=0.9"
    assert other.requests[0].headers["User-Agent"] == "Mine"


async def test_an_echoed_secret_is_neither_kept_nor_logged(site, fetch, credentials, caplog):
    caplog.set_level("INFO")
    site.put("/p", status=302, headers={"Location": "/final?key=key-0123456789"})
    site.put("/final", "Your key is key-0123456789")
    snapshot = await fetch(site.url("/p"), headers=credentials)
    assert snapshot.body == b"Your key is [secret]"
    assert "0123456789" not in snapshot.final_url + caplog.text + repr(credentials)


def test_a_secret_with_a_line_break_is_named_but_not_shown(monkeypatch):
    monkeypatch.setenv("KEY", "hunter2\nX-Other: 1")
    with pytest.raises(UnreadableError, match="secret KEY holds a line break") as caught:
        reveal_headers({"X-Key": SecretName(env="KEY")}, {}, None, Secrets())
    assert "hunter2" not in str(caught.value)


async def test_a_certificate_is_checked_for_each_name_at_one_address():
    authority = trustme.CA()
    server_tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("acme.example").configure_cert(server_tls)
    client_tls = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    authority.configure_trust(client_tls)

    async def resolve(_):
        return [ip_address("127.0.0.1")]

    with Site(server_tls) as site:
        site.put("/", TEXT)
        trusting = Fetcher(resolve, lambda _: httpx.AsyncHTTPTransport(verify=client_tls))
        async with aclosing(trusting), aclosing(Fetcher(resolve)) as default:
            await trusting.fetch(f"https://acme.example:{site.port}", reach=Reach.AS_WRITTEN)
            for fetcher, name in [(trusting, "other.example"), (default, "acme.example")]:
                with pytest.raises(UnreadableError, match=f"certificate of {name} is not trusted"):
                    await fetcher.fetch(f"https://{name}:{site.port}", reach=Reach.AS_WRITTEN)
    assert [request.headers["Host"] for request in site.requests] == [f"acme.example:{site.port}"]
