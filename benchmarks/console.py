"""Times every page of the console under a real service, idle and while runs are under way.

    python benchmarks/console.py              200 agents; 10,000 reports and 10,000 memories
    python benchmarks/console.py --in-one     the same, with all history in one agent

There are also 200 skills, 20 goals, 100 insights, 50 proposals, 100 past writes and up to 365
dreams an agent.
Pages are found by following links and search forms, a few of each kind. Exits 1 when a page's
slowest idle answer, or its median under load, misses the target, or when a page was not reached.
"""

import argparse
import statistics
import sys
import threading
import time
from collections import Counter, defaultdict, deque
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import parse_qs, urljoin, urlsplit

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

import skills
from workspaces import Size, build, name_of, page_of

from lookout.agents.history import store_of
from lookout.agents.workspace import Workspace
from lookout.app.console.app import PAGES
from lookout.app.service.client import ServiceInfo, stream
from lookout.connectors.knowledge.applying import apply_plan
from lookout.connectors.knowledge.journal import Journal
from lookout.connectors.knowledge.plan import Plan
from lookout.memory import insights, proposals
from support.console import Visitor
from support.service import Service
from support.site import Site

TARGET_MS = 300
ROUNDS = 5
EXAMPLES = 2  # of each kind of page
RUNS_AT_ONCE = 4
ROUTES = [route for router in PAGES for route in router.routes if "GET" in route.methods]
# Only a script, or a page with something unusual on it, leads to these.
UNLINKED = [f"/agents/{name_of(0)}/progress", f"/reports/{name_of(0)}/changes/1"]
UNLINKED += [f"/approvals/proposals/{name_of(0)}/00000000"]
UNLINKED += [f"{at}/schedule?cron=daily" for at in ("/new", f"/agents/{name_of(0)}/settings")]
UNLINKED += ["/reports?q=nowhere"]  # the dearest search reads every report

Times = dict[str, list[float]]


def furnish(workspace: Workspace, size: Size) -> None:
    skills.fill(workspace)
    goals = "".join(f"  - Win {number} more teams\n" for number in range(20))
    (workspace.root / "goals.yaml").write_text(f"goals:\n{goals}")
    with insights.InsightStore(workspace.data_dir).writing() as transaction:
        told = "Customers ask for a price by usage."
        found = [insights.Insight(f"i{n:06}", f"Price {n}", told, n, "rising") for n in range(100)]
        insights.replace_all(transaction, found)
    journal = Journal(workspace.root, workspace.agent_data_dir(name_of(0)))
    (workspace.root / "knowledge").mkdir()
    for number in range(100):
        text = "".join(f"Team costs ${n}.\n" for n in range(200))
        plan = Plan(
            "create", f"{number}.md", None, f"run {number}", journal.folder.location, text=text
        )
        apply_plan(plan, "create", journal, datetime.now(UTC))
    preview = "".join(f"-Team costs ${n}.\n+Team costs ${n + 1}.\n" for n in range(20))
    for number in range(50):
        path = f"notes/{number}.md"
        plan = Plan("create", path, None, "run", journal.folder.location, text=preview)
        proposal = proposals.Proposal(
            *(f"{number:08x}", "run", datetime.now(UTC), "knowledge", ["doc_edit"], True),
            *(path, f"edit {path}", preview, vars(plan)),
        )
        name = name_of(0 if size.in_one else number % size.agents)
        with store_of(workspace, name).writing() as transaction:
            proposals.add(transaction, proposal)


def kind_of(url: str) -> str | None:
    """Its route, with the names in its query."""
    parts = urlsplit(url)
    route = next((route.path for route in ROUTES if route.path_regex.match(parts.path)), None)
    return route and "?".join(filter(None, [route, "&".join(sorted(parse_qs(parts.query)))]))


def timed(visitor: Visitor, url: str, times: Times) -> None:
    answer = visitor.client.get(url).raise_for_status()
    times[kind_of(url)].append(answer.elapsed.total_seconds() * 1000)


