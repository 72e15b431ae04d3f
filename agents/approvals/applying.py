"""Makes an approved change. A stored proposal is applied at most once, and calls no model."""

import asyncio
from collections.abc import AsyncGenerator
from contextlib import asynccontextmanager
from dataclasses import replace
from datetime import datetime
from typing import Any, Protocol, runtime_checkable

from pydantic import ValidationError, validate_call

from ...connectors.filling import Filler
from ...connectors.shared import Shared
from ...connectors.shell.terms import names_skill
from ...connectors.tool import Bench, Tool
from ...core import limits
from ...core.errors import LookoutError, NotStartedError, ToolError
from ...memory import proposals
from ...memory.proposals import Proposal, Status
from ..definition import Agent
from ..history import store_of
from ..skills.loading import Shelf
from ..turns import acquire, finish_in_thread
from ..workspace import Workspace
from .arguments import as_write, check_arguments, summary_of
from .trust import Trust

_DECIDED = {
    "applied": "was applied already",
    "denied": "was denied",
    "replaced": "was replaced by a later change; see `lookout approvals`",
    "failed": "was tried, and is not tried twice",
}


@runtime_checkable
class _Applies(Protocol):
    async def apply(self, plan: dict[str, Any], bench: Bench) -> str: ...


async def apply_plan(agent: Agent, row: str, plan: dict[str, Any], bench: Bench) -> str:
    applies = agent.access.row(row)
    if not isinstance(applies, _Applies):
        raise ToolError(f"the `{row}` row cannot make this change")
    return await applies.apply(plan, bench)


async def approve(workspace: Workspace, name: str, proposal_id: str, now: datetime) -> str:
    """Gives what the tool said. A refusal leaves the proposal waiting."""
    async with _deciding(workspace, name, proposal_id) as proposal, Shared() as shared:

        async def mark(status: Status) -> None:
            await _mark(workspace, name, proposal, status)

        agent = workspace.agent(name)
        context, store = workspace.context(shared, now, name), store_of(workspace, name)
        bench = Bench(workspace.root, name, proposal.run, context, store, agent.sources())
        bench = replace(bench, held=shared, filler=Filler(agent.secrets, context.secrets))
        if proposal.row == "mcp":
            await _open_servers(agent, proposal, bench)
        tool = await asyncio.to_thread(_still_granted, workspace, agent, proposal, bench)
        was_cut_short = proposal.status == "applying"
        if was_cut_short and not proposal.prepared:  # only a plan can tell that it was applied
            await mark("failed")
            raise LookoutError(
                f"an earlier approval of {proposal.id} was cut short and may have gone through, "
                "so it is not tried twice"
            )
        await mark("applying")
        try:
            if proposal.prepared:
                outcome = await apply_plan(agent, proposal.row, proposal.plan, bench)
            else:
                outcome = await _call(tool, proposal.plan)
        except (ToolError, ValidationError) as error:
            if not (proposal.prepared or isinstance(error, NotStartedError)):
                await mark("failed")
                reason = bench.filler.mask(str(error))
                raise LookoutError(f"proposal {proposal.id} failed: {reason}") from None
            await mark(proposal.status)
            doubt = "an earlier approval was cut short and may have gone through; " * was_cut_short
            raise _refusal(proposal, f"{doubt}{error}") from None
        await mark("applied")
        return bench.filler.mask(outcome)


async def deny(workspace: Workspace, name: str, proposal_id: str) -> None:
    async with _deciding(workspace, name, proposal_id) as proposal:
        await _mark(workspace, name, proposal, "denied")


@asynccontextmanager
async def _deciding(workspace: Workspace, name: str, proposal_id: str) -> AsyncGenerator[Proposal]:
    """Under the run lock, so that no run builds on a proposal while it is being decided."""
    lock = workspace.run_lock(name)
    try:
        await asyncio.wait_for(acquire(lock), limits.APPROVAL_WAIT_SECONDS)
    except TimeoutError:
        raise LookoutError(f"`{name}` is still running; try again when the run ends") from None
    try:
        with store_of(workspace, name).reading() as transaction:
            found = proposals.starting_with(transaction, proposal_id)
        if not found:
            raise LookoutError(f"`{name}` has no proposal {proposal_id}; see `lookout approvals`")
        if decided := _DECIDED.get(found[0].status):
            raise LookoutError(f"proposal {proposal_id} {decided}")
        yield found[0]
    finally:
        lock.release()


async def _call(tool: Tool, arguments: dict[str, Any]) -> str:
    if tool.schema is None:
        return str(await validate_call(tool.function)(**arguments))
    if not tool.skill:  # a skill's manifest is the one that they were checked against
        await asyncio.to_thread(check_arguments, tool.schema, arguments)
    return str(await tool.function(**arguments))


async def _open_servers(agent: Agent, proposal: Proposal, bench: Bench) -> None:
    down = (await agent.access.open(bench)).unreadable
    if down and all(tool.name not in proposal.tools for tool in agent.access.tools(bench)):
        raise _refusal(proposal, "; ".join(down.values()))


def _still_granted(workspace: Workspace, agent: Agent, proposal: Proposal, bench: Bench) -> Tool:
    shelf = Shelf.of(workspace, agent, bench)
    seen = [one for one in shelf.skills().values() if names_skill(proposal.preview, one.id)]
    tools = shelf.granted_with(seen)
    if not proposal.prepared:
        tools += shelf.skill_tools()
        tools = [one for one in tools if summary_of(one) == proposal.summary]
    granted = {tool.name: tool for tool in tools if tool.row == proposal.row}
    for tool in proposal.tools:
        if tool not in granted:
            raise _refusal(proposal, f"the `{proposal.row}` row no longer grants `{tool}`")
        if Trust(bench.root).rule_for(agent.name, granted[tool], bench.context.now) == "deny":
            raise _refusal(proposal, f"a rule in trust.json denies `{tool}`")
    last = granted[proposal.tools[-1]]
    if not proposal.prepared and as_write(last, proposal.plan).preview != proposal.preview:
        now = last.terms().replace("\n", ". ")
        raise _refusal(proposal, f"what it would run has changed since it was proposed. Now: {now}")
    return last


def _refusal(proposal: Proposal, reason: str) -> LookoutError:
    return LookoutError(
        f"proposal {proposal.id} was not applied: {reason.rstrip('.')}. "
        f"It still waits; `lookout approvals deny {proposal.id}` drops it"
    )


async def _mark(workspace: Workspace, name: str, proposal: Proposal, status: Status) -> None:
    def write() -> None:
        with store_of(workspace, name).writing() as transaction:
            proposals.set_status(transaction, proposal, status)

    await finish_in_thread(write)
