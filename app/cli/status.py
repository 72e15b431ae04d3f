"""`status`."""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any

from ...agents.queues import served_queue, start_command
from ..service.client import post, service_info
from .current import current_workspace
from .tables import coloured, local_time, new_table
from .terminal import Json, console, print_json, safe, say


def status(*, json: Json = False) -> None:
    """Show whether the service is up, and how each agent stands."""
    workspace = current_workspace()
    if service := service_info(workspace):
        found = post(service, "/api/status", {})  # it has loaded all that this would have to
    else:
        from ..operations.status import overview

        found = overview(workspace, datetime.now(UTC))
    if json:
        return print_json({"service": "up" if service else "down", **found})
    if service:
        say(f"The service is up. Run history: {service.ui_url}", "green")
    else:
        start = start_command(workspace)
        say(f"The service is down, so no schedule fires. Start it with `{start}`.", "yellow")
    if not found["agents"]:
        return say("There is no agent yet. Make one with `lookout new NAME`.")
    _show_agents(found["agents"], found["timezone"])
    served = served_queue(workspace)
    others = [one for one in found["agents"] if one["queue"] not in (served, None)]
    if others:
        names = ", ".join(f"{one['name']} ({one['queue']})" for one in others)
        say(f"\nOn other queues, so not run or kept up to date here: {names}", "yellow")
    for trouble in found["troubles"]:
        say(f"\n{trouble['message']}", "red" if trouble["severity"] == "problem" else "yellow")
    return None


def _show_agents(agents: Sequence[dict[str, Any]], zone: str) -> None:
    def shown(moment: str | None) -> str:
        return local_time(datetime.fromisoformat(moment), zone) if moment else ""

    table = new_table("agent", "state", "sources", "last run", "", f"next run ({zone})")
    for agent in agents:
        last: dict[str, str] = agent["last_run"] or {}
        table.add_row(
            safe(agent["name"]),
            coloured(agent["state"]),
            str(len(agent["sources"])),
            shown(last.get("started")) or "never",
            coloured(last.get("status", "")),
            shown(agent["next_run"]),
        )
    console.print()
    console.print(table)
