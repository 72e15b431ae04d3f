from datetime import UTC, datetime, timedelta
from email.utils import formatdate

import pytest

from lookout.connectors.isolation import Isolation
from lookout.connectors.shared import Shared
from lookout.connectors.source import Context, Known
from lookout.connectors.web.page import Page
from lookout.connectors.web.source import fetch_page
from lookout.core.errors import MissingSecretError, UnreadableError
from lookout.core.secrets import Secrets
from support.child_jobs import loaded_modules
from support.site import Reply

pytestmark = pytest.mark.anyio


def pricing(price=20, tag="main", note="Every plan comes with support by email."):
    return f"<{tag}><h1>Pricing</h1><p class=pro>Pro is ${price} a month.</p><p>{note}</p></{tag}>"


class Watcher:
    """Keeps between reads what a run would keep."""

    def __init__(self, site, shared):
        self.site, self.shared = site, shared
        self.now = datetime(2027, 1, 1, tzinfo=UTC)
        self.cursor, self.snapshots, self.loads = {}, [], 0

    def serve(self, body, etag=None):
        def answer(request):
            if etag and request.headers["If-None-Match"] == etag:
                return Reply(status=304)
            return Reply(body, headers={"ETag": etag} if etag else {})

        self.site.handle("/p", answer)

    def load(self):
        self.loads += 1
        return self.snapshots[-4:]

    async def read(self, **options):
        latest = self.snapshots[-1].sha256 if self.snapshots else None
        source = Page(url=self.site.url("/p"), **options).source()
        context = Context(Secrets(), self.shared, self.now)
        reading = await source.read(Known(self.cursor, latest, self.load), context)
        self.cursor = reading.cursor
        self.snapshots += [reading.snapshot] if reading.snapshot else []
        return reading

    def sent(self, header):
        return self.site.requests[-1].headers[header]


@pytest.fixture(scope="module")
def anyio_backend():
    return "asyncio"


@pytest.fixture(scope="module")
async def shared():
    async with Shared() as shared:
        yield shared


@pytest.fixture
def watcher(site, shared):
    return Watcher(site, shared)


async def test_a_baseline_has_an_excerpt_and_a_new_price_is_a_change(watcher):
    watcher.serve(pricing(20))
    first = await watcher.read()
    assert (first.outcome, first.snapshot.body) == ("baseline", pricing(20).encode())
    assert "Pro is $20" in first.excerpt
    watcher.serve(pricing(25))
    (change,) = (await watcher.read()).changes
    assert (change.before, change.after) == ("Pro is $20 a month.", "Pro is $25 a month.")


@pytest.mark.parametrize("etag", [None, 'W/"one"'])
async def test_the_same_bytes_or_a_304_cost_no_parsing_and_no_load(watcher, monkeypatch, etag):
    watcher.serve(pricing(), etag)
    await watcher.read()
    monkeypatch.delattr(Isolation, "call")
    for _ in range(2):
        reading = await watcher.read()
        assert (reading.outcome, reading.snapshot, watcher.loads) == ("unchanged", None, 0)
        assert watcher.sent("If-None-Match") == etag


@pytest.mark.parametrize(
    "options",
    [{"select": "main"}, {"ignore": "x"}, {"strict": True}, {"cookies": {"currency": "EUR"}}],
)
async def test_new_options_drop_the_validators_once_and_are_no_change(watcher, options):
    watcher.serve(pricing(), '"one"')
    await watcher.read()
    assert (await watcher.read(**options)).outcome == "unchanged"
    assert watcher.sent("If-None-Match") is None
    await watcher.read(**options)
    assert watcher.sent("If-None-Match") == '"one"'


async def test_a_server_that_always_says_not_modified_hides_a_change_for_a_day_only(watcher):
    watcher.serve(pricing(20), '"stuck"')
    await watcher.read()
    watcher.serve(pricing(25), '"stuck"')
    watcher.now += timedelta(hours=13)
    assert (await watcher.read()).outcome == "unchanged"
    watcher.now += timedelta(hours=13)
    assert (await watcher.read()).outcome == "changed"


@pytest.mark.parametrize(("year", "trusted"), [(2001, True), (2201, False)])
async def test_last_modified_counts_only_once_its_second_is_over(watcher, site, year, trusted):
    modified = formatdate(datetime(year, 1, 1, tzinfo=UTC).timestamp(), usegmt=True)
    site.put("/p", pricing(), headers={"Last-Modified": modified})
    await watcher.read()
    await watcher.read()
    assert watcher.sent("If-Modified-Since") == (modified if trusted else None)


async def test_validators_go_only_to_the_url_that_gave_them(watcher, site):
    site.put("/v1", pricing(20), headers={"ETag": '"1"'})
    site.put("/v2", pricing(25), headers={"ETag": '"1"'})
    for target in ("/v1", "/v1", "/v2"):
        site.put("/p", status=302, headers={"Location": target})
        await watcher.read()
    assert [r.path for r in site.requests if r.headers["If-None-Match"]] == ["/v1"]


