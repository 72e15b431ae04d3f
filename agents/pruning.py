"""Prunes one agent's history as its definition says. A wrong definition prunes nothing."""

from collections.abc import Generator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path
from typing import get_args

from filelock import Timeout

from ..core import limits
from ..core.errors import LookoutError, UsageError
from ..memory import pruning, watermarks
from ..memory.expiry import Owed, Terms
from ..memory.horizons import Part
from .definition import Agent
from .dreams.locks import dream_lock
from .history import store_of
from .outboxes import outbox_of
from .retention import days_in, in_force
from .routing import Owner, destinations_of, is_member, targets_of
from .workspace import Workspace


class BusyError(LookoutError):
    """The agent is running or dreaming."""


@dataclass(frozen=True)
class Pruning:
    agent: str
    periods: Mapping[str, str]
    removed: Mapping[Part, int]
    freed_bytes: int  # in a dry run, of snapshots alone


def prune_agent(
    workspace: Workspace, name: str, now: datetime, *, dry_run: bool = False, wait: float = 0
) -> Pruning:
    workspace.agent(name)  # an unknown name gets no lock file
    if not workspace.settings_file.exists():  # it may have said `forever`
        raise UsageError(
            f"{workspace.settings_file} is missing; put it back, or run `lookout init`"
        )
    with ExitStack() if dry_run else _at_rest(workspace, name, wait):
        agent, store = workspace.agent(name), store_of(workspace, name)
        periods = in_force(agent.retention, workspace.settings().retention)
        cutoffs: dict[Part, datetime] = {
            part: now - timedelta(days=days)
            for part in get_args(Part)
            if (days := days_in(periods[part]))
        }
        size = _size(store.path)
        terms = Terms(now, cutoffs, _owed(workspace, agent, now))
        pruned = pruning.prune(store, terms, dry_run=dry_run)
        shrunk = 0 if dry_run else max(0, size - _size(store.path))
        return Pruning(name, periods, pruned.counts, pruned.snapshot_bytes + shrunk)


@contextmanager
def _at_rest(workspace: Workspace, name: str, wait: float) -> Generator[None]:
    """A run writes a snapshot before its row, and a dream reads evidence before it cites it."""
    with ExitStack() as held:
        try:
            for lock in (dream_lock(workspace, name), workspace.run_lock(name)):
                held.enter_context(lock.acquire(timeout=wait))
        except Timeout:
            raise BusyError(f"`{name}` is running or dreaming; try again when it ends") from None
        yield


def _owed(workspace: Workspace, agent: Agent, now: datetime) -> Owed:
    groups = [name for name in workspace.settings().groups if is_member(agent, name)]
    marks: list[watermarks.Watermark] = []
    is_rolled_up = False
    for owner in (Owner("agent", agent.name), *(Owner("group", name) for name in groups)):
        if waiting := destinations_of(one for one in targets_of(workspace, owner) if one.schedule):
            is_rolled_up = True
            with outbox_of(workspace, owner).reading() as transaction:
                found = watermarks.load(transaction).values()
            marks += [mark for mark in found if mark.destination in waiting]
    if not is_rolled_up:
        return Owed()
    with store_of(workspace, agent.name).reading() as transaction:
        identity = watermarks.identity(transaction)
    first = now - timedelta(days=limits.FIRST_ROLLUP_DAYS)
    return Owed(
        min(
            (one.reached[identity] for one in marks if identity in one.reached), default=Owed.after
        ),
        min([first, *(one.taken for one in marks if identity not in one.reached)]),
    )


def _size(path: Path) -> int:
    return path.stat().st_size if path.exists() else 0
