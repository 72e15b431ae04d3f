"""One read of a Notion page or database. Edit times are not trusted, so all of it is read."""

import asyncio
import json
from collections.abc import Sequence

from ...core.errors import UnreadableError
from ...memory.snapshot import Snapshot
from ..filling import concealer
from ..isolation import Isolation, TooSlowError
from ..source import Context, Known, Reading
from .api import connect
from .errors import TOKEN
from .gathering import gather
from .row import NotionPage
from .snapshots import compare_pages, compare_rows, excerpt, snapshot_of


async def watch(page: NotionPage, known: Known, context: Context) -> Reading:
    kind, snapshot = await _take(page, known, context)
    if snapshot.sha256 == known.latest_sha256:
        return Reading("unchanged", {"kind": kind})
    earlier = (
        await asyncio.to_thread(known.load_snapshots) if kind == known.cursor.get("kind") else ()
    )
    # Only the last is compared. Its secret may have been listed since, which is no change.
    earlier = [await asyncio.to_thread(_concealed, one, context) for one in earlier[-1:]]
    try:
        return await _compare(page, kind, snapshot, earlier, context)
    except TooSlowError as error:
        if not page.ignore:
            raise
        raise UnreadableError(
            f"{error}; in `ignore`, avoid a repeat inside a repeat, such as (a+)+"
        ) from None


async def compare_stored(
    page: NotionPage, snapshot: Snapshot, earlier: Sequence[Snapshot], context: Context
) -> Reading:
    kind = (await asyncio.to_thread(json.loads, snapshot.body))["object"]
    return await _compare(page, kind, snapshot, earlier, context)


async def _compare(
    page: NotionPage, kind: str, snapshot: Snapshot, earlier: Sequence[Snapshot], context: Context
) -> Reading:
    cursor, isolation = {"kind": kind}, context.shared.use(Isolation)
    if not earlier:
        begins = await isolation.call(excerpt, snapshot.body, page.ignore)
        return Reading("baseline", cursor, snapshot, excerpt=begins)
    sides = (earlier[-1].body, snapshot.body)
    if kind == "page":
        found = await isolation.call(compare_pages, *sides, page.ignore, page.strict)
    else:
        found = await isolation.call(compare_rows, *sides, page.ignore)
    outcome = "changed" if found.changes else "unchanged"
    return Reading(outcome, cursor, snapshot, found.changes, found.noise)


async def _take(page: NotionPage, known: Known, context: Context) -> tuple[str, Snapshot]:
    gathered = await gather(connect(context), page.notion_id, known.cursor.get("kind"))
    snapshot = await asyncio.to_thread(lambda: _concealed(snapshot_of(gathered), context))
    return gathered["object"], snapshot


def _concealed(snapshot: Snapshot, context: Context) -> Snapshot:
    """Without the secrets that someone pasted into it."""
    conceal, body = concealer((*context.masked, TOKEN), context.secrets), snapshot.body.decode()
    if conceal(body) == body:
        return snapshot

    def in_fields(pairs: list[tuple[str, object]]) -> dict[str, object]:
        return {
            key: conceal(value) if isinstance(value, str) and not key.endswith("id") else value
            for key, value in pairs
        }

    return snapshot_of(json.loads(body, object_pairs_hook=in_fields))
