"""`replay`."""

import asyncio
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Annotated

from cyclopts import Parameter

from ...agents.replaying.results import Replay, ReplayedRun, Side, Tally
from ...agents.reports.account import counted
from ...connectors.comparison.result import Change
from ...memory.evidence import Evidence
from ..operations import replay as operation
from ..operations.replay_start import parse_start
from .current import AgentName, current_workspace
from .showing import show_change, show_document
from .tables import local_time, new_table
from .terminal import Json, console, print_json, safe, say

_RUNS_SHOWN = 20
_CHANGES_SHOWN = 5
_COLOURS = {"same": "dim", "different": "yellow", "dropped": "red", "new": "green"}


def replay(
    name: AgentName,
    /,
    *,
    since: str = "7d",
    ignore: Annotated[Sequence[str], Parameter(allow_leading_hyphen=True, show_default=False)] = (),
    source: str | None = None,
    model: bool = False,
    full: bool = False,
    json: Json = False,
) -> int:
    """Show what today's rules would have reported, beside what was. Nothing is sent.

    Args:
        name: The agent.
        since: A date in the agent's timezone, or a span such as 36h, 7d or 4w.
        ignore: A pattern to try on top of the agent's own. May be repeated.
        source: Only this source: its label or address, or a part of either.
        model: Have the model write each report again, from today's brief. This spends tokens.
        full: Show every run and every change, and both reports where they differ.
    """
    workspace = current_workspace()
    zone = workspace.agent(name).timezone
    start = parse_start(since, zone, datetime.now(UTC))
    found = asyncio.run(
        operation.replay(workspace, name, since=start, model=model, source=source, ignore=ignore)
    )
    if json:
        print_json(found.as_json())
    else:
        _show(found, zone, full=full, model=model)
        if ignore and found.checked:
            say("To keep a pattern, add it under the source's `ignore` in agent.yaml.", "dim")
    return 1 if any(run.model_error for run in found.runs) else 0


def _show(found: Replay, zone: str, *, full: bool, model: bool) -> None:
    start = f"{local_time(found.since, zone)} ({zone})"
    if found.pruned:
        say(f"{found.pruned} So this replay starts at {start}.", "yellow")
    if not found.checked:
        fix = "" if found.pruned else "; try an earlier --since"
        return say(f"`{found.agent}` has not run since {start}{fix}.")
    # A model may say something else of the same changes.
    differing = [run for run in found.runs if model or run.verdict != "same"]
    if found.runs:
        _show_table(found.runs if full else (differing or found.runs)[-_RUNS_SHOWN:], zone)
    for run in differing if full else differing[-_RUNS_SHOWN:]:
        _show_run(run, zone, full=full, model=model)
    say()
    for source in found.sources:
        if source.note:
            state = "" if source.is_replayed else " was not replayed"
            say(f"{source.label}{state}: {source.note}.", "dim" if source.is_replayed else "yellow")
    if not full and len(differing or found.runs) > _RUNS_SHOWN:
        say(f"These are the latest {_RUNS_SHOWN}; --full shows all.", "dim")
    say(f"{counted(found.checked, 'run')} since {start}.")
    say(f"Was: {_told(found.was)}. Would be: {_told(found.would)}.", "bold")
    return say(f"The model used {found.tokens:,} tokens.", "dim") if model else None


def _show_table(runs: Sequence[ReplayedRun], zone: str) -> None:
    table = new_table("run", "", "was", "would be")
    for run in runs:
        verdict = safe(run.verdict, _COLOURS[run.verdict])
        titles = (safe(_title(side)) for side in (run.was, run.would))
        table.add_row(local_time(run.started, zone), verdict, *titles)
    console.print(table)


def _show_run(run: ReplayedRun, zone: str, *, full: bool, model: bool) -> None:
    say(f"\n{local_time(run.started, zone)} (run {run.run[:8]})", "bold")
    if run.model_error:
        say(f"This is the plain digest, because {run.model_error}.", "red")
    for heading, changes in (("No longer reported", run.dropped), ("Newly reported", run.added)):
        shown = changes if full else changes[:_CHANGES_SHOWN]
        if shown:
            say(f"{heading}:")
        for one in shown:
            _show_evidence(one)
        if rest := len(changes) - len(shown):
            say(f"  and {rest:,} more", "dim")
    for heading, side, is_wanted in (
        ("Was", run.was, full),
        ("Would be", run.would, full or model),
    ):
        if is_wanted and side.document:
            say(f"\n{heading}:", "dim")
            show_document(side.document)


def _show_evidence(one: Evidence) -> None:
    if one.is_change or (one.is_message and (one.before or one.after)):
        show_change(Change(one.section, one.before, one.after), one.label)
    else:
        detail = one.permalink or one.after
        say(f"  • {one.label}: {one.event}" + f" ({detail})" * bool(detail))


def _title(side: Side) -> str:
    if side.document:
        return side.document.title
    return "nothing (judged unimportant)" if side.unimportant else "nothing"


def _told(tally: Tally) -> str:
    return f"{counted(tally.reports, 'report')} with {counted(tally.changes, 'change')}"
