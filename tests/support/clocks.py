"""The nights on which Berlin's clocks change, and when each schedule must fire around them."""

from datetime import UTC, datetime, timedelta

ZONE = "Europe/Berlin"
NIGHTLY, HOURLY = "30 2 * * *", "0 * * * *"


def nights(year):
    """Gives a start, an end, and the times between them, for each schedule, worked out by hand."""
    # In UTC. Spring has no 02:30, so it is 03:30; of autumn's two it is the first.
    for month, nightly in [(3, [-22.5, 1.5, 24.5]), (10, [-23.5, 0.5, 25.5])]:
        last = datetime(year, month, 31, tzinfo=UTC)
        sunday = last - timedelta(days=last.isoweekday() % 7)
        hours = {NIGHTLY: nightly, HOURLY: range(-24, 27)}
        times = {cron: [sunday + timedelta(hours=n) for n in hours[cron]] for cron in hours}
        yield sunday - timedelta(hours=24.25), sunday + timedelta(hours=26.25), times
