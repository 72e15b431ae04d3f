"""The tool of the `pages` row. It reaches the listed pages and no other, whatever `web` says."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress

from ...core import limits
from ...core.errors import MissingSecretError, ToolError, UnreadableError
from ...memory.evidence import Evidence
from ..answers import cited_range, reading_tools, shortened
from ..isolation import Isolation
from ..last_seen import last_seen
from ..tool import Bench, Tool
from .addresses import canonical_url, complete_url
from .browsing import Browsed, browse
from .examining import Extraction
from .page import Page
from .source import PageSource, fetch_page


def page_tools(pages: Sequence[Page], bench: Bench) -> list[Tool]:
    listed = [PageSource(page) for page in pages]
    opened: dict[str, tuple[str, Browsed, str]] = {}

    async def page_read(page: str, start: int = 0) -> str:
        """Read a page that this agent watches: its current text, its links and its past changes.

        Args:
            page: The page's label or URL.
            start: The character to go on from, as an earlier answer gave it.
        """
        source = _named(listed, page)
        if source.id not in opened:
            past = await asyncio.to_thread(_past_changes, source, bench)
            opened[source.id] = (*await _current(source, bench), past)
        caveat, browsed, changes = opened[source.id]
        bench.ledger.links.update([source.link, *browsed.links])
        bench.ledger.note_links(f"{browsed.text}\n{changes}")
        more = {"Past changes": changes, "Links": browsed.listed_links}
        return caveat + cited_range(bench, source.label, source.link, browsed.text, start, more)

    return reading_tools("pages", page_read)


def _named(listed: Sequence[PageSource], name: str) -> PageSource:
    found = [one for one in listed if name.strip().casefold() == one.label.casefold()]
    with suppress(ValueError):
        url = canonical_url(complete_url(name))
        found += [one for one in listed if url == canonical_url(one.address)]
        found += [one for one in listed if url == canonical_url(one.link)]
    if not found:
        choices = ", ".join(f"`{one.label}`" for one in listed)
        raise ToolError(f"that page is not on this agent's list; choose from {choices}")
    return found[0]


def _past_changes(source: PageSource, bench: Bench) -> str:
    with bench.store.reading() as transaction:
        changes = transaction.records(
            Evidence,
            "FROM evidence WHERE source = ? AND event IN ('change', 'flapping', 'steady', 'held')"
            " AND before || after <> '' ORDER BY id DESC LIMIT ?",
            *(source.id, limits.PAGE_PAST_CHANGES),
        )
    return "\n".join(
        f"- {one.seen:%Y-%m-%d %H:%M} UTC {one.section}\n"
        f"  before: {shortened(one.before)}\n  after: {shortened(one.after)}"
        for one in changes
    )


async def _current(source: PageSource, bench: Bench) -> tuple[str, Browsed]:
    """The page, after a warning if all that can be had is an older version."""
    page, isolation = source.page, bench.context.shared.use(Isolation)
    rules = Extraction(
        select=page.select, exclude=page.exclude, ignore=page.ignore, strict=page.strict
    )
    last, caveat = await asyncio.to_thread(last_seen, source.id, bench), ""
    if not (last and last.is_current):
        try:
            return "", await isolation.call(browse, await fetch_page(page, bench.context), rules)
        except (UnreadableError, MissingSecretError) as error:
            if not last:
                raise
            when = f"{last.read:%Y-%m-%d %H:%M} UTC"
            caveat = f"The page cannot be read now ({error}). This is how it was at {when}.\n"
    return caveat, await isolation.call(browse, last.snapshot, rules)
