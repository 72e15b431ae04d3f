"""Reads a document as blocks under headings, for the comparison that pages go through."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ...core import limits
from ..comparison.blocks import Aside, Block
from ..formats.grids import grid_blocks
from .extract import NO_TEXT, Extract, Line, one_line
from .extracting import extract
from .kinds import Kind
from .opening import refusal

_SENTENCE_END = re.compile(r" (?<=[.!?] )(?:(?<=[^\W\d_]{3}..)|(?<=\d\d\. ))(?=[^\Wa-z\d])")
_CLOCK = re.compile(r'=(?:"[^"]*" ?& ?)?(?:TEXT\()?(?:NOW|TODAY)\(\)(?:, ?"[^"]*"\))?', re.I)
_REFERENCE = re.compile(r""""[^"]*"|'[^']*'|(?<![\w.$])(\$?[A-Z]{1,3})(\d+)(?![\w(!])""")


class DocumentText(NamedTuple):
    title: str
    blocks: list[Block]


def read_document(content: bytes, kind: Kind) -> DocumentText:
    """Raises `UnreadableError` with the cause. No block holds a page's or a slide's number."""
    found = extract(content, kind)
    blocks = list(_blocks(found))
    if kind == "pdf" and all(block.aside for block in blocks):
        raise refusal(kind, NO_TEXT)
    heading = next((block.text for block in blocks if block.kind == "heading"), "")
    return DocumentText(one_line(found.title) or heading, blocks)


def _blocks(found: Extract) -> Iterator[Block]:
    everything = [line for part in found.parts for line in part.lines]
    if found.kind == "excel":
        for sheet in found.parts:
            yield Block(sheet.name, kind="heading")
            yield from _table([_steady(line) for line in sheet.lines], (sheet.name,))
    elif found.kind == "slides":
        for slide in found.parts:
            yield from _outlined(slide.lines)
    else:
        yield from _outlined(_by_sentence(everything) if found.kind == "pdf" else everything)
    for text in dict.fromkeys(line.text for line in everything if line.role == "margin"):
        yield Block(text, aside=Aside.FOOTER)


def _steady(line: Line) -> Line:
    """A sheet's row, without what saving it again or sorting it would change."""
    if not line.formulas:
        return line
    cells, row = list(line.cells), str(line.row)
    for place in line.uncalculated:
        cells[place] = _REFERENCE.sub(lambda one: one[1] if one[2] == row else one[0], cells[place])
    for place, formula in line.formulas:
        if _CLOCK.fullmatch(formula):
            cells[place] = "(when it was saved)"
    return line._replace(cells=tuple(cells))


def _outlined(lines: Iterable[Line]) -> Iterator[Block]:
    headings: dict[int, str] = {}
    path: tuple[str, ...] = ()
    rows: list[Line] = []
    for line in lines:
        if line.role in ("margin", "contents", "tracked"):
            continue
        if rows and line.role == "text" and line.row <= rows[-1].row:
            yield from _table(rows, path)
            rows = []
        if line.cells:
            rows.append(line)
        elif line.level:
            headings = {level: text for level, text in headings.items() if level < line.level}
            yield Block(line.text, tuple(headings.values()), "heading")
            headings[line.level] = line.text[: limits.DOCUMENT_HEADING_CHARACTERS]
            path = tuple(headings.values())
        else:
            yield Block(line.text, path)
    yield from _table(rows, path)


def _table(rows: list[Line], path: tuple[str, ...]) -> list[Block]:
    return grid_blocks([list(row.cells) for row in rows], path) if rows else []


def _by_sentence(lines: list[Line]) -> Iterator[Line]:
    """A PDF only hints at where paragraphs end. Sentences stay the same however text flows."""
    held: list[str] = []
    for line in lines:
        if line.role != "text":
            yield line
            continue
        held.append(line.text)
        if not line.runs_on:
            text, held = "".join(held), []
            cut = text if line.level else _SENTENCE_END.sub("\n", text).replace("。", "。\n")
            pieces = cut.split("\n")
            yield from (Line(piece.strip(), level=line.level) for piece in pieces if piece.strip())
    if held:
        yield Line("".join(held).strip())
