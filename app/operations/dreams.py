"""Start a dream, read the archive, and give feedback."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Any

from ...agents.dreams.locks import is_dreaming
from ...agents.workspace import Workspace
from ...core import limits
from ...core.errors import ServiceError, UsageError
from ...memory import dreams, feedback
from ...memory.dreams import Decision, DreamRecord, Kind
from ...memory.feedback import Feedback, Rating
from .records import find_report, known_store, only
from .running import OnEvent, any_service, follow
from .unreadable import noted_in


@dataclass(frozen=True)
class Archive:
    dreams: list[DreamRecord]
    open_flags: int  # in all of the agent's dreams
    is_dreaming: bool


def dream_now(workspace: Workspace, name: str, *, preview: bool, on_event: OnEvent) -> DreamRecord:
    workspace.agent(name)  # refuses a wrong definition before a server starts
    dreamt: list[DreamRecord] = []

    def keep_record(event: dict[str, Any]) -> None:
        if event["event"] == "dreamt":
            dreamt.append(dreams.RECORD.validate_python(event["dream"]))
        on_event(event)

    with any_service(workspace, on_event) as service:
        request = {"agent": name, "preview": preview}
        _, message = follow(service, "/api/dreams", request, keep_record, None)
    if not dreamt:
        raise ServiceError(f"the dream did not finish: {message}")
    return dreamt[0]


def recent_dreams(
    workspace: Workspace,
    name: str | None,
    count: int,
    *,
    flagged: bool = False,
    problems: list[str] | None = None,
) -> list[tuple[str, DreamRecord]]:
    """Newest first, of one agent or of all."""
    found: list[tuple[str, DreamRecord]] = []
    for agent in [name] if name else workspace.agents_with_data():
        with noted_in(problems), known_store(workspace, agent).reading() as transaction:
            latest = dreams.latest(transaction, count, kind="flagged" if flagged else "all")
            found += [(agent, _as_it_stands(workspace, agent, one)) for one in latest]
    return sorted(found, key=lambda one: one[1].started, reverse=True)[:count]


def find_dream(workspace: Workspace, name: str, dream_id: str) -> DreamRecord:
    with known_store(workspace, name).reading() as transaction:
        found = dreams.starting_with(transaction, dream_id)
        dream = only(found, name, "dream", dream_id, f"lookout dreams {name}")
        return _as_it_stands(workspace, name, dream)


def archive_of(workspace: Workspace, name: str, kind: Kind, count: int, skip: int) -> Archive:
    with known_store(workspace, name).reading() as transaction:
        found = dreams.latest(transaction, count, kind=kind, skip=skip)
        return Archive(
            [_as_it_stands(workspace, name, one) for one in found],
            dreams.open_flags(transaction),
            any(
                _as_it_stands(workspace, name, one).status == "running"
                for one in dreams.latest(transaction, 1)
            ),
        )


def find_flag(workspace: Workspace, name: str, dream_id: str, key: str) -> Decision:
    for one in find_dream(workspace, name, dream_id).decisions:
        if one.outcome == "flag" and one.key == key:
            return one
    raise UsageError("that dream has no such flag")


def dismiss_flags(
    workspace: Workspace, name: str, dream_id: str, keys: Collection[str] | None = None
) -> int:
    """Those named, or all of the dream's. Gives how many were open. Its record keeps them."""
    with known_store(workspace, name).writing() as transaction:
        found = dreams.starting_with(transaction, dream_id)
        dream = only(found, name, "dream", dream_id, f"lookout dreams {name}")
        wanted = [one.key for one in dream.open_flags if keys is None or one.key in keys]
        dreams.dismiss(transaction, dream, wanted)
    return len(wanted)


def give_feedback(
    workspace: Workspace, name: str, report: str | None, rating: Rating | None, text: str
) -> Feedback:
    """On the latest report, if none is named."""
    if not (rating or text.strip()):
        raise UsageError(
            "the feedback is empty; say it in quotes, or give --useful or --not-useful"
        )
    if len(text) > limits.FEEDBACK_CHARACTERS:
        raise UsageError(
            f"feedback holds at most {limits.FEEDBACK_CHARACTERS:,} characters; "
            "put standing notes in the agent's DreamMemory.md"
        )
    about = find_report(workspace, name, report, full=False).id
    given = Feedback(given=datetime.now(UTC), report=about, rating=rating, text=text.strip())
    with known_store(workspace, name).writing() as transaction:
        return feedback.add(transaction, given)


def recent_feedback(workspace: Workspace, name: str, count: int) -> list[Feedback]:
    with known_store(workspace, name).reading() as transaction:
        return feedback.latest(transaction, count)


def _as_it_stands(workspace: Workspace, name: str, dream: DreamRecord) -> DreamRecord:
    """Call within the transaction that read it, so that it cannot end in between."""
    if dream.status == "running" and not is_dreaming(workspace, name):
        return replace(dream, status="interrupted", error=dreams.KILLED)
    return dream
