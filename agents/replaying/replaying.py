"""One replay: every source through its past checks, then every run through its report."""

import asyncio
from collections.abc import Sequence
from datetime import datetime

from ...connectors.source import Context, SnapshotSource, Source
from ...core import limits
from ...core.errors import UsageError
from ...memory.archive import Archive
from ...memory.evidence import Evidence
from ..definition import Agent
from ..history import store_of
from ..model.choice import chosen_model
from ..reportable import reportable
from ..workspace import Workspace
from .briefing import Briefing
from .messages import retell_messages
from .record import Record, load_record, whole_since
from .reporting import Occasion, as_judged_then, occasions, rewritten
from .results import Replay, ReplayedSource
from .snapshots import Retold, retell_snapshots

_NO_TEXT = "Slack at `read` keeps no text, so its messages stay as they were reported"
_NEVER_READ = "no run has read it yet, so nothing is stored"
_UNLISTED = "it is no longer on the agent's list"


async def replay_agent(
    workspace: Workspace,
    agent: Agent,
    context: Context,
    since: datetime,
    *,
    model: bool = False,
    only: Source | None = None,
) -> Replay:
    choice = chosen_model(agent.model, workspace.settings().model)
    if model and not choice:
        raise UsageError(f"`{agent.name}` has no model; set `model` in lookout.yaml")
    store = store_of(workspace, agent.name)
    sources = [only] if only else agent.sources()
    since, pruned = await asyncio.to_thread(whole_since, store, since)
    record = await asyncio.to_thread(load_record, store, [one.id for one in sources], since)
    _check_snapshots(record)
    told = [one for one in _told(agent, record) if not only or one.source == only.id]

    async def retell(source: Source) -> tuple[ReplayedSource, Retold]:
        trail, own = record.trails[source.id], [one for one in told if one.source == source.id]
        if not trail.checks:
            return ReplayedSource(source.id, source.label, False, _NEVER_READ), Retold()
        if isinstance(source, SnapshotSource):
            retold = await retell_snapshots(agent, source, trail, Archive(store), context, since)
        elif agent.access.level("slack") == "capture":
            retold = await retell_messages(agent, source, trail, own, context)
        else:
            return ReplayedSource(source.id, source.label, False, _NO_TEXT), Retold(own)
        return ReplayedSource(source.id, source.label, True, retold.note), retold

    results = await asyncio.gather(*map(retell, sources))
    found = list(occasions(agent, record, told, [retold for _, retold in results], since))
    briefing = Briefing(workspace, agent, choice, context) if model and choice else None
    if briefing:
        _check_model_runs(found)
    runs = [
        await (
            as_judged_then(agent, one) if choice and not model else rewritten(agent, one, briefing)
        )
        for one in found
    ]
    unlisted = {one.source: one.label for one in told if one.source not in record.trails}
    described = [source for source, _ in results]
    described += [ReplayedSource(id, label, False, _UNLISTED) for id, label in unlisted.items()]
    checked = sum(run.started >= since for run in record.runs)
    tokens = briefing.tokens if briefing else 0
    return Replay(agent.name, since, described, checked, runs, tokens, pruned)


def _told(agent: Agent, record: Record) -> list[Evidence]:
    """Less the messages, or their text, that today's list would keep from a report."""
    messages = reportable(agent, record.states, [one for one in record.evidence if one.is_message])
    others = [one for one in record.evidence if not one.is_message]
    return sorted([*messages, *others], key=lambda one: one.id)


def _check_snapshots(record: Record) -> None:
    count = sum(len(trail.versions) for trail in record.trails.values())
    if count > limits.REPLAY_SNAPSHOTS:
        raise UsageError(
            f"that is {count:,} snapshots, and a replay takes at most {limits.REPLAY_SNAPSHOTS:,}; "
            "choose a later --since, or one --source"
        )


def _check_model_runs(found: Sequence[Occasion]) -> None:
    asking = [one for one in found if one.has_changes]
    if len(asking) > (most := limits.REPLAY_MODEL_RUNS):
        start = asking[-most].run.started.isoformat(timespec="seconds")
        raise UsageError(
            f"the model would write {len(asking):,} reports, and a replay asks for at most {most}; "
            f"nothing was spent. For the last {most}, use --since {start}"
        )
