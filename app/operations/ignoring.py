"""An `ignore` rule for one source: tried on its past runs, and then saved."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from pydantic import TypeAdapter, ValidationError

from ...agents.definition import Agent, AgentDefinition
from ...agents.loading.editing import Draft, Keys, fingerprint_of
from ...agents.replaying.results import Replay, ReplayedRun, Tally, identity
from ...agents.workspace import Workspace
from ...connectors.isolation import Isolation
from ...connectors.mcp.row import McpCall, McpSource
from ...connectors.notion.row import NotionPage
from ...connectors.scope import Patterns
from ...connectors.shared import Shared
from ...connectors.source import Source
from ...connectors.web.page import Page
from ...core import limits
from ...core.errors import DefinitionError, UsageError
from ...memory.evidence import Evidence
from .ignoring_pattern import without_matches

Ruled = Page | NotionPage | McpCall  # the scopes that take `ignore`


@dataclass(frozen=True)
class Target:
    """The source of a change, as the agent's file has it now."""

    agent: Agent
    source: Source
    scope: Ruled
    fingerprint: str


@dataclass(frozen=True)
class Trial:
    """Today's rules with the new one, against today's rules without it."""

    since: datetime
    fingerprint: str  # of the file that was tried
    without_rule: Tally
    with_rule: Tally
    hidden: Sequence[Evidence]  # prices, limits and outages first, then the newest
    altered: Sequence[Evidence]  # told only with the rule, mostly since it cut some of their words
    hides_the_change: bool
    still_reports_the_change: bool
    note: str

    @property
    def weighty(self) -> int:
        return sum(one.kind != "other" for one in self.hidden)


def target_of(workspace: Workspace, name: str, change: Evidence) -> Target:
    if not change.is_change:
        raise UsageError("only a change to a page, a Notion page or a watched call can be ignored")
    fingerprint = fingerprint_of(workspace.agent_file(name))
    try:
        agent = workspace.agent(name)
    except DefinitionError:  # its text may quote the file
        raise UsageError("this agent’s file has an error; mend that first") from None
    for source in agent.sources():
        if source.id == change.source and isinstance(source.scope, Ruled):
            return Target(agent, source, source.scope, fingerprint)
    raise UsageError("the agent no longer watches this source, so there is nothing to ignore")


async def try_rule(
    workspace: Workspace,
    target: Target,
    change: Evidence,
    pattern: str,
    now: datetime,
    shared: Shared,
) -> Trial:
    from .replay import replay  # it loads every parser, which an idle service does without

    pattern = _checked(target, pattern)
    # A run starts a little before it sees anything.
    since = min(now - timedelta(days=limits.IGNORE_REPLAY_DAYS), change.seen - timedelta(days=1))

    async def replayed(*ignore: str) -> Replay:
        agent, source = target.agent, target.source.id
        return await replay(
            workspace,
            agent.name,
            since=since,
            agent=agent,
            source=source,
            ignore=ignore,
            shared=shared,
        )

    ruled = await replayed(pattern)
    plain = await replayed()
    before, after = _changes(plain.runs), _changes(ruled.runs)
    gone, come = _only_in(before, after), _only_in(after, before)
    texts = [text for one in gone for text in (one.before, one.after)]
    cut = await shared.use(Isolation).call(without_matches, pattern, texts) if come else texts
    retold = {(one.run, one.before, one.after) for one in come}
    hidden = [
        one
        for one, old, new in zip(gone, cut[::2], cut[1::2], strict=True)
        if (one.run, old, new) not in retold
    ]
    is_hidden = _occurrence(change) in map(_occurrence, hidden)
    return Trial(
        *(ruled.since, target.fingerprint, plain.would, ruled.would),
        hidden=sorted(hidden, key=lambda one: (one.kind != "other", one.seen), reverse=True),
        altered=come[::-1],
        hides_the_change=is_hidden,
        still_reports_the_change=not is_hidden and _occurrence(change) in map(_occurrence, before),
        note=next((one.note for one in ruled.sources if one.id == change.source), ""),
    )


def save_rule(workspace: Workspace, target: Target, pattern: str, fingerprint: str) -> None:
    """Raises `ConflictError` if the file is no longer the one that the rule was tried with."""
    patterns = [*target.scope.ignore, _checked(target, pattern)]
    keys, position = _place(target)
    draft = Draft(workspace.agent_file(target.agent.name), AgentDefinition)
    entries = draft.written(keys)
    entry = entries[position]
    if not isinstance(entry, dict):
        entry = {"tool" if isinstance(target.source, McpSource) else "url": entry}
    entries[position] = {**entry, "ignore": patterns}
    draft.put(keys, entries)
    draft.save(expected=fingerprint)


def _checked(target: Target, typed: str) -> str:
    if not typed.strip():
        raise UsageError("the rule is empty; write the text to leave out")
    if len(typed) > (most := limits.PAGE_OPTION_CHARACTERS):
        raise UsageError(f"a rule holds at most {most:,} characters; shorten it")
    if len(target.scope.ignore) >= (most := limits.PAGE_OPTION_ENTRIES):
        raise UsageError(f"a source holds at most {most} rules; remove one from the agent’s file")
    try:
        [pattern] = TypeAdapter[tuple[str, ...]](Patterns).validate_python([typed])
    except ValidationError as error:
        raise UsageError(error.errors()[0]["msg"].removeprefix("Value error, ")) from None
    if pattern in target.scope.ignore:
        raise UsageError("this source has that rule already")
    return pattern


def _place(target: Target) -> tuple[Keys, int]:
    """The list in the file that holds the source, and its position there."""
    access, source = target.agent.access, target.source
    if isinstance(source, McpSource) and access.mcp:
        keys, listed = ("mcp", source.server, "watch"), access.mcp.root[source.server].watch
    elif isinstance(source.scope, NotionPage) and access.notion:
        keys, listed = ("notion", "pages"), access.notion.pages
    else:
        keys, listed = ("pages",), access.pages.root if access.pages else ()
    return ("access", *keys), list[object](listed).index(target.scope)


def _changes(runs: Sequence[ReplayedRun]) -> list[Evidence]:
    sides = [run.would for run in runs]
    return [one for side in sides for one in (*side.reported, *side.unimportant) if one.is_change]


def _occurrence(one: Evidence) -> tuple[str, ...]:
    return one.run, *identity(one)


def _only_in(these: Sequence[Evidence], others: Sequence[Evidence]) -> list[Evidence]:
    """By their text alone, since a rule may cut the heading above a change that it leaves."""

    def text(one: Evidence) -> tuple[str, ...]:
        return one.run, one.before, one.after

    surplus = Counter(map(text, these)) - Counter(map(text, others))
    return [one for one in these if text(one) in surplus]
