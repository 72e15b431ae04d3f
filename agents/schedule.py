"""Cron schedules and timezones, read as Prefect reads them but without importing it."""

import re
from datetime import UTC, datetime, timedelta
from functools import cache
from importlib.resources import files
from typing import Annotated
from zoneinfo import ZoneInfo

from croniter import CroniterBadDateError, croniter
from pydantic import AfterValidator

from ..core import limits
from ..core.errors import DefinitionError
from .loading.problems import closest

_FORM = 'write five fields (minute, hour, day, month, weekday), as in "0 9 * * 1-5"'
_FIELDS = [
    ("minute", "0 to 59"),
    ("hour", "0 to 23"),
    ("day", "1 to 31"),
    ("month", "1 to 12, jan to dec"),
    ("weekday", "0 to 7, sun to sat"),
    ("second", "0 to 59"),
]
_RANDOM = re.compile(r"\b[rh]\b", re.IGNORECASE)  # croniter's random and hashed times
_SHORTHANDS = {
    "hourly": "0 * * * *",
    "daily": "0 0 * * *",
    "midnight": "0 0 * * *",
    "weekly": "0 0 * * 0",
    "monthly": "0 0 1 * *",
    "yearly": "0 0 1 1 *",
    "annually": "0 0 1 1 *",
}


def check_cron(text: str) -> str:
    """Gives the schedule as plain fields with single spaces."""
    if len(text) > limits.SCHEDULE_CHARACTERS:
        raise ValueError(f"the schedule is over {limits.SCHEDULE_CHARACTERS} characters; {_FORM}")
    text = text.strip().strip("“”‘’")  # quotes, as a word processor leaves them
    fields = _SHORTHANDS.get(text.casefold().removeprefix("@"), text).split()
    # Prefect takes a sixth field as seconds, which other tools put first. Only after five stars
    # can it not be misread.
    if len(fields) > 5 and fields[:-1] != ["*"] * 5:
        raise ValueError(f"the schedule has {len(fields)} fields; leave out seconds, and {_FORM}")
    if len(fields) < 5:
        raise ValueError(f"the schedule is not cron; {_FORM}, or leave it out to run only by hand")
    cron = " ".join(fields)
    if any(map(_RANDOM.search, fields)) or not _is_valid(cron):
        raise ValueError(_blame(fields))
    try:
        croniter(cron, 0).get_next()
    except CroniterBadDateError:
        raise ValueError("the schedule names a day that its month never has; change one") from None
    return cron


def _is_valid(cron: str) -> bool:
    try:
        return croniter.is_valid(cron)
    except ValueError:  # a step of zero
        return False


def _blame(fields: list[str]) -> str:
    for position, (field, (name, allowed)) in enumerate(zip(fields, _FIELDS, strict=False)):
        alone = ["*"] * len(fields)
        alone[position] = field
        if _RANDOM.search(field) or not _is_valid(" ".join(alone)):
            return f"the schedule's {name} (field {position + 1}) is wrong; use {allowed}, or `*`"
    return f"the schedule is not cron; {_FORM}"


def check_timezone(name: str) -> str:
    """Gives the IANA spelling of a timezone, in whatever letter case it was typed."""
    if name in zone_names():
        return name
    typed = name.strip().replace(" ", "_").casefold()
    zones = {zone.casefold(): zone for zone in sorted(zone_names())}
    if typed in zones:
        return zones[typed]
    cities = {zone.rpartition("/")[2]: zone for zone in zones.values() if "Etc/" not in zone}
    match = closest(typed, [*cities, *cities.values()])
    if match and not re.search(r"\d", typed):  # the sign of Etc/GMT+2 is the reverse of UTC+2
        raise ValueError(f"unknown timezone; did you mean `{cities.get(match, match)}`?")
    raise ValueError("unknown timezone; name a region and a city, as in `Europe/Berlin`")


@cache
def zone_names() -> frozenset[str]:
    # One small file, where `zoneinfo.available_timezones` opens some six hundred.
    return frozenset(files("tzdata").joinpath("zones").read_text(encoding="utf-8").split())


Cron = Annotated[str, AfterValidator(check_cron)]
Timezone = Annotated[str, AfterValidator(check_timezone)]


def machine_timezone() -> str:
    from tzlocal import get_localzone_name

    try:
        return check_timezone(get_localzone_name() or "UTC")
    except (LookupError, ValueError, OSError):
        raise DefinitionError(
            "this machine's timezone has no IANA name; "
            "set one in lookout.yaml, as in `timezone: Europe/Berlin`"
        ) from None


def firing_zone(cron: str, timezone: str) -> str:
    """By the wall clock, a schedule for every hour would sit out the hour that autumn repeats."""
    year, zone = datetime.now(UTC).year, ZoneInfo(timezone)
    winter, summer = (datetime(year, month, 1, tzinfo=UTC).astimezone(zone) for month in (1, 7))
    moves_by_hours = winter.hour != summer.hour and winter.minute == summer.minute == 0
    return "UTC" if moves_by_hours and cron.split()[1:5] == ["*"] * 4 else timezone


def next_runs(cron: str, timezone: str, after: datetime, count: int) -> list[datetime]:
    """Cron follows the wall clock: a repeated time fires once, and a skipped one fires late."""
    zone = ZoneInfo(firing_zone(cron, timezone))
    # A time that the clocks skipped a moment ago may still be due, so start from before any jump.
    offset = min(
        moment.astimezone(zone).utcoffset() or timedelta()
        for moment in (after, after - timedelta(days=1))
    )
    wall_times = croniter(cron, after.astimezone(UTC).replace(tzinfo=None) + offset)
    runs: set[datetime] = set()
    while True:
        wall = wall_times.get_next(datetime)
        run = wall.replace(tzinfo=zone, fold=0).astimezone(UTC)
        if run > after:
            runs.add(run)
        skipped = run.astimezone(zone).replace(tzinfo=None) != wall
        if len(runs) >= count and not skipped:
            return [run.astimezone(ZoneInfo(timezone)) for run in sorted(runs)[:count]]
