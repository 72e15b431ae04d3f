"""The contract between a run and each kind of source."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any, Literal, Protocol, runtime_checkable

from ..core.errors import UnreadableError, UsageError
from ..core.secrets import Secrets
from ..memory.signal import Captured
from ..memory.snapshot import Snapshot
from .comparison.result import Change, Noise
from .connections import Connections
from .scope import Scope
from .shared import Shared


def no_fingerprint(_: str) -> str:
    raise UsageError("this source can be read only within a workspace")


@dataclass(frozen=True)
class Context:
    """What a source may use while it is read."""

    secrets: Secrets
    shared: Shared
    now: datetime
    connections: Connections = field(default_factory=Connections)
    # A keyed hash of text that must not be stored. The key is the workspace's own.
    fingerprint: Callable[[str], str] = no_fingerprint
    root: Path = field(default_factory=Path)  # the workspace
    masked: Sequence[str] = ()  # the names in the agent's `secrets`


@dataclass(frozen=True)
class Known:
    """What earlier runs left of one source. The defaults describe one that was never read."""

    cursor: Mapping[str, Any] = field(default_factory=dict[str, Any])
    latest_sha256: str | None = None
    # Blocks on disk. Gives the latest snapshot last, after up to three earlier ones.
    load_snapshots: Callable[[], Sequence[Snapshot]] = tuple
    # Blocks on disk. Gives the text of those of these signals that are kept, by key.
    load_signals: Callable[[Sequence[str]], Mapping[str, str]] = lambda _: {}


@dataclass(frozen=True, slots=True)
class Message(Change):
    """A change in a conversation. `section` is its author; `before` its old text, if known."""

    action: Literal["posted", "replied", "edited", "deleted"]
    permalink: str
    fingerprint: str
    withheld: bool  # its author and text serve this run, in memory, and are never stored


@dataclass(frozen=True)
class Reading:
    outcome: Literal["baseline", "unchanged", "changed"]
    cursor: Mapping[str, Any] = field(default_factory=dict[str, Any])  # JSON, for the next read
    snapshot: Snapshot | None = None  # None when the bytes are the ones already known
    changes: Sequence[Change] = ()
    noise: Sequence[Noise] = ()
    excerpt: str = ""  # how a baseline begins
    captured: Captured | None = None  # signals, committed together with the cursor
    # Why the read stopped early. What it has is kept, and its cursor resumes from there.
    unfinished: str | None = None


class PutOffError(UnreadableError):
    """What was read is not to be believed yet. Only the cursor is kept, to say since when."""

    def __init__(self, message: str, cursor: Mapping[str, Any]) -> None:
        super().__init__(message)
        self.cursor = cursor


class Source(Protocol):
    @property
    def scope(self) -> Scope: ...

    @property
    def id(self) -> str:
        """Kind, canonical address and key. Stable across labels, order and options."""
        ...

    @property
    def address(self) -> str:
        """What a person would call it in a definition: a URL, a channel."""
        ...

    @property
    def label(self) -> str: ...

    @property
    def link(self) -> str:
        """An http(s) URL for reports, free of credentials."""
        ...

    @property
    def strict(self) -> bool:
        """Whether every change of text must be reported."""
        ...

    async def read(self, known: Known, context: Context) -> Reading:
        """Raises `UnreadableError` or `MissingSecretError`; then what is known stays as it was."""
        ...


@runtime_checkable
class SnapshotSource(Source, Protocol):
    """A source that keeps what it read, so that it can be compared again."""

    async def compare(
        self, new: Snapshot, earlier: Sequence[Snapshot], context: Context
    ) -> Reading:
        """By today's options, fetching nothing. With nothing earlier, it is a baseline."""
        ...
