"""Cells, rows and new sheets. Only values are written, and no formula is written over."""

import re
from collections.abc import Iterable
from copy import deepcopy

from ....core.errors import ToolError
from .edits import AddRows, AddSheet, DeleteRows, ExcelEdit, SetCells, Value
from .elements import ON, Element, add, element, find, find_all, needed, tag
from .preview import hunk
from .references import Area, Shift, areas_in, cell_at
from .results import Changed, forget_stale_results
from .shifting import moves_cells, shift_rows
from .values import Values
from .workbook import Sheet, Workbook, address, copied, has_content

_SHEET_NAME = re.compile(r"(?!'|history$)[^\\/?*\[\]:\n\t]{1,31}(?<!')", re.I)
_ROW_LOOK = ("s", "customFormat", "ht", "customHeight", "outlineLevel")


class ExcelEditor:
    def __init__(self, content: bytes) -> None:
        self._book = Workbook(content)
        self._values = Values(self._book)
        self._changed = Changed()
        self._edited: set[Sheet] = set()

    def apply(self, edit: ExcelEdit) -> list[str]:
        if isinstance(edit, AddSheet):
            return self._add_sheet(edit)
        sheet = self._book.sheet(edit.sheet)
        if any(one.get("sheet") in ON for one in find_all(sheet.root, "x:sheetProtection")):
            raise ToolError(f"the sheet {sheet.name} is protected; only a person can lift that")
        self._edited.add(sheet)
        match edit:
            case SetCells():
                if not (lines := self._set_cells(sheet, *cell_at(edit.start), edit.rows)):
                    raise ToolError("the cells already hold this; nothing needs to change")
                return lines
            case AddRows():
                return self._add_rows(sheet, edit)
            case DeleteRows():
                return self._delete_rows(sheet, edit)

    def save(self) -> bytes:
        for sheet in self._edited:
            sheet.note_extent()
        if self._changed:
            forget_stale_results(self._book, self._changed)
        return self._book.package.save()

    def _set_cells(self, sheet: Sheet, top: int, left: int, rows: list[list[Value]]) -> list[str]:
        lines: list[str] = []
        reserved = _reserved(sheet)
        for row, values in enumerate(rows, top):
            for column, value in enumerate(values, left):
                cell = sheet.cell(row, column)
                if value is None and not has_content(cell):
                    continue
                before, is_formula = self._values.shown(cell), find(cell, "x:f") is not None
                if is_formula:
                    raise ToolError(f"{cell.get('r')} holds a formula; change the cells it uses")
                # On a copy, so that a cell that already reads so keeps its bold words.
                self._values.write(written := deepcopy(cell), value)
                if (after := self._values.shown(written)) != before:
                    _check_free(reserved, row, column)
                    sheet.row(row).replace(cell, written)
                    self._changed.add(sheet, row, column)
                    where = f"{sheet.name}!{cell.get('r')}{self._labels(sheet, row, column)}"
                    lines += hunk(where, before, after)
        return lines

    def _labels(self, sheet: Sheet, row: int, column: int) -> str:
        """The row's first text and the column's heading, without which B7 tells a person little."""
        first = sheet.first_wide_row()
        beside = [cell for at, cell in sheet.cells(row).items() if at < column]
        above = [cell for at, cell in sheet.cells(first).items() if at == column and first < row]
        texts = (
            [one for one in map(self._values.shown, cells) if one[:1] == '"']
            for cells in (beside, above)
        )
        return "".join(f", {found[0]}" for found in texts if found)

    def _add_rows(self, sheet: Sheet, edit: AddRows) -> list[str]:
        top = edit.before or sheet.last_row() + 1
        remarks = self._shift(sheet, top, len(edit.rows), edit.extend_ranges)
        _check_no_chain(sheet, top - 1, top + len(edit.rows))
        reserved = _reserved(sheet)
        for row, values in enumerate(edit.rows, top):
            self._fill_row(sheet, row, values)
            for column, cell in sheet.cells(row).items():
                self._changed.add(sheet, row, column)
                if has_content(cell):
                    _check_free(reserved, row, column)
        added = self._rows_shown(sheet, range(top, top + len(edit.rows)))
        return hunk(f"{sheet.name}, new rows", "", added, *remarks)

    def _fill_row(self, sheet: Sheet, row: int, values: list[Value]) -> None:
        model = row + 1 if _is_heading(sheet, row - 1) and row + 1 in sheet.rows else row - 1
        models = {} if _is_heading(sheet, model) else sheet.cells(model)
        for name in _ROW_LOOK if models else ():
            if look := sheet.rows[model].get(name):
                sheet.row(row).set(name, look)
        for column in sorted({*models, *range(1, len(values) + 1)}):
            cell, like = sheet.cell(row, column), models.get(column)
            value = values[column - 1] if column <= len(values) else None
            if like is not None and (style := like.get("s")):
                cell.set("s", style)
            self._values.write(cell, value, like=like)
            if value is None and like is not None and (formula := _own_formula(sheet, like)):
                add(cell, "x:f").text = copied(
                    formula, address(model, column), address(row, column)
                )

    def _delete_rows(self, sheet: Sheet, edit: DeleteRows) -> list[str]:
        if (last := edit.first + edit.count - 1) > sheet.last_row():
            raise ToolError(f"the last row of {sheet.name} is {sheet.last_row()}")
        sheet.spell_out_formulas()
        gone = self._rows_shown(sheet, range(edit.first, last + 1))
        remarks = self._shift(sheet, edit.first, -edit.count, None)
        return hunk(f"{sheet.name}, delete rows", gone, "", *remarks)

    def _shift(self, sheet: Sheet, row: int, count: int, extend: bool | None) -> list[str]:
        if moves_cells(sheet, shift := Shift(sheet.name, row, count)):
            self._changed.moved.add(sheet.name.casefold())
        return shift_rows(self._book, sheet, shift, extend)

    def _rows_shown(self, sheet: Sheet, rows: Iterable[int]) -> str:
        return "\n".join(
            f"{row}: " + " | ".join(map(self._values.shown, sheet.cells(row).values()))
            for row in rows
        )

    def _add_sheet(self, edit: AddSheet) -> list[str]:
        book, package = self._book, self._book.package
        listed = needed(book.root, "x:sheets")
        if not _SHEET_NAME.fullmatch(edit.sheet):
            raise ToolError("a sheet's name has 1 to 31 characters, and none of \\ / ? * [ ] :")
        if any(one.get("name", "").casefold() == edit.sheet.casefold() for one in listed):
            raise ToolError(f"there is a sheet {edit.sheet} already")
        if any(
            one.get("lockStructure") in ON for one in find_all(book.root, "x:workbookProtection")
        ):
            raise ToolError("its list of sheets is protected; only a person can lift that")
        root = element("x:worksheet")
        add(root, "x:dimension", ref="A1")
        root.append(_widths(edit.rows or [[None]]))
        add(root, "x:sheetData")
        part = package.add_part(
            package.main, "worksheets/sheet{}.xml", "spreadsheetml.worksheet", root
        )
        number = max(int(one.get("sheetId", "0")) for one in listed) + 1
        link = package.link(package.main, "worksheet", part)
        add(listed, "x:sheet", name=edit.sheet, sheetId=str(number), r_id=link)
        book.sheets.append(sheet := Sheet(package, edit.sheet, part))
        self._edited.add(sheet)
        for row, values in enumerate(edit.rows or (), 1):
            for column, value in enumerate(values, 1):
                self._values.write(sheet.cell(row, column), value)
        return hunk(f"new sheet {edit.sheet}", "", self._rows_shown(sheet, sheet.rows))


