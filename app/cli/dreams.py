"""`dream`, `dreams` and `feedback`."""

import re
from typing import Any

from ...core.errors import UsageError
from ...memory.dreams import Decision, DreamRecord
from ..operations.dreams import (
    dismiss_flags,
    dream_now,
    find_dream,
    give_feedback,
    recent_dreams,
    recent_feedback,
)
from ..operations.records import pruning_note, timezone_of
from ..service.lifecycle import interrupt_on_signals
from .current import AgentName, current_workspace
from .records import Limit
from .running import INTERRUPTED, Progress
from .tables import coloured, local_time, new_table
from .terminal import Json, console, error_console, print_json, print_problems, safe, say

_REPORT_ID = re.compile(r"(?=.*\d)[0-9a-f]{4,10}|[a-f]{10}")


def dream(name: AgentName, /, *, preview: bool = False, json: Json = False) -> int:
    """Let an agent look back over its evidence now, and remember what lasts.

    Args:
        preview: Show what it would do, and save nothing.
    """
    interrupt_on_signals()
    progress = Progress(error_console.status(""))
    try:
        with progress.line:
            record = dream_now(current_workspace(), name, preview=preview, on_event=progress.show)
    except KeyboardInterrupt:
        goes_on = "created" in progress.seen and "starting" not in progress.seen
        error_console.print("The dream goes on in the service." if goes_on else "Stopped.")
        return INTERRUPTED
    _show(name, record, json)
    if not json and (pruned := pruning_note(current_workspace(), name, "reports")):
        say(f"{pruned} Trends are counted from then on.", "dim")
    return int(record.status in ("failed", "interrupted"))


def dreams(
    name: AgentName | None = None,
    dream: str | None = None,
    /,
    *,
    flags: bool = False,
    dismiss: bool = False,
    limit: Limit = 20,
    json: Json = False,
) -> int | None:
    """List dreams, newest first, or show one with its diary and decisions.

    Args:
        dream: A dream's id, or how it starts.
        flags: List the candidates that were flagged for your review.
        dismiss: Take this dream's flags off that list.
    """
    workspace = current_workspace()
    if dismiss:
        if not (name and dream):
            raise UsageError("name the dream, as in `lookout dreams NAME DREAM --dismiss`")
        count = dismiss_flags(workspace, name, dream)
        said = f"Dismissed {count:,} flag{'s' * (count != 1)}."
        return print_json({"dismissed": count}) if json else say(said)
    if name and dream:
        return _show(name, find_dream(workspace, name, dream), json)
    problems: list[str] = []
    found = recent_dreams(workspace, name, limit, flagged=flags, problems=problems)
    if found or json or not problems:
        _list_flags(found, json) if flags else _list_dreams(found, name, json)
    return print_problems(problems)


def _list_dreams(found: list[tuple[str, DreamRecord]], name: str | None, json: bool) -> None:
    if json:
        return print_json([_as_json(*one) for one in found])
    if not found:
        return say(f"No dreams yet. Start one with `lookout dream {name or 'NAME'}`.")
    zones = {agent: timezone_of(current_workspace(), agent) for agent in dict(found)}
    table = new_table("Started", "Agent", "Dream", "Status", "Result")
    for agent, one in found:
        started, result = local_time(one.started, zones[agent]), safe(one.summary)
        table.add_row(started, safe(agent), one.id, coloured(one.status), result)
    console.print(table)
    return say("\nSee one with `lookout dreams NAME DREAM`, and flags with --flags.", "dim")


def feedback(
    name: AgentName,
    /,
    *words: str,
    useful: bool = False,
    not_useful: bool = False,
    limit: Limit = 20,
    json: Json = False,
) -> None:
    """Tell an agent what you think of a report, for its next dream. With nothing to say: list.

    Args:
        words: A report's id (default: the latest), then what you think of it.
        useful: The report was worth reading.
        not_useful: It was not.
    """
    workspace = current_workspace()
    if useful and not_useful:
        raise UsageError("give either --useful or --not-useful")
    if not (words or useful or not_useful):
        return _list_feedback(name, limit, json)
    report = words[0].lower() if words and _REPORT_ID.fullmatch(words[0].lower()) else None
    rating = "useful" if useful else "not useful" if not_useful else None
    given = give_feedback(workspace, name, report, rating, " ".join(words[bool(report) :]))
    if json:
        return print_json(vars(given))
    return say(f"Noted on report {given.report}. The next dream reads it.")


def _list_feedback(name: str, limit: int, json: bool) -> None:
    found = recent_feedback(current_workspace(), name, limit)
    if json:
        return print_json([vars(one) for one in found])
    if not found:
        return say(f'No feedback yet. Give some with `lookout feedback {name} "TEXT"`.')
    table, zone = new_table("Given", "Report", "Rating", ""), timezone_of(current_workspace(), name)
    for one in found:
        table.add_row(local_time(one.given, zone), one.report, one.rating, safe(one.text))
    return console.print(table)


def _list_flags(found: list[tuple[str, DreamRecord]], json: bool) -> None:
    flags = [(agent, of.id, one) for agent, of in found for one in of.open_flags]
    if json:
        return print_json([{"agent": a, "dream": of, **_decision(one)} for a, of, one in flags])
    for agent, dream_id, one in flags:
        say(f"{agent}, dream {dream_id}", "bold")
        _show_decision(one)
    hint = (
        "\nNone of these was saved. To keep one, write it with `lookout brains add`.\n"
        "`lookout dreams NAME DREAM --dismiss` takes a dream's flags off this list."
    )
    return say(hint if flags else "Nothing is flagged.")


def _show(name: str, record: DreamRecord, json: bool) -> None:
    if json:
        return print_json(_as_json(name, record))
    say(f"{name}: dream {record.id} {record.status}. {record.summary}", "bold")
    table = new_table("", "", "")
    for one in record.phases:
        read = f"read {one.read:,}" + f", {one.left_out:,} did not fit" * bool(one.left_out)
        detail = one.error or ("" if one.status == "skipped" else read)
        table.add_row(one.name, coloured(one.status), safe(detail))
    console.print(table)
    if record.decisions:
        say("\nCandidates", "bold")
    for one in record.decisions:
        _show_decision(one)
    for heading, remarks in (("Diary", record.diary), ("Note for later runs", record.note)):
        if remarks:
            say(f"\n{heading}", "bold")
            _say_indented("\n".join(one.text for one in remarks), 2)
    return say("\nThis was a preview: nothing was saved.") if record.trigger == "preview" else None


def _show_decision(decision: Decision) -> None:
    outcome = decision.outcome + " (dismissed)" * decision.dismissed
    say(f"  {outcome}: {' '.join(decision.title.split())}")
    _say_indented(decision.content, 4)
    cited = ", ".join(decision.evidence) or "nothing"
    _say_indented(f"Why: {decision.reason}. ({decision.phase}; cites {cited})", 4, "dim")


def _say_indented(text: str, depth: int, style: str = "") -> None:
    for line in text.splitlines():  # so that no line can pass for a heading
        say(" " * depth + line, style)


def _decision(decision: Decision) -> dict[str, Any]:
    return {key: value for key, value in vars(decision).items() if key != "origin"}


def _as_json(name: str, record: DreamRecord) -> dict[str, Any]:
    return {
        "agent": name,
        **vars(record),
        "phases": [vars(one) for one in record.phases],
        "decisions": [_decision(one) for one in record.decisions],
        "diary": "\n".join(one.text for one in record.diary),
        "note": None if record.note is None else "\n".join(one.text for one in record.note),
    }
