"""How every agent stands, kept in memory. A file is read again only when its stamp has moved.

Stamps are compared in one background thread, since each look at a file gives up the interpreter,
and while runs keep it busy a thousand of those take seconds. A page waits for that sweep only
briefly, and then shows what the last one found.
"""

import threading
import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from ...agents.holding import refusals
from ...agents.queues import served_queue
from ...agents.routing import Owner, check_group, is_member
from ...agents.workspace import Workspace
from ...core.errors import LookoutError
from ...memory import due
from ...memory.database import Database
from ...memory.outbox import Delivery
from ...memory.store import AgentStore
from .stamps import Kept, folders_in, stamp_of, stamp_of_named
from .standing import (
    Defined,
    Standing,
    Stored,
    as_addressed,
    deleted,
    names_of,
    read_agent_store,
    read_defined,
    read_stored,
)

_AFTER_A_WRITE_SECONDS = 2
_GLANCE_SECONDS = 3  # between the sweeps that a glance asks for, since each slows the page
_SHARE_OF_A_CORE = 0.05  # for the sweeps that nobody waits for
_LONGEST_REST_SECONDS = 5


@dataclass(frozen=True)
class GroupStanding:
    name: str
    members: Sequence[str]
    problem: str | None = None
    undelivered: Sequence[Delivery] = ()
    targets: Sequence[str] = ()


@dataclass(frozen=True)
class View:
    agents: Mapping[str, Standing] = field(default_factory=dict[str, Standing])  # sorted by name
    groups: Sequence[GroupStanding] = ()
    problem: str | None = None  # of lookout.yaml, which each agent then has too

    @property
    def proposals(self) -> int:
        return sum(
            one.stored.proposals for one in self.agents.values() if not one.defined.is_deleted
        )


class Board:
    def __init__(self, workspace: Workspace, patience: float | None = None) -> None:
        """`patience` is how many seconds `view` waits for a sweep. With None, it is never late."""
        self._workspace = workspace
        self._patience = patience
        self._shelves = _Shelves()
        self._view: View | None = None
        self._lock = threading.Lock()
        self._sweeper = ThreadPoolExecutor(1, "board")
        self._next: Future[View] | None = None
        self._awaited: Future[View] | None = None
        self._is_closed = False
        self._swept = float("-inf")
        self._rested_at = float("-inf")
        self._put_off: threading.Timer | None = None

    def view(self) -> View:
        """Every agent, for a page. Under load it may be a moment old."""
        sweep = self.refresh()
        if self._patience is None or self._view is None:
            return sweep.result()
        self._wait_for_writes()
        return sweep.result() if wait([sweep], self._patience).done else self._view

    def glance(self) -> View:
        """For what is beside the point of a page: the last view, or an empty one at the start."""
        if self._patience is None:
            return self.view()
        self._wait_for_writes()
        if time.monotonic() - self._swept > _GLANCE_SECONDS:
            self.refresh()
        return self._view or View()

    def standing(self, name: str) -> Standing:
        """One agent as it is now. Raises `UsageError` if it has neither definition nor data."""
        workspace = self._workspace
        reading = _Reading(workspace, self._shelves)
        if name in reading.names and (found := reading.standing(name)):
            return found
        raise workspace.unknown_agent(name)

    def undelivered(self, owner: Owner) -> Sequence[Delivery]:
        """As it is now."""
        if owner.kind == "agent":
            return self.standing(owner.name).undelivered
        return [
            row for one in self.sweep().groups if one.name == owner.name for row in one.undelivered
        ]

    def refresh(self) -> Future[View]:
        """Asks for a sweep that begins after this call, and does not wait."""
        with self._lock:
            if self._next is None:
                self._next = self._sweeper.submit(self._sweep_in_turn)
            return self._next

    def note_run(self) -> None:
        """Asks for a sweep soon. In a burst of runs, one sweep serves many."""
        with self._lock:
            if self._put_off is None:
                rest = max(0, self._rested_at - time.monotonic())
                self._put_off = threading.Timer(rest, self._refresh_when_rested)
                self._put_off.daemon = True
                self._put_off.start()

    def _refresh_when_rested(self) -> None:
        with self._lock:
            self._put_off = None
        if not self._is_closed:
            self.refresh()

    def note_write(self) -> None:
        """Whoever changed something must see it, so the next view waits longer."""
        self._awaited = self.refresh()

    def close(self) -> None:
        """Ends a long sweep early, since the process cannot exit before it."""
        self._is_closed = True

    def sweep(self) -> View:
        """Every agent as it is now, read in the calling thread."""
        reading = _Reading(self._workspace, self._shelves)
        agents: dict[str, Standing] = {}
        for name in reading.names:
            if not self._is_closed and (found := reading.standing(name)):
                agents[name] = found
        self._shelves.defined.keep_only(agents)
        self._shelves.stored.keep_only(agents)
        try:
            settings = reading.settings()
        except (LookoutError, OSError) as error:
            return View(agents, problem=str(error))
        return View(agents, [reading.group(name, agents) for name in settings.groups])

    def _sweep_in_turn(self) -> View:
        with self._lock:
            self._next, self._swept = None, time.monotonic()
        began = time.thread_time()
        self._view = self.sweep()
        rest = min((time.thread_time() - began) / _SHARE_OF_A_CORE, _LONGEST_REST_SECONDS)
        self._rested_at = time.monotonic() + rest
        return self._view

    def _wait_for_writes(self) -> None:
        if awaited := self._awaited:
            wait([awaited], _AFTER_A_WRITE_SECONDS)
            self._awaited = None


