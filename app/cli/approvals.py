"""`approvals`."""

from datetime import UTC, datetime
from typing import Annotated

from cyclopts import App, Parameter

from ..operations import approvals as operations
from ..operations.spelling_out import visible
from .current import AgentName, current_workspace
from .prompting import change_as_text
from .tables import local_time, new_table
from .terminal import Json, console, print_json, print_problems, safe, say

approvals = App(name="approvals")

Id = Annotated[str, Parameter(name="ID", help="A proposal's id, or its first four characters.")]
AnyAgent = Annotated[str | None, Parameter(help="An agent. Default: all of them.")]
_CUT_SHORT = "its approval was cut short"


@approvals.command(name="list")
@approvals.default
def list_waiting(name: AnyAgent = None, /, *, json: Json = False) -> int:
    """List the proposals that wait, oldest first."""
    workspace = current_workspace()
    waiting, problems = operations.waiting(workspace, name)
    if json:
        print_json([held.as_json() for held in waiting])
    elif waiting:
        zone = workspace.timezone()
        table = new_table("id", "agent", f"proposed ({zone})", "change")
        for held in waiting:
            one = held.proposal
            change = visible(one.summary) + f" ({_CUT_SHORT})" * (one.status == "applying")
            table.add_row(one.id, safe(held.agent), local_time(one.created, zone), safe(change))
        console.print(table)
        say("\nNext: lookout approvals show ID, then approve ID or deny ID", "dim")
    elif not problems:
        say("Nothing waits for approval.")
    return print_problems(problems)


@approvals.command
def show(proposal: Id, /, *, json: Json = False) -> None:
    """Show a proposal's exact change."""
    held = operations.find(current_workspace(), proposal)
    if json:
        return print_json(held.as_json())
    one = held.proposal
    say(f"{held.agent}: {visible(one.summary)}", "bold")
    status = _CUT_SHORT if one.status == "applying" else one.status
    say(f"{one.id}, from run {one.run[:8]} with {', '.join(one.tools)}: {status}", "dim")
    if one.preview:
        console.print(change_as_text(one.preview), soft_wrap=True)
    return None


@approvals.command
def approve(proposal: Id, /, *, always: bool = False, json: Json = False) -> None:
    """Make a proposal's change, once, if it is still granted and its subject is as it was.

    Args:
        always: Also let the agent use this tool without asking from now on.
    """
    workspace = current_workspace()
    held = operations.find(workspace, proposal)
    one = held.proposal
    outcome = operations.approve(workspace, held, datetime.now(UTC), always=always)
    if json:
        return print_json(held.as_json() | {"status": "applied", "outcome": outcome})
    say(f"Applied {one.id}: {visible(one.summary)}", "green")
    if outcome and not one.prepared:  # only its answer tells whether a call worked
        console.print(change_as_text(outcome), soft_wrap=True)
    if always:
        say(f"From now on, {held.agent} may use `{visible(one.grant_name)}` without asking.")
    return None


@approvals.command
def deny(proposal: Id, /, *, json: Json = False) -> None:
    """Drop a proposal."""
    workspace = current_workspace()
    held = operations.find(workspace, proposal)
    operations.deny(workspace, held)
    if json:
        return print_json(held.as_json() | {"status": "denied"})
    return say(f"Denied {held.proposal.id}: {visible(held.proposal.summary)}")


@approvals.command
def rules(name: AnyAgent = None, /, *, json: Json = False) -> None:
    """List the rules of trust.json that are in force."""
    workspace = current_workspace()
    found = operations.rules(workspace, name, datetime.now(UTC))
    if json:
        return print_json(found)
    if not found:
        return say("There is no rule, so the switches under `approvals` in agent.yaml decide.")
    zone, agents = workspace.timezone(), workspace.agent_names()
    table = new_table("agent", "tool", "rule")
    for rule in found:
        until = f" until {local_time(rule['until'], zone)}" if rule["until"] else ""
        agent = rule["agent"] + " (no such agent)" * (rule["agent"] not in agents)
        table.add_row(safe(agent), safe(rule["tool"]), rule["rule"] + until)
    return console.print(table)


@approvals.command
def revoke(name: AgentName, tool: str, /) -> None:
    """Remove a rule from trust.json, whether it allows or denies.

    Args:
        tool: The tool that the rule is for.
    """
    rule = operations.revoke(current_workspace(), name, tool)
    say(f"Removed the rule to {rule} `{tool}` for {name}.")
