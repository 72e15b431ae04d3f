"""The service prunes each agent once a day. Finding whose turn it is opens no store."""

import asyncio
import logging
from datetime import UTC, datetime
from pathlib import Path

from ..agents.outboxes import owners_with
from ..agents.pruning import BusyError, prune_agent
from ..agents.turns import finish_in_thread
from ..agents.workspace import Workspace
from ..core import limits
from ..core.errors import LookoutError

logger = logging.getLogger(__name__)

TICK_SECONDS = 60
_AGENTS_AT_A_TICK = 2


class Tidier:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._tried: dict[str, float] = {}

    async def tick(self) -> None:
        await asyncio.sleep(TICK_SECONDS * 0.7)  # runs start on the minute
        await finish_in_thread(lambda: self.prune_due(datetime.now(UTC)))

    def prune_due(self, now: datetime) -> list[str]:
        """Gives the agents that it pruned."""
        pruned: list[str] = []
        for name, stamp in self._due(now.timestamp())[:_AGENTS_AT_A_TICK]:
            self._tried[name] = now.timestamp()
            try:
                done = prune_agent(self._workspace, name, now)
                stamp.write_text(str(now.timestamp()))
            except BusyError:
                # Not a whole hour, or an hourly agent would be found busy every time.
                self._tried[name] -= limits.PRUNE_SETTLE_SECONDS - 7 * TICK_SECONDS
            except (LookoutError, OSError) as error:
                logger.warning("`%s` was not pruned, and will be tried again: %s", name, error)
            else:
                pruned.append(name)
                if any(done.removed.values()):
                    logger.info("Pruned `%s`: %s", name, done.removed)
        return pruned

    def _due(self, now: float) -> list[tuple[str, Path]]:
        # An editor or git may empty or move a file for a moment, and `forever` with it.
        if not _is_settled(self._workspace.settings_file, now):
            return []
        return [
            (owner.name, stamp)
            for owner, store in owners_with(self._workspace, "store.duckdb").items()
            if owner.kind == "agent"
            and abs(now - self._tried.get(owner.name, 0)) >= limits.PRUNE_SETTLE_SECONDS
            and abs(now - _read(stamp := store.with_name("pruned"))) >= limits.PRUNE_EVERY_SECONDS
            and _is_settled(self._workspace.agent_file(owner.name), now)
        ]


def _is_settled(file: Path, now: float) -> bool:
    try:
        return now - file.stat().st_ctime >= limits.PRUNE_SETTLE_SECONDS
    except OSError:
        return False


def _read(stamp: Path) -> float:
    try:
        return float(stamp.read_text())
    except (OSError, ValueError):
        return 0
