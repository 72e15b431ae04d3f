"""What a process and all its descendants cost. Linux only.

with running(workspace) as service:
    tree = Tree(service.process.pid)
    before = tree.cpu_seconds()
    with PeakMemory(tree) as peak:
        ...
    print(tree.cpu_seconds() - before, peak.memory)
"""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from lookout.agents.workspace import Workspace
from support.service import Service

MEGABYTE = 10**6


@contextmanager
def running(workspace: Workspace, env: dict[str, str] | None = None) -> Iterator[Service]:
    """`lookout up` on free ports, ready for runs."""
    with Service(workspace, env) as service:
        yield service


@dataclass(frozen=True)
class Memory:
    """Megabytes. RSS counts a shared page once for each process; PSS divides it among them."""

    rss: float = 0
    pss: float = 0

    def __str__(self) -> str:
        return f"{self.rss:.0f} MB RSS, {self.pss:.0f} MB PSS"


class Tree:
    def __init__(self, pid: int) -> None:
        self._root = psutil.Process(pid)
        self._parents: dict[psutil.Process, int] = {}

    def processes(self) -> list[psutil.Process]:
        return [self._root, *self._root.children(recursive=True)]

    def cpu_by_process(self) -> dict[psutil.Process, float]:
        """User and system seconds. A child that has ended counts with the parent that reaped it."""
        seconds = {}
        for process in self.processes():
            with suppress(psutil.NoSuchProcess):
                used = process.cpu_times()
                self._parents[process] = process.ppid()
                seconds[process] = sum(used[:4])  # its own and its children's; not the I/O wait
        return seconds

    def has_ended_under(self, child: psutil.Process, parent: psutil.Process) -> bool:
        return self._parents.get(child) == parent.pid and not child.is_running()

    def cpu_seconds(self) -> float:
        return sum(self.cpu_by_process().values())

    def memory_by_process(self) -> dict[psutil.Process, Memory]:
        sizes = {}
        for process in self.processes():
            with suppress(psutil.NoSuchProcess):
                held = process.memory_full_info()
                sizes[process] = Memory(held.rss / MEGABYTE, held.pss / MEGABYTE)
        return sizes

    def memory(self) -> Memory:
        sizes = self.memory_by_process().values()
        return Memory(sum(size.rss for size in sizes), sum(size.pss for size in sizes))


class PeakMemory:
    """Samples a tree for the length of a `with` block."""

    def __init__(self, tree: Tree, every_seconds: float = 1) -> None:
        self.memory = Memory()
        self._tree, self._pause = tree, every_seconds
        self._stop = threading.Event()
        self._sampler = threading.Thread(target=self._watch, daemon=True)

    def __enter__(self) -> "PeakMemory":
        self._sampler.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stop.set()
        self._sampler.join()

    def _watch(self) -> None:
        while True:
            now = self._tree.memory()
            self.memory = Memory(max(now.rss, self.memory.rss), max(now.pss, self.memory.pss))
            if self._stop.wait(self._pause):
                return


def label(process: psutil.Process) -> str:
    """The end of its command line, which tells the server from the worker and the parsers."""
    with suppress(psutil.Error):
        words = [word for word in process.cmdline()[1:] if not word.startswith("-")]
        return " ".join(Path(word).name for word in words[:2])[:48]
    return "ended"


def verdict(name: str, figure: str, target: str, is_met: bool) -> bool:
    """Prints a figure beside its target, and gives back whether it was met."""
    print(f"{name:<34} {figure:<30} target: {target}" + "  MISSED" * (not is_met), flush=True)
    return is_met