async def test_a_new_selector_is_tried_even_on_the_same_bytes(watcher):
    watcher.serve(pricing(), '"one"')
    await watcher.read()
    for _ in range(2):
        with pytest.raises(UnreadableError, match="matches nothing"):
            await watcher.read(select="#gone")


async def test_a_selector_that_fits_only_the_new_page_gives_a_baseline(watcher):
    for price, tag in [(10, "article"), (20, "main")]:
        watcher.serve(pricing(price, tag))
        await watcher.read()
    watcher.serve(pricing(20, "article"))
    reading = await watcher.read(select="article")
    assert (reading.outcome, reading.changes) == ("baseline", ())


async def test_a_change_that_arrives_with_a_new_selector_is_not_lost(watcher):
    watcher.serve(pricing(20))
    await watcher.read()
    watcher.serve(pricing(25))
    assert (await watcher.read(select=".pro")).outcome == "changed"


async def test_a_new_locale_gives_a_new_baseline(watcher):
    watcher.serve(pricing())
    await watcher.read()
    watcher.serve(pricing(note="Jeder Tarif enthält Hilfe per E-Mail."))
    assert (await watcher.read(locale="de")).outcome == "baseline"
    assert watcher.sent("Accept-Language") == "de"
    watcher.serve(pricing(note="Kein Tarif enthält Hilfe per E-Mail."))
    assert (await watcher.read(locale="de")).outcome == "changed"


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        ("Timeout", 504, "HTTP 504 Gateway Timeout"),
        (pricing(tag="div"), 200, "matches nothing"),
        ("<div>" * 50_000 + pricing(), 200, "deep"),
    ],
    ids=["down", "selector", "nested"],
)
async def test_an_unreadable_moment_leaves_no_change(watcher, site, body, status, cause):
    watcher.serve(pricing())
    await watcher.read(select="main")
    site.put("/p", body, status)
    with pytest.raises(UnreadableError, match=cause):
        await watcher.read(select="main")
    watcher.serve(pricing() + "<!-- again -->")
    assert (await watcher.read(select="main")).outcome == "unchanged"


@pytest.mark.parametrize("pattern", ["Offer ends .*", "Offer\xa0ends .*", "Offer ends .*\n"])
async def test_only_what_is_not_ignored_is_a_change(watcher, pattern):
    for price, day in [(20, "in spring"), (25, "for good")]:
        watcher.serve(pricing(price, note=f"Offer&nbsp;ends {day}"))
        reading = await watcher.read(ignore=pattern)
    assert [change.after for change in reading.changes] == ["Pro is $25 a month."]


async def test_a_runaway_pattern_is_named_as_the_cause(watcher):
    watcher.serve(pricing(note="a" * 80 + "!"))
    with pytest.raises(UnreadableError, match=r"`ignore` pattern takes too long.*`\(a\+\)\+\$`"):
        await watcher.read(ignore="(a+)+$")


async def test_the_child_reads_a_page_without_the_parents_libraries(watcher, shared):
    watcher.serve(pricing())
    await watcher.read()
    loaded = await shared.use(Isolation).call(loaded_modules)
    assert loaded & {"lxml", "pydantic", "httpx", "duckdb"} == {"lxml"}


async def test_a_missing_secret_stops_the_request(watcher, site):
    with pytest.raises(MissingSecretError, match="ACME_KEY"):
        await watcher.read(headers={"X-Key": {"env": "ACME_KEY"}})
    assert site.requests == []


async def test_fetch_page_gives_the_bytes_with_their_type_and_url(site, shared):
    site.put("/p", "# Notes", headers={"Content-Type": "text/markdown"})
    context = Context(Secrets(), shared, datetime.now(UTC))
    snapshot = await fetch_page(Page(url=site.url("/p")), context)
    assert (snapshot.body, snapshot.content_type) == (b"# Notes", "text/markdown")
    assert snapshot.final_url == site.url("/p")


async def test_new_bytes_are_compared_with_the_last_blocks_and_load_no_snapshot(watcher):
    outcomes = []
    for page in (pricing(), pricing() + "<script>token(1)</script>", pricing(25), pricing(30)):
        watcher.serve(page + "<p>Ask us about anything else.</p>" * 20)
        reading = await watcher.read()
        outcomes.append(reading.outcome)
    assert outcomes == ["baseline", "unchanged", "changed", "changed"]
    assert reading.changes[0].before == "Pro is $25 a month."
    assert (watcher.loads, len(watcher.snapshots)) == (0, 4)


async def test_a_change_that_was_never_committed_is_found_again(watcher):
    watcher.serve(pricing())
    await watcher.read()
    watcher.serve(pricing(25))
    await watcher.read()
    watcher.snapshots.pop()
    watcher.serve(pricing(25) + "<!-- other bytes -->")
    (change,) = (await watcher.read()).changes
    assert change.before == "Pro is $20 a month."
