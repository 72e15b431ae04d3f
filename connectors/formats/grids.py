"""Finds the table in rows of cells, as a CSV file or a sheet holds them."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from ..comparison.blocks import Block, row_text
from ..comparison.dates import MOMENT

Row = tuple[str, ...]

FIGURE = re.compile(r"[-+−(]?[^\w\s]? ?\d[\d.,'’ ]*[^\w\s]?\)?")
_YEAR = re.compile(r"(?:19|20)\d\d")
_NOTE_ROWS = 30  # above or below a table
_HEADER_CHARACTERS = 80  # a header is repeated in every row


@dataclass(frozen=True)
class Grid:
    notes: Sequence[str]  # the title above the table, and a date below it
    columns: Row  # each name is there once
    rows: Sequence[Row]  # none is longer than `columns`, or ends in an empty cell
    has_header: bool

    def blocks(self, path: tuple[str, ...] = ()) -> Iterator[Block]:
        yield from (Block(note, path) for note in self.notes)
        if self.has_header:
            yield Block(" | ".join(self.columns), path, "row", tuple((c, "") for c in self.columns))
        for row in self.rows:
            yield row_block(self.columns, row, path)


def grid_blocks(rows: Iterable[Sequence[str]], path: tuple[str, ...] = ()) -> list[Block]:
    """One block for each row, in which every value carries its column's header."""
    return list(find_grid(rows).blocks(path))


def row_block(columns: Row, row: Row, path: tuple[str, ...] = ()) -> Block:
    cells = tuple(zip(columns, row, strict=False))
    return Block(row_text(cells), path, "row", cells)


def find_grid(written: Iterable[Sequence[str]]) -> Grid:
    rows = [row for row in map(_tidy, written) if row]
    start = _table_start(rows)
    end = len(rows)
    while end > max(start + 1, len(rows) - _NOTE_ROWS) and _is_footnote(rows[end - 1], rows[start]):
        end -= 1
    notes = [" ".join(filter(None, row)) for row in (*rows[:start], *rows[end:])]
    rows = rows[start:end]
    rows = _without_blank_columns(rows)
    has_header = bool(rows) and _is_header(rows[0])
    columns = _names(rows[0] if has_header else (), max(map(len, rows), default=0))
    return Grid(notes, columns, rows[has_header:], has_header)


def _tidy(row: Sequence[str]) -> Row:
    # One look at the whole row spares most rows a look at each cell.
    whole = " ".join(row)
    if whole.isprintable() and "  " not in f" {whole} " and whole:
        return tuple(row)
    cells = [" ".join(cell.split()) for cell in row]
    while cells and not cells[-1]:
        cells.pop()
    return tuple(cells)


def _without_blank_columns(rows: list[Row]) -> list[Row]:
    """Margins and spacers, which have neither a header nor a value."""
    unnamed = [index for index, cell in enumerate(rows[0] if rows else ()) if not cell]
    blank = {i for i in unnamed if not any(row[i] for row in rows if i < len(row))}
    if not blank:
        return rows
    return [tuple(cell for i, cell in enumerate(row) if i not in blank) for row in rows]


def _table_start(rows: Sequence[Row]) -> int:
    """Titles hold one cell, a comment, or a label and its value, above rows that hold more."""
    filled = [[cell for cell in row if cell] for row in rows[: 2 * _NOTE_ROWS]]
    for index, cells in enumerate(filled[:_NOTE_ROWS]):
        widest = max(map(len, filled[index + 1 :]), default=0)
        is_labelled = len(cells) == 2 and (cells[0].endswith(":") or MOMENT.search(cells[1]))
        is_comment = cells[0].startswith("# ") and not cells[0].startswith("# of ")
        if len(cells) >= widest or not (len(cells) == 1 or is_labelled or is_comment):
            return index
    return 0


def _is_footnote(row: Row, header: Row) -> bool:
    is_alone = len(row) == 1 < len(header)
    return is_alone and bool(MOMENT.search(row[0])) and not MOMENT.fullmatch(row[0])


def _is_header(row: Row) -> bool:
    """Years may head columns; other figures are data, unless names far outnumber them."""
    figures = sum(bool(FIGURE.fullmatch(cell)) and not _YEAR.fullmatch(cell) for cell in row)
    return figures * 5 < len(row) and not MOMENT.fullmatch(row[0])


def _names(header: Row, width: int) -> Row:
    seen: Counter[str] = Counter()
    names: list[str] = []
    for index in range(width):
        name = header[index][:_HEADER_CHARACTERS] if index < len(header) else ""
        name = name or f"Column {index + 1}"
        seen[name.casefold()] += 1
        count = seen[name.casefold()]
        names.append(name if count == 1 else f"{name} ({count})")
    return tuple(names)
