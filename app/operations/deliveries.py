"""List, retry and test deliveries: through the service if it is up, or else in this process."""

import asyncio
from collections.abc import Sequence
from typing import Any, Literal

from ...agents.holding import refuse_other_queue
from ...agents.loading.problems import suggest
from ...agents.outboxes import outbox_of, owners_with
from ...agents.queues import DEFAULT_QUEUE, refuse_if_joined
from ...agents.results import delivery_as_json
from ...agents.routing import Owner, targets_of
from ...agents.workspace import Workspace
from ...connectors.shared import Shared
from ...core.errors import LookoutError, UsageError
from ...memory import outbox
from ...memory.outbox import Delivery
from ..service.client import service_info, stream
from .unreadable import noted_in

Listed = dict[str, Any]


def owners_named(workspace: Workspace, name: str | None) -> list[Owner]:
    """The agent and the group of this name; without one, all that have data."""
    with_data = list(owners_with(workspace, "store.duckdb"))
    if name is None:
        return with_data
    defined = [Owner("agent", agent) for agent in workspace.agent_names()]
    defined += [Owner("group", group) for group in workspace.settings().groups]
    known = sorted({*defined, *with_data})
    if found := [owner for owner in known if owner.name == name]:
        return found
    fix = suggest(name, [owner.name for owner in known]) if known else "see `lookout new`"
    raise UsageError(f"there is no agent or group `{name}`; {fix}")


def listing(
    workspace: Workspace, owners: Sequence[Owner], sent: int, problems: list[str] | None = None
) -> list[Listed]:
    """Every unsent row and the latest `sent` others, newest first."""
    rows = _rows(workspace, owners, sent, problems)
    done = [pair for pair in rows if pair[1].status == "sent"]
    hidden = {row.id for _, row in done[sent:]}
    return [as_listed(owner, row) for owner, row in rows if row.id not in hidden]


def retry(workspace: Workspace, owners: Sequence[Owner]) -> tuple[list[Listed], list[str]]:
    """Gives the rows that were unsent, as they now stand, and what kept any from being tried."""
    problems: list[str] = []
    unsent = _rows(workspace, owners, 0, problems)
    ready: list[Owner] = []
    for owner in sorted({owner for owner, _ in unsent}):
        try:
            targets_of(workspace, owner)
            ready.append(owner)
        except LookoutError as error:
            problems.append(f"{owner}: {error}")
    _carry_out(workspace, ready, "retry")
    after: list[Listed] = []
    for owner, row in unsent:
        with outbox_of(workspace, owner).reading() as transaction:
            siblings = outbox.of_report(transaction, row.report)
        after += [as_listed(owner, one) for one in siblings if one.id == row.id]
    return after, problems


def send_tests(workspace: Workspace, owners: Sequence[Owner]) -> list[Listed]:
    if not (ready := [owner for owner in owners if targets_of(workspace, owner)]):
        raise UsageError(f"`{owners[0].name}` has no target; add one under `deliver`")
    return _carry_out(workspace, ready, "test")


def as_listed(owner: Owner, row: Delivery) -> Listed:
    return {"agent": None, "group": None, **owner.as_parameters(), **delivery_as_json(row)}


def _rows(
    workspace: Workspace, owners: Sequence[Owner], sent: int, problems: list[str] | None
) -> list[tuple[Owner, Delivery]]:
    rows: list[tuple[Owner, Delivery]] = []
    for owner in owners:
        with noted_in(problems), outbox_of(workspace, owner).reading() as transaction:
            found = outbox.unsent(transaction) + outbox.last_sent(transaction, sent)
            rows += [(owner, row) for row in found]
    return sorted(rows, key=lambda pair: (pair[1].created, pair[1].position), reverse=True)


def _carry_out(
    workspace: Workspace, owners: Sequence[Owner], action: Literal["retry", "test"]
) -> list[Listed]:
    if not owners:
        return []
    # The service may have secrets in its environment that this process lacks.
    if service := service_info(workspace):
        body = {"owners": [vars(owner) for owner in owners]}
        return list(stream(service, f"/api/deliveries/{action}", body))

    if action == "retry":  # an old copy's outbox would be sent twice
        refuse_if_joined(workspace)
        for owner in owners:
            refuse_other_queue(workspace, owner, DEFAULT_QUEUE)

    async def here() -> list[Listed]:
        from ...flows.draining import Drain

        async with Shared() as shared:
            drains = [Drain(workspace, owner, shared) for owner in owners]
            tried = await asyncio.gather(
                *(drain.retry() if action == "retry" else drain.test() for drain in drains)
            )
        return [
            as_listed(who, row) for who, rows in zip(owners, tried, strict=True) for row in rows
        ]

    return asyncio.run(here())
