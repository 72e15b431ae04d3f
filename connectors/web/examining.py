"""What a page's new bytes amount to.

Both processes import this, so it stays light: only the child loads the parsers, and only the parent
loads pydantic.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypedDict

from ...core.errors import UnreadableError
from ...memory.snapshot import Snapshot
from ..comparison.result import Comparison


class Extraction(TypedDict):
    """The options of a page that decide how its bytes are read."""

    select: str | None
    exclude: Sequence[str]
    ignore: Sequence[str]
    strict: bool


@dataclass(frozen=True)
class Baseline:
    excerpt: str


def examine(
    new: Snapshot, earlier: Sequence[Snapshot], extraction: Extraction, *, new_rules: bool
) -> Baseline | Comparison:
    """With nothing earlier to compare it to, a readable page is a baseline."""
    from ..formats.rules import rules_of
    from .comparing import Captures

    snapshots = [*earlier, new]
    bodies, types = [one.body for one in snapshots], [one.content_type for one in snapshots]
    captures = Captures(bodies, types, new.final_url, rules_of(**extraction))
    if not earlier:
        return Baseline(captures.read(0).excerpt)
    comparison = captures.compare()
    if comparison.verdict == "unreadable":
        raise UnreadableError(comparison.error)
    if new_rules or comparison.changes:
        # A capture that today's rules cannot read is passed over, and what differs from a still
        # older one is no news.
        try:
            captures.read(1)
        except UnreadableError:
            return Baseline(captures.read(0).excerpt)
    return comparison


def whole_text(snapshot: Snapshot) -> str:
    from .reading import read_page

    url, content_type = snapshot.final_url, snapshot.content_type
    return read_page(snapshot.body, url=url, content_type=content_type, strict=True).text
