"""Reads CSV, whichever of the usual separators it has."""

import csv
import io
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice, pairwise
from typing import Self

from ...core import limits
from ...core.errors import UnreadableError
from ..comparison.blocks import Block
from ..comparison.result import Comparison
from .grids import Grid, find_grid
from .rows import compare_grids
from .rules import Rules
from .sections import apply_rules

_SEPARATORS = "\t;,|"  # on a tie the rarer wins: `1,5;2,5` holds decimal commas
_DECLARED = re.compile(r'"?sep=(.)"?[ \t]*(?:\r\n?|\n)', re.IGNORECASE)  # Excel's first line
_TOO_LARGE = (
    f"the CSV has more than {limits.CSV_ROWS:,} rows, {limits.CSV_COLUMNS:,} columns or "
    f"{limits.CSV_CELLS:,} cells; watch a smaller export"
)
_SAMPLE_CHARACTERS = 64_000
_SAMPLE_ROWS = 60
_SHORT_NAME = re.compile(r"[^\W\d]\S*(?: \S+){0,3}(?<![.!?:])")


@dataclass(frozen=True)
class CsvData:
    grid: Grid
    watched: frozenset[str]  # the columns that `select` and `exclude` leave
    rules: Rules
    ends_a_line: bool

    @property
    def title(self) -> str:
        return next(iter(self.grid.notes), "")

    def blocks(self) -> Iterator[Block]:
        grid = self.grid
        if len(self.watched) < len(grid.columns):
            shown = [i for i, name in enumerate(grid.columns) if name in self.watched]
            rows = [tuple(row[i] for i in shown if i < len(row)) for row in grid.rows]
            grid = replace(grid, columns=tuple(grid.columns[i] for i in shown), rows=rows)
        for block in grid.blocks():
            yield from apply_rules([block], Rules(ignore=self.rules.ignore))

    def compare(self, earlier: Sequence[Self]) -> Comparison:
        pairs = pairwise(earlier)
        before = [earlier[0], *(one for was, one in pairs if not one._stands_in_for(was))][-1]
        if self._stands_in_for(before):
            said = " ".join(block.text for block in self.grid.blocks())
            cause = f"the table is gone; the address now says “{said:.150}”"
            return Comparison("unreadable", error=cause)
        if self._is_cut_from(before):
            cause = f"the CSV is cut short: it ends in the middle of row {len(self.grid.rows):,}"
            return Comparison("unreadable", error=cause)
        return compare_grids(before.grid, self.grid, before.watched | self.watched, self.rules)

    def _is_cut_from(self, before: Self) -> bool:
        """Rows are lost, and the last one left is only the start of a row that was there."""
        old, new = before.grid.rows, self.grid.rows
        if self.ends_a_line or not 0 < len(new) < len(old) or new[-1] in old:
            return False
        start = "\0".join(new[-1]).rstrip("\0")
        return any("\0".join(row).startswith(start) for row in old[:-1])

    def _stands_in_for(self, before: Self) -> bool:
        """Any message of a line or two reads as a table of one column."""
        return len(self.grid.columns) == 1 < len(before.grid.columns) and len(self.grid.rows) < 3


def read_csv(text: str, rules: Rules) -> CsvData:
    declared = _DECLARED.match(text)
    text = unicodedata.normalize("NFC", text[declared.end() :] if declared else text)
    grid = find_grid(_rows(text, declared[1] if declared else _separator(text)))
    if not grid.columns:
        raise UnreadableError("the page is empty")
    if len(grid.columns) * len(grid.rows) > limits.CSV_CELLS:
        raise UnreadableError(_TOO_LARGE)
    watched = rules.selected(grid.columns, "column") - rules.excluded(grid.columns)
    return CsvData(grid, frozenset(watched), rules, text.endswith(("\n", "\r")))


def looks_like_csv(text: str) -> bool:
    """For text that nothing declares: short names, over rows that all have as many cells."""
    rows = _sample(text, _separator(text))[:-1]  # the last may be cut
    if len(rows) < 2 or len(rows[0]) < 2 or any(len(row) != len(rows[0]) for row in rows):
        return False
    return all(_SHORT_NAME.fullmatch(name) for name in rows[0])


def _separator(text: str) -> str:
    def evenness(separator: str) -> int:
        widths = Counter(len(row) for row in _sample(text, separator) if len(row) > 1)
        return max(widths.values(), default=0)

    best = max(_SEPARATORS, key=evenness)
    return best if evenness(best) else ","


def _sample(text: str, separator: str) -> list[list[str]]:
    rows = csv.reader(io.StringIO(text[:_SAMPLE_CHARACTERS], newline=""), delimiter=separator)
    return list(islice(filter(any, rows), _SAMPLE_ROWS))


def _rows(text: str, separator: str) -> Iterator[list[str]]:
    csv.field_size_limit(limits.PAGE_BYTES)
    # A quote that is never closed would swallow this line, as it has swallowed the rows before it.
    lines = io.StringIO(f"{text}\n\0", newline="")
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    start = 1
    for count, row in enumerate(reader):
        if row and row[-1].endswith("\n\0"):
            raise UnreadableError(
                f"the CSV is cut short or damaged: a quote opened on line {start} is never closed"
            )
        if count > limits.CSV_ROWS or len(row) > limits.CSV_COLUMNS:
            raise UnreadableError(_TOO_LARGE)
        if row != ["\0"]:
            yield row
        start = reader.line_num + 1
