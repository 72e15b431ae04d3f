"""Puts a stored reading through a run's own steps: `match`, flapping, kinds and failures."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

from ...connectors.source import Context, Known, Reading, Source
from ...memory.sources import SourceState
from ...memory.store import AgentStore
from ..definition import Agent
from ..observing import Observation
from ..reading import observe_sources

Reread = Callable[[], Awaitable[Reading]]

# It reads as empty. The real store would say of every message that it was told already.
_NO_STORE = AgentStore(Path("/dev/null"))


class _StandIn:
    """A source in all but what it reads."""

    def __init__(self, source: Source, reread: Reread) -> None:
        self.scope, self.id, self.address = source.scope, source.id, source.address
        self.label, self.link, self.strict = source.label, source.link, source.strict
        self._reread = reread

    async def read(self, known: Known, context: Context) -> Reading:
        return await self._reread()


@dataclass(frozen=True, kw_only=True)
class _Watching(Agent):
    source: Source

    def sources(self) -> list[Source]:
        return [self.source]


async def observe_again(
    agent: Agent,
    source: Source,
    state: SourceState,
    reread: Reread,
    context: Context,
    run: str,
    now: datetime,
) -> Observation:
    watching = _Watching(**vars(agent), source=_StandIn(source, reread))
    context = replace(context, now=now)
    [seen] = await observe_sources(watching, _NO_STORE, {source.id: state}, context, run)
    return seen
