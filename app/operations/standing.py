"""What one agent looks like: its definition and the latest of its store, each read in one go."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

from filelock import Timeout

from ...agents.definition import Agent
from ...agents.history import store_of
from ...agents.model.choice import chosen_model
from ...agents.routing import agent_targets, destinations_of
from ...agents.settings import Settings
from ...agents.workspace import Workspace
from ...connectors.targets import Target
from ...core import limits
from ...core.errors import LookoutError, StoreError
from ...memory import brains, dreams, due, outbox, proposals, runs, sources
from ...memory.database import Database
from ...memory.dreams import KILLED, DreamRecord
from ...memory.outbox import Delivery
from ...memory.proposals import Proposal
from ...memory.report_listing import Listed, listed
from ...memory.runs import RunRecord
from ...memory.sources import SourceState

State = Literal["scheduled", "manual", "paused", "broken", "deleted"]
RECENT_RUNS = 20


@dataclass(frozen=True)
class Defined:
    """With no `agent`, `problem` says why."""

    agent: Agent | None = None
    problem: str | None = None
    is_deleted: bool = False
    sources: Sequence[str] = ()
    destinations: Mapping[str, str] = field(default_factory=dict[str, str])  # names, by key
    targets: Sequence[Target] = ()
    model: str | None = None  # its name, whether the agent or the workspace chose it


@dataclass(frozen=True)
class Stored:
    """Empty for a store that does not exist yet, or that has a `problem`."""

    problem: str | None = None
    runs: Sequence[RunRecord] = ()  # newest first; a question is not among them
    sources: Mapping[str, SourceState] = field(default_factory=dict[str, SourceState])
    unsent: Sequence[Delivery] = ()
    proposals: int = 0  # that wait
    first_proposals: Sequence[Proposal] = ()  # a page of them, as they are listed
    reports: int = 0
    listed: Sequence[Listed] = ()  # its latest reports, for the inbox
    memories: int = 0  # that are not deleted
    signals: int = 0
    dreams: int = 0
    flags: int = 0  # of dreams, still open
    latest_dream: DreamRecord | None = None


@dataclass(frozen=True)
class Standing:
    name: str
    defined: Defined
    stored: Stored
    refusal: str | None = None  # this folder does not hold its history
    other_queue: str | None = None  # its own, where this folder serves another

    @property
    def agent(self) -> Agent | None:
        return self.defined.agent

    @property
    def problem(self) -> str | None:
        return self.stored.problem or self.defined.problem or self.refusal

    @property
    def state(self) -> State:
        if self.stored.problem or not self.agent:
            return "deleted" if self.defined.is_deleted and not self.stored.problem else "broken"
        if self.refusal:
            return "broken"
        return "paused" if self.agent.paused else "scheduled" if self.agent.schedule else "manual"

    @property
    def last_run(self) -> RunRecord | None:
        return next(iter(self.stored.runs), None)

    @property
    def last_ended(self) -> RunRecord | None:
        return next((run for run in self.stored.runs if run.status != "running"), None)

    @cached_property
    def failing(self) -> list[SourceState]:
        states = self.stored.sources.values()
        return [state for state in states if state.error and state.id in self.defined.sources]

    @cached_property
    def undelivered(self) -> list[Delivery]:
        """With no definition to go by, that is the trouble to tell of."""
        return as_addressed(self.stored.unsent, self.defined.destinations) if self.agent else []


def names_of(targets: Iterable[Target]) -> dict[str, str]:
    """Each destination's name, by its key."""
    return {key: one.name for key, one in destinations_of(targets).items()}


def as_addressed(rows: Sequence[Delivery], destinations: Collection[str]) -> list[Delivery]:
    return [row if row.destination in destinations else row.dropped() for row in rows]


def read_defined(workspace: Workspace, name: str, settings: Callable[[], Settings]) -> Defined:
    try:
        agent = workspace.agent(name)
        targets = agent_targets(workspace, agent, settings())
    except (LookoutError, OSError) as error:
        return Defined(problem=str(error))
    model = chosen_model(agent.model, settings().model)
    return Defined(
        agent,
        sources=[source.id for source in agent.sources()],
        destinations=names_of(targets),
        targets=targets,
        model=model and model.name,
    )


def deleted(name: str) -> Defined:
    problem = (
        f"its definition is gone but its data is kept; put agents/{name}/ back to carry on,"
        f" or set the data aside with `lookout remove {name}`"
    )
    return Defined(problem=problem, is_deleted=True)


def read_agent_store(workspace: Workspace, name: str) -> Stored:
    """A run that was killed reads as running until the next begins, but its lock is free."""
    store = store_of(workspace, name)
    stored = read_stored(store)
    if any(run.status == "running" for run in stored.runs):
        with suppress(Timeout), workspace.run_lock(name).acquire(blocking=False):
            stored = read_stored(store)  # it may have ended meanwhile
            return replace(stored, runs=[_as_ended(run) for run in stored.runs])
    return stored


def _as_ended(run: RunRecord) -> RunRecord:
    return replace(run, status="failed", error=KILLED) if run.status == "running" else run


def read_stored(store: Database) -> Stored:
    if not store.path.exists():
        return Stored()
    try:
        with store.reading() as transaction:
            [counts] = transaction.rows(
                "SELECT (SELECT count(*) FROM reports) AS reports,"
                f" (SELECT count(*) FROM memories WHERE {brains.LIVE}) AS memories,"
                " (SELECT count(*) FROM signals) AS signals,"
                " (SELECT coalesce(sum(flags), 0) FROM dreams) AS flags,"
                " (SELECT count(*) FROM dreams) AS dreams"
            )
            waiting = proposals.count_waiting(transaction)
            first = proposals.listed(transaction, limits.PROPOSALS_PAGE) if waiting else ()
            return Stored(
                runs=runs.last_looks(transaction, RECENT_RUNS),
                sources=sources.load(transaction),
                unsent=outbox.unsent(transaction) if due.has_unsent(store) else (),
                proposals=waiting,
                first_proposals=first,
                latest_dream=dreams.latest(transaction, 1)[0] if counts["dreams"] else None,
                listed=listed(transaction, limits.INBOX_HELD) if counts["reports"] else (),
                **counts,
            )
    except (StoreError, OSError) as error:
        return Stored(problem=str(error))
