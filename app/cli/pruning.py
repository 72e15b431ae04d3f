"""`prune`."""

from datetime import UTC, datetime
from typing import get_args

from rich.filesize import decimal

from ...agents.pruning import Pruning, prune_agent
from ...core import limits
from ...core.errors import LookoutError
from ...memory.horizons import WORDS, Part
from .current import AgentName, current_workspace
from .tables import new_table
from .terminal import Json, console, print_error, print_json, safe, say


def prune(name: AgentName | None = None, /, *, dry_run: bool = False, json: Json = False) -> int:
    """Remove the history that `retention` no longer keeps. The service does this once a day.

    Args:
        name: The agent. Default: all of them.
        dry_run: Show what would go, and remove nothing.
    """
    workspace, now = current_workspace(), datetime.now(UTC)
    workspace.settings()  # one error, rather than the same for each agent
    done: list[Pruning] = []
    code = 0
    for agent in [name] if name else workspace.agent_names():
        try:
            wait = limits.PRUNE_WAIT_SECONDS
            done.append(prune_agent(workspace, agent, now, dry_run=dry_run, wait=wait))
        except LookoutError as error:
            if name:
                raise
            print_error(f"`{agent}` was not pruned: {error}")
            code = max(code, error.exit_code)
    if json:
        print_json([vars(one) | {"dry_run": dry_run} for one in done])
    else:
        _show(done, dry_run)
    return code


def _show(done: list[Pruning], dry_run: bool) -> None:
    table = new_table("agent", "part", "kept for", "would go" if dry_run else "removed")
    for one in done:
        for part in get_args(Part):
            if (count := one.removed.get(part, 0)) or len(done) == 1:
                table.add_row(safe(one.agent), WORDS[part], one.periods[part], f"{count:,}")
    if table.rows:
        console.print(table)
    freed = sum(one.freed_bytes for one in done)
    if not (freed or any(any(one.removed.values()) for one in done)):
        say("Nothing has expired.")
    elif dry_run:
        say(f"Nothing was removed. Snapshots alone would free {decimal(freed)}.")
    else:
        say(f"Freed {decimal(freed)}.")
