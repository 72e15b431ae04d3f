"""One report, run or change with what stands behind it, a page at a time."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from ...agents.history import result_of
from ...agents.results import Report, RunResult
from ...agents.trends.timelines import Timeline, timelines
from ...agents.workspace import Workspace
from ...core.errors import UsageError
from ...memory import horizons, outbox, reports, runs, slices, steps
from ...memory.database import Transaction
from ...memory.evidence import Evidence
from ...memory.feedback import Feedback
from ...memory.outbox import Delivery
from ...memory.runs import NoiseRecord
from ...memory.slices import Slice
from ...memory.steps import Step
from .records import known_store

Histories = Mapping[int, Sequence[Timeline]]  # by evidence id; each ends with that change


@dataclass(frozen=True)
class ReportPage:
    report: Report
    evidence: Slice[Evidence]
    histories: Histories
    noise: int  # how much its run set aside, as noise or as unimportant
    feedback: Slice[Feedback]
    deliveries: Sequence[Delivery]
    pruned: str  # of its run's noise


@dataclass(frozen=True)
class RunPage:
    result: RunResult
    labels: Mapping[str, str]  # by the source's id
    evidence: Slice[Evidence]
    noise: Slice[NoiseRecord]
    unimportant: Slice[Evidence]
    steps: Sequence[Step]
    pruned: str


def report_page(workspace: Workspace, name: str, report_id: str, page: int) -> ReportPage | None:
    with known_store(workspace, name).reading() as transaction:
        if len(found := reports.starting_with(transaction, report_id)) != 1:
            return None
        report = Report.of(found[0])
        behind = slices.evidence_of_report(transaction, report.id, page)
        past = _past(transaction, behind.rows)
        noise = slices.noise_of(transaction, report.run, 1).total
        noise += slices.unimportant_in(transaction, report.run, 1).total
        feedback = slices.feedback_on(transaction, report.id)
        deliveries = outbox.of_report(transaction, report.id)
        pruned = horizons.note(transaction, "noise", since=report.created)
    histories, shown = _histories(past, behind.rows), _quotable(workspace, name, behind)
    return ReportPage(report, shown, histories, noise, feedback, deliveries, pruned)


def run_page(
    workspace: Workspace, name: str, run_id: str, *, seen: int, noise: int, unimportant: int
) -> RunPage | None:
    """Each number is the page of that list."""
    with known_store(workspace, name).reading() as transaction:
        if len(found := runs.starting_with(transaction, run_id)) != 1:
            return None
        run = found[0]
        page = RunPage(
            result_of(transaction, name, run),
            {check.source: check.label for check in runs.checks_of(transaction, run)},
            slices.evidence_of_run(transaction, run.id, seen),
            slices.noise_of(transaction, run.id, noise),
            slices.unimportant_in(transaction, run.id, unimportant),
            steps.of_run(transaction, run.id),
            horizons.note(transaction, "noise", "steps", "reports", since=run.started),
        )
    return replace(
        page,
        evidence=_quotable(workspace, name, page.evidence),
        unimportant=_quotable(workspace, name, page.unimportant),
    )


def find_evidence(workspace: Workspace, name: str, number: int) -> Evidence | None:
    with known_store(workspace, name).reading() as transaction:
        found = slices.evidence_numbered(transaction, number)
    return found and _quotable(workspace, name, Slice([found], 1, 1)).rows[0]


def _past(transaction: Transaction, shown: Sequence[Evidence]) -> list[Evidence]:
    changes = [one for one in shown if one.is_change and any(map(str.isdigit, one.after))]
    past = slices.edits_up_to(transaction, changes) if changes else []
    return sorted({*past, *changes}, key=lambda one: one.id)


def _histories(past: Sequence[Evidence], shown: Sequence[Evidence]) -> Histories:
    """Of the figures that had changed before, and that are amounts rather than versions."""
    ids = {one.id for one in shown}
    found: dict[int, list[Timeline]] = defaultdict(list)
    for timeline in timelines(past):
        ends = [n for n, step in enumerate(timeline.steps) if step.evidence.id in ids]
        told = timeline.steps[: ends[-1] + 1] if ends else []
        if len(told) > 1 and all(step.old.number and step.new.number for step in told):
            found[told[-1].evidence.id].append(Timeline(told))
    return dict(found)


def _quotable(workspace: Workspace, name: str, found: Slice[Evidence]) -> Slice[Evidence]:
    """A message's words are shown only while the agent's list allows capturing them."""
    if not any(one.is_message for one in found.rows) or _captures(workspace, name):
        return found
    rows = [
        replace(one, section="", before="", after="") if one.is_message else one
        for one in found.rows
    ]
    return replace(found, rows=rows)


def _captures(workspace: Workspace, name: str) -> bool:
    try:
        return workspace.agent(name).access.level("slack") == "capture"
    except UsageError:
        return False
