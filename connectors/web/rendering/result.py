"""What drawing a page yields. Light, so that a run needs no Playwright to speak of it."""

from dataclasses import dataclass

from ....memory.snapshot import Snapshot

EMPTY_SHELL = "the page has no content until scripts run in a browser; give it `render: browser`"
STILL_EMPTY = (
    "the page has no content even after its scripts have run; if it is slow, give it `wait_for`"
)


@dataclass(frozen=True, order=True)
class Gap:
    """A reason to think that a part of the page was not drawn."""

    cause: str  # worded alike on every read, so that an old gap can be told from a new one
    is_outage: bool = False  # no page is like this when all is well, so it spoils a baseline too
    host: str = ""  # empty where the page itself shows the gap


@dataclass(frozen=True)
class Rendered:
    snapshot: Snapshot
    gaps: tuple[Gap, ...]
    hosts: tuple[str, ...]  # those that served a part of it
