"""`runs`, `report` and `snapshot`."""

import sys
from datetime import UTC, datetime
from typing import Annotated

from cyclopts import App, Parameter, validators

from ...agents.results import RunResult
from ...connectors.comparison.result import Change
from ...core.errors import UsageError
from ..operations import records
from .current import AgentName, current_workspace
from .showing import show_change, show_document, show_result
from .tables import coloured, local_time, new_table
from .terminal import Json, console, print_json, print_problems, printable, safe, say

Limit = Annotated[
    int, Parameter(validator=validators.Number(gte=1, lte=10_000), help="How many to list.")
]

runs = App(name="runs")


@runs.command(name="list")
@runs.default
def list_runs(name: AgentName | None = None, /, *, limit: Limit = 20, json: Json = False) -> int:
    """List past runs, newest first.

    Args:
        name: The agent. Default: all of them.
    """
    workspace, problems = current_workspace(), list[str]()
    results = records.recent_runs(workspace, name, limit, problems)
    if json:
        print_json([result.as_json() for result in results])
    elif results:
        _list_runs(results, workspace.timezone())
    elif not problems:
        say(f"Nothing has run yet. Start with `lookout run {name or 'NAME'}`.")
    return print_problems(problems)


def _list_runs(results: list[RunResult], zone: str) -> None:
    table = new_table("run", "agent", f"started ({zone})", "status", "")
    for result in results:
        started = local_time(result.record.started, zone)
        row = (result.run[:8], safe(result.agent), started, coloured(result.status))
        table.add_row(*row, safe(_summary(result)))
    console.print(table)


@runs.command
def show(name: AgentName, run: str | None = None, /, *, json: Json = False) -> None:
    """Show one run: its sources, its report, the model's steps, and what it set aside.

    Args:
        name: The agent.
        run: The run's id, or the start of it. Default: the latest.
    """
    detail = records.run_detail(current_workspace(), name, run)
    if json:
        evidence = [vars(one) for one in detail.evidence]
        noise = [vars(one) for found in detail.noise.values() for one in found]
        found = {"evidence": evidence, "noise": noise, "pruned": detail.pruned} | _model_as_json(
            detail
        )
        return print_json(detail.result.as_json() | found)
    show_result(detail.result, with_hint=False)
    if detail.pruned:
        say(detail.pruned, "yellow")
    _show_model(detail)
    for label, found in detail.noise.items():
        say(f"\nSet aside as noise in {label}", "bold")
        for one in found:
            show_change(Change(one.section, one.before, one.after), one.reason)
    return None


def report(
    name: AgentName,
    report: str | None = None,
    /,
    *,
    full: bool = False,
    listing: Annotated[bool, Parameter(name="--list")] = False,
    limit: Limit = 20,
    markdown: bool = False,
    json: Json = False,
) -> None:
    """Show an agent's report.

    Args:
        name: The agent.
        report: The report's id, or the start of it. Default: the latest.
        full: Show every change, whole.
        listing: List the reports instead.
        markdown: Print Markdown.
    """
    workspace = current_workspace()
    if listing:
        found = records.recent_reports(workspace, name, limit)
        if json:
            return print_json([one.as_json() for one in found])
        zone = workspace.timezone()
        table = new_table("report", f"written ({zone})", "title")
        for one in found:
            table.add_row(one.id, local_time(one.created, zone), safe(one.title))
        console.print(table)
        oldest = found[-1].created if len(found) == limit else None
        pruned = records.pruning_note(workspace, name, "reports", since=oldest)
        return say(pruned, "dim") if pruned else None
    chosen = records.find_report(workspace, name, report, full=full)
    if json:
        return print_json(chosen.as_json())
    return print(printable(chosen.markdown), end="") if markdown else show_document(chosen.document)


def snapshot(
    name: AgentName, source: str, /, *, at: str = "now", raw: bool = False, json: Json = False
) -> None:
    """Show what a source said at a given time.

    Args:
        name: The agent.
        source: The source's label or address, or a part of either.
        at: A date, with or without a time, in the agent's timezone. A bare date means its end.
        raw: Print the original bytes, to be sent to a file.
    """
    from ..operations.moments import parse_moment
    from ..operations.proof import snapshot_at

    workspace = current_workspace()
    zone = records.timezone_of(workspace, name)
    proof = snapshot_at(workspace, name, source, parse_moment(at, zone, datetime.now(UTC)))
    version, check = proof.version, proof.last_check
    if json:
        described = {"source": proof.source.address, "text": proof.text}
        return print_json(vars(version) | described | {"last_check": check and vars(check)})
    if raw:
        if sys.stdout.isatty():
            raise UsageError("a page's own bytes could control this terminal; add `> FILE`")
        sys.stdout.buffer.write(proof.snapshot.body)
        return None
    say(f"{proof.source.label}, as read at {local_time(version.taken, zone)} ({zone})", "bold")
    say(f"{version.final_url}\nSHA-256 {version.sha256}".lstrip(), "dim")
    if check and check.checked > version.taken:
        found = f"failed: {check.error}" if check.error else "found the same content"
        say(f"The check at {local_time(check.checked, zone)} {found}", "dim")
    return say(f"\n{proof.text}")


def _tokens(detail: records.RunDetail) -> dict[str, int]:
    return {
        "input": sum(step.input_tokens for step in detail.steps),
        "output": sum(step.output_tokens for step in detail.steps),
    }


def _model_as_json(detail: records.RunDetail) -> dict[str, object]:
    steps = [
        {
            "kind": step.kind,
            "summary": step.summary,
            "detail": step.detail,
            "input_tokens": step.input_tokens,
            "output_tokens": step.output_tokens,
        }
        for step in detail.steps
    ]
    unimportant = [vars(one) for one in detail.unimportant]
    return {"steps": steps, "tokens": _tokens(detail), "unimportant": unimportant}


def _show_model(detail: records.RunDetail) -> None:
    if detail.steps:
        say(
            "\nThe model's steps ({input:,} tokens in, {output:,} out)".format(**_tokens(detail)),
            "bold",
        )
    for step in detail.steps:
        say(f"{step.position:>3}. {step.summary}" + (f": {step.detail}" if step.detail else ""))
    if detail.unimportant:
        say("\nJudged unimportant", "bold")
    for one in detail.unimportant:
        if one.before or one.after:
            show_change(Change(one.section, one.before, one.after), one.label)
        else:
            say(f"  • {one.permalink} ({one.label})")


def _summary(result: RunResult) -> str:
    failures = [f"{source.label}: {source.error}" for source in result.sources if source.error]
    return result.error or (result.report.title if result.report else "; ".join(failures))
