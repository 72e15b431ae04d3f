"""Decides whether to believe a page of which a part may not have been drawn."""

import re
from collections.abc import Collection, Sequence

from ...comparison.result import Change
from ...comparison.volatile import volatile_reasons
from .result import Gap

_MESSAGE = 200  # characters; what stands in for a missing part is no longer
_FIGURE = re.compile(r"[1-9][\d.,]*")  # an empty list counts 0 of something
_WORD = re.compile(r"\w+")
_FALLBACK = re.compile(
    r"\b(?:n/a|nan|null|undefined|loading|error|failed|went wrong|try again|unable to"
    r"|could ?n.t)\b",
    re.IGNORECASE,
)


def new_gap(gaps: Sequence[Gap], *, usual: Collection[str], hosts: Collection[str]) -> Gap | None:
    """`usual` and `hosts` are the gaps of the last believed read, and the hosts that served it.

    Most pages have a request that always fails. A host that the page did without, such as a
    tracker under yet another name, cannot have taken anything away.
    """
    new = (gap for gap in gaps if gap.cause not in usual)
    return next((gap for gap in new if not gap.host or gap.host in hosts), None)


def is_only_loss(changes: Sequence[Change]) -> bool:
    """Whether a part that was not drawn could account for all of these."""
    lost = gained = 0
    for change in changes:
        if _is_loss(change):
            lost += len(change.before)
        elif not change.before:
            gained += len(change.after)
        elif not volatile_reasons(change.before, change.after):  # a date stamp proves nothing
            if _FIGURE.findall(change.before) != _FIGURE.findall(change.after):
                return False
            gained += len(change.after)
    return gained <= min(lost / 2, _MESSAGE)


def _is_loss(change: Change) -> bool:
    before, after = change.before, change.after
    return (
        not after
        or set(_WORD.findall(after)) < set(_WORD.findall(before))
        or len(_FIGURE.findall(after)) < len(_FIGURE.findall(before))
        or bool(len(after) <= _MESSAGE and _FALLBACK.search(after) and not _FALLBACK.search(before))
    )
