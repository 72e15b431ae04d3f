"""Real Chromium against loopback. A second site stands for an address that is out of bounds."""

import asyncio
import gzip
import json
import socket
import ssl
from datetime import UTC, datetime, timedelta

import psutil
import pytest
import trustme

from lookout.app.operations.browser_check import examine_browser
from lookout.app.operations.doctor import Examined
from lookout.connectors.shared import Shared
from lookout.connectors.source import Context, Known, PutOffError
from lookout.connectors.web.page import Page
from lookout.connectors.web.rendering import gate
from lookout.connectors.web.rendering.browser import SharedBrowser
from lookout.core import limits
from lookout.core.errors import UnreadableError
from lookout.core.secrets import Secrets
from support.browser import needs_browser
from support.site import Reply, Site
from support.watching import page
from support.workspaces import write_agent

pytestmark = [needs_browser, pytest.mark.anyio]

APP = """<!doctype html><title>Acme</title><div id=app></div><script>
fetch("/api").then(r => r.json()).catch(() => ({month: "n/a"})).then(price => {
  app.innerHTML = `<main class="css-${Math.random()}"><h1>Pricing</h1>
    <p>Acme makes tools for teams that build and ship software.</p>
    <button id=yearly>Annual</button><p id=price>Pro is ${price.month} a month.</p>
    <p>Updated ${price.age} minutes ago</p></main>`;
  yearly.onclick = () => setTimeout(() => {
    document.querySelector("#price").outerHTML = `<p class=year>Pro is ${price.year} a year.</p>`;
  }, 400);
});</script>"""


class Watch:
    """Keeps between reads what a run would keep."""

    def __init__(self, site, shared):
        self.site, self.shared = site, shared
        self.now = datetime(2027, 1, 1, tzinfo=UTC)
        self.cursor, self.snapshots = {}, []

    def price(self, month="$20", year="$200", age=5):
        self.site.put("/", APP)
        self.site.put("/api", json.dumps({"month": month, "year": year, "age": age}))

    async def read(self, path="/", **options):
        source = Page(url=self.site.url(path), **{"render": "browser"} | options).source()
        latest = self.snapshots[-1].sha256 if self.snapshots else None
        known = Known(self.cursor, latest, lambda: self.snapshots[-4:])
        reading = await source.read(known, Context(Secrets(), self.shared, self.now))
        self.cursor = json.loads(json.dumps(reading.cursor))
        self.snapshots += [reading.snapshot] if reading.snapshot else []
        return reading

    async def html(self, body, **options):
        self.site.put("/", body)
        return (await self.read(**options)).snapshot.body.decode()


@pytest.fixture(scope="module")
def anyio_backend():
    return "asyncio"


@pytest.fixture(scope="module")
async def shared():
    async with Shared() as shared:
        yield shared


@pytest.fixture
def watch(site, shared, monkeypatch):
    monkeypatch.setattr(limits, "RENDER_QUIET_SECONDS", 0.2)
    return Watch(site, shared)


@pytest.fixture
def other():
    with Site() as other:
        yield other


async def test_a_drawn_price_change_is_reported_and_noise_is_not(watch):
    watch.price()
    assert "Pro is $20 a month" in (await watch.read()).excerpt
    watch.price(age=7)
    assert (await watch.read()).outcome == "unchanged"
    watch.price("$25")
    [change] = (await watch.read()).changes
    assert (change.before, change.after) == ("Pro is $20 a month.", "Pro is $25 a month.")


async def test_an_empty_shell_names_the_option(watch):
    watch.price()
    with pytest.raises(UnreadableError, match="give it `render: browser`"):
        await watch.read(render=None)


async def test_a_click_shows_the_annual_price_and_new_steps_are_a_new_baseline(watch):
    watch.site.put("/", page("Ask us for a price."))
    await watch.read(render=None)
    watch.price()
    assert (await watch.read()).outcome == "baseline"
    reading = await watch.read(click="text=Annual")
    assert reading.outcome == "baseline"
    assert "Pro is $200 a year" in reading.excerpt
    watch.site.put("/", page("Ask us for a price."))
    assert (await watch.read(render=None)).outcome == "baseline"


