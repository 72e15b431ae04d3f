import pytest

from lookout.connectors.web.page import Page


def source(url):
    return Page(url=f"https://a.example{url}").source()


@pytest.mark.parametrize(
    ("written", "linked"),
    [
        ("/p?token=KEY", "/p"),
        ("/p?apiKey=KEY&plan=pro#top", "/p?plan=pro#top"),
        ("/p?plan=pro&X-Amz-Signature=KEY&key=KEY&n=2", "/p?plan=pro&n=2"),
        ("/p#access_token=KEY", "/p"),
        ("/ical/private-KEYKEY/basic.ics?code=KEY", "/ical/"),
    ],
)
def test_a_key_is_in_no_name_of_its_page(written, linked):
    one = source(written.replace("KEY", "abcdef123"))
    assert "abcdef123" not in one.id + one.label
    assert one.link == f"https://a.example{linked}"


def test_pages_that_differ_only_in_their_key_stay_apart():
    one, other = source("/p?token=abcdef123"), source("/p?token=abcdef124")
    assert one.id != other.id and one.label != other.label


@pytest.mark.parametrize(
    "written",
    [
        "/p?country_code=DE&keyword=iphone15pro&author=ann1990x&session=2027-spring",
        "/p?id=123e4567-e89b-12d3-a456-426614174000",
        "/document/d/1BxiMVs0XRA5nFMdKvBdBZjgmUUqptlbs74Ogv",
        "/blog/private-equity-in-the-year-2027",
    ],
)
def test_an_ordinary_address_stays_whole(written):
    one = source(written)
    assert (one.label, one.link) == (f"a.example{written}", f"https://a.example{written}")
