"""Measures CPU for each page checked, beside changedetection.io and urlwatch, on the same pages.

    python3 -m venv PEERS
    PEERS/bin/pip install changedetection.io==0.60.10 urlwatch==2.29 html2text
    python benchmarks/peers.py FOLDER PEERS [--seed 2]

Ten agents of ten real pages from FOLDER run through a real `lookout up`, and every process of it
counts, Prefect's server too. Prefect's floor is the same service with the body of its run flow
emptied. Start-up and first checks are left out for every tool. Seeds 1 and 2 share no capture.
urlwatch converts with the html2text library, not with its default, which only strips tags.
Exits 1 when a target is missed.
"""

import argparse
import json
import os
import resource
import subprocess
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

from measuring import Tree, label, running, verdict
from sites import DIFFERING, Site, serve

from lookout.agents.workspace import Workspace
from lookout.app.service.client import stream
from lookout.memory import runs
from lookout.memory.store import AgentStore

AGENTS = [f"agent-{number}" for number in range(10)]
PAGES_EACH = 10
PAGES = len(AGENTS) * PAGES_EACH
SETTLE_SECONDS = 6  # Prefect writes logs and events in batches, after the runs have ended

TITLES = {
    "nothing": "identical bytes",
    "token": "a token in the markup differs",
    "clock": "a visible clock differs",
}

# As a sitecustomize module, it reaches whichever process of the service loads the flow.
EMPTY_THE_FLOW = """
import sys
from importlib.machinery import PathFinder

class Emptier:
    def find_spec(self, name, path, target=None):
        if name != "lookout.flows.run":
            return None
        spec = PathFinder.find_spec(name, path)
        load = spec.loader.exec_module

        def load_and_empty(module):
            load(module)
            exec("async def run_agent(agent, force=False): pass", empty := {"__name__": name})
            module.run_agent.fn = empty["run_agent"]

        spec.loader.exec_module = load_and_empty
        return spec

sys.meta_path.insert(0, Emptier())
"""


def write_workspace(folder: Path, site: Site) -> Workspace:
    (folder / "lookout.yaml").write_text("{}")
    for number, name in enumerate(AGENTS):
        pages = site.urls[number * PAGES_EACH :][:PAGES_EACH]
        (folder / "agents" / name).mkdir(parents=True)
        definition = {"brief": "Tell me what changes.", "access": {"pages": pages}}
        (folder / "agents" / name / "agent.yaml").write_text(json.dumps(definition))
    return Workspace(folder)


def service_cpu(workspace: Workspace, rounds: int, env: dict[str, str]) -> Counter[str]:
    """Milliseconds a page for each program, after one round that takes the baselines."""
    with running(workspace, env) as service, ThreadPoolExecutor(len(AGENTS)) as pool:

        def run(name: str) -> None:
            list(stream(service.info, "/api/runs", {"agent": name}))

        def used_after(count: int) -> Counter[str]:
            for _ in range(count):
                list(pool.map(run, AGENTS))
            time.sleep(SETTLE_SECONDS)
            used = Counter[str]()
            for process, seconds in Tree(service.process.pid).cpu_by_process().items():
                used[label(process)] += seconds * 1000 / (rounds * PAGES)
            return used

        before = used_after(1)
        used = used_after(rounds)
        used.subtract(before)
        completed = sum(len(service.runs(name, "COMPLETED")) for name in AGENTS)
        expect(completed, (rounds + 1) * len(AGENTS), "completed runs")
    return used


def lookout(site: Site, folder: Path, rounds: int) -> tuple[Counter[str], Counter[str]]:
    """With the outcomes of the last round, since a page that fails is cheap."""
    workspace, before = write_workspace(folder, site), site.fetches().total()
    used = service_cpu(workspace, rounds, {})
    expect(site.fetches().total() - before, (rounds + 1) * PAGES, "fetches by Lookout")
    outcomes = Counter[str]()
    for name in AGENTS:
        with AgentStore(workspace.agent_data_dir(name)).reading() as transaction:
            checks = runs.checks_of(transaction, runs.last_look(transaction))
        outcomes.update(check.outcome for check in checks)
    return used, outcomes


def floor(site: Site, folder: Path, rounds: int) -> Counter[str]:
    (folder / "sitecustomize.py").write_text(EMPTY_THE_FLOW)
    workspace = write_workspace(new_folder(folder, "workspace"), site)
    used = service_cpu(workspace, rounds, {"PYTHONPATH": str(folder)})
    expect(site.fetches().total(), 0, "fetches by the empty flow")
    return used