async def test_wait_for_waits_for_what_nothing_announces(watch):
    late = "<script>setInterval(() => spot.innerHTML = '<b>Pro is $20.</b>', 900)</script>"
    assert "<b>Pro is $20." in await watch.html(page("<p id=spot></p>", late), wait_for="#spot b")


@pytest.mark.parametrize("step", ["click", "wait_for"])
async def test_a_step_that_matches_nothing_is_named(watch, monkeypatch, step):
    monkeypatch.setattr(limits, "RENDER_STEP_SECONDS", 0.1)
    with pytest.raises(UnreadableError, match=f"`{step}: .gone` matches nothing"):
        await watch.html(page(), **{step: ".gone"})


async def test_a_failing_api_is_no_change_until_it_has_lasted(watch):
    watch.price()
    watch.site.put("/api", "down", 503)
    with pytest.raises(PutOffError):
        await watch.read()
    watch.price()
    assert (await watch.read()).outcome == "baseline"
    watch.site.put("/api", "down", 503)
    with pytest.raises(PutOffError, match="answered HTTP 503") as held:
        await watch.read()
    watch.cursor = held.value.cursor
    watch.now += timedelta(days=1)
    assert (await watch.read()).outcome == "changed"


async def test_an_api_that_fails_once_is_asked_again_in_the_same_read(watch):
    watch.price()
    await watch.read()
    watch.site.handle("/api", lambda _: watch.price("$25") or Reply("down", 503))
    assert [change.after for change in (await watch.read()).changes] == ["Pro is $25 a month."]


async def test_a_newly_failing_request_holds_up_no_real_change(watch, other):
    await watch.html(page("Pro is $20.", "Support is included."))
    watch.site.put("/", page("Pro is $25.", "Support is included.", "<script src=/a.js></script>"))
    assert (await watch.read()).outcome == "changed"
    tracker = other.url().replace("127.0.0.1", "localhost")  # a host that the page did without
    watch.site.put("/", page("Pro is $25.", f"<script src={tracker}></script>"))
    assert [change.before for change in (await watch.read()).changes] == ["Support is included."]


async def test_a_request_that_always_fails_holds_nothing_up(watch):
    await watch.html(page("Pro is $20.", "<script src=/gone.js></script>"))
    watch.site.put("/", page("Pro is $25.", "<script src=/gone.js></script>"))
    assert (await watch.read()).outcome == "changed"


async def test_an_api_that_stalls_is_no_change(watch, monkeypatch):
    body = page("<p id=a>Free</p><script>fetch('/api').then(() => a.append(' or $20'))</script>")
    watch.site.put("/api", "{}")
    await watch.html(body)
    monkeypatch.setattr(limits, "RENDER_SETTLE_SECONDS", 1)
    watch.site.handle("/api", lambda _: watch.site.closing.wait() and Reply())
    with pytest.raises(PutOffError, match="was still answering"):
        await watch.read()


async def test_shadow_trees_and_style_sheets_read_as_on_the_screen(watch):
    html = await watch.html(
        page(
            "<style>.off {display: none}</style><p class=off>Old</p><div id=card>$20</div>",
            "<form><input name=attributes><input name=childNodes>Order now</form>",
            "<script>card.attachShadow({mode: 'open'}).innerHTML = 'Pro &lt;3 <slot></slot>'"
            "</script>",
        )
    )
    assert '<p class="off" hidden>Old</p>' in html
    assert "Pro &lt;3 <slot>$20</slot>" in html
    assert "Order now</form>" in html
    assert "<script" not in html


async def test_an_untrusted_certificate_is_refused(shared):
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    trustme.CA().issue_cert("127.0.0.1").configure_cert(tls)
    with Site(tls) as site, pytest.raises(UnreadableError, match=r"certificate .* is not trusted"):
        await Watch(site, shared).read()


