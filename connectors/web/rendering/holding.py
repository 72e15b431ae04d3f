"""Decides whether to believe a page of which a part may not have been drawn."""

from collections.abc import Collection, Sequence

from ....core import limits
from .result import Gap


def doubt(
    gaps: Sequence[Gap], *, usual: Collection[str], outcome: str, held_seconds: float
) -> str | None:
    """Why this read should be put off. `usual` are the gaps of the last read that was believed.

    Most pages have a request that always fails, so only a new gap counts against a change. One
    that lasts is the page's new state.
    """
    if outcome == "unchanged" or held_seconds >= limits.RENDER_HOLD_SECONDS:
        return None
    for gap in gaps:
        if gap.is_outage if outcome == "baseline" else gap.cause not in usual:
            return f"the page may be only half drawn, since {gap.cause}; the next run looks again"
    return None
