"""Times commands, agent tools, console pages and runs as one agent's history grows.

    python benchmarks/history.py [--only commands,tools,pages] [--rounds N]

Three workspaces: a new one; a year of hourly runs over three pages, with 1,000 reports and their
snapshots, 1,000 memories and 365 dreams; and ten times that under `retention: forever`. Nothing is
pruned before it is timed. Each figure is the least wall time of its rounds, so it leaves out what
is paid once, such as indexing 10,000 simulated memories that really arrive one by one.
Exits 1 when ten years cost more than the target allows, or when a command is not accounted for.
"""

import argparse
import sys
import time
from collections.abc import Callable
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from inspect import signature
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

import console
from workspaces import HOURS_A_YEAR, Size, build, name_of, page_of

from lookout.agents.history import store_of
from lookout.agents.workspace import Workspace
from lookout.app.cli import COMMANDS
from lookout.connectors.tool import Bench
from lookout.memory import brains
from support.console import Visitor
from support.service import Service
from support.site import Site
from support.watching import Watcher
from support.workspaces import lookout

NAME = name_of(0)
SLACK_FACTOR, SLACK_MS = 1.2, 100  # what a person does not notice, and what a busy machine adds
NEW = Size(agents=1, runs=3, reports=2, memories=3, snapshots=3)
SIZES = {"new": NEW} | {
    title: replace(
        NEW,
        runs=HOURS_A_YEAR * years,
        dreams=365 * years,
        **dict.fromkeys(("reports", "memories", "snapshots"), 1000 * years),
    )
    for title, years in (("1 year", 1), ("10 years", 10))
}

# A command that is not in DOWN reads the store itself, whether or not the service is up.
DOWN = ["status", "brains search {name} price"]
UP = [
    *DOWN,
    *("check {name}", "tools {name}", "runs", "runs show {name}", "console", "doctor"),
    *("report {name}", "report {name} --list", "report {name} --full"),
    *("snapshot {name} Storage", "replay {name} --since 1d"),
    "export {name} --since 1d --to {fresh}",
    *("signals {name}", "insights", "knowledge", "skills", "embeddings"),
    *("brains {name}", "brains show {name} {memory}", "brains history {name} {memory}"),
    "brains add {name} Note{turn} Offer{turn}",
    *("dream {name} --preview", "dreams {name}", "dreams --flags", "feedback {name} --useful"),
    *("approvals", "deliveries", "deliveries retry"),
]
LEFT_OUT = {
    "demo init new import diff up worker health": "they open no agent's history",
    "rename remove hold": "they move or mark one folder, whatever it holds",
    "ask": "it needs a model; its tools are timed here",
    "backup restore prune": "the whole history is their work, as it is of a full `export`, "
    "`brains export`, `embeddings reindex` and each `purge`",
}
ALSO_LEFT_OUT = """\
Subcommands that change one record or file: they make the look-up that their list or `show` makes.
Tools of web, Slack, Notion, MCP, shell, skills, documents and knowledge writes read no history.
Search by meaning and `signals_search`: benchmarks/search.py and slack.py time them."""
ARGUMENTS = {
    "query": "price in Japan",
    "page": "Storage pricing 1",
    "path": "1.md",
    "pattern": "costs",
    "sql": "SELECT source, count(*) FROM changes GROUP BY 1",
    "title": "Team plan",
    "content": "Team is billed by the quarter in Norway.",
    "revision": 1,
}
OF_CHECKS = "SELECT outcome, count(*) FROM checks GROUP BY 1"
ROWS = "  history: read\n  knowledge: read\n  goals: read\n  insights: read\n"

Figures = dict[str, float]


def least_ms(work: Callable[[], object], rounds: int) -> float:
    spent = []
    for _ in range(rounds):
        start = time.perf_counter()
        work()
        spent.append(time.perf_counter() - start)
    return min(spent) * 1000


