"""Builds a big workspace with a simulated history, for other benchmarks to measure.

    python benchmarks/workspaces.py DIR                    200 agents; 10,000 reports and memories
    python benchmarks/workspaces.py DIR --in-one           the same, with all history in one agent
    python benchmarks/workspaces.py DIR --agents 1 --sources 10 --years 10

Runs are hourly and end now. Quiet runs and their checks are made inside DuckDB; reports are written
by the real digest. Agents have no schedule unless one is given, so a service on it stays idle.
"""

import argparse
import hashlib
import random
import shutil
import time
import uuid
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields, replace
from datetime import UTC, datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

from lookout.agents.history import store_of
from lookout.agents.reports.digest import Digest
from lookout.agents.workspace import Workspace
from lookout.memory import brains, dreams
from lookout.memory.archive import Archive, Version
from lookout.memory.database import Transaction
from lookout.memory.dreams import Decision, DreamRecord, Phase, Remark
from lookout.memory.evidence import Evidence
from lookout.memory.reports import ReportRecord
from lookout.memory.runs import NoiseRecord
from lookout.memory.snapshot import Snapshot
from lookout.memory.sources import SourceState
from lookout.memory.store import AgentStore

HOURS_A_YEAR = 365 * 24
BATCH = 5_000
FIRMS = ["acme", "globex", "initech", "hooli", "vandelay", "umbrella", "soylent", "wonka"]
PRODUCTS = ["Storage", "Search", "Billing", "Analytics", "Backup", "Gateway", "Mail", "Queue"]
PLANS = ["Starter", "Team", "Business", "Enterprise"]
REGIONS = ["Europe", "Japan", "Brazil", "Canada", "India", "Australia"]
FACTS = [
    "raised the price of {plan} to ${number} a month in {region}",
    "had an outage of {number} minutes in {region} that hit {plan} customers",
    "limits {plan} to {number} requests a second in {region}",
    "promised {number} days of retention to {plan} customers in {region}",
]


@dataclass(frozen=True)
class Size:
    """Runs, reports and memories are totals. There is at least one run for each report."""

    agents: int = 200
    sources: int = 3  # of each agent
    runs: int = 40_000
    reports: int = 10_000
    memories: int = 10_000
    snapshots: int = 3  # the latest of each source, whose bytes are on disk
    dreams: int = 0  # the latest of each agent that has a history, one a night
    in_one: bool = False  # the first agent has all of the history


def name_of(number: int) -> str:
    return f"{FIRMS[number % len(FIRMS)]}-{number:03}"


def build(
    root: Path, size: Size, site: str = "http://127.0.0.1:9", schedule: str = ""
) -> Workspace:
    """Source M of agent NAME is at `site`/NAME/M."""
    workspace = Workspace(root)
    root.mkdir(parents=True, exist_ok=True)
    workspace.settings_file.write_text("timezone: Europe/Berlin\n")
    now = datetime.now(UTC).replace(microsecond=0)
    holders = 1 if size.in_one else size.agents
    with TemporaryDirectory() as folder:
        with (blank := AgentStore(Path(folder))).writing():  # migrating costs more than filling
            pass
        for number in range(size.agents):
            name = name_of(number)
            _define(workspace, name, size.sources, site, schedule)
            if number < holders:
                runs, reports, memories = (
                    len(range(number, total, holders))
                    for total in (size.runs, size.reports, size.memories)
                )
                workspace.agent_data_dir(name).mkdir(parents=True)
                shutil.copy(blank.path, store_of(workspace, name).path)
                share = replace(size, runs=max(runs, reports + 1), reports=reports)
                _History(workspace, name, replace(share, memories=memories), now).write()
    return workspace


def page_of(label: str, price: int) -> str:
    return (
        f"<html><head><title>{label}</title></head><body><main><h1>{label}</h1>"
        "<p>Every plan comes with support by mail, daily backups and a monthly invoice.</p>"
        f"<h2>Team</h2><p>{_offer(price)}</p></main></body></html>"
    )


