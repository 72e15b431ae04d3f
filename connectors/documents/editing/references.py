"""The cells that an Excel formula names, and what becomes of them when rows come or go."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from openpyxl.utils import column_index_from_string

from ....core.errors import ToolError

LAST_ROW, LAST_COLUMN = 1_048_576, 16_384

_CELL = re.compile(r"\$?([A-Z]{1,3})\$?([1-9]\d{0,6})", re.I | re.A)
_TOKEN = re.compile(
    r"""
      "(?:[^"]|"")*+"
    | (?P<sheet>(?:(?<!')'(?:[^']|'')++'|(?:\[\d+\])?[\w.]++(?::[\w.]++)?)!)?
      (?P<area>\$?[A-Z]{1,3}\$?\d++(?::\$?[A-Z]{1,3}\$?\d++)?
        |\$?\d++:\$?\d++|\$?[A-Z]{1,3}:\$?[A-Z]{1,3})(?![\w.(\[!])
    | (?P<table>\[(?:'.|[^\[\]]|\[(?:'.|[^\[\]])*+\])*+\])
    | (?P<name>[\w.\\]++\(?)
    """,
    re.X,
)
_ROW = re.compile(r"\d+")
_WORKED_OUT = re.compile(r"\b(?:INDIRECT|OFFSET)\(", re.I)  # their cells cannot be read off


@dataclass(frozen=True)
class Area:
    left: int
    top: int
    right: int
    bottom: int

    @classmethod
    def of(cls, written: str) -> "Area":
        columns = [column_index_from_string(one) for one in re.findall("[A-Z]+", written)]
        rows = [int(one) for one in _ROW.findall(written)] or [1, LAST_ROW]
        columns = columns or [1, LAST_COLUMN]
        return cls(min(columns), min(rows), max(columns), max(rows))

    def holds(self, row: int, column: int) -> bool:
        return self.top <= row <= self.bottom and self.left <= column <= self.right


def cell_at(written: str) -> tuple[int, int]:
    """Its row and column."""
    if not (match := _CELL.fullmatch(written.strip())):
        raise ToolError("name one cell, as in B2")
    return int(match[2]), column_index_from_string(match[1])


def areas_in(formula: str, home: str) -> Iterator[tuple[str, Area]]:
    """Each with its sheet's name in small letters. `home` is the sheet of those that name none."""
    for token in _TOKEN.finditer(formula):
        if token["area"]:
            yield _sheet_of(token, home), Area.of(token["area"])


def is_worked_out(formula: str) -> bool:
    return bool(_WORKED_OUT.search(formula))


def hides_its_cells(formula: str) -> bool:
    """It may depend on cells that `areas_in` does not give: by a name, a table or many sheets."""
    return is_worked_out(formula) or any(
        token["table"]
        or ":" in (token["sheet"] or "")
        or re.fullmatch(r"(?!TRUE$|FALSE$)[^\d.].*[^(]|[^\d.]", token["name"] or "")
        for token in _TOKEN.finditer(formula)
    )


@dataclass(frozen=True)
class Shift:
    """Rows inserted before `row` or, if `count` is negative, deleted from it on."""

    sheet: str
    row: int
    count: int

    def span(self, top: int, bottom: int, *, extend: bool = False) -> tuple[int, int] | None:
        """None if all of it is deleted. With `extend`, one that ends just above takes them in."""
        if self.count < 0:
            top = top if top < self.row else max(top + self.count, self.row)
            if self.row <= bottom < LAST_ROW:
                bottom = max(bottom + self.count, self.row - 1)
            return (top, bottom) if top <= bottom else None
        grows = bottom >= self.row or (extend and bottom == self.row - 1)
        return top + self.count * (top >= self.row), min(bottom + self.count * grows, LAST_ROW)

    def area(self, written: str, *, extend: bool = False) -> str | None:
        if not (rows := [int(one) for one in _ROW.findall(written)]):
            return written
        if not (span := self.span(min(rows), max(rows), extend=extend)):
            return None
        if len(rows) == 1 and span[0] != span[1]:
            written = f"{written}:{written}"
        ends = iter(span)
        return _ROW.sub(lambda _: str(next(ends)), written)

    def formula(self, formula: str, home: str, *, extend: bool = False) -> str:
        def moved(token: re.Match[str]) -> str:
            if not (area := token["area"]):
                return token[0]
            sheet = _sheet_of(token, home)
            if ":" in sheet:
                raise ToolError(f"={formula} spans several sheets, so rows cannot move")
            if sheet != self.sheet.casefold():
                return token[0]
            if (new := self._taking_in(area) if extend else self.area(area)) is None:
                raise ToolError(f"={formula} would lose the cells that it refers to")
            return (token["sheet"] or "") + new

        # Most formulas name no row that far down, and need not be taken apart.
        last = max(map(float, _ROW.findall(formula)), default=0)
        return formula if last < self.row - 1 else _TOKEN.sub(moved, formula)

    def _taking_in(self, written: str) -> str | None:
        """A range down a list takes in new rows at either end. One along a row does not."""
        area = Area.of(written)
        if ":" not in written or (area.top == area.bottom and area.left != area.right):
            return self.area(written)
        if area.top == self.row:
            return Shift(self.sheet, self.row + 1, self.count).area(written, extend=True)
        return self.area(written, extend=True)


def _sheet_of(token: re.Match[str], home: str) -> str:
    name = token["sheet"][:-1] if token["sheet"] else home
    if token["sheet"] and name.startswith("'"):
        name = name[1:-1].replace("''", "'")
    return name.casefold()
