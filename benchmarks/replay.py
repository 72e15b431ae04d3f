"""CPU time to replay and export an invented history: `python benchmarks/replay.py [DAYS]`.

One page is checked every hour and changes once a day. The export is of 2,000 changes a day.
"""

import asyncio
import os
import resource
import sys
from collections.abc import Generator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import get_args

from lookout.agents.history import store_of
from lookout.agents.workspace import Workspace
from lookout.app.operations.export import export
from lookout.app.operations.export_formats import Format
from lookout.app.operations.replay import replay
from lookout.memory.archive import Archive, Version
from lookout.memory.runs import Check, RunRecord
from lookout.memory.snapshot import Snapshot

URL = "https://acme.example/pricing"
START = datetime(2026, 1, 1, tzinfo=UTC)
CHANGES_A_DAY = 2000


def page(day: int) -> Snapshot:
    parts = "".join(
        f"<h2>Plan {n}</h2><p>Plan {n} costs ${20 + (day + n) // 100} a month.</p>"
        f"<p>It suits teams of {n} people who build, test and ship software together.</p>"
        for n in range(100)
    )
    return Snapshot(f"<html><body><main>{parts}</main></body></html>".encode(), "text/html", URL)


def write_history(workspace: Workspace, days: int) -> None:
    workspace.settings_file.write_text("timezone: UTC\n")
    workspace.agent_dir("acme").mkdir(parents=True)
    workspace.agent_file("acme").write_text(f"brief: Prices.\naccess:\n  pages: [{URL}]\n")
    store, source = store_of(workspace, "acme"), f"page:{URL}"
    for day in range(days):
        Archive(store).keep(snapshot := page(day))
        times = [START + timedelta(days=day, hours=hour) for hour in range(24)]
        runs = [RunRecord(str(time), "schedule", time, time, "success") for time in times]
        where = (source, URL, "Pricing", URL, "unchanged", None, snapshot.sha256)
        version = Version(source, runs[0].id, times[0], snapshot.sha256, "text/html", URL, True)
        with store.writing() as transaction:
            transaction.insert("runs", runs)
            transaction.insert("checks", [Check(r.id, r.started, *where, 0, 0) for r in runs])
            transaction.insert("snapshots", [version])


def add_changes(workspace: Workspace, count: int) -> None:
    with store_of(workspace, "acme").writing() as transaction:
        transaction.execute(
            "INSERT INTO evidence SELECT n, 'run', $1 + to_seconds(n), 'page', 'Pricing', $2,"
            " 'change', 'price', 'Plans', 'It costs ' || n, 'It now costs ' || md5(n::VARCHAR),"
            " false, NULL, true, true, '', '' FROM range($3) numbers(n)",
            *(START, URL, count),
        )


@contextmanager
def measured(what: str) -> Generator[None]:
    started = sum(os.times()[:4])  # with the child that parses
    yield
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
    print(f"{what:44}{sum(os.times()[:4]) - started:6.2f} s, peak so far {peak} MB")


def main(days: int) -> None:
    with TemporaryDirectory() as folder:
        workspace = Workspace(Path(folder))
        write_history(workspace, days)
        for span in (7, days):
            with measured(f"replay {span} days, {span * 24:,} runs"):
                since = START + timedelta(days=days - span)
                assert asyncio.run(replay(workspace, "acme", since=since)).would.reports == span
        add_changes(workspace, count := days * CHANGES_A_DAY)
        for format in get_args(Format):
            with measured(f"export {count:,} changes as {format}"):
                export(workspace, "acme", Path(folder) / format, format=format)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 90)
