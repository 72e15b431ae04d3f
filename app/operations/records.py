"""Past runs and reports."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import TypeVar
from zoneinfo import ZoneInfo

from ...agents.history import result_of, store_of
from ...agents.reports.digest import Digest
from ...agents.results import Report, RunResult
from ...agents.trends.remarks import stored_remarks
from ...agents.workspace import Workspace
from ...core.errors import UsageError
from ...memory import evidence, horizons, reports, runs, steps
from ...memory.evidence import Evidence
from ...memory.horizons import Part
from ...memory.runs import NoiseRecord
from ...memory.steps import Step
from ...memory.store import AgentStore
from .unreadable import noted_in

Found = TypeVar("Found")


@dataclass(frozen=True)
class RunDetail:
    result: RunResult
    evidence: Sequence[Evidence]
    noise: dict[str, list[NoiseRecord]]  # by the source's label
    steps: Sequence[Step]
    unimportant: Sequence[Evidence]
    pruned: str


def known_store(workspace: Workspace, name: str) -> AgentStore:
    """History stays readable when the definition is wrong or gone."""
    if not workspace.knows(name):
        raise workspace.unknown_agent(name)
    return store_of(workspace, name)


def pruning_note(
    workspace: Workspace, name: str, *parts: Part, since: datetime | None = None
) -> str:
    with known_store(workspace, name).reading() as transaction:
        return horizons.note(transaction, *parts, since=since)


def timezone_of(workspace: Workspace, name: str) -> str:
    try:
        return workspace.agent(name).timezone
    except UsageError:
        return workspace.timezone()


def recent_runs(
    workspace: Workspace, name: str | None, count: int, problems: list[str]
) -> list[RunResult]:
    """Newest first, of one agent or of all."""
    stores = {
        agent: known_store(workspace, agent) if name else store_of(workspace, agent)
        for agent in ([name] if name else workspace.agents_with_data())
    }
    found: list[tuple[str, runs.RunRecord]] = []
    for agent, store in stores.items():
        with noted_in(problems), store.reading() as transaction:
            found += [(agent, run) for run in runs.latest(transaction, count)]
    newest = sorted(found, key=lambda one: one[1].started, reverse=True)[:count]
    results: list[RunResult] = []
    for agent in dict(newest):
        with noted_in(problems), stores[agent].reading() as transaction:
            results += [result_of(transaction, agent, run) for of, run in newest if of == agent]
    return sorted(results, key=lambda result: result.record.started, reverse=True)


def run_detail(workspace: Workspace, name: str, run_id: str | None) -> RunDetail:
    with known_store(workspace, name).reading() as transaction:
        found = runs.starting_with(transaction, run_id) if run_id else runs.latest(transaction, 1)
        pruned = horizons.note(transaction, "quiet_runs")
        run = only(found, name, "run", run_id, f"lookout runs {name}", pruned)
        labels = {check.source: check.label for check in runs.checks_of(transaction, run)}
        noise: dict[str, list[NoiseRecord]] = {}
        for record in runs.noise_of(transaction, run.id):
            noise.setdefault(labels.get(record.source, record.source), []).append(record)
        result = result_of(transaction, name, run)
        return RunDetail(
            *(result, evidence.of_run(transaction, run.id), noise),
            *(steps.of_run(transaction, run.id), steps.unimportant_in(transaction, run.id)),
            horizons.note(transaction, "noise", "steps", "reports", since=run.started),
        )


def recent_reports(workspace: Workspace, name: str, count: int) -> list[Report]:
    with known_store(workspace, name).reading() as transaction:
        return [Report.of(record) for record in reports.latest(transaction, count)]


def find_report(workspace: Workspace, name: str, report_id: str | None, *, full: bool) -> Report:
    """The latest, if no id is given. With `full`, written again with every change, whole."""
    with known_store(workspace, name).reading() as transaction:
        found = (
            reports.starting_with(transaction, report_id)
            if report_id
            else reports.latest(transaction, 1)
        )
        lists, pruned = f"lookout report {name} --list", horizons.note(transaction, "reports")
        report = Report.of(only(found, name, "report", report_id, lists, pruned))
        behind = evidence.of_report(transaction, report.id) if full else []
    if not behind:
        return report
    zone = ZoneInfo(timezone_of(workspace, name))
    trends = stored_remarks(known_store(workspace, name), behind, zone)
    digest = Digest("", zone, (), command=None, trends=trends)
    findings = report.document.lines if report.written_by == "model" else ()
    lines = (*findings, *digest.write(behind).lines)
    return replace(report, document=replace(report.document, lines=lines))


def only(
    found: Sequence[Found], name: str, what: str, prefix: str | None, lists: str, pruned: str = ""
) -> Found:
    if len(found) == 1:
        return found[0]
    if not prefix:
        raise UsageError(f"`{name}` has no {what} yet; start one with `lookout run {name}`")
    how_many = "more than one" if found else "no"
    why = f". {pruned}" if pruned and not found else ""
    raise UsageError(
        f"`{name}` has {how_many} {what} that starts with `{prefix}`; see `{lists}`{why}"
    )
