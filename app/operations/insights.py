"""Reading, adding, editing, dismissing and refreshing insights."""

import asyncio
import hashlib
import json
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from ...agents.goals import read_goals
from ...agents.history import store_of
from ...agents.insights.keeping import changing
from ...agents.workspace import Workspace
from ...connectors.embedding_connection import chosen
from ...core import limits
from ...core.errors import ConflictError, LookoutError, UsageError
from ...memory import insights, signals
from ...memory.insights import Insight, InsightStore
from ...memory.signal import Signal
from .running import OnEvent, any_service, follow

if TYPE_CHECKING:
    from prefect.client.schemas.objects import State

    from ...flows.runtime import Runtime


def list_insights(workspace: Workspace, *, dismissed: bool = False) -> list[Insight]:
    """Largest first. With `dismissed`, those too."""
    with InsightStore(workspace.data_dir).reading() as transaction:
        return [one for one in insights.everything(transaction) if dismissed or not one.dismissed]


def find_insight(workspace: Workspace, written: str) -> Insight:
    start = written.strip().lower()
    found = [one for one in list_insights(workspace, dismissed=True) if one.id.startswith(start)]
    if len(found) != 1 or not start:
        how_many = "more than one" if found and start else "no"
        raise UsageError(f"{how_many} insight's id starts with `{written}`; see `lookout insights`")
    return found[0]


def add_insight(
    workspace: Workspace,
    title: str,
    summary: str = "",
    goals: Sequence[str] = (),
    links: Sequence[str] = (),
) -> Insight:
    fields = _checked(workspace, title, summary, goals)
    links = list(dict.fromkeys(link.strip() for link in links))
    if len(links) > limits.INSIGHT_LINKS:
        raise UsageError(f"an insight holds at most {limits.INSIGHT_LINKS} links")
    for link in links:
        if not link.lower().startswith(("http://", "https://")) or len(link.split()) > 1:
            raise UsageError(f"`{link}` is no link; give one that starts with https://")
    with changing(workspace) as store, store.writing() as transaction:
        id = insights.new_id(title, {one.id for one in insights.everything(transaction)})
        added = Insight(
            id, count=len(links), trend="added", links=links, origin="operator", **fields
        )
        insights.put(transaction, added)
    return added


def edit_insight(
    workspace: Workspace,
    written: str,
    title: str | None = None,
    summary: str | None = None,
    goals: Sequence[str] | None = None,
    seen: str | None = None,
) -> Insight:
    """What is None stays as it is, and goes on following the signals.

    Raises `ConflictError` if `edits_of` the insight is no longer what was `seen`.
    """
    if not (fields := _checked(workspace, title, summary, goals)):
        raise UsageError("say what to change, with --title, --summary, --goal or --no-goals")

    def edited(one: Insight) -> Insight:
        if seen not in (None, edits_of(one)):
            raise ConflictError("someone else edited this insight meanwhile, so nothing was saved")
        return replace(one, **fields, edited=sorted({*one.edited, *fields}))

    return _change(workspace, written, edited)


def edits_of(insight: Insight) -> str:
    """A fingerprint of what people set. A refresh does not move it."""
    edits = [[name, getattr(insight, name)] for name in insight.edited]
    return hashlib.sha256(json.dumps(edits).encode()).hexdigest()


def messages_of(
    workspace: Workspace, insight: Insight, agents: Sequence[str], count: int
) -> list[Signal]:
    """The latest, newest first. `agents` are asked in turn until all are found."""
    keys = insight.signals[:count]
    found: dict[str, Signal] = {}
    for agent in agents:
        store = store_of(workspace, agent)
        if (missing := [key for key in keys if key not in found]) and store.path.exists():
            with store.reading() as transaction:
                found |= signals.by_keys(transaction, missing)
    return [found[key] for key in keys if key in found]


def dismiss_insight(workspace: Workspace, written: str, *, undo: bool = False) -> Insight:
    return _change(workspace, written, lambda one: replace(one, dismissed=not undo))


def check_refreshable(workspace: Workspace) -> None:
    read_goals(workspace.root)
    if chosen(workspace.settings().embeddings) is None:
        raise UsageError("insights need embeddings; set `embeddings: local` in lookout.yaml")


async def start_refresh(runtime: "Runtime") -> "asyncio.Future[State[Any]]":
    """From inside the service."""
    from ...flows.insights import refresh_insights

    await asyncio.to_thread(check_refreshable, runtime.host.workspace)
    return runtime.worker.submit(await runtime.pool.create_run(refresh_insights, "insights", {}))


def refresh_now(workspace: Workspace, on_event: OnEvent) -> dict[str, int]:
    """Gives how many `insights` there are, and how many are `new`."""
    check_refreshable(workspace)  # before a server starts
    counts: dict[str, int] = {}

    def keep_counts(event: dict[str, Any]) -> None:
        if event["event"] == "refreshed":
            counts.update(insights=event["insights"], new=event["new"])
        on_event(event)

    with any_service(workspace, on_event) as service:
        _, message = follow(service, "/api/insights", {}, keep_counts, None)
    if not counts:
        raise LookoutError(message or "the refresh did not finish")
    return counts


def _change(workspace: Workspace, written: str, change: Callable[[Insight], Insight]) -> Insight:
    with changing(workspace) as store:
        changed = change(find_insight(workspace, written))
        with store.writing() as transaction:
            insights.put(transaction, changed)
    return changed


def _checked(
    workspace: Workspace, title: str | None, summary: str | None, goals: Sequence[str] | None
) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    if title is not None:
        fields["title"] = " ".join(title.split())
        if not 0 < len(fields["title"]) <= limits.INSIGHT_TITLE_CHARACTERS:
            raise UsageError(f"a title holds 1 to {limits.INSIGHT_TITLE_CHARACTERS} characters")
    if summary is not None:
        fields["summary"] = summary.strip()
        if len(summary) > (most := limits.INSIGHT_SUMMARY_CHARACTERS):
            raise UsageError(f"a summary holds at most {most:,} characters")
    if goals is not None:
        fields["goals"] = list(dict.fromkeys(_goal_id(workspace, goal) for goal in goals))
    return fields


def _goal_id(workspace: Workspace, written: str) -> str:
    goals = read_goals(workspace.root)
    for goal in goals:
        if written.strip().casefold() in (goal.key.casefold(), goal.title.casefold()):
            return goal.key
    known = ", ".join(goal.key for goal in goals) or "none"
    raise UsageError(f"goals.yaml has no goal `{written}`; it has {known}")