def _widths(rows: list[list[Value]]) -> Element:
    columns = element("x:cols")
    for at in range(max(map(len, rows))):
        longest = max(len(str(row[at])) for row in rows if at < len(row))
        width, number = str(min(max(longest + 2, 9), 60)), str(at + 1)
        add(columns, "x:col", min=number, max=number, width=width, customWidth="1")
    return columns


def _is_heading(sheet: Sheet, row: int) -> bool:
    return row <= sheet.first_wide_row() or any(area.top == row for area in _headings(sheet))


def _headings(sheet: Sheet) -> list[Area]:
    tables = (table for table in sheet.tables if table.get("headerRowCount") != "0")
    areas = (Area.of(table.get("ref", "")) for table in tables)
    return [Area(area.left, area.top, area.right, area.top) for area in areas]


def _own_formula(sheet: Sheet, cell: Element) -> str | None:
    """One that is about its own row. A total of the rows above is not for copying."""
    formula = find(cell, "x:f")
    if formula is None or formula.get("ref") or not (text := formula.text):
        return None
    row = cell_at(cell.get("r", ""))[0]
    is_own = "[#This Row]" in text or any(
        name == sheet.name.casefold() and area.bottom == row
        for name, area in areas_in(text, sheet.name)
    )
    return text if is_own else None


def _check_no_chain(sheet: Sheet, above: int, below: int) -> None:
    """A running balance would go on from the row above, and pass over the new ones."""
    for column, cell in sheet.cells(below).items():
        previous = Area(column, above, column, above)
        areas = areas_in(_own_formula(sheet, cell) or "", sheet.name)
        if (sheet.name.casefold(), previous) in areas:
            raise ToolError(f"formulas carry on from {address(above, column)}; add rows at the end")


def _reserved(sheet: Sheet) -> list[tuple[Area, str]]:
    """Where a value would be hidden, written over, or taken for damage, and why."""
    found = [(area, "is filled by a formula") for area in sheet.blocks()]
    found += [(area, "is a table's heading, which formulas name") for area in _headings(sheet)]
    for merged in sheet.root.iter(tag("x:mergeCell")):
        area = Area.of(merged.get("ref", ""))
        why = f"is merged into {address(area.top, area.left)}; write to that"
        found.append((Area(area.left + 1, area.top, area.right, area.bottom), why))
        found.append((Area(area.left, area.top + 1, area.left, area.bottom), why))
    return found + [(area, "is filled by a pivot table") for area in sheet.pivots()]


def _check_free(reserved: list[tuple[Area, str]], row: int, column: int) -> None:
    for area, why in reserved:
        if area.holds(row, column):
            raise ToolError(f"{address(row, column)} {why}")
