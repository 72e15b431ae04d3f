"""Sorts evidence into runs, and writes what each run reported and would have."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from ...core import limits
from ...core.errors import ModelError
from ...memory.document import without_quotes
from ...memory.evidence import Evidence
from ...memory.runs import RunRecord
from ..definition import Agent
from ..reporting import Draft
from ..reports.digest import Digest
from .briefing import Briefing
from .record import Record
from .results import ReplayedRun, Side, identity
from .snapshots import Retold


@dataclass(frozen=True)
class Occasion:
    """A run that had, or would have had, something to report."""

    run: RunRecord
    was: Side
    pending: Sequence[Evidence]
    digest: Digest

    @property
    def has_changes(self) -> bool:
        return any(one.triggers and (one.is_change or one.is_message) for one in self.pending)


def occasions(
    agent: Agent,
    record: Record,
    told: Sequence[Evidence],
    retold: Sequence[Retold],
    since: datetime,
) -> Iterator[Occasion]:
    """`told` is the stored evidence of the sources that are shown."""
    reported = _settled_by_run(record, told)
    # These reported for a cause that is not replayed: --force, another source, the lead-in.
    due_anyway = {
        run.id
        for run in record.runs
        if run.report and not any(one.triggers for one in reported.get(run.id, ()))
    }
    for run, pending in _pending_by_run(agent, record.runs, retold, due_anyway):
        if run.started >= since and (pending or run.id in reported):
            failing = [one.failing[run.id] for one in retold if run.id in one.failing]
            digest = Digest.of(agent, failing, f"lookout replay {agent.name} --json")
            yield Occasion(run, _as_it_was(agent, record, run, reported[run.id]), pending, digest)


async def rewritten(agent: Agent, occasion: Occasion, briefing: Briefing | None) -> ReplayedRun:
    run, pending, error = occasion.run, occasion.pending, None
    draft = Draft(agent.name, occasion.digest, pending)
    if not pending:
        return ReplayedRun(run.id, run.started, occasion.was, Side())
    if briefing and occasion.has_changes:
        try:
            draft = replace(draft, account=await briefing.account_for(pending))
        except ModelError as failure:
            error = str(failure)
    if draft.is_silent(run.id) and agent.report.when != "always":
        would = Side(unimportant=draft.unimportant)
    else:
        writer = "model" if draft.account else "digest"
        would = Side(draft.whole(), writer, draft.reported, draft.unimportant)
    return ReplayedRun(run.id, run.started, occasion.was, would, error)


async def as_judged_then(agent: Agent, occasion: Occasion) -> ReplayedRun:
    """With no model to ask, its past verdicts stand; or all that it dropped would look new."""
    dropped = set(map(identity, occasion.was.unimportant))

    def is_unimportant(one: Evidence) -> bool:
        return identity(one) in dropped and not one.strict and one.kind not in agent.report.always

    rest = [one for one in occasion.pending if not is_unimportant(one)]
    run = await rewritten(agent, replace(occasion, pending=rest), None)
    unimportant = list(filter(is_unimportant, occasion.pending))
    return replace(run, would=replace(run.would, unimportant=unimportant))


def _pending_by_run(
    agent: Agent, runs: Sequence[RunRecord], retold: Sequence[Retold], due_anyway: set[str]
) -> Iterator[tuple[RunRecord, list[Evidence]]]:
    """As in the store: context waits for news, and a run that died leaves all to the next."""
    found: dict[str, list[Evidence]] = defaultdict(list)
    for one in (one for source in retold for one in source.evidence if one.event != "held"):
        found[one.run].append(one)
    waiting: list[Evidence] = []
    count = 0
    for run in runs:
        waiting += [replace(one, id=id) for id, one in enumerate(found[run.id], count + 1)]
        count += len(found[run.id])
        oldest = run.started - timedelta(days=limits.CONTEXT_DAYS)
        waiting = [one for one in waiting if one.triggers or one.seen >= oldest]
        anyway = agent.report.when == "always" or run.id in due_anyway
        is_due = anyway or any(one.triggers for one in waiting)
        if is_due and run.status not in ("failed", "running"):
            yield run, waiting
            waiting = []
        else:
            yield run, []


def _settled_by_run(record: Record, told: Sequence[Evidence]) -> dict[str, list[Evidence]]:
    writers = {run.report: run.id for run in record.runs if run.report}
    settled: dict[str, list[Evidence]] = defaultdict(list)
    for one in told:
        if run := record.unimportant.get(one.id) or writers.get(one.report or ""):
            settled[run].append(one)
    return settled


def _as_it_was(agent: Agent, record: Record, run: RunRecord, settled: Sequence[Evidence]) -> Side:
    reported = [one for one in settled if one.id not in record.unimportant]
    unimportant = [one for one in settled if one.id in record.unimportant]
    if not (reported and (report := record.reports.get(run.report or ""))):
        return Side(unimportant=unimportant)
    may_quote = agent.access.level("slack") == "capture"
    document = report.document if may_quote else without_quotes(report.document)
    return Side(document, report.written_by, reported, unimportant, report.id)
