"""A formula's last result is stored beside it. One that an edit may have made wrong is removed.

Excel and LibreOffice then work it out on opening, and no reader is shown a stale total.
"""

from bisect import bisect_left, bisect_right, insort
from collections import defaultdict

from .elements import Element, element, find, find_all, remove, tag
from .references import Area, areas_in, cell_at, hides_its_cells
from .workbook import Sheet, Workbook

_PASSES = 8  # each follows every chain that runs down the sheets; after these, all count as stale
_BEFORE_CALCULATION = ("sheets", "functionGroups", "externalReferences", "definedNames")


class Changed:
    def __init__(self) -> None:
        self._rows: defaultdict[str, dict[int, list[int]]] = defaultdict(dict)  # of each column
        self.moved: set[str] = set()  # sheets whose rows moved

    def __bool__(self) -> bool:
        return bool(self.moved) or any(self._rows.values())

    def add(self, sheet: Sheet, row: int, column: int) -> None:
        insort(self._rows[sheet.name.casefold()].setdefault(column, []), row)

    def touches(self, sheet: str, area: Area) -> bool:
        return sheet in self.moved or any(
            bisect_left(rows, area.top) < bisect_right(rows, area.bottom)
            for column, rows in self._rows[sheet].items()
            if area.left <= column <= area.right
        )


def forget_stale_results(book: Workbook, changed: Changed) -> None:
    fresh = [
        # None: it may depend on any cell.
        (sheet, cell, None if hides_its_cells(text) or not text else [*areas_in(text, sheet.name)])
        for sheet in book.sheets
        for cell, _, text in sheet.formulas()
    ]
    if fresh:
        _calculation(book).set("fullCalcOnLoad", "1")
    for passes_left in reversed(range(_PASSES)):
        looked_at, fresh = fresh, fresh[:0]
        for sheet, cell, areas in looked_at:
            if areas is None or not passes_left or any(changed.touches(*one) for one in areas):
                _forget(sheet, cell, changed)
            else:
                fresh.append((sheet, cell, areas))
        if len(fresh) == len(looked_at):
            return


def _forget(sheet: Sheet, cell: Element, changed: Changed) -> None:
    cells = [cell]
    for formula in cell.iterchildren(tag("x:f")):
        if formula.get("ref") and formula.get("t") != "shared":
            area = Area.of(formula.get("ref", ""))
            rows = {row: sheet.cells(row) for row in range(area.top, area.bottom + 1)}
            cells = [one for row in rows for at, one in rows[row].items() if area.holds(row, at)]
    for one in cells:
        changed.add(sheet, *cell_at(one.get("r", "")))
        one.attrib.pop("t", "")
        for result in list(one.iterchildren(tag("x:v"))):
            remove(result)


def _calculation(book: Workbook) -> Element:
    if (settings := find(book.root, "x:calcPr")) is None:
        before = [one for name in _BEFORE_CALCULATION for one in find_all(book.root, f"x:{name}")]
        before[-1].addnext(settings := element("x:calcPr"))
    return settings
