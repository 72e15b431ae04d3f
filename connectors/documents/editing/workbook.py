"""The sheets, rows and cells of a workbook, in its own XML."""

from collections.abc import Iterator
from functools import cached_property

from openpyxl.formula.translate import Translator
from openpyxl.utils import get_column_letter

from ....core.errors import ToolError
from .elements import Element, element, find, find_all, needed, parent_of, tag
from .package import Package
from .references import LAST_COLUMN, LAST_ROW, Area, cell_at

_TITLE_ROWS = 20


def address(row: int, column: int) -> str:
    return f"{get_column_letter(column)}{row}"


def copied(formula: str, origin: str, destination: str) -> str:
    """As Excel would fill it into another cell."""
    return Translator(f"={formula}", origin).translate_formula(destination)[1:]


def has_content(cell: Element) -> bool:
    return any(piece.text or len(piece) or piece.tag == tag("x:f") for piece in cell)


class Sheet:
    def __init__(self, package: Package, name: str, part: str) -> None:
        self.name, self.part = name, part
        self._package = package

    @property
    def root(self) -> Element:
        return self._package.xml(self.part)

    @cached_property
    def rows(self) -> dict[int, Element]:
        """Rows and cells may leave out their address. Here each gets one."""
        rows: dict[int, Element] = {}
        number = 0
        for row in find_all(self.root, "x:sheetData/x:row"):
            number = int(row.get("r") or number + 1)
            row.set("r", str(number))
            rows[number], previous = row, None
            for cell in row.iterchildren(tag("x:c")):
                if not cell.get("r"):
                    cell.set("r", address(number, cell_at(previous)[1] + 1 if previous else 1))
                previous = cell.get("r")
        return rows

    @property
    def tables(self) -> list[Element]:
        return [self._package.xml(part) for part in self._package.related(self.part, "table")]

    def first_wide_row(self) -> int:
        """The likely headings, which may lie below a title."""
        early = (number for number in range(1, _TITLE_ROWS) if number in self.rows)
        return next((n for n in early if sum(map(has_content, self.rows[n])) > 1), 1)

    def last_row(self) -> int:
        numbers = sorted(self.rows, reverse=True)
        return next((n for n in numbers if any(map(has_content, self.rows[n]))), 0)

    def cells(self, row: int) -> dict[int, Element]:
        found = self.rows[row].iterchildren(tag("x:c")) if row in self.rows else ()
        return {cell_at(cell.get("r", ""))[1]: cell for cell in found}

    def row(self, number: int) -> Element:
        if number not in self.rows:
            row = element("x:row", r=str(number))
            above = number - 1
            if above not in self.rows:
                above = max((one for one in self.rows if one < number), default=0)
            if above:
                self.rows[above].addnext(row)
            else:
                needed(self.root, "x:sheetData").insert(0, row)
            self.rows[number] = row
        return self.rows[number]

    def cell(self, number: int, column: int) -> Element:
        """Made if it is not there, with the look that its row or column gives it."""
        if number > LAST_ROW or column > LAST_COLUMN:
            raise ToolError("that lies beyond the last row or column that Excel has")
        row, place = self.row(number), 0
        for cell in row.iterchildren(tag("x:c"), reversed=True):
            if (found := cell_at(cell.get("r", ""))[1]) == column:
                return cell
            if found < column:
                place = row.index(cell) + 1
                break
        row.insert(place, cell := element("x:c", r=address(number, column)))
        row.attrib.pop("spans", "")
        of_column = (
            one.get("style")
            for one in find_all(self.root, "x:cols/x:col")
            if int(one.get("min", "0")) <= column <= int(one.get("max", "0"))
        )
        if style := row.get("s") or next(of_column, None):
            cell.set("s", style)
        return cell

    def formulas(self) -> Iterator[tuple[Element, Element, str]]:
        """Each cell that has one, its formula's element, and its text as it applies there."""
        shared: dict[str | None, Translator] = {}
        for formula in self.root.iter(tag("x:f")) if self.rows else ():
            cell, text = parent_of(formula), formula.text or ""
            if formula.get("t") == "shared":
                if text:
                    shared[formula.get("si")] = Translator(f"={text}", cell.get("r", ""))
                else:
                    text = shared[formula.get("si")].translate_formula(cell.get("r"))[1:]
            yield cell, formula, text

    def spell_out_formulas(self) -> None:
        """A formula that is shared down a column cannot stay so once rows come between."""
        if not any(one.get("si") for one in self.root.iter(tag("x:f"))):
            return
        for _, formula, text in list(self.formulas()):
            if formula.get("t") == "shared":
                formula.text = text
                for name in ("t", "si", "ref"):
                    formula.attrib.pop(name, "")

    def blocks(self) -> list[Area]:
        """The areas that one formula fills."""
        formulas = (one for one in self.root.iter(tag("x:f")) if one.get("t") != "shared")
        return [Area.of(filled) for one in formulas if (filled := one.get("ref"))]

    def pivots(self) -> list[Area]:
        tables = map(self._package.xml, self._package.related(self.part, "pivotTable"))
        return [Area.of(needed(table, "x:location").get("ref", "")) for table in tables]

    def note_extent(self) -> None:
        """Some readers stop where the sheet says that it ends."""
        if (stated := find(self.root, "x:dimension")) is not None:
            lasts = (row[-1].get("r") for row in self.rows.values() if len(row))
            width = max((cell_at(last)[1] for last in lasts if last), default=1)
            stated.set("ref", f"A1:{address(max(self.rows, default=1), width)}")


class Workbook:
    def __init__(self, content: bytes) -> None:
        self.package = package = Package(content)
        self.root = package.xml(package.main)
        grids = package.related(package.main, "worksheet")
        self.sheets = [
            Sheet(package, entry.get("name", ""), part)
            for entry in find_all(self.root, "x:sheets/x:sheet")
            if (part := package.linked_by(package.main, entry)) in grids
        ]

    def sheet(self, name: str) -> Sheet:
        for sheet in self.sheets:
            if sheet.name.strip().casefold() == name.strip().casefold():
                return sheet
        raise ToolError(f"there is no sheet {name}; doc_read lists those that there are")

    def listed(self, kind: str, path: str) -> list[Element]:
        parts = self.package.related(self.package.main, kind)
        return [one for part in parts for one in find_all(self.package.xml(part), path)]
