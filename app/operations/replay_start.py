"""The `--since` of `replay` and `export`, as a person types it."""

import re
from datetime import UTC, datetime, time, timedelta
from zoneinfo import ZoneInfo

from ...core.errors import UsageError
from .moments import read_date

_SPAN = re.compile(r"(\d{1,4}) ?(h|hours?|d|days?|w|weeks?)(?: ago)?")
_DAY_ALONE = re.compile(r"\d{1,3}")
_TIME_ALONE = re.compile(r"\d\d?(?::\d\d){0,2} ?(?:[ap]m)?")
_WEEKDAY = re.compile(r"(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*")
_UNITS = {"h": timedelta(hours=1), "d": timedelta(days=1), "w": timedelta(weeks=1)}
_DAYS_AGO = {"today": 0, "yesterday": 1}


def parse_start(text: str, timezone: str, now: datetime) -> datetime:
    """A bare date means that day's start. Also takes a span back from now, such as `7d`."""
    zone, words = ZoneInfo(timezone), text.strip().lower()
    midnight = datetime.combine(now.astimezone(zone), time.min, zone)
    if span := _SPAN.fullmatch(words):
        return now - int(span[1]) * _UNITS[span[2][0]]
    if words in _DAYS_AGO:
        return midnight - timedelta(days=_DAYS_AGO[words])
    if _DAY_ALONE.fullmatch(words):
        raise UsageError(f"`{text}` could be a day or a span; write {text}d, or 2027-03-01")
    is_today = _TIME_ALONE.fullmatch(words)
    start = read_date(text.strip(), midnight if is_today else midnight.replace(month=1, day=1))
    if _WEEKDAY.fullmatch(words):
        return midnight - timedelta(days=(midnight.weekday() - start.weekday()) % 7)
    if start > now:
        raise UsageError(f"`{text}` is in the future ({start:%Y-%m-%d %H:%M}); give a past date")
    return max(start, datetime(1970, 1, 1, tzinfo=UTC))
