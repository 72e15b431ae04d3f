"""As much of a long text as a list has room for."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from ...agents.reports.changes import clip
from ...connectors.comparison.words import Span, mark_words
from ...core import limits

_CONTEXT = 120  # characters kept beside what differs
_GIST = 220


@dataclass(frozen=True)
class Marked:
    spans: Sequence[Span]
    is_cut: bool


def marked(before: str, after: str, *, whole: bool = False) -> Marked:
    most = limits.EVIDENCE_CHARACTERS
    if whole or max(len(before), len(after)) <= most:
        return Marked(mark_words(before, after), False)
    head = _spare(before, after)
    old, new = before[head:], after[head:]
    tail = _spare(old[::-1], new[::-1])
    old, new = (
        clip("…" * bool(head) + side[: len(side) - tail] + "…" * bool(tail), most)
        for side in (old, new)
    )
    return Marked(mark_words(old, new), True)


def gist(text: str, terms: Sequence[str]) -> list[tuple[str, bool]]:
    """The stretch around the first term found, as `highlighted` gives it."""
    first = _finder(terms).search(text) if terms else None
    start = first.start() - _GIST // 4 if first and first.end() > _GIST // 2 else 0
    shown = text if start <= 0 else "…" + text[start:]
    return highlighted(clip(shown, _GIST), terms)


def highlighted(text: str, terms: Sequence[str]) -> list[tuple[str, bool]]:
    """In parts, each with whether it is one of the terms."""
    parts = _finder(terms).split(text) if terms else [text]
    return [(part, n % 2 == 1) for n, part in enumerate(parts) if part]


def _finder(terms: Sequence[str]) -> re.Pattern[str]:
    longest_first = sorted(terms, key=len, reverse=True)
    return re.compile(f"({'|'.join(map(re.escape, longest_first))})", re.IGNORECASE)


def _spare(one: str, other: str) -> int:
    """How much of the start that they share can go."""
    differing = (n for n, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return max(0, next(differing, min(len(one), len(other))) - _CONTEXT)
