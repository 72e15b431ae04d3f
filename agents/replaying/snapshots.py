"""Takes one source through its past checks, with its snapshots in the place of the network."""

import asyncio
from collections import defaultdict, deque
from dataclasses import dataclass, field
from datetime import datetime
from functools import partial

from ...connectors.isolation import TooSlowError
from ...connectors.source import Context, Reading, SnapshotSource
from ...core import limits
from ...core.errors import StoreError, UnreadableError
from ...memory.archive import Archive
from ...memory.evidence import Evidence
from ...memory.recorded import PastCheck
from ...memory.snapshot import Snapshot
from ...memory.sources import SourceState
from ..definition import Agent
from ..observing import first_state
from ..reports.account import counted
from .record import Trail
from .standing_in import observe_again


@dataclass
class Retold:
    """What one source would have given."""

    evidence: list[Evidence] = field(default_factory=list[Evidence])
    failing: dict[str, SourceState] = field(default_factory=dict[str, SourceState])  # by run
    note: str = ""


async def retell_snapshots(
    agent: Agent,
    source: SnapshotSource,
    trail: Trail,
    archive: Archive,
    context: Context,
    since: datetime,
) -> Retold:
    rereader = _Rereader(source, trail, archive, context, since)
    retold, state = Retold(), first_state(source)
    for check in trail.checks:
        is_new = rereader.move_to(check)
        if not (is_new or state.flips or state.failures):
            continue  # most checks: nothing to compare, and nothing that a quiet one would end
        seen = await observe_again(
            agent, source, state, partial(rereader.read, check), context, check.run, check.checked
        )
        state = seen.state
        retold.evidence += seen.evidence
        if state.failures:
            retold.failing[check.run] = state
    retold.note = rereader.note
    return retold


class _Rereader:
    def __init__(
        self,
        source: SnapshotSource,
        trail: Trail,
        archive: Archive,
        context: Context,
        since: datetime,
    ) -> None:
        self._source, self._archive, self._context, self._since = source, archive, context, since
        self._has_patterns = bool(getattr(source.scope, "ignore", ()))
        self._versions = {(one.run, one.taken): one for one in trail.versions}
        self._churn_by_run: dict[str, list[tuple[str, str]]] = defaultdict(list)
        for noise in () if source.strict else trail.churn:
            self._churn_by_run[noise.run].append((noise.section, noise.after))
        self._churn: set[tuple[str, str]] = set()  # since the last snapshot that is kept
        self._earlier: deque[Snapshot] = deque(maxlen=limits.SNAPSHOTS_COMPARED)
        self._error: UnreadableError | None = None  # it stands until other bytes come
        self._sha256: str | None = None
        self._discarded = self._damaged = 0

    @property
    def note(self) -> str:
        notes = [
            f"{counted(self._discarded, 'capture')} with nothing but noise, no longer stored"
            * bool(self._discarded),
            f"{counted(self._damaged, 'snapshot')} damaged or missing" * bool(self._damaged),
        ]
        told = " and ".join(filter(None, notes))
        return told and f"skipped {told}; a change there shows at the next snapshot"

    def move_to(self, check: PastCheck) -> bool:
        """Whether this check has anything to read."""
        self._churn.update(self._churn_by_run.get(check.run, ()))
        if check.outcome == "unreadable":
            return True
        is_kept = (check.run, check.checked) in self._versions
        if not is_kept and check.sha256 != self._sha256 and check.checked >= self._since:
            self._discarded += 1
        self._sha256 = check.sha256
        return is_kept

    async def read(self, check: PastCheck) -> Reading:
        if check.outcome == "unreadable":
            raise UnreadableError(check.error)
        if snapshot := await self._load(check):
            if check.outcome == "baseline":  # as after a change of language
                self._earlier.clear()
            try:
                return await self._compare(snapshot)
            except UnreadableError as error:
                self._error = error
        if self._error:
            raise self._error.with_traceback(None)
        return Reading("unchanged")

    async def _load(self, check: PastCheck) -> Snapshot | None:
        version = self._versions.get((check.run, check.checked))
        # A pattern that ran out of time once would do so for every snapshot.
        if not version or (isinstance(self._error, TooSlowError) and self._has_patterns):
            return None
        try:
            return await asyncio.to_thread(self._archive.load, version)
        except StoreError:
            self._damaged += 1
            return None

    async def _compare(self, snapshot: Snapshot) -> Reading:
        try:
            found = await self._source.compare(snapshot, list(self._earlier), self._context)
        except TooSlowError as error:
            hint = "; in `ignore`, avoid a repeat inside a repeat, such as (a+)+"
            raise TooSlowError(f"{error}{hint * self._has_patterns}") from None
        self._earlier.append(snapshot)
        churn, self._churn, self._error = self._churn, set(), None
        if found.outcome == "baseline":
            return Reading("baseline", excerpt=found.excerpt)
        # The captures that showed a text to churn are mostly gone, so that verdict stands.
        changes = [one for one in found.changes if (one.section, one.after) not in churn]
        return Reading("changed" if changes else "unchanged", changes=changes)
