"""Compares two versions of a source, and sorts the differences into changes and noise."""

from collections.abc import Iterator, Sequence

from .blocks import Block
from .excerpts import changed_parts
from .history import History, Versions
from .link_noise import LinkJudge
from .links import find_relinks
from .matching import REORDERED, TOGGLED, find_differences
from .noise import Judge
from .pairing import Difference, Pairing
from .result import Change, Comparison, Noise
from .signals import is_notice
from .volatile import DATE_STAMP, ROTATION


def compare_blocks(
    before: Sequence[Block],
    after: Sequence[Block],
    *,
    history: Versions = tuple,
    strict: bool = False,
) -> Comparison:
    """`history` gives the versions that preceded `before`, oldest first, if they are needed."""
    pairing, past = Pairing(before, after), History(history, before)
    differences = find_differences(pairing, strict=strict)
    in_content = sum(not found.reason and not found.block.aside for found in differences)
    judge = None if strict else Judge(before, after, past, in_content)
    placed = [(found.place, *item) for found in differences for item in _judge(found, judge)]
    if relinks := find_relinks(pairing):
        if strict:
            placed += [(one.place, one.change, None) for one in relinks if not one.same]
        else:
            rotating = {int(place) for place, _, why in placed if why == ROTATION}
            links = LinkJudge(relinks, pairing, past, rotating)
            placed += [(one.place, one.change, links.why_noise(one)) for one in relinks]
        placed.sort(key=lambda item: item[0])
    judged = [(change, reason) for _, change, reason in placed]
    # A new date is no news by itself, but it dates the changes that came with it.
    reported = (None, DATE_STAMP) if any(reason is None for _, reason in judged) else (None,)
    changes = tuple(change for change, reason in judged if reason in reported)
    noise = tuple(Noise(change, why) for change, why in judged if why and why not in reported)
    return Comparison("changed" if changes else "unchanged", changes, noise)


def _judge(difference: Difference, judge: Judge | None) -> Iterator[tuple[Change, str | None]]:
    """Each part of a difference, with the reason why it is noise. No judge means none is."""
    old, new, block = difference.old, difference.new, difference.block
    reason = difference.reason
    if reason == REORDERED and not judge and old:
        yield Change(old.section, old.text, ""), None
        old = reason = None
    elif reason == TOGGLED and (not judge or is_notice(block.text)):
        # Notices are often written into a page ahead of time, and revealed when they apply.
        old, new, reason = (old, None, None) if block.hidden else (None, new, None)
    if judge and not reason:
        reason = judge.by_place(old, new)
    for before, after in changed_parts(old, new):
        why = reason or (judge.by_wording(before, after, block) if judge else None)
        yield Change(block.section, before, after), why
