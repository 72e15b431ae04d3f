"""The unit of comparison: a piece of text under its headings."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Literal, NamedTuple

Kind = Literal["text", "heading", "row"]
Cell = tuple[str, str]  # column header (may be empty) and value


class Aside(StrEnum):
    """The parts of a page that surround its content."""

    MENU = "menu"
    HEADER = "page header"
    FOOTER = "footer"
    SIDEBAR = "sidebar"
    RELATED = "related links"
    CONSENT = "cookie notice"
    BANNER = "banner"
    DIALOG = "dialog"
    CONTROL = "form control"
    WIDGET = "sharing or feedback widget"
    NO_SCRIPT = "notice for browsers without scripts"
    OUTSIDE = "outside the main content"


class Link(NamedTuple):
    text: str  # empty for a picture
    address: str  # as written
    base: str = ""  # what a relative address starts from


@dataclass(slots=True)
class Block:
    text: str
    path: tuple[str, ...] = ()  # the headings above it, outermost first
    kind: Kind = "text"
    cells: tuple[Cell, ...] = ()  # of a row; a row of headers has no values
    aside: Aside | None = None  # None for content
    link: bool = False  # nearly all of its text is a link
    hidden: bool = False  # not shown until the reader, or a script, reveals it
    sign: str = ""  # what stands beside it and is not text: an icon's meaning, or a rank
    quoted: bool = field(default=False, compare=False)  # in a quotation or a testimonial
    repeated: bool = field(default=False, compare=False)  # its own list holds it more than once
    links: tuple[Link, ...] = field(default=(), compare=False)

    @property
    def section(self) -> str:
        return " > ".join(self.path)

    @property
    def values(self) -> str:
        """The text without column headers."""
        return " ".join([value for _, value in self.cells if value]) or self.text


def row_text(cells: Iterable[Cell]) -> str:
    """Each value beside its column header: `Plan: Pro | Price: $20`."""
    cells = list(cells)
    while cells and not cells[-1][1]:
        cells.pop()
    # Without a header only its place ties a value to its column, so gaps are shown.
    return " | ".join(
        f"{header}: {value}" if header and value else value or "–"
        for header, value in cells
        if value or not header
    )
