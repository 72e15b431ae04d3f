import asyncio
from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from prefect.server.schemas.schedules import CronSchedule

from lookout.agents.schedule import check_cron, check_timezone, firing_zone, next_runs


def field(low, high, *extras):
    number = st.integers(low, high)
    forms = st.sampled_from(["{0}", "{0},{1}", "{0}-{1}", "*/{2}", "{0}-{1}/{2}", "{0}/{2}"])
    built = st.builds(str.format, forms, number, number, st.integers(1, high))
    return st.sampled_from(["*", *extras]) | built


def assert_agrees_with_prefect(cron, zone, after):
    schedule = CronSchedule(cron=cron, timezone=firing_zone(cron, zone))
    theirs = asyncio.run(schedule.get_dates(n=6, start=after + timedelta(seconds=1)))
    ours = next_runs(cron, zone, after, 6)
    assert [run.timestamp() for run in ours] == sorted(run.timestamp() for run in theirs)


@settings(derandomize=True, max_examples=200, deadline=None)
@given(
    st.tuples(
        field(0, 59),
        field(0, 23),
        field(1, 31, "*", "L"),
        field(1, 12, "*", "feb-APR"),
        field(0, 7, "*", "mon-fri", "5#2", "L5"),
    ).map(" ".join),
    st.sampled_from(["UTC", "Europe/Berlin", "America/New_York", "Asia/Kathmandu"]),
    st.integers(0, 365 * 24),
)
def test_a_schedule_means_what_it_means_to_prefect(cron, zone, hours):
    try:
        check_cron(cron)
    except ValueError:
        assume(False)
    assert_agrees_with_prefect(
        cron, zone, datetime(2027, 1, 1, tzinfo=UTC) + timedelta(hours=hours)
    )


@pytest.mark.parametrize("cron", ["0 * * * *", "30 2 * * *", "*/20 * * * *", "15,45 1-3 * * *"])
@pytest.mark.parametrize(
    ("zone", "change"),
    [
        ("Europe/Berlin", "2027-03-28T01:00Z"),
        ("Europe/Berlin", "2027-10-31T01:00Z"),
        ("Australia/Lord_Howe", "2027-10-02T15:30Z"),
    ],
)
def test_it_agrees_with_prefect_when_the_clocks_change(cron, zone, change):
    for minutes in range(-130, 130, 25):
        after = datetime.fromisoformat(change) + timedelta(minutes=minutes)
        assert_agrees_with_prefect(cron, zone, after)


@pytest.mark.parametrize(
    ("typed", "cron"),
    [("@daily", "0 0 * * *"), ("Hourly", "0 * * * *"), ("* * * * * */5", "* * * * * */5")],
)
def test_shorthands_are_written_out(typed, cron):
    assert check_cron(typed) == cron


@pytest.mark.parametrize(
    ("typed", "words"),
    [
        ("every hour", "five fields"),
        ("0 0 9 * * *", "leave out seconds"),
        ("0 0 30 2 *", "never has"),
        ("*/0 * * * *", "minute"),
        ("R(0-30) * * * *", "minute"),
        ("0 H * * *", "hour"),
        ("0 9 * * monday", "weekday"),
        ("0," * 200 + "0 * * * *", "characters"),
    ],
)
def test_a_wrong_schedule_names_its_fault(typed, words):
    with pytest.raises(ValueError, match=words):
        check_cron(typed)


def test_a_timezone_takes_any_letter_case():
    assert [check_timezone(name) for name in ("utc", "america/new york")] == [
        "UTC",
        "America/New_York",
    ]


def test_an_offset_is_not_matched_to_a_zone_with_the_opposite_sign():
    with pytest.raises(ValueError, match="a region and a city"):
        check_timezone("GMT+2")
