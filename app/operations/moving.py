"""`rename` and `remove`. Neither deletes anything, or moves anything from under a run."""

import os
from collections.abc import Callable, Generator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from itertools import product
from pathlib import Path
from tempfile import mkdtemp

from filelock import Timeout

from ...agents.approvals.trust import Trust
from ...agents.dreams.locks import dream_lock
from ...agents.holding import free_name
from ...agents.moves import Move
from ...agents.names import check_new_name
from ...agents.workspace import Workspace
from ...core import limits
from ...core.errors import LookoutError, UsageError


@dataclass(frozen=True)
class Waiting:
    """How long to wait for a run to end, and whom to tell."""

    seconds: float = limits.MOVE_WAIT_SECONDS
    on_wait: Callable[[str], None] = lambda name: None


@dataclass(frozen=True)
class Removal:
    folder: Path
    moved: dict[Path, Path]  # where each part is now, and where it was
    rules: Path | None  # its part of trust.json


def rename_agent(workspace: Workspace, old: str, new: str, waiting: Waiting) -> None:
    """Also reunites an agent with its data, after its folder was renamed by hand."""
    _check_rename(workspace, old, new)
    with no_runs(workspace, {old, new}, waiting):
        _check_rename(workspace, old, new)  # things may have changed during the wait
        if os.path.lexists(workspace.agent_dir(old)) and old.lower() != new.lower():
            Trust(workspace.root).drop_grants(new)
        _move(workspace, old, workspace.agent_dir(new), workspace.agent_data_dir(new))


def remove_agent(workspace: Workspace, name: str, waiting: Waiting) -> Removal:
    """Also puts aside the data of an agent whose folder was deleted by hand."""
    _check_known(workspace, name)
    with no_runs(workspace, {name}, waiting):
        _check_known(workspace, name)
        removed = workspace.data_dir / "removed"
        removed.mkdir(exist_ok=True)
        folder = Path(mkdtemp(prefix=f"{name}-{datetime.now(UTC):%Y%m%d-%H%M%S}-", dir=removed))
        definition, data = folder / "definition", folder / "data"
        origins = {definition: workspace.agent_dir(name), data: workspace.agent_data_dir(name)}
        rules = folder / "trust.json"
        _move(workspace, name, definition, data, str(rules.relative_to(workspace.root)))
    moved = {now: was for now, was in origins.items() if os.path.lexists(now)}
    return Removal(folder, moved, rules if rules.exists() else None)


def _check_known(workspace: Workspace, name: str) -> None:
    if not workspace.knows(name):
        raise workspace.unknown_agent(name)
    Trust(workspace.root).rules()  # a broken file stops the move, or a deny rule would stay behind


def _check_rename(workspace: Workspace, old: str, new: str) -> None:
    _check_known(workspace, old)
    if old == new:
        raise UsageError(f"the agent is already called `{new}`; give it another name")
    if os.path.lexists(workspace.agent_dir(old)):
        check_new_name(new, taken=set(workspace.agent_names()) - {old})
        if os.path.lexists(workspace.agent_dir(new)):
            raise UsageError(f"{workspace.agent_dir(new)} exists; move it, or choose another name")
    elif new not in workspace.agent_names():
        raise workspace.unknown_agent(new)
    if new in workspace.agents_with_data():
        raise UsageError(
            f"`{new}` has a history of its own; choose another name, "
            f"or put it aside with `lookout remove {new}`"
        )


def _move(
    workspace: Workspace, name: str, definition_to: Path, data_to: Path, rules_to: str | None = None
) -> None:
    paths = (workspace.agent_dir(name), definition_to, workspace.agent_data_dir(name), data_to)
    move = Move(*(str(path.relative_to(workspace.root)) for path in paths))
    replace(move, rules_to=rules_to).carry_out(workspace.root)
    free_name(workspace, name)


@contextmanager
def no_runs(workspace: Workspace, names: set[str], waiting: Waiting) -> Generator[None]:
    with ExitStack() as held:
        # One order, which is a dream's too, so that no two can block each other.
        for name, lock_of in product(sorted(names), (dream_lock, Workspace.run_lock)):
            lock = lock_of(workspace, name)
            with suppress(Timeout):
                held.enter_context(lock.acquire(timeout=0))
                continue
            waiting.on_wait(name)
            try:
                held.enter_context(lock.acquire(timeout=waiting.seconds))
            except Timeout:
                raise LookoutError(
                    f"`{name}` is still running, so nothing was moved; try again when the run "
                    "ends, or cancel it in the Prefect UI"
                ) from None
        yield
