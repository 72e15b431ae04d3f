import json

import pytest

from support.formats import compared, item, rss, told

NEW = ("", "", "Release 4 · Fixes. · https://acme.example/r/4")


def test_a_new_entry_is_told_and_the_one_that_falls_off_is_not():
    assert told(rss(3, 2, 1), rss(4, 3, 2)) == [NEW]
    assert told(rss(1, 2, 3), rss(2, 3, 4)) == [NEW]


def test_an_edit_is_told_under_its_entry():
    before, after = (rss(3, item(2, text=f"<p>Hello.</p><p>Pro is ${n}.</p>")) for n in (20, 25))
    assert told(before, after) == [("Release 2", "Pro is $20.", "Pro is $25.")]
    assert told(rss(2), rss(item(2, title="Recall"))) == [("Recall", "Release 2", "Recall")]


def test_an_entry_withdrawn_from_inside_the_window_is_told():
    assert told(rss(5, 4, 3), rss(5, 3, 2)) == [("", NEW[2], "")]


def test_a_calendars_next_event_is_new_though_its_date_is_the_earliest():
    assert told(rss(5, 6), rss(4, 5, 6)) == [NEW]


def test_a_new_download_is_told():
    before, after = (rss(item(1, link=f"https://acme.example/app-{n}.zip")) for n in (1, 2))
    assert told(before, after)[0][2] == "https://acme.example/app-2.zip"


@pytest.mark.parametrize(
    "after",
    [
        rss(4, 3, 2, built="2 Apr 2026 10:00:00 GMT"),
        rss(4, 3),
        rss(4, 3, 2, 1),
        rss(2, 4, 3),
        rss(),
        rss(item(4, link="https://acme.example/r/4?utm_source=rss"), 3, 2),
        rss(item(4, guid="rewritten"), 3, 2),
        rss(item(4, text="<p><b>Fixes.</b><img src='/pixel?7'></p>"), 3, 2),
        "\ufeff\n" + rss(4, 3, 2),
    ],
    ids=range(9),
)
def test_noise_alone_is_no_change(after):
    assert not told(rss(4, 3, 2), after)


def test_entries_that_return_after_an_empty_feed_are_not_new():
    assert told(rss(3, 2), rss(), rss(4, 3, 2)) == [NEW]


def test_entries_that_share_an_id_are_told_apart():
    old, new = item(3, guid="same"), item(4, guid="same")
    assert told(rss(old), rss(new, old)) == [NEW]


def test_atom_is_matched_by_id_and_a_new_stamp_is_noise():
    def atom(updated, state):
        return (
            '<feed xmlns="http://www.w3.org/2005/Atom"><entry><id>tag:1</id><title>API &lt;v2&gt;'
            f"</title><updated>{updated}</updated><content>{state}</content></entry></feed>"
        )

    before = atom("2026-03-01T09:00:00Z", "Investigating")
    assert not told(before, atom("2026-03-02T09:00:00Z", "Investigating"))
    after = atom("2026-03-02T09:00:00Z", "Resolved")
    assert told(before, after) == [("API <v2>", "Investigating", "Resolved")]


def test_a_json_feed_is_a_window_too():
    def feed(*ids):
        items = [{"id": n, "content_text": f"Post {n}"} for n in ids]
        return json.dumps({"version": "https://jsonfeed.org/version/1.1", "items": items})

    assert told(feed(2, 1), feed(3, 2)) == [("", "", "Post 3")]


def test_options_name_fields_and_cut_text():
    before, after = (rss(item(1, text=f"Points: {n}")) for n in (1, 2))
    assert told(before, after)
    for options in ({"select": "title"}, {"exclude": ["text"]}, {"ignore": [r"Points: \d+"]}):
        assert not told(before, after, **options)
    assert "choose from `title`" in compared(before, after, select="main").error


def test_a_feed_that_is_cut_short_is_unreadable():
    assert "cut short" in compared(rss(2, 1), rss(2, 1)[:-60]).error


def test_entities_are_neither_expanded_without_end_nor_read_from_files(tmp_path):
    (secret := tmp_path / "secret").write_text("hunter2")
    nested = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
    doctype = f'<!DOCTYPE rss [<!ENTITY e0 "ha">{nested}<!ENTITY f SYSTEM "{secret.as_uri()}">]>'
    found = compared(rss(1), rss(item(2, title="&e9; &f;"), 1).replace("<rss", f"{doctype}<rss"))
    assert "hunter2" not in repr(found) and len(repr(found)) < 1000


@pytest.mark.parametrize(
    ("written", "read"),
    [
        ("&#55357;&#56832;", "😀"),
        ("&#xD83D;", "\ufffd"),
        ("&#x110000;", "\ufffd"),
        pytest.param(f"&#{'9' * 5000};", "\ufffd", id="endless"),
        ("&#233;&#x20AC;", "é€"),
    ],
)
def test_a_reference_to_half_a_character_or_to_none_costs_no_entry(written, read):
    [(_, _, added)] = told(rss(1), rss(item(2, title=f"Launch {written}"), 1))
    assert added.startswith(f"Launch {read} ·")


def test_a_feed_whose_tags_cross_is_unreadable_as_damaged():
    result = compared(rss(1), rss("<item><link>https://acme.example/r/2</item></link>"))
    assert result.verdict == "unreadable"
    assert "damaged" in result.error


def test_an_entry_whose_id_is_tangled_with_its_title_is_still_told():
    entry = "<item><guid><title>Launch</guid></title></item>"
    assert told(rss(1), rss(entry, 1))[0][2].startswith("Launch")
