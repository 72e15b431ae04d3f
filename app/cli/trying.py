"""`check` and `diff`."""

import asyncio
from dataclasses import asdict
from datetime import UTC, datetime

from ...agents.kinds import kind_of
from ...agents.markdown import to_markdown
from ...agents.results import SourceResult
from ...core.errors import LookoutError
from ..operations.trying import compare_two, dry_run
from .current import AgentName, current_workspace
from .showing import show_change, show_document, show_sources
from .tables import coloured, local_time
from .terminal import Json, console, print_json, say


def check(name: AgentName, /, *, json: Json = False) -> int:
    """Check an agent's definition, read its sources, and show what a run would report.

    Nothing is stored or sent. Exits 1 if a source cannot be read.

    Args:
        name: The agent.
    """
    tried = asyncio.run(dry_run(current_workspace(), name))
    sources = [SourceResult.of(seen.check) for seen in tried.observations]
    upcoming = tried.agent.next_runs(datetime.now(UTC), 3)
    if json:
        report = tried.report
        print_json(
            {
                "agent": name,
                "sources": [vars(source) for source in sources],
                "report": report and {"title": report.title, "markdown": to_markdown(report)},
                "next_runs": upcoming,
                "warnings": tried.warnings,
            }
        )
    else:
        show_sources(sources)
        if tried.report:
            say("\nA run now would report:\n", "dim")
            show_document(tried.report)
        else:
            say("\nA run now would find nothing new to report.", "dim")
        for warning in tried.warnings:
            say(f"\n{name}: {warning}", "yellow")
        zone = tried.agent.timezone
        times = ", ".join(local_time(moment, zone) for moment in upcoming)
        idle = "It is paused." if tried.agent.paused else "It has no schedule."
        say(f"\nNothing was stored. {f'Next runs ({zone}): {times}' if times else idle}", "dim")
    return LookoutError.exit_code if any(source.error for source in sources) else 0


def diff(
    before: str,
    after: str,
    /,
    *,
    select: str | None = None,
    exclude: tuple[str, ...] = (),
    ignore: tuple[str, ...] = (),
    strict: bool = False,
    noise: bool = False,
    json: Json = False,
) -> None:
    """Compare two versions of a page, feed, data file or document, exactly as a run would.

    Args:
        before: A file or a URL.
        after: A file or a URL.
        select: Compare only this part: a CSS selector, a JSON path, columns or headings.
        exclude: Leave out a part, named as for --select. May be repeated.
        ignore: Leave out text that this regular expression matches. May be repeated.
        strict: Count every change of text.
        noise: Also show what was set aside as noise.
    """
    options: dict[str, object] = {"select": select, "exclude": exclude, "ignore": ignore}
    found = asyncio.run(compare_two(before, after, options | {"strict": strict}))
    if json:
        return print_json(
            {
                "verdict": found.verdict,
                "changes": [asdict(one) | {"kind": kind_of(one)} for one in found.changes],
                "noise": [asdict(one.change) | {"reason": one.reason} for one in found.noise],
                "error": found.error,
            }
        )
    console.print(coloured(found.verdict))
    if found.error:
        say(found.error)
    for change in found.changes:
        show_change(change, kind_of(change).replace("other", ""))
    if found.noise:
        say(f"{len(found.noise):,} set aside as noise{':' if noise else '; see --noise'}", "dim")
    for one in found.noise if noise else ():
        show_change(one.change, one.reason)
    return None