async def test_nothing_that_a_page_does_reaches_another_private_address(watch):
    with (
        socket.create_server(("127.0.0.1", 0)) as tcp,
        socket.socket(type=socket.SOCK_DGRAM) as udp,
    ):
        udp.bind(("127.0.0.1", 0))
        port, udp_port = tcp.getsockname()[1], udp.getsockname()[1]
        url = f"http://127.0.0.1:{port}/"
        watch.site.put("/hop", status=302, headers={"Location": url})
        watch.site.put(
            "/worker.js",
            f"fetch('{url}').finally(() => postMessage(1))",
            headers={"Content-Type": "text/javascript"},
        )
        html = await watch.html(
            page(
                f"""<link rel=prefetch href={url}><link rel=preconnect href={url}>
                <iframe src={url}></iframe><script src={url}></script><script>
                const peer = new RTCPeerConnection({{iceServers: [
                  {{urls: "stun:127.0.0.1:{udp_port}"}},
                  {{urls: "turn:127.0.0.1:{port}?transport=tcp", username: "a", credential: "b"}},
                ]}});
                peer.createDataChannel("c");
                peer.setLocalDescription();
                // With UDP open, gathering would go on for as long as the STUN server is silent.
                const gathered = new Promise(end => {{
                  peer.onicecandidate = event => event.candidate || end();
                  setTimeout(end, 2000);
                }});
                navigator.sendBeacon("{url}");
                if (window.SharedWorker) new SharedWorker("/worker.js");
                window.open("{url}");
                Promise.allSettled([
                  gathered,
                  fetch("{url}"),
                  fetch("/hop"),
                  new WebTransport("https://127.0.0.1:{udp_port}/").ready,
                  new Promise(end => new WebSocket("ws://127.0.0.1:{port}/").onclose = end),
                  new Promise(end => new Worker("/worker.js").onmessage = end),
                ]).then(() => document.body.className = "tried");
                </script>"""
            ),
            wait_for=".tried",
        )
        assert 'class="tried"' in html
        tcp.setblocking(False)
        udp.setblocking(False)
        with pytest.raises(BlockingIOError):
            tcp.accept()
        with pytest.raises(BlockingIOError):
            udp.recv(1)


async def test_a_script_may_not_move_the_page_to_another_private_address(watch, other):
    with pytest.raises(UnreadableError, match="leads to a private address"):
        await watch.html(page(f"<script>location = '{other.url()}'</script>"))
    assert not other.requests


async def test_secrets_reach_the_own_origin_and_no_script_or_snapshot(watch, monkeypatch):
    monkeypatch.setenv("TOKEN", "token-12345678")
    monkeypatch.setenv("SESSION", "session-12345678")
    watch.site.handle("/api", lambda request: Reply(request.headers["X-Key"]))
    html = await watch.html(
        page(
            "<p id=a></p><script>fetch('/api').then(r => r.text())"
            ".then(key => a.append(`${key} (${document.cookie})`))</script>"
        ),
        headers={"X-Key": {"env": "TOKEN"}},
        cookies={"currency": "EUR", "session": {"env": "SESSION"}},
        locale="de-DE",
    )
    assert "[secret] (currency=EUR)" in html
    sent = watch.site.requests[0].headers
    assert (sent["X-Key"], sent["Accept-Language"][:5]) == ("token-12345678", "de-DE")
    assert "session=session-12345678" in sent["Cookie"]

    watch.site.requests.clear()
    await watch.html(page("Another page of the same site."))
    assert not any(request.headers["Cookie"] for request in watch.site.requests)


async def test_headers_follow_no_redirect_to_another_origin_or_back(watch, other):
    watch.site.put("/", status=302, headers={"Location": other.url()})
    other.put("/", status=302, headers={"Location": watch.site.url("/back")})
    watch.site.put("/back", page())
    await watch.read(headers={"X-Key": "k"})
    assert [request.headers["X-Key"] for request in watch.site.requests[:2]] == ["k", None]
    assert [request.headers["X-Key"] for request in other.requests] == [None]

    with pytest.raises(UnreadableError, match="where its cookies may not follow"):
        await watch.read(cookies={"session": "s"})
    assert len(other.requests) == 1


