"""What a URL yields, read as `check` reads it. Nothing is stored."""

import asyncio
from dataclasses import dataclass, replace
from datetime import UTC, datetime

from ....agents.access import Access, Pages
from ....agents.definition import Agent
from ....agents.history import store_of
from ....agents.reading import observe_sources
from ....agents.workspace import Workspace
from ....connectors.isolation import Isolation
from ....connectors.shared import Shared
from ....connectors.web.browsing import browse
from ....connectors.web.examining import Extraction
from ....connectors.web.page import Page
from ....core import limits
from ....core.errors import UnreadableError
from .concealing import keys_in, without, without_keys


@dataclass(frozen=True)
class Preview:
    address: str
    title: str = ""
    text: str = ""  # its start
    words: int = 0
    is_cut: bool = False
    error: str = ""


async def preview(workspace: Workspace, agent: Agent, page: Page, shared: Shared) -> Preview:
    alone = replace(agent, access=Access(pages=Pages((page,))))
    context = await asyncio.to_thread(workspace.context, shared, datetime.now(UTC))
    store = await asyncio.to_thread(store_of, workspace, agent.name)
    [seen] = await observe_sources(alone, store, {}, context, run="dry")
    address, secrets = without_keys(page.url), _written_secrets(page)
    if seen.snapshot is None:
        return Preview(address, error=without(seen.check.error or "it gave nothing", secrets))
    rules = Extraction(
        select=page.select, exclude=page.exclude, ignore=page.ignore, strict=page.strict
    )
    try:
        read = await shared.use(Isolation).call(browse, seen.snapshot, rules)
    except UnreadableError as error:
        return Preview(address, error=without(str(error), secrets))
    most = limits.PREVIEW_CHARACTERS
    text = without(read.text[: most + limits.PAGE_OPTION_CHARACTERS], secrets)[:most]
    words = read.text.count(" ") + read.text.strip().count("\n") + 1
    return Preview(address, without(read.title, secrets)[:most], text, words, len(read.text) > most)


def _written_secrets(page: Page) -> list[str]:
    """The fetcher blanks those that come from .env. These were typed into the file."""
    values = [
        one for one in (*page.headers.values(), *page.cookies.values()) if isinstance(one, str)
    ]
    return [*keys_in(page.url), *values, *(one.rpartition(" ")[2] for one in values)]
