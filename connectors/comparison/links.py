"""Finds the links that kept their text and changed their target."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeVar

from .blocks import Block, Link
from .fingerprints import fingerprint
from .pairing import Pairing
from .result import Change
from .targets import Target

_LABEL = 80  # characters of a link's text, or of the line around it, that a report shows


@dataclass(frozen=True)
class Relink:
    block: Block
    place: int  # of the block, in the new version
    text: str
    old: Target
    new: Target
    same: str | None  # why both lead to one thing, if they do

    @property
    def change(self) -> Change:
        label = _cut(self.text) or "Link"
        line = self.block.cells[0][1] if self.block.cells else self.block.text
        if line and line != self.text and (self.block.cells or len(line) <= _LABEL):
            label = line if self.text and self.text in line else f"{_cut(line)} | {label}"
        before, after = (t.masked if self.same else t.shown for t in (self.old, self.new))
        return Change(self.block.section, f"{_cut(label)} ({before})", f"{_cut(label)} ({after})")


T = TypeVar("T")
_Placed = tuple[int, Link]  # with the place that its block has in the new version


def find_relinks(pairing: Pairing) -> list[Relink]:
    """Among blocks that were paired. Where many read alike, their pairing is only a guess."""
    old, new = pairing.old, pairing.new
    differing = [(i, j) for i, j in pairing.partners.items() if old[i].links != new[j].links]
    if not differing:
        return []
    old_items, new_items = _items(old), _items(new)
    groups: defaultdict[Hashable, tuple[list[_Placed], list[_Placed]]]
    groups = defaultdict(lambda: ([], []))
    # An equal pair may still hold two lookalikes from different items, so all pairs take part.
    texts = {new[j].text for _, j in differing}
    for i, j in sorted(pairing.partners.items()):
        if new[j].text in texts:
            block = new[j]
            items = pairing.partners.get(old_items[i], -1), new_items[j]
            for side, links in enumerate((old[i].links, block.links)):
                for link in links:
                    key = fingerprint(link.text), block.text, block.aside, items[side]
                    groups[key][side].append((j, link))
    found = [relink for olds, news in groups.values() for relink in _paired(olds, news, new)]
    return sorted(found, key=lambda relink: relink.place)


def _items(blocks: Sequence[Block]) -> list[int]:
    """For each block, the last one up to it with a text of its own: whose "Download" it is."""
    counts = Counter(block.text for block in blocks if not block.aside)
    items: list[int] = []
    for index, block in enumerate(blocks):
        items.append(index if counts[block.text] <= 1 or not items else items[-1])
    return items


def _paired(olds: list[_Placed], news: list[_Placed], blocks: Sequence[Block]) -> Iterator[Relink]:
    gone, come = _unshared(olds, news, lambda placed: (placed[1].address, placed[1].base))
    if not gone or not come:
        return
    old, new = (
        [(j, link, Target(link.address, link.base)) for j, link in side] for side in (gone, come)
    )
    if len(old) > 1 or len(new) > 1:
        # Lookalikes that were shuffled and signed anew each find their own.
        old_left, new_left = _unshared(old, new, lambda placed: placed[2].key)
        if old_left or new_left:
            old, new = old_left, new_left
        else:
            old, new = (sorted(side, key=lambda placed: placed[2].key) for side in (old, new))
    for (_, _, before), (j, link, after) in zip(old, new, strict=False):
        yield Relink(blocks[j], j, link.text, before, after, before.why_same_as(after))


def _unshared(
    olds: list[T], news: list[T], key: Callable[[T], Hashable]
) -> tuple[list[T], list[T]]:
    def without(items: list[T], others: list[T]) -> list[T]:
        spare = Counter(map(key, others))
        left: list[T] = []
        for item in items:
            spare[key(item)] -= 1
            if spare[key(item)] < 0:
                left.append(item)
        return left

    return without(olds, news), without(news, olds)


def _cut(text: str) -> str:
    return text if len(text) <= _LABEL else f"{text[: _LABEL - 1].rstrip()}…"