class Subject:
    """One workspace under test."""

    def __init__(self, root: Path, size: Size, site: Site, rounds: int) -> None:
        self._site, self._rounds, self._turns = site, rounds, count(100)
        self.workspace: Workspace = build(root, size, site.url("/").rstrip("/"))
        with self.workspace.settings_file.open("a") as file:
            file.write("embeddings: off\n" + "retention: forever\n" * (size.runs > HOURS_A_YEAR))
        with self.workspace.agent_file(NAME).open("a") as file:
            file.write(ROWS)
        console.furnish(self.workspace, size)
        self._store = store_of(self.workspace, NAME)
        with self._store.writing() as transaction:
            saved = brains.save(transaction, "Seats", "Team has ten seats at least.", by="agent")
        self._memory = saved.memory.id
        self._publish()

    def commands(self, lines: list[str], state: str) -> Figures:
        return {
            f"{line.split(' --to')[0].replace(' {name}', '')} ({state})": least_ms(
                partial(self._command, line), self._rounds
            )
            for line in lines
        }

    def runs(self) -> Figures:
        def changed() -> None:
            self._publish()
            self._command("run {name}")

        return {
            "run, changed (up)": least_ms(changed, self._rounds + 1),
            "run, quiet (up)": least_ms(partial(self._command, "run {name}"), self._rounds + 1),
        }

    def tools(self) -> Figures:
        agent, given = self.workspace.agent(NAME), ARGUMENTS | {"id": self._memory}
        figures: Figures = {}
        with Watcher(self.workspace) as watcher:
            context = self.workspace.context(watcher.shared, datetime.now(UTC))
            bench = Bench(self.workspace.root, NAME, "run", context, self._store, agent.sources())
            calls = {}
            for tool in agent.access.tools(bench):
                wanted = signature(tool.function).parameters.keys() & given.keys()
                if not tool.name.startswith("doc_"):
                    calls[tool.name] = partial(tool.function, **{key: given[key] for key in wanted})
            calls["history_query, of every check"] = partial(calls["history_query"], sql=OF_CHECKS)
            for name, call in calls.items():
                figures[f"tool {name}"] = least_ms(
                    lambda call=call: watcher.complete(call()), self._rounds + 1
                )
        return figures

    def pages(self, service: Service) -> Figures:
        visitor = Visitor(f"http://127.0.0.1:{service.info.console_port}", service.home.password())
        urls, _ = console.explore(visitor)
        slowest: Figures = {}
        for url in urls:
            [(kind, spent)] = console.time_all(visitor, [url], self._rounds).items()
            slowest[kind] = max(min(spent), slowest.get(kind, 0))
        return slowest

    def _command(self, line: str) -> None:
        turn = next(self._turns)
        fresh = self.workspace.root / f"export-{turn}"
        words = [
            word.format(name=NAME, memory=self._memory, turn=turn, fresh=fresh)
            for word in line.split()
        ]
        done = lookout(self.workspace, *words)
        if done.returncode:
            raise SystemExit(f"`lookout {' '.join(words)}` failed:\n{done.stdout}{done.stderr}")

    def _publish(self) -> None:
        price = next(self._turns)
        for number, source in enumerate(self.workspace.agent(NAME).sources()):
            self._site.put(f"/{NAME}/{number}", page_of(source.label, price))


def measure(size: Size, only: list[str], rounds: int) -> Figures:
    figures: Figures = {}
    with TemporaryDirectory() as folder, Site() as site:
        subject = Subject(Path(folder), size, site, rounds)
        if "tools" in only:
            figures |= subject.tools()
        if "commands" in only:
            figures |= subject.commands(DOWN, "down")
        if only != ["tools"]:
            with Service(subject.workspace) as service:
                if "commands" in only:
                    figures |= subject.commands(UP, "up") | subject.runs()
                if "pages" in only:
                    figures |= subject.pages(service)
    return figures


def report(columns: dict[str, Figures]) -> bool:
    """Whether anything grew."""
    print(f"{'ms':<52}" + "".join(f"{title:>10}" for title in (*columns, "target")))
    has_grown = False
    for name, oldest in columns["10 years"].items():
        row = [figures.get(name) for figures in columns.values()]
        # A new workspace has no second page of anything.
        target = next(ms for ms in row if ms is not None) * SLACK_FACTOR + SLACK_MS
        has_grown |= oldest > target
        cells = "".join(f"{'-' if ms is None else round(ms):>10}" for ms in (*row, target))
        print(f"{name[:52]:<52}{cells}" + "  GROWS" * (oldest > target))
    return has_grown


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--only", default="commands,tools,pages")
    parser.add_argument("--rounds", type=int, default=2)
    given, began = parser.parse_args(), time.monotonic()
    only = given.only.split(",")
    has_grown = report({title: measure(size, only, given.rounds) for title, size in SIZES.items()})
    print("\nLeft out:")
    for names, reason in LEFT_OUT.items():
        print(f"{', '.join(names.split())}: {reason}.")
    print(f"{ALSO_LEFT_OUT}\nThis took {time.monotonic() - began:.0f} s.")
    known = {"run", *(line.split()[0] for line in UP), *" ".join(LEFT_OUT).split()}
    if unknown := [name for name, *_ in COMMANDS if name not in known]:
        print("Neither timed nor left out:", ", ".join(unknown))
    return int(has_grown or bool(unknown))


if __name__ == "__main__":
    sys.exit(main())
