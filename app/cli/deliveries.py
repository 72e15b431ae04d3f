"""`deliveries`."""

from collections import Counter
from collections.abc import Sequence
from datetime import datetime
from typing import Annotated

from cyclopts import App, Parameter

from ...agents.workspace import Workspace
from ...core.errors import UsageError
from ..operations import deliveries as operations
from ..operations.deliveries import Listed, as_listed, owners_named
from ..operations.troubles import stranded_fix
from .current import current_workspace
from .records import Limit
from .tables import coloured, local_time, new_table
from .terminal import Json, console, print_json, print_problems, safe, say

deliveries = App(name="deliveries")

Removed = Annotated[
    str | None, Parameter(name="--from", help="Which removed target, if there are several.")
]


@deliveries.command(name="list")
@deliveries.default
def list_deliveries(name: str | None = None, /, *, limit: Limit = 50, json: Json = False) -> int:
    """List every unsent delivery and the latest sent ones, newest first.

    Args:
        name: An agent or a group. Default: all of them.
    """
    workspace = current_workspace()
    problems: list[str] = []
    rows = operations.listing(workspace, owners_named(workspace, name), limit, problems)
    _show(workspace, rows, "" if problems else "Nothing has been delivered yet.", json=json)
    return print_problems(problems)


@deliveries.command
def retry(
    name: str | None = None, /, *, to: str | None = None, old: Removed = None, json: Json = False
) -> int:
    """Try every unsent delivery now. One that was sent is never sent again.

    Args:
        name: An agent or a group. Default: all of them.
        to: One of today's targets, which is to get what a removed target missed.
    """
    workspace = current_workspace()
    owners = owners_named(workspace, name)
    if name and to:
        from ..operations.stranded import redirect

        redirect(workspace, owners, to, old)
    elif to is not None or old is not None:
        raise UsageError("write it as `lookout deliveries retry NAME --to TARGET`")
    rows, problems = operations.retry(workspace, owners)
    for owner, count in Counter(r["agent"] or r["group"] for r in rows if r["dropped"]).items():
        problems.append(
            f"{owner}: {count:,} not sent, as their target was removed. {stranded_fix(owner)}"
        )
    if_none = (
        "Done: that target already has what was missed." if to else "Nothing is waiting to be sent."
    )
    _show(workspace, rows, "" if problems else if_none, json=json)
    return max(print_problems(problems), _exit_code(rows))


@deliveries.command
def discard(name: str, /, *, old: Removed = None, json: Json = False) -> None:
    """Give up the unsent deliveries of a target that was removed.

    Args:
        name: An agent or a group.
    """
    from ..operations import stranded

    workspace = current_workspace()
    rows = stranded.discard(workspace, owners_named(workspace, name), old)
    if json:
        print_json([as_listed(owner, row.dropped()) for owner, row in rows])
    else:
        say(f"Discarded {len(rows):,} for {rows[0][1].target}.")


@deliveries.command(name="test")
def send_tests(name: str, /, *, json: Json = False) -> int:
    """Send a test message to each target.

    Args:
        name: An agent or a group.
    """
    workspace = current_workspace()
    rows = operations.send_tests(workspace, owners_named(workspace, name))
    _show(workspace, rows, "", json=json)
    return _exit_code(rows)


def _exit_code(rows: Sequence[Listed]) -> int:
    return int(any(row["status"] != "sent" for row in rows))


def _show(workspace: Workspace, rows: Sequence[Listed], if_none: str, *, json: bool) -> None:
    if json:
        return print_json(rows)
    if not rows:
        return say(if_none) if if_none else None
    zone = workspace.timezone()
    table = new_table(f"written ({zone})", "from", "report", "target", "status", "attempts")
    for row in rows:
        table.add_row(
            local_time(datetime.fromisoformat(row["created"]), zone),
            safe(row["agent"] or row["group"]),
            row["report"] if row["purpose"] == "report" else row["purpose"],
            *(safe(row["target"]), coloured(row["status"]), str(row["attempts"])),
        )
    console.print(table)
    for error in dict.fromkeys(f"{row['target']}: {row['error']}" for row in rows if row["error"]):
        say(f"\n{error}", "yellow")
    return None