@dataclass(frozen=True)
class _Shelves:
    defined: Kept[Defined] = field(default_factory=Kept[Defined])
    stored: Kept[Stored] = field(default_factory=Kept[Stored])
    of_groups: Kept[Stored] = field(default_factory=Kept[Stored])
    folders: Kept[set[str]] = field(default_factory=Kept[set[str]])


class _Reading:
    """One pass over the files, which looks at what all agents share only once."""

    def __init__(self, workspace: Workspace, shelves: _Shelves) -> None:
        self._workspace = workspace
        self._shelves = shelves
        self._settings_stamp = stamp_of_named(workspace.root, "lookout")
        self._data = workspace.agent_data_dir("any").parent
        self._with_data = self._folders(self._data)
        self.names = sorted(self._folders(workspace.agents_dir) | self._with_data)
        self.settings = cache(workspace.settings)
        self._refusals = refusals(workspace)
        self._queue = served_queue(workspace)

    def standing(self, name: str) -> Standing | None:
        workspace, shelves = self._workspace, self._shelves
        if stamp := stamp_of_named(workspace.agents_dir / name, "agent"):
            defined = shelves.defined.get(
                name,
                stamp + self._settings_stamp,
                lambda: read_defined(workspace, name, self.settings),
            )
        elif name in self._with_data:
            defined = deleted(name)
        else:
            return None
        store = AgentStore(self._data / name)
        stored = _stored(shelves.stored, name, store, lambda: read_agent_store(workspace, name))
        if defined.agent and defined.agent.queue != self._queue:
            return Standing(name, defined, stored, other_queue=defined.agent.queue)
        return Standing(name, defined, stored, self._refusals.get(Owner("agent", name)))

    def group(self, name: str, standings: Mapping[str, Standing]) -> GroupStanding:
        from ...agents.outboxes import outbox_of

        agents = [one.agent for one in standings.values() if not one.defined.is_deleted]
        members = [agent.name for agent in agents if agent and is_member(agent, name)]
        store = outbox_of(self._workspace, Owner("group", name))
        stored = _stored(self._shelves.of_groups, name, store, lambda: read_stored(store))
        targets, problem = names_of(self.settings().groups[name].deliver), stored.problem
        problem = problem or self._refusals.get(Owner("group", name))
        try:
            check_group(self._workspace, name, self.settings(), agents)
        except LookoutError as error:
            problem = str(error)
        rows = as_addressed(stored.unsent, targets)
        return GroupStanding(name, members, problem, rows, list(targets.values()))

    def _folders(self, parent: Path) -> set[str]:
        return self._shelves.folders.get(str(parent), stamp_of(parent), lambda: folders_in(parent))


def _stored(shelf: Kept[Stored], name: str, store: Database, read: Callable[[], Stored]) -> Stored:
    files = (store.path, f"{store.path}.wal", f"{store.path.parent}/{due.NAME}")
    stored = shelf.get(name, stamp_of(*files), read)
    if stored.problem:  # it may only have been held by someone else
        shelf.forget(name)
    return stored
