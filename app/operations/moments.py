"""A moment as a person types it."""

import re
from datetime import UTC, datetime, time, timedelta
from zoneinfo import ZoneInfo

from dateutil import parser

from ...core.errors import UsageError

_DAYS_AGO = {"today": 0, "yesterday": 1}


def parse_moment(text: str, timezone: str, now: datetime) -> datetime:
    """What is left out is filled with its latest value, so a bare date means that day's end."""
    zone = ZoneInfo(timezone)
    text = text.strip()
    if text.lower() == "now":
        return now
    end_of_today = datetime.combine(now.astimezone(zone), time.max, zone)
    if (days := _DAYS_AGO.get(text.lower())) is not None:
        return end_of_today - timedelta(days=days)
    return read_date(text, end_of_today)


def read_date(text: str, default: datetime) -> datetime:
    """What is left out is taken from `default`."""
    starts_with_year = re.match(r"\d{4}", text)
    try:
        moments = {
            parser.parse(text, default=default, dayfirst=day_first)
            for day_first in ((False,) if starts_with_year else (False, True))
        }
        for moment in moments:
            moment.astimezone(UTC)  # fails for an offset of days, and at the calendar's very ends
    except (ValueError, ArithmeticError):
        raise UsageError(
            f"`{text}` is not a date; write it as 2027-03-01 or '2027-03-01 14:30'"
        ) from None
    if len(moments) > 1:
        choices = " or ".join(f"{moment:%Y-%m-%d}" for moment in sorted(moments))
        raise UsageError(f"`{text}` could mean two days; write {choices}")
    return moments.pop()
