"""What a replay found, as the command line and the console show it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Any, Literal

from ...memory.document import Document
from ...memory.evidence import Evidence
from ..markdown import to_markdown

Verdict = Literal["same", "different", "dropped", "new"]


@dataclass(frozen=True)
class Side:
    """What one run reported, or would have."""

    document: Document | None = None  # None: no report
    written_by: Literal["digest", "model"] | None = None
    reported: Sequence[Evidence] = ()
    unimportant: Sequence[Evidence] = ()  # as the model judged
    report: str | None = None  # its id, if it is stored

    def as_json(self) -> dict[str, Any]:
        return {
            "report": self.report,
            "title": self.document and self.document.title,
            "markdown": self.document and to_markdown(self.document),
            "written_by": self.written_by,
            "changes": [_as_json(one) for one in self.reported],
            "unimportant": [_as_json(one) for one in self.unimportant],
        }


@dataclass(frozen=True)
class ReplayedRun:
    run: str
    started: datetime
    was: Side
    would: Side
    model_error: str | None = None  # why `would` is the digest, though the model was asked for

    @cached_property
    def dropped(self) -> list[Evidence]:
        return _only_in(self.was.reported, self.would.reported)

    @cached_property
    def added(self) -> list[Evidence]:
        return _only_in(self.would.reported, self.was.reported)

    @property
    def verdict(self) -> Verdict:
        if self.was.document and not self.would.document:
            return "dropped"
        if self.would.document and not self.was.document:
            return "new"
        return "different" if self.dropped or self.added else "same"

    def as_json(self) -> dict[str, Any]:
        return {
            "run": self.run,
            "started": self.started.isoformat(),
            "verdict": self.verdict,
            "was": self.was.as_json(),
            "would": self.would.as_json(),
            "dropped": [_as_json(one) for one in self.dropped],
            "added": [_as_json(one) for one in self.added],
            "model_error": self.model_error,
        }


@dataclass(frozen=True)
class Tally:
    reports: int
    changes: int

    @classmethod
    def of(cls, sides: Sequence[Side]) -> "Tally":
        news = sum(one.is_change or one.is_message for side in sides for one in side.reported)
        return cls(sum(side.document is not None for side in sides), news)


@dataclass(frozen=True)
class ReplayedSource:
    id: str
    label: str
    is_replayed: bool
    note: str = ""  # why it is not, or what was missing


@dataclass(frozen=True)
class Replay:
    agent: str
    since: datetime
    sources: Sequence[ReplayedSource]
    checked: int  # the runs since then, quiet ones too
    runs: Sequence[ReplayedRun]  # those with something to tell on either side, oldest first
    tokens: int = 0
    pruned: str = ""  # why it starts later than was asked

    @property
    def was(self) -> Tally:
        return Tally.of([run.was for run in self.runs])

    @property
    def would(self) -> Tally:
        return Tally.of([run.would for run in self.runs])

    def as_json(self) -> dict[str, Any]:
        return {
            "agent": self.agent,
            "since": self.since.isoformat(),
            "pruned": self.pruned,
            "checked": self.checked,
            "was": vars(self.was),
            "would": vars(self.would),
            "tokens": self.tokens,
            "sources": [vars(source) for source in self.sources],
            "runs": [run.as_json() for run in self.runs],
        }


def identity(one: Evidence) -> tuple[str, ...]:
    """The same on both sides, though a label or the wording of a notice may have changed."""
    if one.is_message:
        return one.source, one.event, one.permalink
    if one.is_change:
        return one.source, one.section, one.before, one.after
    return one.source, one.event


def _only_in(these: Sequence[Evidence], others: Sequence[Evidence]) -> list[Evidence]:
    unpaired = Counter(map(identity, others))
    alone: list[Evidence] = []
    for one in these:
        unpaired[identity(one)] -= 1
        if unpaired[identity(one)] < 0:
            alone.append(one)
    return alone


def _as_json(one: Evidence) -> dict[str, str]:
    told = ("label", "event", "kind", "section", "before", "after")
    return {"link": one.permalink or one.link, **{name: getattr(one, name) for name in told}}
