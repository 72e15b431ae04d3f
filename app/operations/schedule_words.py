"""A schedule in words, and its next times."""

import re
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache

from cron_descriptor import (  # pyright: ignore[reportMissingTypeStubs]
    ExpressionDescriptor,
    FormatError,
    Options,
)

from ...agents.schedule import check_cron, check_timezone, next_runs
from ...core.errors import UsageError

ONLY_ON_REQUEST = "Only when asked"
_TIMES_SHOWN = 3
_ANY = ("*", "?")
_SUNDAY_AS_SEVEN = re.compile(r"(?<![#/\d])7")


@dataclass(frozen=True)
class Described:
    words: str
    times: list[datetime]  # in the schedule's timezone


def describe(
    cron: str | None, timezone: str, now: datetime, count: int = _TIMES_SHOWN
) -> Described:
    """Takes both as they were typed. Raises `UsageError` if one is wrong."""
    if not cron or not cron.strip():
        return Described(ONLY_ON_REQUEST, [])
    try:
        cron, timezone = check_cron(cron), check_timezone(timezone)
    except ValueError as error:
        raise UsageError(str(error)) from None
    return Described(in_words(cron), next_runs(cron, timezone, now, count))


@lru_cache(maxsize=256)
def in_words(cron: str | None) -> str:
    """For a schedule that has loaded."""
    if cron is None:
        return ONLY_ON_REQUEST
    minute, hour, day, month, weekday, *seconds = cron.split()
    minute, hour = _listed_if_uneven(minute, 60), _listed_if_uneven(hour, 24)
    weekday = "*" if weekday == "0-7" else _SUNDAY_AS_SEVEN.sub("0", weekday)
    try:
        if day not in _ANY and weekday not in _ANY:
            # Cron runs on either, where the library's sentence would say that it takes both.
            by_day = _sentence(minute, hour, day, month, "*")
            by_weekday = _sentence(minute, hour, "*", month, weekday)
            return f"{by_day}; and also {by_weekday[0].lower()}{by_weekday[1:]}"
        words = _sentence(*seconds, minute, hour, day, month, weekday)
    except FormatError:
        return f"On the cron schedule {cron}"
    is_daily = words.startswith("At") and ":" in words and {day, month, weekday} <= {*_ANY}
    return f"Every day a{words[1:]}" if is_daily else words


def _listed_if_uneven(field: str, span: int) -> str:
    """`*/45` is not every 45 minutes: it starts afresh each hour."""
    step = re.fullmatch(r"\*/(\d+)", field)
    if step and span % int(step[1]):
        return ",".join(map(str, range(0, span, int(step[1]))))
    return field


def _sentence(*fields: str) -> str:
    options = Options(locale_code="en_US", use_24hour_time_format=True)
    words = ExpressionDescriptor(" ".join(fields), options).get_description()
    return words.replace(", only on ", ", every ") if "#" not in fields[-1] else words
