"""What a page's new bytes amount to.

Both processes import this, so it stays light: only the child loads the parsers, and only the parent
loads pydantic.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, TypedDict

from ...core.errors import UnreadableError
from ...memory.snapshot import Snapshot
from ..comparison.result import Comparison

if TYPE_CHECKING:
    from .comparing import Captures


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
    return _judge(_captures(new, earlier, extraction), bool(earlier), new_rules)


def examine_and_pack(
    new: Snapshot,
    earlier: Sequence[Snapshot],
    extraction: Extraction,
    packed: Sequence[bytes | None],
    *,
    new_rules: bool,
) -> tuple[Baseline | Comparison, bytes | None]:
    """With the new blocks, for the next `glance`. `packed` holds those known, latest first."""
    captures = _captures(new, earlier, extraction, packed)
    latest = captures.pack_latest()
    return _judge(captures, bool(earlier), new_rules), latest


def glance(
    new: Snapshot, last: bytes, extraction: Extraction
) -> tuple[Baseline | Comparison | None, bytes | None]:
    """As `examine_and_pack`, from the last blocks alone. Finds None if it needs the snapshots."""
    from ..formats.rules import rules_of
    from .comparing import LatestCaptures, SnapshotsNeededError
    from .packing import are_surely_alike

    rules = rules_of(**extraction)
    captures = LatestCaptures(new.body, new.content_type, new.final_url, rules, last)
    packed = captures.pack_latest()
    if are_surely_alike(packed, last):
        return Comparison("unchanged"), packed
    try:
        return _judge(captures, has_earlier=True, new_rules=False), packed
    except SnapshotsNeededError:
        return None, packed


def _captures(
    new: Snapshot,
    earlier: Sequence[Snapshot],
    extraction: Extraction,
    packed: Sequence[bytes | None] = (),
) -> "Captures":
    from ..formats.rules import rules_of
    from .comparing import Captures

    snapshots = [*earlier, new]
    bodies, types = [one.body for one in snapshots], [one.content_type for one in snapshots]
    return Captures(bodies, types, new.final_url, rules_of(**extraction), packed)


def _judge(captures: "Captures", has_earlier: bool, new_rules: bool) -> Baseline | Comparison:
    if not has_earlier:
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


def warm_up() -> None:
    """Loads the parsers in the process that calls it."""
    from .comparing import compare

    compare([b"<p>Before</p>", b"<p>After</p>"], url="")
