"""200 agents of 10 real pages, all due in the same minute by their cron; then the service idle.

    python benchmarks/burst.py FOLDER [--agents 200] [--differing token] [--idle-seconds 120]

FOLDER is the one that changes.py reads. The first burst takes baselines, and in the second the
pages' bytes differ but their text does not. Every process of the service counts. Idling is measured
after both, when the service holds most; `--idle-seconds 300` is sure to include its rarest chore.
It takes about eight minutes, and exits 1 when a figure misses its target. A slow machine needs
more `--notice` (seconds to deploy the agents) and a longer `--gap` (minutes between the bursts).
"""

import argparse
import sys
import time
from collections import Counter
from datetime import UTC, datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import httpx
import sites
from measuring import PeakMemory, Service, Tree, label, running, verdict

from lookout.agents.workspace import Workspace
from lookout.memory.store import AgentStore
from support.service import seed_prefect
from support.workspaces import lookout, write_agent

PAGES = 10
BURST_SECONDS = 120
BURST_MEGABYTES = 1000
IDLE_SHARE = 0.05
IDLE_MEGABYTES = 500
GIVE_UP_SECONDS = 900
SETTLE_SECONDS = 15  # for the last logs and events to be stored
OPEN = ["SCHEDULED", "PENDING", "RUNNING"]


