"""What needs a person's attention, in words."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal
from zoneinfo import ZoneInfo

from ...memory.outbox import Delivery
from .health import stuck_among

if TYPE_CHECKING:
    from .status import AgentStatus, GroupStatus


@dataclass(frozen=True)
class Trouble:
    severity: Literal["warning", "problem"]
    message: str


def agent_troubles(agent: "AgentStatus", zone: ZoneInfo) -> Iterator[Trouble]:
    if agent.problem:
        yield Trouble("problem", f"{agent.name}: {agent.problem}")
    if agent.last_run and agent.last_run.error:
        ending = "failed" if agent.last_run.status == "failed" else "was partial"
        yield Trouble("problem", f"{agent.name}: its last run {ending}: {agent.last_run.error}")
    for state in agent.failing:
        began = state.failing_since
        since = f" since {began.astimezone(zone):%Y-%m-%d %H:%M}" if began else ""
        yield Trouble("warning", f"{agent.name}: cannot read {state.label}{since}: {state.error}")
    if count := agent.proposals_waiting:
        wait = "proposal waits" if count == 1 else "proposals wait"
        yield Trouble("warning", f"{agent.name}: {count} {wait}; see `lookout approvals`")
    yield from _undelivered(agent.name, agent.undelivered)


def group_troubles(group: "GroupStatus") -> Iterator[Trouble]:
    if group.problem:
        yield Trouble("problem", f"group {group.name}: {group.problem}")
    yield from _undelivered(f"group {group.name}", group.undelivered)


def stranded_fix(name: str) -> str:
    return (
        f"Send them with `lookout deliveries retry {name} --to TARGET`, "
        f"or give them up with `lookout deliveries discard {name}`."
    )


def _undelivered(owner: str, rows: Sequence[Delivery]) -> Iterator[Trouble]:
    for one in stuck_among(rows):
        count = f"{owner}: {one.count:,} {'delivery' if one.count == 1 else 'deliveries'}"
        if one.is_waiting:
            reason = one.error or "not tried yet"
            yield Trouble("warning", f"{count} waiting for {one.target}: {reason}")
        else:
            fix = "Mend that, then run `lookout deliveries retry`."
            if one.is_dropped:
                fix = stranded_fix(owner.removeprefix("group "))
            yield Trouble("problem", f"{count} to {one.target} failed: {one.error}\n{fix}")