def peer_cpu(site: Site, folder: Path, *command: object) -> tuple[float, int]:
    """The milliseconds that a command and its children use, and the pages that they fetch."""
    env = {
        "PATH": os.environ["PATH"],
        "HOME": str(folder),
        "LANG": "C.UTF-8",
        "DISABLE_VERSION_CHECK": "yes",
        "ALLOW_IANA_RESTRICTED_ADDRESSES": "true",
    }
    fetches, before = site.fetches().total(), resource.getrusage(resource.RUSAGE_CHILDREN)
    done = subprocess.run(list(map(str, command)), env=env, capture_output=True, check=False)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    if done.returncode:
        sys.exit(f"{command[0]} failed:\n{done.stderr.decode(errors='replace')[-2000:]}")
    seconds = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    return seconds * 1000, site.fetches().total() - fetches


def changedetection(site: Site, folder: Path, peers: Path, rounds: int) -> float:
    """A long batch less a batch of one. Given URLs, it adds no sample watches."""
    urls = [word for url in site.urls for word in ("-u", url)]

    def batch(count: int) -> tuple[float, int]:
        data = new_folder(folder, str(count))
        options = ["-h", "127.0.0.1", "-p", 0, "-C", "-d", data, "-b", *urls, "-r", "all", count]
        return peer_cpu(site, data, peers / "bin" / "changedetection.io", *options)

    (short, few), (long, many) = batch(1), batch(rounds + 1)
    return (long - short) / (many - few)


def urlwatch(site: Site, folder: Path, peers: Path, rounds: int) -> float:
    """Less the cost of `--list`, though cron pays for that start-up at every check."""
    jobs = [{"url": url, "filter": [{"html2text": {"method": "pyhtml2text"}}]} for url in site.urls]
    (folder / "urls.yaml").write_text("\n---\n".join(map(json.dumps, jobs)))
    command = [peers / "bin" / "urlwatch", "--urls", folder / "urls.yaml"]
    peer_cpu(site, folder, *command)
    start_up, _ = peer_cpu(site, folder, *command, "--list")
    checks = [peer_cpu(site, folder, *command) for _ in range(rounds)]
    expect(sum(fetches for _, fetches in checks), rounds * PAGES, "fetches by urlwatch")
    return sum(used - start_up for used, _ in checks) / (rounds * PAGES)


def new_folder(parent: Path, name: str) -> Path:
    (parent / name).mkdir(parents=True)
    return parent / name


def expect(found: int, wanted: int, what: str) -> None:
    if found != wanted:
        sys.exit(f"the measurement is void: {found} {what}, not {wanted}")


def show(name: str, used: Counter[str]) -> None:
    parts = "; ".join(f"{program} {ms:.1f}" for program, ms in used.most_common() if ms >= 0.05)
    print(f"{name:<34} {used.total():.1f} ms a page ({parts})", flush=True)


def compare_tools(site: Site, folder: Path, peers: Path, rounds: int) -> tuple[float, float, float]:
    used, outcomes = lookout(site, new_folder(folder, "lookout"), rounds)
    show("Lookout", used)
    print(f"{'its last round':<34} {', '.join(f'{n} {name}' for name, n in outcomes.items())}")
    first = changedetection(site, new_folder(folder, "changedetection"), peers, rounds)
    print(f"{'changedetection.io':<34} {first:.1f} ms a page")
    second = urlwatch(site, new_folder(folder, "urlwatch"), peers, rounds)
    print(f"{'urlwatch with html2text':<34} {second:.1f} ms a page", flush=True)
    return used.total(), first, second


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("peers", type=Path, help="the peers' virtual environment")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--rounds", type=int, default=5, choices=range(1, 101), metavar="N")
    parser.add_argument("--differing", nargs="+", choices=DIFFERING, default=DIFFERING)
    arguments = parser.parse_args()
    peers, rounds, seed = arguments.peers.resolve(), arguments.rounds, arguments.seed
    if not all((peers / "bin" / name).exists() for name in ("changedetection.io", "urlwatch")):
        parser.error(f"{peers} is not a virtual environment with both peers")
    met = []
    with TemporaryDirectory(prefix="peers-") as scratch:
        with serve(arguments.folder, pages=PAGES, seed=seed) as site:
            empty = floor(site, new_folder(Path(scratch), "floor"), rounds)
        show("Prefect's floor", empty)
        for differing in arguments.differing:
            print(f"\n{TITLES[differing]}")
            with serve(arguments.folder, pages=PAGES, differing=differing, seed=seed) as site:
                ours, first, second = compare_tools(site, Path(scratch, differing), peers, rounds)
            if differing == "nothing":
                print(f"{'above the floor':<34} {ours - empty.total():.1f} ms a page")
                continue
            met += [
                verdict("of changedetection.io", f"{ours / first:.0%}", "50%", ours <= first / 2),
                verdict("of urlwatch", f"{ours / second:.0%}", "below 100%", ours < second),
            ]
            print(f"{'of the best peer':<34} {ours / min(first, second):<30.0%} goal: 50%")
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
