"""CPU per scheduled quiet run, beside an empty flow under Prefect's stock server and `serve()`.

    python benchmarks/quiet.py FOLDER [--runs 20]

FOLDER is the one that changes.py reads. Each agent reads 10 real pages that have not changed. Both
sides are due at the top of a minute by cron, and both count every process from then until the
last log is stored, with nothing taken off for idling. They have as many runs as each other, so that
idling weighs the same on each. Exits 1 when the target is missed.
"""

import argparse
import os
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx
import sites
from burst import PAGES, cron_for, ended_runs, minute_after, sleep_until, write_agents
from measuring import Tree, running, verdict

from lookout.agents.workspace import Workspace
from lookout.flows.states import QUIET
from support.service import wait_for
from support.workspaces import lookout

TARGET_SHARE = 0.25
LAST_LOGS_SECONDS = 6
EMPTY_FLOW = """
import sys
from prefect import flow, serve

@flow
def empty():
    pass

if __name__ == "__main__":
    serve(*(empty.to_deployment(f"empty-{n}", cron=sys.argv[1]) for n in range(int(sys.argv[2]))))
"""


def cost_per_run(
    prefect: httpx.Client, trees: list[Tree], slot: datetime, count: int
) -> tuple[float, list]:
    # `serve()` takes runs up to ten seconds early, so both sides are counted from before that.
    sleep_until(slot, early_by=11)
    before = sum(tree.cpu_seconds() for tree in trees)
    sleep_until(slot)
    runs = ended_runs(prefect, slot)
    time.sleep(LAST_LOGS_SECONDS)
    if len(runs) != count or any(run["state_type"] != "COMPLETED" for run in runs):
        sys.exit(f"Not every run completed: {[run['state'] for run in runs]}")
    return (sum(tree.cpu_seconds() for tree in trees) - before) / len(runs), runs


def ours(folder: Path, pages: Path, agents: int) -> float:
    lookout(None, "init", folder, check=True)
    workspace = Workspace(folder)
    with sites.serve(pages, pages=agents * PAGES) as site, running(workspace) as service:
        for _ in ("baselines", "quiet"):
            slot = minute_after(20)
            write_agents(workspace, site.urls, cron_for(slot))
            seconds, runs = cost_per_run(service.prefect, [Tree(service.process.pid)], slot, agents)
    if [run["state"]["message"] for run in runs] != [QUIET] * agents:
        sys.exit(f"Not every run was quiet: {[run['state']['message'] for run in runs]}")
    return seconds


@contextmanager
def started(*command: str, **options: object) -> Iterator[Tree]:
    with subprocess.Popen(
        [sys.executable, *command],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
        **options,
    ) as process:
        try:
            yield Tree(process.pid)
        finally:
            os.killpg(process.pid, signal.SIGKILL)


def answers(prefect: httpx.Client) -> bool:
    with suppress(httpx.TransportError):
        return prefect.get("/health").is_success
    return False


def stock(folder: Path, count: int) -> float:
    """Prefect's defaults, but for a home of its own and no calls to the outside."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    api = f"http://127.0.0.1:{port}/api"
    env = {name: value for name, value in os.environ.items() if not name.startswith("PREFECT_")}
    env |= {"PREFECT_HOME": str(folder), "PREFECT_API_URL": api, "no_proxy": "127.0.0.1"}
    env |= {"PREFECT_SERVER_ANALYTICS_ENABLED": "false", "DO_NOT_TRACK": "1"}
    (folder / "empty.py").write_text(EMPTY_FLOW)
    launch = ("-m", "prefect", "server", "start", "--no-ui", "--port", str(port))
    with (
        started(*launch, env=env, cwd=folder) as server,
        httpx.Client(base_url=api, timeout=60, trust_env=False) as prefect,
    ):
        wait_for(lambda: answers(prefect), 180)
        slot = minute_after(30)
        with started("empty.py", cron_for(slot), str(count), env=env, cwd=folder) as runner:
            return cost_per_run(prefect, [server, runner], slot, count)[0]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--runs", type=int, default=20)
    given = parser.parse_args()
    with TemporaryDirectory() as workspace, TemporaryDirectory() as home:
        quiet = ours(Path(workspace), given.folder, given.runs)
        print(f"{'Lookout, a quiet run':<34} {quiet:.2f} s of CPU", flush=True)
        empty = stock(Path(home), given.runs)
        print(f"{'serve(), an empty flow':<34} {empty:.2f} s of CPU")
    share = quiet / empty
    return int(not verdict("share", f"{share:.0%}", f"{TARGET_SHARE:.0%}", share <= TARGET_SHARE))


if __name__ == "__main__":
    sys.exit(main())
