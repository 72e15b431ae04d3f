"""200 agents of 10 real pages, all due in the same minute by their cron; then the service idle.

    python benchmarks/burst.py FOLDER [--agents 200] [--differing token] [--idle-seconds 300]

FOLDER is the one that changes.py reads. The first burst takes baselines, and in the second the
pages' bytes differ but their text does not. Every process of the service counts. It takes about
a quarter of an hour, and exits 1 when a figure misses its target.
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
from support.workspaces import lookout, write_agent

PAGES = 10
BURST_SECONDS = 120
BURST_MEGABYTES = 1000
IDLE_SHARE = 0.05
IDLE_MEGABYTES = 500
GIVE_UP_SECONDS = 900
SETTLE_SECONDS = 35  # Prefect goes over new deployments once more, and stores the last events
OPEN = ["SCHEDULED", "PENDING", "RUNNING"]


def write_agents(workspace: Workspace, urls: list[str], cron: str) -> None:
    for number in range(len(urls) // PAGES):
        pages = urls[number * PAGES : (number + 1) * PAGES]
        agent = {"brief": "News.", "schedule": cron, "timezone": "UTC", "access": {"pages": pages}}
        write_agent(workspace, f"agent-{number:03}", agent)


def minute_after(seconds: float) -> datetime:
    return (datetime.now(UTC) + timedelta(seconds=seconds + 60)).replace(second=0, microsecond=0)


def cron_for(slot: datetime) -> str:
    return f"{slot.minute} {slot.hour} * * *"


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
    memory = tree.memory_by_process()
    for process, seconds in tree.cpu_by_process().items():
        used = seconds - before.get(process, 0)
        print(f"    {label(process):<48} {used:6.1f} s CPU  {memory.get(process, '')}")


def burst(name: str, service: Service, site: sites.Site, notice: float) -> list[bool]:
    tree, agents = Tree(service.process.pid), len(site.urls) // PAGES
    slot = minute_after(notice)
    write_agents(service.workspace, site.urls, cron_for(slot))
    fetched = site.fetches()
    sleep_until(slot, early_by=1)
    before = tree.cpu_by_process()
    with PeakMemory(tree) as peak:
        sleep_until(slot)
        runs = ended_runs(service.prefect, slot)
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
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--agents", type=int, default=200)
    parser.add_argument("--differing", choices=sites.DIFFERING, default="token")
    # The rarest chore, going over every deployment, comes once in five minutes.
    parser.add_argument("--idle-seconds", type=float, default=300)
    given = parser.parse_args()
    serving = sites.serve(given.folder, pages=given.agents * PAGES, differing=given.differing)
    with TemporaryDirectory() as folder, serving as site:
        lookout(None, "init", folder, check=True)
        workspace = Workspace(Path(folder))
        write_agents(workspace, site.urls, cron_for(minute_after(12 * 3600)))
        began = time.monotonic()
        with running(workspace) as service:
            while service.post("/deployments/count") < given.agents:
                time.sleep(1)
            deploying = time.monotonic() - began
            print(f"First start, until {given.agents} agents are deployed: {deploying:.0f} s")
            met = idle("idle", service, given.idle_seconds)
            met += burst("baselines", service, site, notice=deploying)
            met += burst("second burst", service, site, notice=deploying)
            met += idle("idle afterwards", service, min(given.idle_seconds, 60))
    return int(not all(met))


if __name__ == "__main__":
    sys.exit(main())
