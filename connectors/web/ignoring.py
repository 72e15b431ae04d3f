"""Cuts what a page's `ignore` patterns match from its lines, cells and links."""

import re
from collections.abc import Iterable, Sequence

from ..comparison.blocks import Cell, Link, row_text

Patterns = Sequence[re.Pattern[str]]


def kept_text(text: str, patterns: Patterns) -> str:
    for pattern in patterns:
        text = " ".join(pattern.sub("", text).split())
    return text


def kept_cell(cell: Cell, patterns: Patterns) -> Cell:
    """Patterns also see a cell as reports show it, after its header."""
    shown = row_text([cell])
    kept = kept_text(shown, patterns)
    return cell if kept == shown else (cell[0], kept.removeprefix(f"{cell[0]}:").strip())


def kept_links(links: Iterable[Link], line: str, patterns: Patterns) -> tuple[Link, ...]:
    """A link goes when its text has gone from the line, and patterns also see its target."""
    kept: list[Link] = []
    for link in links:
        text = kept_text("".join(filter(str.isprintable, link.text)), patterns)
        address = kept_text(link.address, patterns)
        if address and (not link.text or (text and text in line)):
            kept.append(Link(text, address, link.base))
    return tuple(kept)
