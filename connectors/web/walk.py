"""Walks an element tree once, cutting its text into blocks and noting what encloses them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import takewhile

from lxml import etree

from ...core.errors import UnreadableError
from ...core.limits import PAGE_BLOCKS, PAGE_DEPTH
from ..comparison.blocks import Block, row_text
from .anchors import Anchors
from .appearance import (
    gap_after,
    icon_state,
    icon_text,
    is_bold,
    is_icon_name,
    is_permalink,
    stated_status,
)
from .ignoring import kept_cell, kept_links, kept_text
from .markup import SELECTED, TOO_DEEP, TOO_LONG, Element
from .regions import Hint, hint_of
from .tables import RawCell, Table, span

_UNSEEN = frozenset((
    "script", "style", "template", "svg", "title", "meta", "link", "iframe", "object", "canvas",
    "video", "audio", "datalist", "textarea", "rt", "rp",
))  # fmt: skip
_INLINE = frozenset((
    "a", "abbr", "acronym", "b", "bdi", "bdo", "big", "cite", "code", "data", "del", "dfn", "em",
    "font", "i", "img", "input", "ins", "kbd", "label", "mark", "nobr", "picture", "q", "ruby", "s",
    "samp", "small", "source", "span", "strike", "strong", "sub", "sup", "time", "tt", "u", "var",
    "wbr",
))  # fmt: skip
_ICONS = frozenset(("i", "span", "div", "img"))  # if they are empty; and any <svg>
_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1b\x7f\xad\u200b\u200e\u200f\u2060\ufeff\ue000-\uf8ff]")
_HIDING_STYLE = re.compile(r"display\s*:\s*none")
_PICTURES = 20  # that link to files, and that the line before them stands for
_CELL_BLOCKS = 12  # a cell with more is part of the page's layout


@dataclass(slots=True)
class Box:
    """An element that holds the blocks from `start` up to `end`."""

    element: Element
    tag: str
    parent: "Box | None"
    start: int
    in_main: bool = False
    in_content: bool = False  # in <main> or <article>
    hidden: bool = False
    selected: bool = False
    quoted: bool = False
    level: int = 0  # of the heading that it is, or is in
    hint: Hint | None = None
    end: int = 0

    def describe(self, attributes: dict[str, str]) -> None:
        role = attributes.get("role")
        classes = attributes.get("class", "")
        self.hint = hint_of(self.tag, role, classes, attributes.get("id", ""))
        if "estimonial" in classes:
            self.quoted = True
        if role == "main":
            self.in_main = self.in_content = True
        elif role == "heading":
            self.level = self.level or 3
        style = attributes.get("style")
        if "hidden" in attributes or (style and _HIDING_STYLE.search(style)):
            self.hidden = True
        if SELECTED in attributes:
            self.selected = True


@dataclass(slots=True)
class Icon:
    state: str
    box: Box
    index: int  # of the block that was being read
    depth: int


@dataclass(slots=True)
class Walk:
    icons: list[Icon] = field(default_factory=list[Icon])
    blocks: list[Block] = field(default_factory=list[Block])
    homes: list[Box] = field(default_factory=list[Box])  # the innermost box of each block
    boxes: list[Box] = field(default_factory=list[Box])  # those with text, inner before outer


def walk(root: Element, ignore: Sequence[re.Pattern[str]] = (), *, url: str = "") -> Walk:
    """`url` is the page's own, from which its relative links start."""
    return _Walker(root, ignore, url).run()


