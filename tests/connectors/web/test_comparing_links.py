"""A link that leads somewhere new is a change. One that is tracked or signed anew is not."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lookout.connectors.comparison.targets import Target
from support.pages import PROSE, changes, compared, page, table

A, B = "3f2a9c1b7d4e8f60a1b2", "9e8d7c6b5a4f3e2d1c0b"
S3 = "https://files.example/{}?X-Amz-Date={}&X-Amz-Credential=AKIA{}&X-Amz-Signature={}"


def a(target, text="Get it"):
    return f'<a href="{target}">{text}</a>'


def linking(target, text="Get it"):
    return page(f"{PROSE}<p>{a(target, text)}</p>")


def reasons(*versions, **options):
    result = compared(*versions, **options)
    assert (result.verdict, result.changes) == ("unchanged", ())
    return {noise.reason for noise in result.noise}


def test_a_new_download_is_reported_without_its_signature():
    before, after = (linking(S3.format(f, 1, t, t)) for f, t in (("v1.zip", A), ("v2.zip", B)))
    assert changes(before, after) == [
        ("Acme", "Get it (https://files.example/v1.zip)", "Get it (https://files.example/v2.zip)")
    ]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("/signup", "/waitlist"),
        ("/get?a.zip", "/get?b.zip"),
        ("/all.csv?year=2025", "/all.csv?year=2026"),
        ("/terms.pdf?v=2", "/terms.pdf?v=3"),
        ("/terms.pdf", "/terms.pdf?version=2"),
        ("/terms.pdf?v=3f2a9c1b", "/terms.pdf?v=9e8d7c6b"),
        ("/watch?v=dQw4w9WgXcQ", "/watch?v=9bZkp7q19f0"),
        ("/shops?state=CA", "/shops?state=NY"),
        (f"/get?id={A}", f"/get?id={B}"),
        (f"/get?fileId={A}&token={A}", f"/get?fileId={B}&token={B}"),
        ("/get?source=a.zip", "/get?source=b.zip"),
        ("/buy?plan=pro&utm_source=a", "/buy?plan=team&utm_source=b"),
        ("/report?date=2026-05-01", "/report?date=2026-06-01"),
        (f"/media/{A}/guide.pdf", f"/media/{B}/guide.pdf"),
        ("https://acme.example/app.zip", "https://other.example/app.zip"),
        ("https://v1.acme.example/api", "https://v2.acme.example/api"),
        (
            "https://out.example/?u=https://a.example/1",
            "https://out.example/?u=https://a.example/2",
        ),
        ("/app#/plans/1", "/app#/plans/2"),
        ("mailto:ann@acme.example", "mailto:bob@acme.example"),
        ("http://[broken/1", "http://[broken/2"),
    ],
)
def test_a_link_that_leads_elsewhere_is_a_change(before, after):
    [(_, was, now)] = changes(linking(before), linking(after))
    assert was != now


@pytest.mark.parametrize(
    ("before", "after", "reason"),
    [
        ("/a?utm_source=x&fbclid=1", "/a?utm_source=y&gclid=2", "link tracking"),
        ("/a", "/a?partner=news", "link tracking"),
        (f"/a?acme-did={A}", f"/a?acme-did={B}", "link tracking"),
        ("/a.pdf?t=1767225600", "/a.pdf?t=1767229200", "link tracking"),
        ("/a.pdf?1767225600", "/a.pdf?1767229200", "link tracking"),
        ("/go?u=%2Fa%3Futm_term%3D1", "/go?u=%2Fa%3Futm_term%3D2", "link tracking"),
        (S3.format("a.zip", 1, A, A), S3.format("a.zip", 2, B, B), "link signature"),
        ("/a.zip?se=2026-05-01&sig=abc", "/a.zip?se=2026-05-02&sig=def", "link signature"),
        (f"/a.zip?md5={A}&expires=1", f"/a.zip?md5={B}&expires=2", "link signature"),
        (f"/{A}/1767225600/a.zip", f"/{B}/1767229200/a.zip", "link signature"),
        (f"/a.mp4?oh={A}&oe=61", f"/a.mp4?oh={B}&oe=7F", "link tracking"),
        ("/a?v=3f2a9c1b", "/a?v=9e8d7c6b", "link tracking"),
        ("/a?z=k3j9x0q2m7w1p5t8r4n6", "/a?z=u8y2h6g4s0z9v3l7i1o5", "link tracking"),
        ("/in?client_id=a&state=xq", "/in?client_id=a&state=zk", "link tracking"),
        ("/a?osCsid=1", "/a?osCsid=2", "link signature"),
        ("/static/version1767225600/a.pdf", "/static/version1767229200/a.pdf", "link spelling"),
        ("/a;jsessionid=1", "/a;jsessionid=2", "link spelling"),
        ("http://www.acme.example/a/", "https://acme.example/a/index.html#top", "link spelling"),
        ("/a%20b?x=1&y=2", "https://acme.example/a b?y=2&x=1", "link spelling"),
        (
            "https://dl1.acme.example/a.zip",
            "https://dl7.acme.example/a.zip",
            "link to another mirror",
        ),
    ],
)
def test_a_link_to_the_same_thing_is_noise(before, after, reason):
    assert reasons(linking(before), linking(after)) == {reason}


def test_noise_shows_no_signature_or_login():
    before, after = (linking(f"https://ann:{t}@acme.example/a?token={t}") for t in (A, B))
    [noise] = compared(before, after).noise
    assert noise.change.after == "Get it (https://acme.example/a?token=…)"


def test_a_link_in_a_row_is_named_by_that_row():
    def downloads(linux):
        picture = a(linux, '<img src="save.png">')
        return page(table(("System", "File"), ("Mac", a("/1.dmg")), ("Linux", picture)))

    old, new = (f"https://acme.example/{n}.deb" for n in (1, 2))
    assert changes(downloads(old), downloads(new)) == [
        ("Acme", f"Linux | Link ({old})", f"Linux | Link ({new})")
    ]


def items(*pairs):
    return page("".join(f"<p>{name}</p><p>{a(target)}</p>" for name, target in pairs))


def test_lookalike_links_stay_with_their_items():
    one, two, three = ((name.title(), f"/{name}.pdf") for name in ("oak", "elm", "ash"))
    assert reasons(items(one, two, three), items(three, one, two)) == {"reordered"}
    assert not [c for c in changes(items(one, two), items(three, one)) if ".pdf" in c[2]]
    assert len(changes(items(one, two), items((one[0], two[1]), (two[0], one[1])))) == 2
    [(_, before, after)] = changes(items(one, two), items((two[0], "/new.pdf"), one))
    assert "/elm.pdf" in before
    assert "/new.pdf" in after


def test_a_link_keeps_its_line_in_a_listing():
    def listing(target):
        return page(f"<pre>{a('/x.zip', 'old')} 1 MB\n{a(target, 'latest')} 2 MB\n</pre>")

    [(_, before, _)] = changes(listing("/1.zip"), listing("/2.zip"))
    assert before.startswith("latest 2 MB (")


def test_relative_links_start_from_the_base():
    before, after = (
        linking("a.zip").replace("<title>", f'<base href="/{n}/"><title>') for n in "12"
    )
    assert len(changes(before, after)) == 1


def test_around_the_content_only_a_download_counts():
    def framed(menu, footer):
        top, bottom = f"<nav>{a(menu)}</nav>", f"<footer>{a(footer, 'Terms')}</footer>"
        return page(PROSE, top=top, bottom=bottom)

    assert reasons(framed("/a", "/1.pdf"), framed("/b", "/2.pdf")) == {"menu", "footer"}
    assert len(changes(framed("/1.dmg", "/t"), framed("/2.dmg", "/t"))) == 1


def test_a_hash_that_two_files_share_is_a_build_stamp():
    def stamped(build):
        return items(("Terms", f"/terms.pdf?v={build}"), ("Prices", f"/prices.pdf?v={build}"))

    assert reasons(stamped(A), stamped(B)) == {"link tracking"}
    assert len(changes(stamped("1.2"), stamped("1.3"))) == 2


def test_a_sharing_button_is_known_by_its_target():
    before, after = (linking(f"https://x.example/intent/post?text={n}", "Post it") for n in "ab")
    assert reasons(before, after) == {"placeholder or control"}


@pytest.mark.parametrize(
    "text", ["Older posts", "Load more", "Page suivante", "Share on Mastodon", "Edit this page"]
)
def test_a_control_may_lead_anywhere(text):
    assert reasons(linking("/a", text), linking("/b", text)) == {"placeholder or control"}


def test_pages_that_move_to_another_folder_together_are_noise():
    def guides(folder, names):
        return page("".join(f"<p>See {a(f'/{folder}/{name}', name)}.</p>" for name in names))

    names = ["oak", "elm", "ash", "yew"]
    assert reasons(guides("help", names), guides("docs", names)) == {"links moved together"}
    assert len(changes(guides("help", names[:1]), guides("docs", names[:1]))) == 1


def test_links_that_follow_a_reorganised_menu_are_noise():
    def site(*targets):
        listed = "".join(
            f"<p>{a(to, f'Guide {name}')}</p>" for to, name in zip(targets, "AB", strict=True)
        )
        return page(PROSE + listed, top=f"<nav>{listed}</nav>")

    assert "links moved together" in reasons(site("/a", "/b"), site("/c", "/d"))
    assert len(changes(site("/a", "/b"), site("/a", "/d"))) == 1
    assert len(changes(site("/a1", "/b1"), site("/a2", "/b2"))) == 2


def test_history_excuses_an_unknown_token_but_no_download():
    assert reasons(*(linking(f"/a?zz={n}") for n in range(4))) == {
        "link that changes at every capture"
    }
    assert changes(*(linking(f"/a?zz={n}") for n in (1, 1, 1, 2)))
    assert changes(*(linking(f"/{A}{n}/a.zip") for n in range(4)))
    assert changes(*(linking(f"/posts/{n}") for n in range(4)))


@pytest.mark.parametrize(
    "options", [{"ignore": ["Get it"]}, {"ignore": [r"\d\.zip"]}, {"exclude": ["a"]}]
)
def test_a_rule_silences_a_link(options):
    assert reasons(linking("/1.zip"), linking("/2.zip"), **options) == set()


def test_strict_reports_a_new_target_anywhere_but_no_new_signature():
    before, after = (page(PROSE, bottom=f"<footer>{a(to)}</footer>") for to in ("/a", "/b"))
    assert len(changes(before, after, strict=True)) == 1
    assert reasons(linking("/a?sig=1"), linking("/a?sig=2"), strict=True) == set()


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.text("ab1/.:?&=%[]@; ", max_size=20))
def test_no_address_changes_by_being_tracked(address):
    plain, tracked = (Target(f"https://acme.example/{address}{end}") for end in ("?", "?&gclid=1"))
    assert plain.why_same_as(tracked)
    assert Target(address).why_same_as(Target(address))