def write_agents(workspace: Workspace, urls: list[str], cron: str) -> None:
    for number in range(len(urls) // PAGES):
        pages = urls[number * PAGES : (number + 1) * PAGES]
        agent = {"brief": "News.", "schedule": cron, "timezone": "UTC", "access": {"pages": pages}}
        write_agent(workspace, f"agent-{number:03}", agent)


def minute_after(seconds: float) -> datetime:
    return (datetime.now(UTC) + timedelta(seconds=seconds + 60)).replace(second=0, microsecond=0)


def cron_for(*slots: datetime) -> str:
    return f"{','.join(str(slot.minute) for slot in slots)} * * * *"


def sleep_until(moment: datetime, early_by: float = 0) -> None:
    time.sleep(max(0, moment.timestamp() - early_by - time.time()))


def in_slot(slot: datetime) -> dict:
    return {"expected_start_time": {"after_": slot.isoformat(), "before_": slot.isoformat()}}


def ended_runs(prefect: httpx.Client, slot: datetime) -> list[dict]:
    """Waits until no run of the slot is open."""

    def ask(path: str, **body: object) -> Any:
        return prefect.post(path, json=body).raise_for_status().json()

    still_open = {**in_slot(slot), "state": {"type": {"any_": OPEN}}}
    while ask("/flow_runs/count", flow_runs=still_open):
        if time.time() > slot.timestamp() + GIVE_UP_SECONDS:
            sys.exit(f"Runs were still open after {GIVE_UP_SECONDS} s")
        time.sleep(3)
    runs = []
    while page := ask("/flow_runs/filter", flow_runs=in_slot(slot), offset=len(runs)):
        runs += page
    return runs


def show_processes(tree: Tree, before: dict) -> None:
    memory, now = tree.memory_by_process(), tree.cpu_by_process()
    for process, seconds in now.items():
        # What a child had used before it ended has since moved to its parent.
        ended = sum(used for child, used in before.items() if tree.has_ended_under(child, process))
        used = seconds - before.get(process, 0) - ended
        print(f"    {label(process):<48} {used:6.1f} s CPU  {memory.get(process, '')}")


def stored_outcomes(workspace: Workspace) -> Counter[tuple[str, ...]]:
    """How many pages have each history. A run completes even if it could read none of them."""
    histories = Counter[tuple[str, ...]]()
    query = "SELECT list(outcome ORDER BY checked) FROM checks GROUP BY source"
    for agent in workspace.agent_names():
        with AgentStore(workspace.agent_data_dir(agent)).reading() as transaction:
            histories.update(map(tuple, transaction.column(query)))
    return histories


def burst(name: str, service: Service, site: sites.Site, slot: datetime) -> list[bool]:
    tree, agents = Tree(service.process.pid), len(site.urls) // PAGES
    if datetime.now(UTC) > slot:
        sys.exit(f"{name}: its minute has passed already; give more --notice or a longer --gap")
    fetched = site.fetches()
    sleep_until(slot, early_by=1)
    before = tree.cpu_by_process()
    with PeakMemory(tree) as peak:
        sleep_until(slot)
        runs = ended_runs(service.prefect, slot)
    if not runs:
        sys.exit(f"{name}: no run was scheduled")
    seconds = max(datetime.fromisoformat(run["state"]["timestamp"]) for run in runs) - slot
    done = Counter(run["parameters"]["agent"] for run in runs if run["state_type"] == "COMPLETED")
    fetches = site.fetches() - fetched
    once = sum(count == 1 for count in done.values()), sum(fetches[url] == 1 for url in site.urls)
    met = [
        verdict(
            f"{name}: all done in",
            f"{seconds.total_seconds():.0f} s",
            f"{BURST_SECONDS} s",
            seconds.total_seconds() <= BURST_SECONDS,
        ),
        verdict(
            f"{name}: exactly once",
            "{} agents, {} pages".format(*once),
            "all",
            once == (agents, len(site.urls)) and len(runs) == agents,
        ),
        verdict(
            f"{name}: peak memory",
            str(peak.memory),
            f"{BURST_MEGABYTES} MB RSS",
            peak.memory.rss < BURST_MEGABYTES,
        ),
    ]
    show_processes(tree, before)
    return met


def idle(name: str, service: Service, seconds: float) -> list[bool]:
    tree = Tree(service.process.pid)
    time.sleep(SETTLE_SECONDS)
    print(f"{'just after the runs':<34} {tree.memory()}")
    before = tree.cpu_by_process()
    time.sleep(seconds)
    share, memory = (tree.cpu_seconds() - sum(before.values())) / seconds, tree.memory()
    met = [
        verdict(f"{name}: CPU", f"{share:.1%} of a core", f"{IDLE_SHARE:.0%}", share < IDLE_SHARE),
        verdict(
            f"{name}: memory", str(memory), f"{IDLE_MEGABYTES} MB RSS", memory.rss < IDLE_MEGABYTES
        ),
    ]
    show_processes(tree, before)
    return met


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--agents", type=int, default=200)
    parser.add_argument("--differing", choices=sites.DIFFERING, default="token")
    parser.add_argument("--idle-seconds", type=float, default=120)
    parser.add_argument("--notice", type=float, default=60)
    parser.add_argument("--gap", type=int, default=3)
    given = parser.parse_args()
    serving = sites.serve(given.folder, pages=given.agents * PAGES, differing=given.differing)
    with TemporaryDirectory() as folder, serving as site:
        lookout(None, "init", folder, check=True)
        workspace = Workspace(Path(folder))
        seed_prefect(workspace)
        first = minute_after(given.notice)
        second = first + timedelta(minutes=given.gap)
        write_agents(workspace, site.urls, cron_for(first, second))
        began = time.monotonic()
        with running(workspace) as service:
            while service.post("/deployments/count") < given.agents:
                if datetime.now(UTC) > first:
                    sys.exit("The agents were not all deployed in time; give more --notice")
                time.sleep(1)
            deploying = time.monotonic() - began
            print(f"First start, until {given.agents} agents are deployed: {deploying:.0f} s")
            print(f"{'before any run':<34} {Tree(service.process.pid).memory()}")
            met = burst("baselines", service, site, first)
            met += burst("second burst", service, site, second)
            met += idle("idle afterwards", service, given.idle_seconds)
        histories = stored_outcomes(workspace)
        is_whole = histories == {("baseline", "unchanged"): len(site.urls)}
        figure = "; ".join(f"{count} {', '.join(steps)}" for steps, count in histories.items())
        met.append(verdict("pages as stored", figure, "all baseline, unchanged", is_whole))
    return int(not all(met))


if __name__ == "__main__":
    sys.exit(main())