class _Walker:
    def __init__(self, root: Element, ignore: Sequence[re.Pattern[str]], url: str) -> None:
        self.root = root
        self.ignore = ignore
        self.found = Walk()
        self.box = Box(root, "", None, 0)
        self.pieces: list[str] = []
        self.anchors = Anchors(root, url, self.pieces)
        self.linked = 0  # characters of `pieces` that are in links
        self.open_links = 0
        self.open_pres = 0
        self.tables: list[Table] = []

    def run(self) -> Walk:
        depth = 0
        events = etree.iterwalk(self.root, events=("start", "end"))
        for event, element in events:
            tag = str(element.tag)
            if event == "start":
                depth += 1
                if depth > PAGE_DEPTH:
                    raise UnreadableError(TOO_DEEP)
                if tag in _UNSEEN:
                    if tag == "svg":
                        self.note_icon(element, depth)
                    events.skip_subtree()
                    continue
                if tag == "a":
                    self.open_links += 1
                    self.anchors.open(element)
                if tag == "br":
                    self.flush()
                elif tag not in _INLINE or element.get(SELECTED) is not None:
                    self.open(element, tag)
                    if tag == "tr" and self.read_plain_cells(element):
                        events.skip_subtree()
                        continue
                text = stated_status(element) if tag == "img" else element.text
                if tag in _ICONS:
                    if not text:
                        if not len(element):
                            self.note_icon(element, depth)
                    elif ("-" in text or "_" in text) and is_icon_name(element, text):
                        text = None
                elif tag == "a" and self.box.level and is_permalink(element):
                    text = None
            else:
                depth -= 1
                if element is self.box.element and self.box.parent:
                    self.close(self.box, self.box.parent)
                text = element.tail
                if tag == "a":
                    self.open_links -= 1
                    self.anchors.close()
                elif tag in ("s", "del", "strike") and self.pieces:
                    text = f" (struck out) {text or ''}"
                if (
                    not text
                    and tag in ("a", "span", "label")
                    and self.pieces
                    and not self.open_pres
                ):
                    text = gap_after(element)
            if text and (self.pieces or not text.isspace()):
                self.pieces.append(text)
                if self.open_links:
                    self.linked += len(text.strip())
        return self.found

    def note_icon(self, element: Element, depth: int) -> None:
        if not self.box.hidden and (state := icon_state(element)):
            self.found.icons.append(Icon(state, self.box, len(self.found.blocks), depth))

    def open(self, element: Element, tag: str) -> None:
        if self.pieces:
            self.flush()
        parent = self.box
        box = self.box = Box(
            element,
            tag,
            parent,
            len(self.found.blocks),
            parent.in_main or tag == "main",
            parent.in_content or tag in ("main", "article"),
            parent.hidden,
            parent.selected,
            parent.quoted or tag == "blockquote",
            _HEADINGS.get(tag, parent.level),
        )
        attributes = element.items()
        if attributes:
            box.describe(dict(attributes))
        else:
            box.hint = hint_of(tag, None, "", "")
        if tag == "pre":
            self.open_pres += 1
        elif tag == "table":
            if self.tables:
                self.tables[-1].is_layout = True
            self.tables.append(Table())

    def close(self, box: Box, parent: Box) -> None:
        if self.pieces or self.anchors.found:
            self.flush()
        if box.tag == "pre":
            self.open_pres -= 1
        elif box.tag == "table":
            self.tables.pop()
        elif box.tag in ("td", "th") and self.tables:
            self.close_cell(box, self.tables[-1])
        elif box.tag == "tr" and self.tables:
            self.close_row(box, self.tables[-1])
        box.end = len(self.found.blocks)
        if box.end > box.start:
            self.found.boxes.append(box)
        self.box = parent

    def flush(self) -> None:
        raw, linked = "".join(self.pieces), self.linked
        lines = raw.splitlines(keepends=True) if self.open_pres else [raw]
        links = self.anchors.take(lines)
        self.pieces.clear()
        self.linked = 0
        for number, line in enumerate(lines):
            text, in_line = _tidy(line), tuple(links.get(number, ()))
            if self.ignore:
                text = kept_text(text, self.ignore)
                in_line = kept_links(in_line, text, self.ignore)
            if self.box.level:
                text = text.strip("¶🔗 ").removesuffix(" #").removeprefix("# ")
            if text:
                kind = "heading" if self.box.level else "text"
                self.add(Block(text, kind=kind, link=linked >= 0.7 * len(text), links=in_line))
            elif in_line and self.tables:
                self.tables[-1].pictures += in_line
            elif in_line and self.found.blocks and len(self.found.blocks[-1].links) < _PICTURES:
                self.found.blocks[-1].links += in_line

    def add(self, block: Block) -> None:
        if len(self.found.blocks) >= PAGE_BLOCKS:
            raise UnreadableError(TOO_LONG)
        block.hidden, block.quoted = self.box.hidden, self.box.quoted
        self.found.blocks.append(block)
        self.found.homes.append(self.box)

    def read_plain_cells(self, row: Element) -> bool:
        """Most rows of a long table hold only text, and need no box or block for each cell."""
        if not self.tables or self.ignore or self.box.level or _in_table_head(self.box):
            return False
        table, cells = self.tables[-1], list(row)
        if len(cells) < 2 or table.row or table.is_layout or (row.text or "").strip():
            return False
        for cell in cells:
            if cell.tag != "td" or len(cell) or cell.keys() not in ([], ["class"]):
                return False
            if cell.tail and not cell.tail.isspace():
                return False
        table.row = [RawCell(_tidy(cell.text or ""), False, 1, 1) for cell in cells]
        return True

    def close_cell(self, box: Box, table: Table) -> None:
        if len(self.found.blocks) - box.start > _CELL_BLOCKS:
            table.is_layout = True
            return
        blocks, cell = self.found.blocks[box.start :], box.element
        in_head = (
            box.tag == "th" or _in_table_head(box.parent) or (table.is_empty and is_bold(cell))
        )
        if len(blocks) > 2 and not in_head and any(block.kind == "heading" for block in blocks):
            table.is_layout = True
        text = " ".join(block.text for block in blocks)
        if not text and len(cell) and not table.is_layout:
            text = icon_text(cell)
        table.row.append(
            RawCell(text, in_head, span(cell.get("colspan")), span(cell.get("rowspan")))
        )

    def close_row(self, box: Box, table: Table) -> None:
        found = self.found
        if not table.is_layout:
            cells = table.close_row()
            if self.ignore:
                cells = tuple(kept_cell(cell, self.ignore) for cell in cells)
            homes = found.homes[box.start :]
            partly_selected = not box.selected and any(home.selected for home in homes)
            if len(cells) > 1 and not partly_selected and any(cell.text for cell in table.row):
                link = bool(homes) and all(block.link for block in found.blocks[box.start :])
                links = [one for block in found.blocks[box.start :] for one in block.links]
                del found.blocks[box.start :], found.homes[box.start :]
                while found.boxes and found.boxes[-1].start >= box.start:
                    found.boxes.pop()
                for icon in takewhile(lambda icon: icon.index >= box.start, reversed(found.icons)):
                    if box.element in icon.box.element.iterancestors("tr"):
                        icon.box = box
                text = row_text(cells) or " | ".join(header for header, _ in cells if header)
                kept = kept_links(links, text, self.ignore) if self.ignore else links
                self.add(Block(text, (), "row", cells, link=link, links=(*kept, *table.pictures)))
        table.row, table.pictures, table.is_layout = [], [], False


def _in_table_head(row: Box | None) -> bool:
    return bool(row and row.parent and row.parent.tag == "thead")


def _tidy(line: str) -> str:
    text = " ".join(line.split())
    return text if text.isprintable() else " ".join(_INVISIBLE.sub("", text).split())
