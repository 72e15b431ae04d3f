"""Proposals and trust rules, across a workspace's agents."""

import asyncio
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from ...agents.approvals import applying
from ...agents.approvals.trust import Entry, Trust
from ...agents.history import store_of
from ...agents.workspace import Workspace
from ...core.errors import LookoutError, StoreError, UsageError
from ...memory import proposals
from ...memory.proposals import Proposal
from .records import known_store
from .standing import Standing
from .unreadable import noted_in

_SHORTEST_ID = 4


@dataclass(frozen=True)
class Held:
    agent: str
    proposal: Proposal

    def as_json(self) -> dict[str, Any]:
        shown = ("id", "run", "created", "status", "row", "tools", "summary", "preview")
        return {"agent": self.agent} | {name: getattr(self.proposal, name) for name in shown}


def waiting(workspace: Workspace, name: str | None) -> tuple[list[Held], list[str]]:
    """Also gives the errors of stores that cannot be read, which hide no other agent's."""
    if name is not None and not workspace.knows(name):
        raise workspace.unknown_agent(name)
    found: list[Held] = []
    problems: list[str] = []
    for agent in [name] if name else workspace.known_agents():
        with noted_in(problems), store_of(workspace, agent).reading() as transaction:
            found += [Held(agent, one) for one in proposals.waiting(transaction)]
    return found, problems


def some_waiting(
    workspace: Workspace, agents: Iterable[Standing], skip: int, count: int
) -> list[Held]:
    """One page. Only an agent with more than the board holds has its store opened."""
    found: list[Held] = []
    for agent in agents:
        stored = agent.stored
        end = min(skip + count - len(found), stored.proposals)
        page = stored.first_proposals[skip:end]
        if len(page) < end - skip:
            with store_of(workspace, agent.name).reading() as transaction:
                page = proposals.listed(transaction, end - skip, skip)
        found += [Held(agent.name, one) for one in page]
        skip = max(skip - stored.proposals, 0)
    return found


def held_by(workspace: Workspace, name: str, proposal_id: str) -> Held:
    with known_store(workspace, name).reading() as transaction:
        for one in proposals.starting_with(transaction, proposal_id):
            if one.id == proposal_id:
                return Held(name, one)
    raise UsageError(f"`{name}` has no proposal `{proposal_id}`")


def approve(workspace: Workspace, held: Held, now: datetime, *, always: bool = False) -> str:
    """Gives what the tool said. With `always`, a rule is written once the change is made."""
    one = held.proposal
    if always and not one.grant_name:
        raise UsageError("a change like this asks every time, so it can only be allowed once")
    outcome = asyncio.run(applying.approve(workspace, held.agent, one.id, now))
    if always:
        try:
            Trust(workspace.root).remember(held.agent, one.grant_name, Entry("allow"))
        except (LookoutError, OSError) as error:
            raise LookoutError(f"the change was made, but no rule was saved: {error}") from None
    return outcome


def deny(workspace: Workspace, held: Held) -> None:
    asyncio.run(applying.deny(workspace, held.agent, held.proposal.id))


def find(workspace: Workspace, written: str) -> Held:
    prefix = written.strip().lower()
    if len(prefix) < _SHORTEST_ID:
        raise UsageError(f"give at least {_SHORTEST_ID} characters of the proposal's id")
    found: list[Held] = []
    problem: StoreError | None = None
    for agent in workspace.agents_with_data():
        try:
            with store_of(workspace, agent).reading() as transaction:
                found += [Held(agent, one) for one in proposals.starting_with(transaction, prefix)]
        except StoreError as error:
            problem = error
    if not found:
        raise problem or UsageError(f"there is no proposal `{written}`; see `lookout approvals`")
    if len(found) > 1:
        raise UsageError(f"several proposals begin with `{written}`; give the whole id")
    return found[0]


def rules(workspace: Workspace, name: str | None, now: datetime) -> list[dict[str, Any]]:
    written = Trust(workspace.root).rules()
    if name is not None and name.lower() not in written and not workspace.has_agent(name):
        raise workspace.unknown_agent(name)
    return [
        {"agent": agent, "tool": tool, "rule": entry.rule, "until": entry.until}
        for agent, held in sorted(written.items())
        for tool, entry in sorted(held.items())
        if entry.holds_at(now) and (name is None or agent == name.lower())
    ]


def revoke(workspace: Workspace, name: str, tool: str, seen: str | None = None) -> str:
    """Gives the rule that went. With `seen`, it goes only if it is still that rule."""
    if entry := Trust(workspace.root).revoke(name, tool, seen):
        return entry.rule
    raise UsageError(f"`{name}` has no rule for `{tool}`; see `lookout approvals rules`")
