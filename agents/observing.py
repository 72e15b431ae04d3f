"""Decides what one look at a source amounts to: its new state, its evidence and its noise."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import Any

from ..connectors.comparison.result import Change, Noise
from ..connectors.source import Message, Reading, Source
from ..connectors.web.keys import masked
from ..memory.evidence import Event, Evidence
from ..memory.runs import Check, Outcome
from ..memory.signal import Captured
from ..memory.snapshot import Snapshot
from ..memory.sources import SourceState
from .flapping import Flips, follow
from .kinds import kind_of

FAILURES_TO_REPORT = 3
_ALWAYS_TOLD = ("baseline", "unreadable", "recovered")  # even of a source that is only context
_FAILING_TIME_TO_REPORT = timedelta(days=1)
_LONGEST_DAY = timedelta(hours=26)  # with a change of daylight saving time, and a late start


@dataclass(frozen=True)
class Observation:
    check: Check
    state: SourceState
    evidence: Sequence[Evidence] = ()
    noise: Sequence[Noise] = ()
    snapshot: Snapshot | None = None
    captured: Captured | None = None
    withheld: Sequence[Message] = ()  # with their text, for this run alone


@dataclass(frozen=True)
class Look:
    """One source, about to be judged in one run."""

    source: Source
    state: SourceState
    run: str
    now: datetime

    def succeeded(self, reading: Reading) -> Observation:
        evidence = [self._evidence("recovered")] if self.state.failure_reported else []
        noise = list(reading.noise)
        flips = Flips()
        edits = [change for change in reading.changes if not isinstance(change, Message)]
        if reading.outcome == "baseline":
            evidence.append(self._evidence("baseline", after=reading.excerpt))
        elif self.source.strict:
            evidence += [self._about(change, "change") for change in edits]
        else:
            flips, finding, changes = follow(Flips.from_json(self.state.flips), edits, self.now)
            if finding == "held":
                noise += [Noise(change, "flapping") for change in changes]
                evidence += [self._about(change, "held") for change in changes]
            elif finding == "change":
                released = changes[: len(changes) - len(edits)]
                evidence += [self._about(change, "released") for change in released]
                evidence += [self._about(change, "change") for change in edits]
            elif finding != "quiet":
                evidence += [self._about(change, finding) for change in changes]
                evidence += [] if changes else [self._evidence(finding)]
        evidence += [self._told(one) for one in reading.changes if isinstance(one, Message)]
        sha256 = reading.snapshot.sha256 if reading.snapshot else self.state.sha256
        state = replace(
            first_state(self.source),
            cursor=reading.cursor,
            sha256=sha256,
            last_read=self.now,
            flips=flips.as_json(),
        )
        check = self._check(
            reading.outcome, reading.unfinished, sha256, len(reading.changes), len(noise)
        )
        withheld = [one for one in reading.changes if isinstance(one, Message) and one.withheld]
        return Observation(
            check, state, evidence, noise, reading.snapshot, reading.captured, withheld
        )

    def failed(self, error: str, next_run: datetime | None) -> Observation:
        since = self.state.failing_since or self.now
        failures = self.state.failures + 1
        is_due = (
            self.state.last_read is None
            or failures >= FAILURES_TO_REPORT
            or self.now - since >= _FAILING_TIME_TO_REPORT
            # A weekly agent would otherwise keep the failure to itself for a week.
            or (next_run is not None and next_run - since > _LONGEST_DAY)
        )
        is_news = is_due and not self.state.failure_reported
        state = replace(
            self.state,
            label=self.source.label,
            error=error,
            failures=failures,
            failing_since=since,
            failure_reported=self.state.failure_reported or is_due,
        )
        evidence = [self._evidence("unreadable", after=error)] if is_news else []
        return Observation(self._check("unreadable", error, None, 0, 0), state, evidence)

    def _told(self, message: Message) -> Evidence:
        told = replace(
            self._about(message, message.action),
            permalink=message.permalink,
            fingerprint=message.fingerprint,
        )
        return replace(told, section="", before="", after="") if message.withheld else told

    def _about(self, change: Change, event: Event) -> Evidence:
        return self._evidence(
            event,
            kind=kind_of(change),
            section=change.section,
            before=change.before,
            after=change.after,
        )

    def _evidence(self, event: Event, **details: Any) -> Evidence:
        return Evidence(
            run=self.run,
            seen=self.now,
            source=self.source.id,
            label=self.source.label,
            link=self.source.link,
            strict=self.source.strict,
            triggers=self.source.scope.trigger or event in _ALWAYS_TOLD,
            settled=event == "held",
            event=event,
            **details,
        )

    def _check(
        self, outcome: Outcome, error: str | None, sha256: str | None, changes: int, noise: int
    ) -> Check:
        source = self.source
        where = (source.id, masked(source.address), source.label, source.link)
        return Check(self.run, self.now, *where, outcome, error, sha256, changes, noise)


def first_state(source: Source) -> SourceState:
    return SourceState(source.id, masked(source.address), source.label, source.link)
