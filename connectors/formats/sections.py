"""Applies a page's options to a document, where `select` and `exclude` name headings or sheets."""

from collections.abc import Sequence
from dataclasses import replace

from ..comparison.blocks import Block, row_text
from .rules import Rules


def apply_rules(blocks: Sequence[Block], rules: Rules) -> Sequence[Block]:
    if rules.select or rules.exclude:
        headings = dict.fromkeys(block.text for block in blocks if block.kind == "heading")
        wanted, unwanted = rules.selected(headings, "heading"), rules.excluded(headings)
        blocks = [
            block
            for block in blocks
            if (not rules.select or _is_under(block, wanted)) and not _is_under(block, unwanted)
        ]
    if rules.ignore:
        blocks = [cut for block in blocks if (cut := _without_ignored(block, rules)).text]
    return blocks


def _is_under(block: Block, headings: set[str]) -> bool:
    is_one = block.kind == "heading" and block.text in headings
    return is_one or not headings.isdisjoint(block.path)


def _without_ignored(block: Block, rules: Rules) -> Block:
    path = tuple(map(rules.kept, block.path))
    if not any(value for _, value in block.cells):
        return replace(block, text=rules.kept(block.text), path=path)
    cells = tuple(
        (header, rules.kept(f"{header}: {value}").removeprefix(f"{header}:").strip())
        for header, value in block.cells
    )
    return replace(block, text=row_text(cells), cells=cells, path=path)
