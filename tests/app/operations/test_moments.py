import pytest

from lookout.app.operations.moments import parse_moment
from lookout.core.errors import UsageError
from support.watching import START


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("2027-02-03", "2027-02-03 23:59 +0100"),
        ("2027/2/3 14:30", "2027-02-03 14:30 +0100"),
        ("2027-02-03T14:30:00Z", "2027-02-03 14:30 +0000"),
        ("3 Feb 2027", "2027-02-03 23:59 +0100"),
        ("25.02.2027", "2027-02-25 23:59 +0100"),
        (" Yesterday", "2027-02-28 23:59 +0100"),
    ],
)
def test_a_date_is_read_as_people_write_it(text, meant):
    assert f"{parse_moment(text, 'Europe/Berlin', START):%Y-%m-%d %H:%M %z}" == meant


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("01/02/2027", "2027-01-02 or 2027-02-01"),
        ("soon", "is not a date"),
        ("2027-03-01 14:30+99:00", "is not a date"),
        ("9999-12-31 23:00-05:00", "is not a date"),
        ("2027-03-01 14:" + "3" * 40, "is not a date"),
    ],
)
def test_an_unclear_date_is_refused(text, message):
    with pytest.raises(UsageError, match=message):
        parse_moment(text, "UTC", START)
