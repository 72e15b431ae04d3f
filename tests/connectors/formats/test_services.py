"""The shapes that real services send."""

import json

import pytest

from support.formats import compared, rss, told

XML, CSV = {"content_type": "application/xml"}, {"content_type": "text/csv"}


def sitemap(pages, built="2026-01-01"):
    urls = (f"<url><loc>/{page}</loc><lastmod>{built}</lastmod></url>" for page in pages)
    return f'<?xml version="1.0"?><urlset xmlns="urn:sitemap">{"".join(urls)}</urlset>'


def releases(days, downloads=0, dated="published_at"):
    tallies = {"download_count": downloads, "reactions": {"+1": downloads}}
    return json.dumps([{"id": day, dated: f"2026-01-0{day}", **tallies} for day in days])


@pytest.mark.parametrize("pages", ["a", "abc"])
def test_a_rebuilt_sitemap_tells_only_its_new_page(pages):
    found = told(sitemap(pages), sitemap(f"z{pages}", "2026-02-02"), **XML)
    assert found == [("urlset > url", "", "loc: /z")]


def test_a_value_in_an_xml_attribute_is_compared():
    rates = '<rates><rate id="USD" value="{}"/><rate id="JPY" value="160"/></rates>'
    found = told(rates.format(1.1), rates.format(1.2), **XML)
    assert found == [("rates > rate > USD", "value: 1.1", "value: 1.2")]


def test_xml_that_is_cut_short_or_an_error_is_unreadable():
    assert "cut short" in compared(sitemap("abc"), sitemap("abc")[:-30], **XML).error
    assert "Denied" in compared(sitemap("abc"), "<Error><Code>Denied</Code></Error>", **XML).error


def test_tallies_are_noise_unless_selected():
    versions = releases([1]), releases([1], downloads=9)
    assert told(*versions) == []
    assert len(told(*versions, select="$[*].download_count")) == 1
    assert len(told(*versions, select="$[*].reactions")) == 1


def test_only_a_release_that_is_pushed_off_the_end_is_no_removal():
    def removals(old, new, **shape):
        return sum(not after for *_, after in told(releases(old, **shape), releases(new, **shape)))

    assert removals([5, 4, 3, 2, 1], [6, 5, 4, 3, 2]) == 0
    assert removals([5, 4, 3, 2, 1], [6, 5, 4, 2, 1]) == 1
    assert removals([5, 4, 3, 2, 1], [6, 5, 4, 3, 2], dated="note") == 1


def test_a_csv_that_stops_inside_a_row_is_unreadable():
    whole = "sku,price\na,10.50\nb,20.50\nc,30.50\n"
    assert "cut short" in compared(whole, "sku,price\na,10.50\nb,2", **CSV).error
    assert len(told(whole, "sku,price\na,10.50\nb,20.50", **CSV)) == 1


def test_a_tenth_minor_version_is_not_a_respelled_figure():
    assert told("name,latest\na,3.1\n", "name,latest\na,3.10\n", **CSV)


@pytest.mark.parametrize(
    ("css", "fields"), [("item > title", "title"), ("item description", "text"), ("item", None)]
)
def test_css_into_a_feed_selects_its_fields(css, fields):
    versions = rss(1), rss(2, 1)
    assert told(*versions, select=css) == told(*versions, select=fields) != []


def test_a_new_item_tells_its_own_fields_before_those_it_nests():
    release = {"author": {"login": "bot"}, "body": "Fixes", "name": "v2"}
    assert told("[]", json.dumps([release]))[0][2] == "name: v2 | body: Fixes | author.login: bot"