def _offer(price: int) -> str:
    return f"Team costs ${price} a month for each seat"


def _define(workspace: Workspace, name: str, sources: int, site: str, schedule: str) -> None:
    lines = [f"brief: Tell me when {name.split('-')[0].title()} changes its prices or limits."]
    lines += [f'schedule: "{schedule}"'] if schedule else []
    lines += ["access:", "  brains: write", "  pages:  # one for each product"]
    for number in range(sources):
        label = f"{PRODUCTS[number % len(PRODUCTS)]} pricing {number + 1}"
        lines.append(f'    - {{url: "{site}/{name}/{number}", label: {label}}}')
    workspace.agent_dir(name).mkdir(parents=True)
    workspace.agent_file(name).write_text("\n".join(lines) + "\n")


class _History:
    def __init__(self, workspace: Workspace, name: str, size: Size, now: datetime) -> None:
        self._agent, self._size = workspace.agent(name), size
        self._store = store_of(workspace, name)
        self._random = random.Random(name)
        self._now = now
        self._first = now - timedelta(hours=size.runs - 1, minutes=5)
        self._states = [
            SourceState(one.id, one.address, one.label, one.link, last_read=now)
            for one in self._agent.sources()
        ]
        # By source: the hour of each change, and the price from then on.
        self._prices = {state.id: [(0, self._random.randrange(20, 90))] for state in self._states}

    def write(self) -> None:
        size = self._size
        hours = sorted(self._random.sample(range(1, size.runs), size.reports))
        with self._store.writing() as transaction:
            for start in range(0, len(hours), BATCH):
                self._report(transaction, hours[start : start + BATCH], start)
            for start in range(0, size.memories, BATCH):
                numbers = range(start, min(start + BATCH, size.memories))
                brains.insert(transaction, [[self._memory(number)] for number in numbers])
            versions = list(self._versions())
            transaction.insert("snapshots", versions)
            latest = {version.source: version.sha256 for version in versions}
            states = [replace(state, sha256=latest.get(state.id)) for state in self._states]
            transaction.insert("sources", states)
            self._log_runs(transaction)
            for day in range(min(size.dreams, size.runs // 24), 0, -1):
                dreams.put(transaction, self._dream(day))

    def _run(self, hour: int) -> str:
        """The same as `_log_runs` makes."""
        key = f"{self._agent.name} {hour}".encode()
        return str(uuid.UUID(hashlib.md5(key, usedforsecurity=False).hexdigest()))

    def _report(self, transaction: Transaction, hours: Sequence[int], before: int) -> None:
        digest = Digest.of(self._agent, self._states, "lookout report")
        found = [self._change(hour, number) for number, hour in enumerate(hours, before + 1)]
        reports = [
            ReportRecord(one.report or "", one.run, one.seen, "digest", digest.write([one]))
            for one in found
        ]
        noise = [
            NoiseRecord(one.run, one.source, "", "Updated 2 hours ago", "Updated just now", "time")
            for one in found
        ]
        for table, rows in (("evidence", found), ("reports", reports), ("noise", noise)):
            transaction.insert(table, rows)

    def _change(self, hour: int, number: int) -> Evidence:
        state = self._random.choice(self._states)
        old = self._prices[state.id][-1][1]
        new = old + self._random.choice([-2, -1, 1, 2, 3] if old > 9 else [1, 2])
        self._prices[state.id].append((hour, new))
        return Evidence(
            id=number,
            run=self._run(hour),
            seen=self._first + timedelta(hours=hour),
            source=state.id,
            label=state.label,
            link=state.link,
            event="change",
            kind="price",
            section=f"{state.label} > Team",
            before=_offer(old),
            after=_offer(new),
            report=f"{self._random.getrandbits(40):010x}",
            settled=True,
        )

    def _memory(self, number: int) -> brains.Memory:
        pick = self._random.choice
        subject = f"{pick(FIRMS).title()} {pick(PRODUCTS)}"
        plan, region = pick(PLANS), pick(REGIONS)
        content = f"{subject} {pick(FACTS).format(plan=plan, region=region, number=number + 2)}."
        when = self._first + (self._now - self._first) * number / self._size.memories
        owner = pick(["agent", "dream", "operator"])
        return brains.Memory(
            *(f"m{self._random.getrandbits(48):012x}", f"{subject}: {plan} in {region}", content),
            *([pick(self._states).link], owner, 1, when, when),
            changed_by=owner,
            position=number + 1,
        )

    def _dream(self, days_ago: int) -> DreamRecord:
        told = [self._memory(number) for number in range(min(3, self._size.memories))]
        started = self._now - timedelta(days=days_ago)
        return DreamRecord(
            *(f"{self._random.getrandbits(40):010x}", "schedule", started, started, "completed"),
            phases=(Phase("analysis", "completed", len(told)),),
            decisions=tuple(
                Decision("analysis", one.title, one.content, ("e1",), outcome, "it was simulated")
                for one, outcome in zip(told, ("flag", "new", "nothing"), strict=False)
            ),
            diary=tuple(Remark(one.content) for one in told),
        )

    def _versions(self) -> Iterator[Version]:
        archive = Archive(self._store)
        for state in self._states:
            prices = self._prices[state.id]
            for hour, price in prices[max(0, len(prices) - self._size.snapshots) :]:
                snapshot = Snapshot(page_of(state.label, price).encode(), "text/html", state.link)
                archive.keep(snapshot)
                taken = self._first + timedelta(hours=hour)
                yield Version(
                    state.id, self._run(hour), taken, snapshot.sha256, "text/html", state.link, True
                )

    def _log_runs(self, transaction: Transaction) -> None:
        transaction.execute(
            """
            INSERT INTO runs BY NAME
            SELECT hours.id, 'schedule' AS trigger, started, started + to_seconds(1) AS finished,
                if(reports.id IS NULL, 'no_change', 'success') AS status, reports.id AS report
            FROM (
                SELECT md5(? || ' ' || range)::UUID::VARCHAR AS id,
                    ?::TIMESTAMP + to_hours(range) AS started
                FROM range(?)
            ) hours LEFT JOIN reports ON reports.run = hours.id
            ORDER BY started
            """,
            *(self._agent.name, self._first, self._size.runs),
        )
        transaction.execute(
            """
            INSERT INTO checks BY NAME
            SELECT runs.id AS run, started AS checked, sources.id AS source, address, sources.label,
                sources.link, sha256, (evidence.id IS NOT NULL)::INTEGER AS changes,
                changes AS noise,
                CASE WHEN changes > 0 THEN 'changed' WHEN started = ? THEN 'baseline'
                    ELSE 'unchanged' END AS outcome
            FROM runs CROSS JOIN sources
                LEFT JOIN evidence ON evidence.run = runs.id AND evidence.source = sources.id
            ORDER BY started, sources.label
            """,
            self._first,
        )


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path)
    for field in fields(Size):
        kind = {"action": "store_true"} if field.type is bool else {"type": int}
        parser.add_argument(f"--{field.name.replace('_', '-')}", default=field.default, **kind)
    parser.add_argument("--years", type=float, help="of hourly runs for each agent, for --runs")
    parser.add_argument("--schedule", default="")
    given = parser.parse_args()
    if given.folder.exists() and any(given.folder.iterdir()):
        parser.error(f"{given.folder} is not empty; name a new folder")
    size = Size(**{field.name: getattr(given, field.name) for field in fields(Size)})
    if given.years:
        holders = 1 if size.in_one else size.agents
        size = replace(size, runs=round(given.years * HOURS_A_YEAR) * holders)
    if size.reports >= size.runs:
        parser.error(f"{size.runs:,} runs cannot write {size.reports:,} reports; lower --reports")
    start = time.process_time()
    build(given.folder, size, schedule=given.schedule)
    print(f"{size}: {time.process_time() - start:.1f} s of CPU")


if __name__ == "__main__":
    main()
