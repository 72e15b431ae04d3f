"""Reading and comparing with nothing stored: `check` and `diff`."""

import asyncio
import mimetypes
import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from pydantic import ValidationError

from ...agents.definition import Agent
from ...agents.history import store_of
from ...agents.observing import Observation
from ...agents.reading import observe_sources
from ...agents.reportable import reportable
from ...agents.reports.digest import Digest
from ...agents.routing import agent_targets, group_problems
from ...agents.workspace import Workspace
from ...connectors.comparison.result import Comparison
from ...connectors.isolation import Isolation
from ...connectors.shared import Shared
from ...connectors.source import Context
from ...connectors.web.page import Page
from ...core import limits
from ...core.errors import UnreadableError, UsageError
from ...core.secrets import Secrets
from ...memory import evidence, sources
from ...memory.document import Document
from ...memory.snapshot import Snapshot
from .granting import access_warnings, has_model, opened_shelf
from .signals import leftover_signals
from .skills_check import skill_warnings

# Names such as `prices.json` are files. Others, such as `acme.org` or `acme.sh`, may be hosts.
_FILE_TYPE = re.compile(r"text/(?!x-sh|org)|.*(?:json|xml|pdf)")


@dataclass(frozen=True)
class DryRun:
    agent: Agent
    observations: Sequence[Observation]
    report: Document | None  # what a run would report now
    warnings: Sequence[str]


async def dry_run(workspace: Workspace, name: str) -> DryRun:
    agent = workspace.agent(name)
    agent_targets(workspace, agent, workspace.settings())  # a run would refuse a wrong target
    store = store_of(workspace, name)
    with store.reading() as transaction:
        states, pending = sources.load(transaction), evidence.pending(transaction)
    async with Shared() as shared:
        context = workspace.context(shared, datetime.now(UTC), agent.name)
        observations = await observe_sources(agent, store, states, context, run="dry")
    pending += [one for seen in observations for one in seen.evidence if not one.settled]
    pending = reportable(
        agent, states | {seen.state.id: seen.state for seen in observations}, pending
    )
    digest = Digest.of(agent, [seen.state for seen in observations], f"lookout run {name}")
    report = digest.write(pending) if any(one.triggers for one in pending) else None
    has_work = agent.sources() or has_model(workspace, agent)
    warnings = [] if has_work else ["it has no source; add pages under `access`"]
    shelf, of_servers = await opened_shelf(workspace, agent)
    warnings += [*access_warnings(workspace, agent, shelf), *of_servers]
    warnings += skill_warnings(workspace, agent)
    warnings += leftover_signals(workspace, agent)
    warnings += group_problems(workspace, agent, workspace.settings())
    return DryRun(agent, observations, report, warnings)


async def compare_two(before: str, after: str, options: dict[str, object]) -> Comparison:
    """Each side is a file or a URL. `options` are those of a page in a definition."""
    from ...connectors.web import compare

    rules = _page("https://lookout.invalid/", options)
    async with Shared() as shared:
        context = Context(Secrets(), shared, datetime.now(UTC))
        old, new = await asyncio.gather(_capture(before, context), _capture(after, context))
        try:
            return await shared.use(Isolation).call(
                compare,
                [old.body, new.body],
                url=new.final_url,
                content_type=[old.content_type, new.content_type],
                **rules.model_dump(include={"select", "exclude", "ignore", "strict"}),
            )
        except UnreadableError as error:
            return Comparison("unreadable", error=str(error))


async def _capture(place: str, context: Context) -> Snapshot:
    if "://" not in place and (snapshot := await asyncio.to_thread(_read_file, place)):
        return snapshot
    from ...connectors.web.source import fetch_page

    try:
        return await fetch_page(_page(place, {}), context)
    except UnreadableError as error:
        raise UnreadableError(f"cannot read {place}: {error}") from None


def _read_file(place: str) -> Snapshot | None:
    """None if it is no file but could be a URL with its scheme left out."""
    path = Path(place).expanduser()
    content_type = mimetypes.guess_type(path.name)[0] or ""
    if path.suffix.lower() in (".md", ".markdown"):
        content_type = "text/markdown"
    if not path.exists() or path.is_dir():
        host, slash, _ = place.partition("/")
        looks_like_host = ("." in host.strip(".") or ":" in host) and not Path(host).exists()
        if looks_like_host and (slash or not _FILE_TYPE.match(content_type)):
            return None
        raise UsageError(f"there is no file {place}")
    with path.open("rb") as file:
        body = file.read(limits.PAGE_BYTES + 1)
    if len(body) > limits.PAGE_BYTES:
        raise UsageError(f"{place} is larger than {limits.PAGE_BYTES // limits.MEGABYTE} MB")
    return Snapshot(body, content_type, path.absolute().as_uri())


def _page(url: str, options: dict[str, object]) -> Page:
    try:
        return Page.model_validate({"url": url} | {k: v for k, v in options.items() if v})
    except ValidationError as error:
        raise UsageError(error.errors()[0]["msg"].removeprefix("Value error, ")) from None
