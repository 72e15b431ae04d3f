"""Gives each block of a walk its headings, and marks those outside the page's content."""

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from itertools import accumulate
from typing import NamedTuple

from ..comparison.blocks import Block
from ..comparison.dates import RELATIVE_TIME
from ..comparison.signals import PRICE, is_value
from ..comparison.volatile import are_one_line
from .signs import note_signs
from .surroundings import mark_surroundings
from .walk import Box, Walk

_SECTIONS = frozenset(("section", "article", "li", "aside", "nav", "footer", "dialog", "details"))
_NEVER_CARDS = frozenset(("p", "pre", "ul", "ol", "tbody", "table"))
_CARD_BLOCKS = 40
_CARD_LEVEL = 7  # a card's name ranks below every heading
_NAME_LENGTH = 80
_PATH_LENGTH = 8
_NAME = re.compile(r"[^\W\d_][^$€£¥₹]*[^.:$€£¥₹]")
_PRICE_UNIT = re.compile(r"(?:/|per ).{0,25}", re.IGNORECASE)
_BADGE = re.compile(
    r"new|(?:most )?popular|recommended|best value|featured|beta",
    re.IGNORECASE,
)


def outline(found: Walk, *, selected_only: bool) -> list[Block]:
    mark_surroundings(found, selected_only=selected_only)
    _assign_paths(found)
    _tie_values_to_labels(found)
    note_signs(found)
    blocks: list[Block] = []
    for block, home in zip(found.blocks, found.homes, strict=True):
        if selected_only and not home.selected:
            continue
        last = blocks[-1] if blocks else None
        is_like_last = last and last.kind == block.kind == "text" and last.aside == block.aside
        if last and is_like_last and are_one_line(last.text, block.text):
            last.text = f"{last.text} {block.text}"
            last.links += block.links
        else:
            blocks.append(block)
    return blocks


def _assign_paths(found: Walk) -> None:
    names, scopes = _find_scopes(found)
    trail = _Trail((), ())
    open_scopes: list[tuple[int, _Trail]] = []
    for index, block in enumerate(found.blocks):
        while open_scopes and open_scopes[-1][0] <= index:
            outer = open_scopes.pop()[1]
            # The page's title outlives the box that it stands in.
            trail = outer if outer.names or block.aside else trail.above(2)
        if index in scopes:
            open_scopes.extend((end, trail) for end in scopes[index])
        if index in names:
            trail = trail.below(_CARD_LEVEL, found.blocks[names[index]].text)
        if _is_heading(block):
            level = found.homes[index].level
            trail = trail.above(level)
            block.path = trail.names
            trail = trail.below(level, block.text)
        else:
            is_card_name = trail.names and trail.names[-1] is block.text
            block.path = trail.names[:-1] if is_card_name else trail.names


def _tie_values_to_labels(found: Walk) -> None:
    """In a flat list of names and values by turns, each name is its value's section."""
    blocks, homes = found.blocks, found.homes
    pairs = [
        index
        for index in range(1, len(blocks))
        if (homes[index - 1].tag == "dt" or is_value(blocks[index].text))
        and homes[index].parent is homes[index - 1].parent
        and blocks[index].path == blocks[index - 1].path
        and _is_name(blocks[index - 1])
    ]
    lists = Counter((id(homes[index].parent), blocks[index].path) for index in pairs)
    for index in pairs:
        if lists[id(homes[index].parent), blocks[index].path] > 1:
            blocks[index].path += (blocks[index - 1].text,)


class _Trail(NamedTuple):
    """The headings in force, outermost first."""

    levels: tuple[int, ...]
    names: tuple[str, ...]

    def above(self, level: int) -> "_Trail":
        kept = bisect_left(self.levels, level)
        return _Trail(self.levels[:kept], self.names[:kept])

    def below(self, level: int, name: str) -> "_Trail":
        name = name if len(name) <= 2 * _NAME_LENGTH else name[: 2 * _NAME_LENGTH] + "…"
        return _Trail((*self.levels[:_PATH_LENGTH], level), (*self.names[:_PATH_LENGTH], name))


def _find_scopes(found: Walk) -> tuple[dict[int, int], dict[int, list[int]]]:
    """By first block: the block that names a card, and where headings stop applying."""
    blocks = found.blocks
    is_heading = [_is_heading(block) for block in blocks]
    counts = [0, *accumulate(is_heading)]
    levels = [home.level for home, heading in zip(found.homes, is_heading, strict=True) if heading]
    groups = [box for box in found.boxes if box.end - box.start > 1]
    looks = [(id(box.parent), box.tag, _first_class(box)) for box in groups]
    alike = Counter(looks)
    names: dict[int, int] = {}
    scopes: defaultdict[int, list[int]] = defaultdict(list)
    for box, look in zip(reversed(groups), reversed(looks), strict=True):
        first, last = counts[box.start], counts[box.end] - 1
        is_card = alike[look] > 1 and box.tag not in _NEVER_CARDS
        if first <= last:
            is_list = first < last and levels[first] == levels[last]
            if is_card or is_list or box.tag in _SECTIONS:
                scopes[box.start].append(box.end)
        elif is_card and box.end - box.start <= _CARD_BLOCKS and box.start not in names:
            opening = range(box.start, min(box.start + 3, box.end))
            name = next((index for index in opening if _is_name(blocks[index])), None)
            if name is not None and not blocks[name].aside:
                names[box.start] = name
                scopes[box.start].append(box.end)
    return names, scopes


def _first_class(box: Box) -> str:
    return box.element.get("class", "").partition(" ")[0]


def _is_name(block: Block) -> bool:
    text = block.text
    if block.cells or len(text) > _NAME_LENGTH or not _NAME.fullmatch(text):
        return False
    if is_value(text) and text.lower() != "free":  # which also names many a plan
        return False
    return not (_PRICE_UNIT.fullmatch(text) or _BADGE.fullmatch(text) or RELATIVE_TIME.search(text))


def _is_heading(block: Block) -> bool:
    """A price set in a heading's type names no section, and nor does a heading in a menu."""
    if block.kind != "heading" or block.aside:
        return False
    return not (PRICE.search(block.text) and is_value(block.text)) and not _PRICE_UNIT.fullmatch(
        block.text
    )
