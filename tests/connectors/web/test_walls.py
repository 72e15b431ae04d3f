"""Stand-ins for a page are unreadable; real pages that resemble them are not."""

import gzip

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lookout.connectors.web import walk
from support.pages import PROSE, changes, compared, links, page

REAL = page(PROSE + "<p>Pro costs $20</p>")
MENU = f"<nav>{links('Home', 'Docs', 'Pricing')}</nav>"

OBVIOUS = [
    ("<title>Just a moment...</title><h1>acme.example</h1><p>This takes a second.</p>", "bot"),
    ("<p>Please verify you are a human.</p>", "bot"),
    ("<h1>403 Forbidden</h1><hr>nginx", "blocked"),
    ("<h1>Sign in</h1><form><label>Email</label><input type=password></form>", "login"),
    ("<title>504 Gateway Time-out</title><h1>504 Gateway Time-out</h1>", "error page"),
    (page("<p>Try the search.</p>", title="Page not found", top=MENU), "error page"),
    ("<h1>Seite nicht gefunden</h1>", "error page"),
    ('<meta http-equiv="refresh" content="0; url=/new"><a href="/new">Go on</a>', "redirects"),
    ('<div id="root"></div><script src="app.js"></script>', "scripts"),
    ("<noscript>Enable JavaScript.</noscript><div>Loading…</div><script></script>", "scripts"),
    (b"", "empty"),
    (b"%PDF-1.7 some text", "PDF file cannot be read"),
    (gzip.compress(REAL.encode(), mtime=0), "binary"),
    (bytes(range(256)) * 4, "binary"),
]


@pytest.mark.parametrize(("body", "cause"), OBVIOUS, ids=range(len(OBVIOUS)))
def test_an_obvious_stand_in_is_unreadable_even_as_a_first_capture(body, cause):
    for result in (compared(body), compared(REAL, body)):
        assert result.verdict == "unreadable"
        assert cause in result.error


@pytest.mark.parametrize(
    "body",
    [
        "<h1>Back soon</h1><p>We are down for maintenance.</p>",
        "<h1>Sorry</h1><p>This service is not offered in your country.</p>",
        f"{MENU}<div id=app></div><footer>© Acme</footer><script></script>",
        f"{MENU}<h1>Acme</h1><p>Loading...</p><script></script>",
    ],
)
def test_a_doubtful_page_is_unreadable_when_the_content_vanished_with_it(body):
    assert compared(REAL, body).verdict == "unreadable"
    assert changes(REAL, body, REAL) == []
    assert changes(REAL, body, body, REAL) == []


def test_a_long_page_that_shrinks_to_a_line_in_any_language_is_unreadable():
    long = page("".join(f"<p>Clause {n} binds both of the parties.</p>" for n in range(100)))
    assert "Sivua ei löytynyt" in compared(long, "<h1>Sivua ei löytynyt</h1>").error
    assert changes(long, page("<p>Nothing here yet.</p>"))
    assert changes(long, "<h1>Goodbye</h1><p>Acme has shut down.</p>")


def test_a_change_is_measured_from_the_latest_readable_capture():
    found = changes(REAL, "<h1>504 Gateway Time-out</h1>", REAL.replace("$20", "$25"))
    assert found == [("Acme", "Pro costs $20", "Pro costs $25")]


@pytest.mark.parametrize(
    "body",
    [
        page("<p>We are investigating 503 errors. Service unavailable.</p>", title="Acme Status"),
        page("<p>The API returns 503 errors. We are investigating.</p>"),
        "<title>Acme status</title><h1>Service unavailable</h1>",
        page("<p>We have closed for good. Thank you all.</p>"),
        "<p>Open today</p>",
        page(f"<p>A captcha asks you to verify you are human.</p>{PROSE}", title="About captchas"),
        page(PROSE * 5, title="404 Not Found"),
        page(PROSE + "<form><input type=password></form>"),
        page(PROSE, top="<noscript>Please enable JavaScript.</noscript>"),
        '<meta http-equiv="refresh" content="60"><p>Queue: 12</p>',
        "<p>Loading...</p><div hidden>" + PROSE * 12 + "</div><script></script>",
    ],
    ids=range(11),
)
def test_a_real_page_that_resembles_a_wall_is_read(body):
    assert compared(body).verdict == "unchanged"
    assert compared(REAL, body).verdict == "changed"


def test_content_that_is_not_text_is_named():
    assert "image/png" in compared(REAL, content_type="image/png").error


@pytest.mark.parametrize("options", [{}, {"select": "div"}])
@pytest.mark.parametrize("depth", [300, 990])
def test_a_change_at_the_bottom_of_a_deep_page_is_seen(depth, options):
    before = page("<div>" * depth + "Pro costs $20")
    assert changes(before, before.replace("$20", "$25"), **options)


@pytest.mark.parametrize("depth", [1100, 2100, 100_000])
@pytest.mark.parametrize("tag", ["<div>", "<b>", "<svg>"])
def test_a_page_that_is_too_deep_is_never_called_unchanged(depth, tag):
    before = page(tag * depth + tag.replace("<", "</") * depth + "<p>Pro costs $20</p>")
    result = compared(before, before.replace("$20", "$25"))
    assert result.verdict == "changed" or "deep" in result.error


def test_a_page_with_too_many_blocks_is_unreadable(monkeypatch):
    monkeypatch.setattr(walk, "PAGE_BLOCKS", 100)
    assert "blocks of text" in compared(page("<p>line" * 101)).error


PIECES = (
    "<table> <tr> <td> <th> </table> </td> <td\trowspan=3\tcolspan=2> <h1> <h2> </h2> <p> <a> </a>"
    " <nav> <footer> <main> <pre> <br> <li> <div> </div> <div\thidden> <button> <svg> <!-- &#0; \n"
    " Accept © $5 word 12:30 Related </html> <select> <dt> <dd>"
)
SOUP = st.lists(st.sampled_from(PIECES.split(" ")), max_size=40).map("".join).map(str.encode)


@settings(derandomize=True, deadline=None, max_examples=300)
@given(SOUP | st.binary(), SOUP, st.booleans())
def test_any_bytes_get_a_verdict_and_equal_ones_no_change(before, after, strict):
    result = compared(before, after, strict=strict)
    assert bool(result.changes) == (result.verdict == "changed")
    assert all(change.before != change.after for change in result.changes)
    assert compared(before, before, strict=strict).verdict != "changed"


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("<h1>Sign in</h1><form><input name=email><button>Continue</button></form>", "login"),
        ("<h1>Welcome back</h1><a href=/sso>Continue with Google</a>", "login"),
        ("<h1>Acme</h1><p>We will send you a magic link.</p><input type=email>", "login"),
        ("<h1>You are now in line</h1><p>Your estimated wait is 5 minutes</p>", "bot"),
        ("<h1>This account has been suspended</h1>", "error"),
    ],
)
def test_a_wall_with_no_password_field_is_unreadable_on_a_small_page(body, cause):
    assert cause in compared(REAL, body).error


def test_a_guide_to_signing_in_is_read():
    before = page(PROSE, title="Sign in to Acme")
    assert changes(before, before.replace("a year", "a month"))


def test_a_word_of_farewell_inside_another_word_is_none():
    assert compared(page(PROSE * 9 + f"<p>{'word ' * 500}"), "<p>Amended</p>").error
