"""Puts a roll-up in an outbox: everything since each destination's last one."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

from ..connectors.targets import Destination, Target
from ..core import limits
from ..core.errors import StoreError
from ..memory import due, sources, watermarks
from ..memory.evidence import Evidence
from ..memory.outbox import Entry
from ..memory.past_changes import past_changes
from ..memory.watermarks import Watermark
from .definition import Agent
from .history import store_of
from .outboxes import Dispatch, as_changes, chosen, new_report_id, outbox_of
from .reportable import reportable
from .reports.netting import chains_in, net_changes
from .reports.rollup import Part, write_rollup
from .routing import Owner, check_group, is_member, load_agents, targets_of
from .workspace import Workspace


@dataclass(frozen=True)
class _Reader:
    """One destination of a scheduled target."""

    destination: Destination
    only: tuple[str, ...]
    schedule: str

    @property
    def key(self) -> str:
        return repr((self.destination.key, sorted(map(str.casefold, self.only)), self.schedule))


def roll_up(
    workspace: Workspace, owner: Owner, schedule: str, now: datetime, slot: datetime | None = None
) -> list[Entry]:
    """Call with `rollup_lock` held. A `slot` that a later roll-up stood in for gives nothing."""
    readers = _readers(targets_of(workspace, owner))
    wanting = [reader for reader in readers.values() if reader.schedule == schedule]
    if not wanting:
        return []
    members, zone = _members(workspace, owner)
    store = outbox_of(workspace, owner)
    with store.reading() as transaction:
        marks = watermarks.load(transaction)
    dispatch = Dispatch(new_report_id(), "roll-up", now)
    entries: list[Entry] = []
    old: list[Watermark] = []
    new: list[Watermark] = []
    written: dict[str, _Summary] = {}  # recipients that stand at the same point share the work
    for reader in wanting:
        mark = _take_mark(marks, reader, readers)
        if mark and slot and slot < mark.taken:
            continue
        point = repr((reader.only, mark and (mark.taken, mark.reached)))
        if point not in written:
            written[point] = _gather(workspace, members, reader.only, mark, now)
        summary = written[point]
        if summary.parts:
            document = write_rollup(summary.parts, mark and mark.taken, zone)
            entries.append(dispatch.entry(reader.destination, document, summary.changes()))
            old += [mark] if mark else []
            new.append(Watermark(reader.key, reader.destination.key, now, summary.reached))
    if entries:
        with store.writing() as transaction:
            watermarks.replace(transaction, old, new)
            due.enqueue(store, transaction, entries)
    return entries


def _readers(targets: Sequence[Target]) -> dict[str, _Reader]:
    found = (
        _Reader(destination, target.only, target.schedule)
        for target in targets
        if target.schedule
        for destination in target.destinations()
    )
    return {reader.key: reader for reader in found}


def _members(workspace: Workspace, owner: Owner) -> tuple[dict[str, Agent | None], ZoneInfo]:
    """With None for each broken agent, which may or may not be one."""
    if owner.kind == "agent":
        agent = workspace.agent(owner.name)
        return {agent.name: agent}, ZoneInfo(agent.timezone)
    agents = load_agents(workspace)
    check_group(workspace, owner.name, workspace.settings(), agents.values())
    members = {name: one for name, one in agents.items() if not one or is_member(one, owner.name)}
    return members, ZoneInfo(workspace.timezone())


def _take_mark(
    marks: dict[str, Watermark], reader: _Reader, defined: Collection[str]
) -> Watermark | None:
    """After an edit to its `schedule` or `only`, a target carries on from where it stood."""
    left = [
        key
        for key, mark in marks.items()
        if mark.destination == reader.destination.key and key not in defined
    ]
    return marks.pop(reader.key if reader.key in marks or not left else left[-1], None)


@dataclass(frozen=True)
class _Summary:
    parts: Sequence[Part]
    reached: Mapping[str, int]

    def changes(self) -> list[dict[str, object]]:
        return [
            change
            for part in self.parts
            for change in as_changes(part.agent, net_changes(part.evidence).evidence)
        ]


def _gather(
    workspace: Workspace,
    members: Mapping[str, Agent | None],
    only: Sequence[str],
    mark: Watermark | None,
    now: datetime,
) -> _Summary:
    since = mark.taken if mark else now - timedelta(days=limits.FIRST_ROLLUP_DAYS)
    reached = dict(mark.reached) if mark else {}
    parts: list[Part] = []
    for name, agent in members.items():
        store = store_of(workspace, name)
        part = Part(name, agent.brief if agent else "", [], [])
        # A store that cannot be read has no identity, so how far back it is owed goes by name.
        owed = f"left out: {name}"
        start = datetime.fromtimestamp(reached.pop(owed), UTC) if owed in reached else since
        if store.path.exists():
            try:
                with store.reading() as transaction:
                    identity = watermarks.identity(transaction)
                    if not agent and identity not in reached:
                        continue
                    evidence = watermarks.evidence_past(transaction, reached.get(identity), start)
                    last = watermarks.last_evidence(transaction)
                    states, past = sources.load(transaction), past_changes(transaction, evidence)
            except StoreError as error:
                reached[owed] = int(start.timestamp())
                parts += [replace(part, problem=str(error))] if agent else []
                continue
            reached[identity] = last
            watched = [source.id for source in agent.sources()] if agent else states
            current = [states[source] for source in watched if source in states]
            taken = _taken(reportable(agent, states, evidence), only)
            parts.append(replace(part, evidence=taken, states=current, past=past))
        elif agent:
            parts.append(part)
    return _Summary(parts, reached)


def _taken(evidence: Sequence[Evidence], only: Sequence[str]) -> list[Evidence]:
    """With every step of each change, since the one that undoes it may be of another kind."""
    steps = [one for chain in chains_in(evidence) if chosen(chain, only) for one in chain]
    return sorted(steps, key=lambda one: one.id)
