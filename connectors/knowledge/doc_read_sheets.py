"""How `doc_read` shows a sheet: its columns, or a range with each cell's address."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cache, reduce
from sys import maxsize

from ...core.errors import ToolError
from ..answers import shortened
from ..documents.extract import Line, Part, header_of

_CORNER = re.compile(r"([A-Z]{0,3})([1-9]\d{0,6})?")
_SORTS = {
    "numbers": re.compile(r"[^\w\s]?-?[\d.]+(?:e[-+]\d+)?%?"),
    "dates": re.compile(r"\d{4}-\d\d-\d\d(?: [\d:.]+)?"),
    "true or false": re.compile("TRUE|FALSE"),
    "text": re.compile(".+"),
}
_FIRST_ROWS, _LAST_ROWS = 8, 2
_SAMPLED_ROWS = 1000


def extent(sheet: Part) -> str:
    if not sheet.lines:
        return "empty"
    return f"A{sheet.lines[0].row}:{_letters(_width(sheet) - 1)}{sheet.lines[-1].row}"


def schema_lines(sheet: Part) -> Iterator[str]:
    yield f"Cells in use: {extent(sheet)}. Give `cells`, as in A1:D50, to read a range."
    header = header_of(sheet)
    if not header:
        return
    rows = [line for line in sheet.lines if line.row > header.row]
    filled = Counter(place for line in rows for place, text in enumerate(line.cells) if text)
    formulas = Counter(place for line in rows for place, _ in line.formulas)
    yield f"Columns, by row {header.row}:"
    for place in range(_width(sheet)):
        name = header.cells[place] if place < len(header.cells) else ""
        if name or filled[place]:
            known = (line for line in rows[:_SAMPLED_ROWS] if place not in line.uncalculated)
            texts = (text for line in known for text in line.cells[place:][:1])
            sorts = Counter(_sort(text) for text in texts if text)
            facts = [*(sort for sort, _ in sorts.most_common()), f"{filled[place]:,} filled"]
            facts += [f"{formulas[place]:,} by formula"] * bool(formulas[place])
            yield f"{_letters(place)} {shortened(name) or '(no name)'}: {', '.join(facts)}"
    left_out = len(sheet.lines) - _FIRST_ROWS - _LAST_ROWS
    yield "Rows:"
    if left_out <= 0:
        yield from map(sheet_line, sheet.lines)
    else:
        yield from map(sheet_line, sheet.lines[:_FIRST_ROWS])
        yield f"({left_out:,} more)"
        yield from map(sheet_line, sheet.lines[-_LAST_ROWS:])


def cell_lines(sheet: Part, written: str) -> list[str]:
    columns, rows = _range(written)
    lines = (sheet_line(line, columns) for line in sheet.lines if line.row in rows)
    return list(filter(None, lines)) or [f"These cells are empty. In use: {extent(sheet)}."]


def sheet_line(line: Line, columns: range = range(maxsize)) -> str:
    """`A2: Pro | B2: 40 (=C2*2)`. A formula that has no result yet says so."""
    formulas = dict(line.formulas) | dict.fromkeys(line.uncalculated, "not calculated yet")
    return " | ".join(
        f"{_letters(place)}{line.row}: {shortened(text)}" + (f" ({formula})" if formula else "")
        for place, text in enumerate(line.cells)
        for formula in [formulas.get(place)]
        if place in columns and (text or formula)
    )


def _range(written: str) -> tuple[range, range]:
    """Columns from 0, and rows from 1."""
    corners = "".join(written.upper().replace("$", "").split()).split(":")
    first, last = _CORNER.fullmatch(corners[0]), _CORNER.fullmatch(corners[-1])
    if not first or not last or len(corners) > 2 or not all(corners):
        raise ToolError(f"{written} is not a range; write it as B2, A1:D50, C:C or 5:9")
    left, right = sorted((_place(first[1] or "A"), _place(last[1] or "ZZZ")))
    top, bottom = sorted((int(first[2] or 1), int(last[2] or maxsize - 1)))
    return range(left, right + 1), range(top, bottom + 1)


def _place(letters: str) -> int:
    return reduce(lambda total, letter: total * 26 + ord(letter) - ord("A") + 1, letters, 0) - 1


@cache
def _letters(place: int) -> str:
    """Not openpyxl's, which would load all of it outside the child."""
    before, last = divmod(place, 26)
    return (_letters(before - 1) if before else "") + chr(ord("A") + last)


def _width(sheet: Part) -> int:
    return max(len(line.cells) for line in sheet.lines)


def _sort(text: str) -> str:
    return next(sort for sort, form in _SORTS.items() if form.fullmatch(text))
