"""The text of a document, in one form for all four kinds."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from .kinds import Kind

# `margin` is a running header or footer. `contents` is an entry in a table of contents.
Role = Literal["text", "margin", "contents", "note", "comment", "tracked", "field"]
NO_TEXT = "it holds no text; if it is a scan, it must go through OCR first"
_HEADER_WITHIN = 20  # rows


class Line(NamedTuple):
    """A paragraph or a table row. Its text has no line break."""

    text: str
    role: Role = "text"
    level: int = 0  # of a heading, from 1
    cells: tuple[str, ...] = ()
    row: int = 0  # in its sheet or table, from 1
    formulas: tuple[tuple[int, str], ...] = ()  # each with its place in `cells`
    runs_on: bool = False  # the page or column ended in the middle of it

    @property
    def uncalculated(self) -> list[int]:
        """The places of the formulas that were saved with no result."""
        return [place for place, formula in self.formulas if self.cells[place] == formula]


class Part(NamedTuple):
    """A section of a Word file, a sheet, a page or a slide."""

    name: str
    lines: list[Line]
    level: int = 1
    hidden: bool = False


@dataclass(frozen=True)
class Extract:
    kind: Kind
    title: str
    parts: list[Part]

    def address(self, number: int, line: Line | None = None) -> str:
        """How a part, or a line in it, is named to a reader. Parts count from 1."""
        if self.kind == "excel":
            row = f", row {line.row}" if line and line.row else ""
            return f"sheet {self.parts[number - 1].name}{row}"
        return f"{UNITS[self.kind]} {number}"


UNITS: dict[Kind, str] = {"pdf": "page", "word": "section", "excel": "sheet", "slides": "slide"}


def one_line(text: str) -> str:
    return " ".join(text.split())


def table_row(cells: list[str], row: int) -> Line:
    return Line(" | ".join(cells), cells=tuple(cells), row=row)


def header_of(sheet: Part) -> Line | None:
    """The first row that is about as full as those near it, and so no title."""
    early = [(line, sum(map(bool, line.cells))) for line in sheet.lines[:_HEADER_WITHIN]]
    most = max((filled for _, filled in early), default=0)
    return next((line for line, filled in early if filled > most / 2), None)
