"""`export`."""

from collections.abc import Sequence
from dataclasses import asdict
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, Any, get_args
from zoneinfo import ZoneInfo

from cyclopts import Parameter

from ...core.errors import UsageError
from ..operations import export as operation
from ..operations.export_formats import Format
from ..operations.moments import parse_moment
from ..operations.records import timezone_of
from ..operations.replay_start import parse_start
from .current import AgentName, current_workspace
from .terminal import Json, print_error, print_json, say

_OTHER_NAMES = {"md": "markdown", "ndjson": "jsonl", "jsonlines": "jsonl"}


def export(
    name: AgentName,
    /,
    *,
    to: Path | None = None,
    format: str = "markdown",
    only: Annotated[Sequence[str], Parameter(show_default=False)] = (),
    since: str | None = None,
    until: str | None = None,
    json: Json = False,
) -> int:
    """Write an agent's reports, changes, signals and snapshots to a folder.

    Args:
        name: The agent.
        to: A new or empty folder. Default: NAME-export-TIME, here.
        format: markdown, jsonl, csv or parquet.
        only: Any of reports, changes, signals and snapshots, with commas. Default: all.
        since: A date in the agent's timezone, or a span such as 36h, 7d or 4w.
        until: A date, with or without a time. A bare date means its end.
    """
    workspace, now = current_workspace(), datetime.now(UTC)
    zone = timezone_of(workspace, name)
    parts = [_one_of(operation.Part, "--only", part) for one in only for part in one.split(",")]
    done = operation.export(
        workspace,
        name,
        to or Path(f"{name}-export-{now.astimezone(ZoneInfo(zone)):%Y-%m-%d-%H%M%S}"),
        format=_one_of(Format, "--format", format),
        parts=parts or get_args(operation.Part),
        since=parse_start(since, zone, now) if since else None,
        until=parse_moment(until, zone, now) if until else None,
    )
    if json:
        print_json(asdict(done))
    else:
        _show(done)
    for reason in done.damaged:
        print_error(reason)
    return 1 if done.damaged else 0


def _one_of(choices: object, option: str, written: str) -> Any:
    word = written.strip().lstrip(".").lower()
    if (word := _OTHER_NAMES.get(word, word)) not in get_args(choices):
        raise UsageError(f"{option} takes {', '.join(get_args(choices))}; not `{written}`")
    return word


def _show(done: operation.Export) -> None:
    say(f"Wrote {done.folder}", "bold")
    for one in done.files:
        noun = one.part.removesuffix("s") if one.rows == 1 else one.part
        say(f"  {one.file:18}{one.rows:,} {noun}")
    if done.pruned:
        say(done.pruned, "yellow")
    if withheld := [f"{one.part} ({one.withheld:,})" for one in done.files if one.withheld]:
        say(
            f"Slack text was left out of {', '.join(withheld)}: "
            "the agent's list does not have those channels at `capture` now.",
            "yellow",
        )
