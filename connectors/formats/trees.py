"""Compares JSON values path by path, and the text in them line by line."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

from ...core import limits
from ..comparison.blocks import Block
from ..comparison.result import Comparison
from .fields import is_about_the_answer, is_bookkeeping, is_counter
from .findings import Findings, Section
from .leftovers import differing_middles, unshared, unshared_items
from .rules import Rules, one_line
from .values import (
    Part,
    fields_of,
    has_figures,
    id_key,
    items_of,
    label,
    piece,
    pieces,
    pushed_out,
    whole_of,
)

_FIGURES = (int, float, bool, type(None))


def compare_trees(values: Sequence[Any], rules: Rules, named: Collection[str] = ()) -> Comparison:
    """What changed between the last two. They are oldest first; earlier ones show what churns.

    A field in `named` was asked for by name, so no change in it is noise.
    """
    walk = _Walk(rules, named, Findings(rules.strict))
    walk.compare(values, (), "", in_item=False)
    return walk.found.comparison


@dataclass
class _Walk:
    """Each step takes what every version holds at one place. None is nothing."""

    rules: Rules
    named: Collection[str]
    found: Findings

    def compare(self, versions: Sequence[Any], path: Section, name: str, in_item: bool) -> None:
        old, new = versions[-2:]
        if old == new or self._is_ignored(name, old, new):
            return
        inner = (*path, one_line(name)) if name else path
        present = [one for one in (old, new) if one is not None]
        if not isinstance(present[0], dict | list | str):
            self._values(versions, path, name, in_item)
        elif all(isinstance(one, dict) for one in present):
            records = [fields_of(one) for one in versions]
            before, after = records[-2:]
            for key in sorted([k for k in before | after if before.get(k) != after.get(k)]):
                self.compare([one.get(key) for one in records], inner, key, in_item)
        elif all(isinstance(one, list) for one in present):
            lists = [[item for item in items_of(one) if item is not None] for one in versions]
            self._lists(lists, inner)
        elif (
            {isinstance(one, list) for one in present} == {True, False}
            and name
            and (all(isinstance(one, dict | list) for one in present))
        ):  # XML cannot tell one item from a list of one
            self._lists([[one] if fields_of(one) else items_of(one) for one in versions], inner)
        elif all(isinstance(one, str) for one in present) and (not name or "\n" in f"{old}{new}"):
            self.found.judge([self._lines(one, inner) for one in versions])
        else:
            self._values(versions, path, name, in_item)

    def _values(self, versions: Sequence[Any], path: Section, name: str, in_item: bool) -> None:
        texts = [self._shown(one, name) for one in versions]
        parent = "".join(path[-1:])
        if name in self.named or texts[-2] == texts[-1]:
            noise = None
        elif is_bookkeeping(name) or (not in_item and is_about_the_answer(parent, name)):
            noise = "bookkeeping"
        elif is_counter(parent, name) and parent not in self.named:
            noise = "counter"
        else:
            # A figure has a field because it is data. It may be noise only if it always moves.
            is_restless = len(set(texts)) == len(texts) > 2
            is_figure = type(versions[-2]) in _FIGURES and type(versions[-1]) in _FIGURES
            noise = None if is_figure and not is_restless else self.found.why_noise(texts, path)
        self.found.tell(path, texts[-2], texts[-1], noise)

    def _lists(self, versions: Sequence[list[Any]], path: Section) -> None:
        old, new = versions[-2:]
        if key := id_key(old, new):
            self._items_by_id(versions, path, key)
        elif len(old) == len(new) <= limits.DATA_TUPLE_ITEMS and has_figures(old + new):
            self.found.tell(path, self._shown(old), self._shown(new))
        else:
            self._items_by_content(versions, path)

    def _items_by_id(self, versions: Sequence[list[Any]], path: Section, key: str) -> None:
        by_id = [{str(whole_of(one).get(key)): one for one in items} for items in versions]
        fallen = pushed_out(*by_id[-2:])
        for identity in by_id[-1] | by_id[-2]:
            old, new = by_id[-2].get(identity), by_id[-1].get(identity)
            if old == new:
                continue
            item = old if new is None else new
            if old is not None and new is not None:
                held = [items.get(identity) for items in by_id]
                self.compare(held, path, label(item, key), in_item=True)
            else:
                is_unnamed = isinstance(item, Part) and key not in item
                section = (*path, label(item, key)) if is_unnamed else path
                noise = "left the list" if identity in fallen else None
                self.found.tell(section, self._shown(old), self._shown(new), noise)

    def _items_by_content(self, versions: Sequence[list[Any]], path: Section) -> None:
        old, new = differing_middles(*versions[-2:])
        # Spelling an item out costs far more than hashing it, so those that stayed go first.
        gone, come = unshared(*(self._texts(side) for side in unshared_items(old, new)))
        if gone and come and any(isinstance(one, dict | list) for one in (*old, *new)):
            # Some may be edits.
            earlier = [self._texts(unshared_items(one, versions[-1])[0]) for one in versions[:-2]]
            sides = (*earlier, gone, come)
            self.found.judge([[Block(text, path) for text in texts] for texts in sides])
        elif gone or come:
            for text in gone:
                self.found.tell(path, text, "")
            for text in come:
                self.found.tell(path, "", text)
        else:
            most = limits.DATA_EXCERPT_CHARACTERS
            before, after = (", ".join(self._texts(side[:most]))[:most] for side in (old, new))
            self.found.tell(path, before, after, "reordered")

    def _texts(self, items: Sequence[Any]) -> list[str]:
        return [text for item in items if (text := self._shown(item))]

    def _lines(self, text: Any, path: Section) -> list[Block]:
        blocks: list[Block] = []
        under = path
        lines = text.splitlines() if isinstance(text, str) else ()
        for line in filter(None, map(self.rules.kept, lines)):
            if heading := re.match(r"#{1,6} (.+)", line):
                blocks.append(Block(heading[1], path, "heading"))
                under = (*path, heading[1])
            else:
                blocks.append(Block(line, under))
        return blocks

    def _shown(self, value: Any, name: str = "") -> str:
        if not isinstance(value, dict | list):
            return self.rules.kept(piece(value, name))
        found = pieces(value, name, self._is_skipped, sort=not self.rules.strict)
        return " | ".join(filter(None, map(self.rules.kept, found)))

    def _is_skipped(self, name: str) -> bool:
        return not self.rules.strict and name not in self.named and is_bookkeeping(name)

    def _is_ignored(self, name: str, *values: Any) -> bool:
        """Whether a pattern takes in a whole field, as `^stats:.*` does."""
        if not self.rules.ignore or not name:
            return False
        is_nested = all(isinstance(value, dict | list | None) for value in values)
        return is_nested and not self.rules.kept(f"{name}: …")
