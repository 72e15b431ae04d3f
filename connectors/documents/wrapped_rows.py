"""Puts the printed lines of a table's row back on one line, however its cells wrap.

A PDF prints a row cell by cell, so after a wrapped cell the text steps back up and to the right.
"""

from collections.abc import Callable
from dataclasses import replace
from itertools import pairwise

from .printed import Printed

# All in letter heights.
_LEVEL = 0.3  # lines this close stand at one height
_STEP = 1.6  # between the lines of a cell
_TALLEST = 20
_WIDEST = 22  # a wider line before a step up ends a column of prose
_INDENT = 2


def with_rows_joined(lines: list[Printed], ending: Callable[[str, str], str]) -> list[Printed]:
    """`ending` gives a line as it stands before the next."""
    joined: list[Printed] = []
    at = free = 0  # the lines from `free` on are in no row so far
    while at < len(lines):
        steps_up = at > free and _is_next_cell(lines[at - 1], lines[at])
        if not (steps_up or lines[at].in_columns):
            at += 1
            continue
        start = _reaching_up_to(lines[at].top, lines, at, free) if steps_up else at
        end = _end(lines, start, at + 1)
        start = _first_cell_start(lines, start, end, free)
        joined += [*lines[free:start], _as_one(lines[start:end], ending)]
        at = free = end
    return joined + lines[free:]


def _is_next_cell(line: Printed, after: Printed) -> bool:
    return (
        after.left > line.right
        and -_LEVEL * line.size < line.top - after.top < _TALLEST * line.size
        and (line.in_columns or line.right - line.left < _WIDEST * line.size)
    )


def _is_same_cell(line: Printed, after: Printed) -> bool:
    return (
        after.size == line.size
        and 0 < after.top - line.top < _STEP * line.size
        and after.left > line.last_gap
    )


def _reaching_up_to(top: float, lines: list[Printed], start: int, free: int) -> int:
    while start > free and lines[start - 1].top > top - _LEVEL * lines[start - 1].size:
        start -= 1
    return start


def _end(lines: list[Printed], start: int, end: int) -> int:
    """A row ends where the text goes back to the first column, or on to another line of cells."""
    left = min(line.left for line in lines[start:end])
    bottom = max(line.top for line in lines[start:end])
    while end < len(lines):
        line, after = lines[end - 1], lines[end]
        bottom = max(bottom, line.top)
        is_next_row = after.in_columns and after.top > bottom + _LEVEL * line.size
        goes_on = _is_next_cell(line, after) or (_is_same_cell(line, after) and not is_next_row)
        if not goes_on or after.left < left + _INDENT * line.size:
            break
        end += 1
    return end


def _first_cell_start(lines: list[Printed], start: int, end: int, free: int) -> int:
    """Where cells are centred, the first may begin above the others, as far as it ends below."""
    first = lines[start]
    later = [line for line in lines[start:end] if line.left > first.left + _INDENT * first.size]
    if not later:
        return start
    below = max(line.top for line in lines[start:end]) - max(line.top for line in later)
    top = min(line.top for line in later) - below
    second_column = min(line.left for line in later)
    reach = _reaching_up_to(top, lines, start, free)
    fits = (one.right < second_column and one.size == first.size for one in lines[reach:start])
    return reach if all(fits) else start


def _as_one(row: list[Printed], ending: Callable[[str, str], str]) -> Printed:
    texts = (
        ending(line.text, after.text) if after.top > line.top else f"{line.text} "
        for line, after in pairwise(row)
    )
    return replace(row[0], text="".join(texts) + row[-1].text, in_columns=True)
