"""Ties the cells of a table's rows to their column headers."""

from dataclasses import dataclass, field

from ...core.limits import TABLE_COLUMNS
from ..comparison.blocks import Cell, Link

_LABEL_LENGTH = 80  # of a header, or a spanning cell, that is repeated in every row


@dataclass(slots=True)
class RawCell:
    text: str
    is_header: bool
    columns: int
    rows: int


def span(attribute: str | None) -> int:
    if not attribute or not attribute.isdecimal():
        return 1
    return max(1, min(int(attribute[:6]), TABLE_COLUMNS))


@dataclass(slots=True)
class Table:
    """Fed one row at a time."""

    row: list[RawCell] = field(default_factory=list[RawCell])
    pictures: list[Link] = field(default_factory=list[Link])  # links with no text, in that row
    is_layout: bool = False  # the current row holds whole parts of the page
    headers: dict[int, str] = field(default_factory=dict[int, str])
    _from_above: dict[int, tuple[str, int]] = field(default_factory=dict[int, tuple[str, int]])
    _rows_read: int = 0
    _after_header: bool = False

    @property
    def is_empty(self) -> bool:
        return not self._rows_read

    def close_row(self) -> tuple[Cell, ...]:
        placed = self._place()
        filled = [cell for cell in self.row if cell.text]
        # A corner cell is often not marked as a header, though the rest of the first row is.
        judged = filled[1:] if not self._rows_read and len(filled) > 2 else filled
        is_header = len(self.row) > 1 and bool(judged) and judged[-1].is_header
        is_header = is_header and all(cell.is_header for cell in judged)
        if is_header and (self._rows_read == 0 or self._after_header or len(filled) > 1):
            above = self.headers if self._after_header else {}
            self.headers = above | {
                column: f"{above.get(column, '')} {cell.text}".strip()[-_LABEL_LENGTH:]
                if column in above
                else cell.text[:_LABEL_LENGTH]
                for start, cell in placed
                if cell.is_header
                for column in range(start, min(start + cell.columns, TABLE_COLUMNS))
            }
        self._after_header = is_header
        self._rows_read += 1
        if is_header:
            return tuple((cell.text, "") for cell in self.row)
        headers = self.headers if len(placed) > 1 else {}
        return tuple([(headers.get(column, ""), cell.text) for column, cell in placed])

    def _place(self) -> list[tuple[int, RawCell]]:
        """Each cell with its column, among those that reach down from earlier rows."""
        above = self._from_above
        placed = [
            (column, RawCell(text, False, 1, 1)) for column, (text, _) in above.items() if text
        ]
        self._from_above = {c: (text, rows - 1) for c, (text, rows) in above.items() if rows > 1}
        column = 0
        for cell in self.row:
            while column in above:
                column += 1
            placed.append((column, cell))
            if cell.rows > 1 and column < TABLE_COLUMNS:
                label = cell.text if len(cell.text) <= _LABEL_LENGTH else ""
                self._from_above[column] = (label, cell.rows - 1)
            column += cell.columns
        return sorted(placed, key=lambda item: item[0]) if above else placed