async def test_headers_reach_no_third_party_and_serve_none(watch, other, monkeypatch):
    monkeypatch.setattr(gate, "is_public", lambda address: address.is_loopback)
    watch.site.put("/out", status=302, headers={"Location": other.url("/bounce")})
    other.put("/bounce", status=302, headers={"Location": watch.site.url("/bounced")})
    other.put("/frame", f"<script src={watch.site.url('/framed')}></script>")
    await watch.html(
        page(
            f"<script src={other.url('/ad')}></script><script src=/out></script>",
            f"<iframe src={other.url('/frame')} onload=\"document.body.id = 'done'\"></iframe>",
        ),
        headers={"X-Key": "k"},
        wait_for="#done",
    )
    sent = {one.path: one.headers["X-Key"] for one in watch.site.requests + other.requests}
    assert {"/ad", "/bounce", "/bounced", "/frame", "/framed"} < set(sent)
    assert {path for path, key in sent.items() if key} <= {"/", "/out", "/favicon.ico"}
    assert sent["/out"] == "k"


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (Reply(page(), 404), "HTTP 404 Not Found"),
        (Reply("{}", headers={"Content-Type": "application/json"}), "remove `render: browser`"),
        (Reply("PK", headers={"Content-Type": "application/zip"}), "remove `render: browser`"),
    ],
)
async def test_what_is_no_page_is_unreadable(watch, reply, cause):
    watch.site.handle("/", lambda _: reply)
    with pytest.raises(UnreadableError, match=cause):
        await watch.read()


@pytest.mark.parametrize(
    ("limit", "value", "script", "cause"),
    [
        ("RENDER_SECONDS", 1.5, "while (true);", "not drawn after"),
        ("RENDER_REQUESTS", 5, "for (let i = 0; i < 9; i++) fetch('/' + i)", "5 requests"),
        ("RENDER_BYTES", 50_000, "fetch('/packed').then(r => r.text())", "once decompressed"),
        ("PAGE_BYTES", 5000, "document.body.append('word '.repeat(2000))", "once drawn"),
    ],
)
async def test_a_page_past_a_limit_is_stopped(watch, monkeypatch, limit, value, script, cause):
    monkeypatch.setattr(limits, limit, value)
    watch.site.put("/packed", gzip.compress(b"a" * 200_000), headers={"Content-Encoding": "gzip"})
    with pytest.raises(UnreadableError, match=cause):
        await watch.html(page(f"<script>{script}</script>"))


async def test_a_browser_that_dies_is_replaced_and_an_idle_one_closed(watch, shared, monkeypatch):
    await watch.html(page())
    browser = shared.use(SharedBrowser)
    session = await browser._browser.new_browser_cdp_session()
    processes = (await session.send("SystemInfo.getProcessInfo"))["processInfo"]
    first = psutil.Process(next(one["id"] for one in processes if one["type"] == "browser"))

    def die_once(_):
        watch.site.put("/", page("Pro is $20."))
        first.kill()
        return Reply(page())

    watch.site.handle("/", die_once)
    monkeypatch.setattr(limits, "BROWSER_IDLE_SECONDS", 0)
    assert (await watch.read()).outcome == "changed"
    await browser._idle_timer
    assert not browser.is_running


async def test_the_doctor_starts_the_browser(workspace, site):
    write_agent(
        workspace,
        "acme",
        f"brief: Prices\naccess:\n  pages: [{{url: '{site.url()}', render: browser}}]",
    )
    findings = await asyncio.to_thread(lambda: list(examine_browser(Examined(workspace))))
    assert findings[0].status == "ok"
    assert findings[0].message.startswith("Chromium 1")