def leads_from(url: str, tree) -> Iterator[str]:
    yield from (urljoin(url, link) for link in tree.xpath("//a/@href"))
    for box in tree.xpath("//form[not(@method='post')]//input[@type='search']"):
        action = next(box.iterancestors("form")).get("action") or urlsplit(url).path
        yield f"{urljoin(url, action)}?{box.name}=price"


def explore(visitor: Visitor) -> tuple[list[str], Times]:
    """The pages, and how long each took when it was first asked for."""
    urls, kinds = ["/", *UNLINKED], Counter()
    queue, first = deque(urls), defaultdict(list)
    while queue:
        answer = visitor.get(url := queue.popleft()).raise_for_status()
        first[kind_of(url)].append(answer.elapsed.total_seconds() * 1000)
        for lead in (lead.partition("#")[0] for lead in leads_from(url, answer.tree)):
            kind = lead.startswith("/") and lead not in urls and kind_of(lead)
            if kind and kinds[kind] < EXAMPLES:
                kinds[kind] += 1
                urls.append(lead)
                queue.append(lead)
    return urls, first


def time_all(visitor: Visitor, urls: list[str], rounds: int) -> Times:
    times = defaultdict(list)
    for url in urls * rounds:
        timed(visitor, url, times)
    return times


def keep_running(
    service: ServiceInfo, site: Site, size: Size, turns: Iterator[int], stop: threading.Event
) -> None:
    """Every run finds each of its pages changed."""
    while not stop.is_set():
        turn = next(turns)
        name = name_of(turn % size.agents)
        clauses = "".join(f"<p>Clause {n} covers order {n * 7}.</p>" for n in range(300))
        for number in range(size.sources):
            body = page_of("Pricing", 100 + turn).replace("</main>", f"{clauses}</main>")
            site.put(f"/{name}/{number}", body)
        deque(stream(service, "/api/runs", {"agent": name}), maxlen=0)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--in-one", action="store_true")
    parser.add_argument("--agents", type=int, default=Size.agents)
    parser.add_argument("--rounds", type=int, default=ROUNDS)
    given = parser.parse_args()
    size = Size(agents=given.agents, dreams=365, in_one=given.in_one)
    with TemporaryDirectory() as folder, Site() as site:
        workspace = build(Path(folder), size, site.url("/").rstrip("/"))
        furnish(workspace, size)
        with Service(workspace) as service:
            visitor = Visitor(
                f"http://127.0.0.1:{service.info.console_port}", service.home.password()
            )
            urls, first = explore(visitor)
            idle = time_all(visitor, urls, given.rounds)
            stop, turns, began = threading.Event(), count(), time.monotonic()
            with ThreadPoolExecutor(RUNS_AT_ONCE) as pool:
                work = (keep_running, service.info, site, size, turns, stop)
                loads = [pool.submit(*work) for _ in range(RUNS_AT_ONCE)]
                try:
                    busy = time_all(visitor, urls, given.rounds)
                finally:
                    stop.set()
                for load in loads:
                    load.result()
            print(f"{next(turns)} runs in {time.monotonic() - began:.0f} s under load")
            after = time_all(visitor, urls, 1)
    return int(report(first, idle, busy, after))


def report(first: Times, idle: Times, busy: Times, after: Times) -> bool:
    """Whether any page missed."""
    heads = ("first", "idle", "idle max", "busy", "busy max", "after")
    print(f"{'ms':<52}" + "".join(f"{head:>10}" for head in heads))
    missed = False
    for kind in sorted(idle):
        row = [
            max(first[kind]),
            *(of(times[kind]) for times in (idle, busy) for of in (statistics.median, max)),
            max(after[kind]),
        ]
        is_slow = max(*row[:4], row[5]) > TARGET_MS
        missed |= is_slow
        print(f"{kind:<52}" + "".join(f"{ms:>10.0f}" for ms in row) + "  missed" * is_slow)
    reached = {kind.partition("?")[0] for kind in idle}
    if unreached := [route.path for route in ROUTES if route.path not in reached]:
        print("No link led to:", ", ".join(unreached))
    return missed or bool(unreached)


if __name__ == "__main__":
    sys.exit(main())
