"""Finds which blocks stayed, and pairs the others up as edits. Cost is about linear."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator
from functools import partial

from ...core.limits import WEIGHED_CHANGES
from .blocks import Block
from .days import shifted_dates
from .fingerprints import digits, shape
from .formatting import reformatted
from .pairing import Difference, Pair, Pairing
from .signals import is_value
from .volatile import LONGEST, may_move, steady
from .words import UNSPACED, in_order

REORDERED = "reordered"
TOGGLED = "shown or hidden"

_WORD = re.compile(rf"[^\W{UNSPACED}]+|[{UNSPACED}]")
_RARE = 8  # a word in more blocks than this does not suggest a partner
_CANDIDATES = 4
_SIMILAR = 0.5  # share of their words that an edit's two sides have in common


def find_differences(pairing: Pairing, *, strict: bool) -> list[Difference]:
    """In the order of the new version. Each step pairs some of what earlier steps left."""
    found = list(_unchanged(pairing))
    # A row with new figures is surely an edit, so a long table is spared the tests for formatting.
    found += pairing.differences(pairing.pair_unique(partial(_row_name, pairing), _figures_differ))
    if not strict:
        found += reformatted(pairing)
        found += pairing.differences(shifted_dates(pairing), "time zone")
    found += pairing.differences(_edited(pairing))
    place = -1
    for i, block in enumerate(pairing.old):
        place = pairing.partners.get(i, place)
        if i in pairing.old_left:
            found.append(Difference(block, None, place + 0.5))
    found += [Difference(None, block, j) for j, block in pairing.new_left.items()]
    return sorted(found, key=lambda difference: difference.place)


def _unchanged(pairing: Pairing) -> Iterator[Difference]:
    old, new = pairing.old, pairing.new
    # Both ends first, so that text which occurs many times pairs with its own occurrence.
    size = min(len(old), len(new))
    head = next((i for i in range(size) if old[i] != new[i]), size)
    for i in range(head):
        pairing.join(i, i)
    for back in range(1, size - head + 1):
        if old[-back] != new[-back]:
            break
        pairing.join(len(old) - back, len(new) - back)
    stayed = pairing.pair(lambda block: (block.text, block.path, block.aside, block.hidden))
    stayed = sorted(stayed + pairing.pair_nearby(lambda block: block.text))
    toggled = [(i, j) for i, j in stayed if old[i].hidden != new[j].hidden]
    yield from pairing.differences(toggled, TOGGLED)
    # An icon that comes or goes is decoration. One that turns into another is a new state.
    turned = [(i, j) for i, j in stayed if "" != old[i].sign != new[j].sign != ""]
    yield from (Difference(_with_sign(old[i]), _with_sign(new[j]), j) for i, j in turned)
    moved = set(stayed).difference(in_order(stayed), toggled, turned)
    if moved and (swapped := _swapped_values(pairing)):
        yield from pairing.differences(swapped)
    else:
        yield from pairing.differences(sorted(moved), REORDERED)


def _with_sign(block: Block) -> Block:
    sign = f"[{block.sign}]" if block.sign[0].isalpha() else block.sign
    return Block(f"{sign} {block.text}", block.path, aside=block.aside)


def _swapped_values(pairing: Pairing) -> list[Pair]:
    """Prices or states that changed places while every name around them stayed put."""
    old, new = pairing.old, pairing.new
    left = (*pairing.old_left.values(), *pairing.new_left.values())
    if any(is_value(block.text) and not block.aside for block in left):
        return []
    pairs = sorted((i, j) for i, j in pairing.partners.items() if not old[i].aside)
    by_place = zip((i for i, _ in pairs), sorted(j for _, j in pairs), strict=True)
    swapped = [(i, j) for i, j in by_place if old[i].text != new[j].text]
    return swapped if all(is_value(old[i].text) for i, _ in swapped) else []


def _row_name(pairing: Pairing, block: Block) -> Hashable | None:
    return (block.cells[0], pairing.home(block), block.aside) if block.cells else None


def _figures_differ(old: Block, new: Block) -> bool:
    return digits(old.values) != digits(new.values)


def _edited(pairing: Pairing) -> list[Pair]:
    def figures(block: Block) -> Hashable:
        return shape(block.text), pairing.home(block), block.aside

    def steady_text(block: Block) -> Hashable | None:
        if len(block.text) > LONGEST or not may_move(block.text, ""):
            return None
        return steady(block.text), pairing.home(block)

    pairs = pairing.pair_unique(partial(_row_name, pairing)) + pairing.pair_unique(figures)
    if len(pairing.new_left) + len(pairing.old_left) <= WEIGHED_CHANGES:
        pairs += pairing.pair(steady_text)
    pairs += _similar(pairing) + pairing.pair(figures)
    for olds, news in pairing.gaps():
        if len(olds) == len(news):
            for i, j in zip(olds, news, strict=True):
                old, new = pairing.old[i], pairing.new[j]
                if (old.kind, old.aside) == (new.kind, new.aside) and pairing.are_neighbours(
                    old, new
                ):
                    pairs.append(pairing.join(i, j))
    return pairs


def _similar(pairing: Pairing) -> list[Pair]:
    """Blocks that share most of their words, found through the rare ones."""
    if not pairing.old_left or not pairing.new_left:
        return []
    old_words = {i: _words(block) for i, block in pairing.old_left.items()}
    holders: defaultdict[str, list[int]] = defaultdict(list)
    for i, words in old_words.items():
        for word in words:
            holders[word].append(i)
    scored: list[tuple[float, int, int]] = []
    for j, new in pairing.new_left.items():
        words = _words(new)
        rare = (holders.get(word, ()) for word in sorted(words))
        votes = Counter(i for found in rare if len(found) <= _RARE for i in found)
        for i, _ in votes.most_common(_CANDIDATES):
            old = pairing.old[i]
            score = 2 * len(words & old_words[i]) / (len(words) + len(old_words[i]))
            is_near = pairing.are_neighbours(old, new)
            is_alike = score >= _SIMILAR and bool(old.aside) == bool(new.aside)
            if is_alike and old.text != new.text and (is_near or len(words) > 12):
                scored.append((-score - is_near, i, j))
    return [
        pairing.join(i, j)
        for _, i, j in sorted(scored)
        if i in pairing.old_left and j in pairing.new_left
    ]


def _words(block: Block) -> set[str]:
    return set(_WORD.findall(block.values.casefold()))
