"""A page as a source. It is cheap to make one: the fetcher loads only when it is read."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from ...memory.snapshot import Snapshot
from ..source import Context, Known, Reading
from .addresses import canonical_url, linkable_url
from .keys import keyless, masked

if TYPE_CHECKING:
    from .page import Page


@dataclass(frozen=True, eq=False)
class PageSource:
    page: "Page"

    @property
    def scope(self) -> "Page":
        return self.page

    @property
    def id(self) -> str:
        # A canonical URL has no fragment, so no key can make one page pass for another.
        key = f"#{self.page.key}" if self.page.key else ""
        return f"page:{masked(canonical_url(self.page.url), digits=16)}{key}"

    @property
    def address(self) -> str:
        return self.page.url

    @property
    def label(self) -> str:
        if self.page.label:
            return masked(self.page.label)  # it may be the URL again
        parts = urlsplit(masked(self.page.url))
        name = parts.netloc + parts.path.rstrip("/") + (f"?{parts.query}" if parts.query else "")
        return f"{name} ({self.page.key})" if self.page.key else name

    @property
    def link(self) -> str:
        return keyless(linkable_url(self.page.url))

    @property
    def strict(self) -> bool:
        return self.page.strict

    async def read(self, known: Known, context: Context) -> Reading:
        from .watching import watch_page

        return await watch_page(self.page, known, context)

    async def compare(
        self, new: Snapshot, earlier: Sequence[Snapshot], context: Context
    ) -> Reading:
        from ..isolation import Isolation
        from .examining import Baseline, Extraction, examine

        page, isolation = self.page, context.shared.use(Isolation)
        options = Extraction(
            select=page.select, exclude=page.exclude, ignore=page.ignore, strict=page.strict
        )
        found = await isolation.call(examine, new, earlier, options, new_rules=False)
        if isinstance(found, Baseline):
            return Reading("baseline", snapshot=new, excerpt=found.excerpt)
        outcome = "changed" if found.changes else "unchanged"
        return Reading(outcome, snapshot=new, changes=found.changes, noise=found.noise)


async def fetch_page(page: "Page", context: Context) -> Snapshot:
    """The page as it is now, whatever is known of it."""
    from .watching import fetch, headers_of

    fetched = await fetch(page, headers_of(page, context), None, context)
    assert fetched.snapshot, "only a conditional request can be answered without a page"
    return fetched.snapshot
