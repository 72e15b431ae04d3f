"""What a source said at a given moment."""

import asyncio
from dataclasses import dataclass
from datetime import datetime

from ...agents.workspace import Workspace
from ...core.errors import LookoutError, UsageError
from ...memory import archive, horizons, runs, sources
from ...memory.archive import Archive, Version
from ...memory.runs import Check
from ...memory.snapshot import Snapshot
from ...memory.sources import SourceState
from .naming import find_source
from .records import known_store


@dataclass(frozen=True)
class Proof:
    source: SourceState
    version: Version
    snapshot: Snapshot
    last_check: Check | None  # the last one up to that moment, which may have failed

    @property
    def text(self) -> str:
        """All of the text, with no selector or noise rule applied."""
        from ...connectors.mcp import comparing as mcp
        from ...connectors.notion import snapshots as notion

        body, content_type = self.snapshot.body, self.snapshot.content_type
        if content_type == mcp.CONTENT_TYPE:
            return mcp.snapshot_text(body)
        if content_type == notion.CONTENT_TYPE:
            return notion.snapshot_text(body)
        return asyncio.run(_page_text(self.snapshot))


async def _page_text(snapshot: Snapshot) -> str:
    from ...connectors.isolation import Isolation
    from ...connectors.shared import Shared
    from ...connectors.web.examining import whole_text

    async with Shared() as shared:
        return await shared.use(Isolation).call(whole_text, snapshot)


def snapshot_at(workspace: Workspace, name: str, wanted: str, moment: datetime) -> Proof:
    store = known_store(workspace, name)
    with store.reading() as transaction:
        if not (states := list(sources.load(transaction).values())):
            raise UsageError(f"`{name}` has read nothing yet; start with `lookout run {name}`")
        source = find_source(states, name, wanted)
        version = archive.version_at(transaction, source.id, moment)
        if version is None:
            first = archive.first_taken(transaction, source.id)
            when = f"was first read at {first:%Y-%m-%d %H:%M} UTC" if first else "was never read"
            raise LookoutError(f"there is no snapshot from then: {source.label} {when}")
        if horizons.has_gap(transaction, source.id, version.taken, moment):
            raise LookoutError(
                f"what {source.label} said then is no longer kept. "
                + horizons.note(transaction, "snapshots")
            )
        last_check = runs.last_check(transaction, source.id, moment)
    return Proof(source, version, Archive(store).load(version), last_check)
