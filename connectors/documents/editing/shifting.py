"""Moves a sheet's rows with all that refers to them, or refuses where something cannot follow."""

import re
from collections.abc import Iterator

from ....core.errors import ToolError
from .elements import Element, find, find_all, needed, parent_of, remove, tag
from .references import LAST_ROW, Area, Shift, is_worked_out
from .workbook import Sheet, Workbook, address

_RULES = ("x:formula", "x:formula1", "x:formula2", "xm:f")
_GROWING = ("x:conditionalFormatting", "x:dataValidation", "x:autoFilter")
_PLACED = (*_GROWING, "x:mergeCell", "x:hyperlink", "x:sortState", "x:sortCondition", "x:f")
_PLACED_TOO = ("x:protectedRange", "x:ignoredError")
# By how a sheet links to each.
_ANCHORED = {
    "comments": "cell notes",
    "vmlDrawing": "cell notes or controls",
    "pivotTable": "a pivot table",
    "oleObject": "an embedded object",
    "tableSingleCells": "cells mapped to XML",
}
_SHOWN = 3


def shift_rows(book: Workbook, sheet: Sheet, shift: Shift, extend: bool | None) -> list[str]:
    """Gives a remark on each range that now takes in the new rows."""
    _check_sheet(book, sheet, shift)
    for each in book.sheets:
        each.spell_out_formulas()
    if shift.count < 0:
        for number in [one for one in sheet.rows if shift.span(one, one) is None]:
            remove(sheet.rows.pop(number))
    remarks = _shift_formulas(book, sheet, shift, extend)
    for table in sheet.tables:
        _shift_table(table, shift)
    _shift_areas(sheet.root, shift)
    _shift_anchors(book, sheet, shift)
    _renumber(sheet, shift)
    book.package.drop(book.package.main, "calcChain")  # Excel makes it again
    return remarks


def moves_cells(sheet: Sheet, shift: Shift) -> bool:
    return shift.count < 0 or shift.row <= sheet.last_row()


def _check_sheet(book: Workbook, sheet: Sheet, shift: Shift) -> None:
    if max(sheet.last_row(), shift.row - 1) + shift.count > LAST_ROW:
        raise ToolError("that lies beyond the last row that Excel has")
    for block in sheet.blocks():
        span = shift.span(block.top, block.bottom)
        if span and span[1] - span[0] != block.bottom - block.top:
            raise ToolError(f"one formula fills rows {block.top} to {block.bottom} together")
    if not moves_cells(sheet, shift):
        return
    package = book.package
    held = [what for kind, what in _ANCHORED.items() if package.related(sheet.part, kind)]
    held += ["macros, which may name cells"] * bool(package.related(package.main, "vbaProject"))
    held += ["a data table"] * (find(sheet.root, ".//x:f[@t='dataTable']") is not None)
    held += ["scenarios"] * (find(sheet.root, "x:scenarios") is not None)
    if held:
        raise ToolError(
            f"rows cannot move, as it has {held[0]}, which would not follow; "
            "add rows after the last, or use set_cells"
        )


def _formulas(book: Workbook, sheet: Sheet, shift: Shift) -> Iterator[tuple[Element, str, bool]]:
    """Each, the sheet that it is on, and whether it could be meant to sum up the list."""
    package, above = book.package, sheet.rows.get(shift.row - 1)
    for each in book.sheets:
        for cell, formula, _ in each.formulas():
            # In the row above, a range that ends there is about that row: a running total, say.
            yield formula, each.name, parent_of(cell) is not above
        yield from ((one, each.name, False) for one in each.root.iter(*map(tag, _RULES)))
        for table in each.tables:
            own = table.iter(tag("x:calculatedColumnFormula"), tag("x:totalsRowFormula"))
            yield from ((one, each.name, False) for one in own)
    yield from ((one, "", True) for one in book.root.iter(tag("x:definedName")))
    for part in package.names:
        if "/charts/" in part and part.endswith(".xml"):
            yield from ((one, "", True) for one in package.xml(part).iter("{*}f"))


def _shift_formulas(book: Workbook, sheet: Sheet, shift: Shift, extend: bool | None) -> list[str]:
    is_moving = moves_cells(sheet, shift)
    bordering: list[str] = []
    for formula, home, sums_up in _formulas(book, sheet, shift):
        if not (old := formula.text):
            continue
        if is_moving and is_worked_out(old):
            raise ToolError(f"rows cannot move, as ={old} works out which cells it refers to")
        formula.text = shift.formula(old, home)
        if shift.count < 0 or ":" not in old:
            continue
        extended = shift.formula(old, home, extend=True)
        if extended != formula.text and (sums_up or _is_fixed(old, shift)):
            is_own = formula.get("name", "").startswith("_xlnm.")  # the filter, the print area
            if extend or is_own:
                formula.text = extended
            bordering += [] if is_own else [f"={formula.text}"]
    if bordering and extend is None:
        raise ToolError(
            f"ranges border the new rows, as in {', '.join(bordering[:_SHOWN])}; "
            "set extend_ranges to say whether they should take them in"
        )
    verb = "takes them in" if extend else "leaves them out"
    return [f"{verb}: {one}" for one in dict.fromkeys(bordering)] + _shift_pivots(book, shift)


def _is_fixed(formula: str, shift: Shift) -> bool:
    """A range that ends at $B$9 means the whole list, in whichever row it is written."""
    return bool(re.search(rf":\$?[A-Z]+\${shift.row - 1}\b", formula))


def _shift_pivots(book: Workbook, shift: Shift) -> list[str]:
    package = book.package
    sources = [
        source
        for part in package.related(package.main, "pivotCacheDefinition")
        for source in package.xml(part).iter(tag("x:worksheetSource"))
        if source.get("sheet") == shift.sheet and source.get("ref") and not source.get(tag("r:id"))
    ]
    for source in sources:
        if not (area := shift.area(source.get("ref", ""), extend=True)):
            raise ToolError("a pivot table would lose all of its rows")
        source.set("ref", area)
    return ["a pivot table shows this once it is refreshed"] * bool(sources)


def _shift_table(table: Element, shift: Shift) -> None:
    area, name = Area.of(table.get("ref", "")), table.get("displayName")
    heads, totals = int(table.get("headerRowCount", "1")), int(table.get("totalsRowCount", "0"))
    fixed = [area.top] * heads + [area.bottom] * totals
    kept = shift.span(area.top + heads, area.bottom - totals)
    if not kept or not all(shift.span(row, row) for row in fixed):
        raise ToolError(f"the table {name} must keep its headings, its totals and one row")
    table.set("ref", shift.area(table.get("ref", ""), extend=not totals) or "")
    _shift_areas(table, shift)


def _shift_areas(root: Element, shift: Shift) -> None:
    def moved(written: str, extend: bool) -> str:
        return " ".join(filter(None, (shift.area(one, extend=extend) for one in written.split())))

    growing = [tag(name) for name in _GROWING]
    for holder in list(root.iter(*map(tag, (*_PLACED, *_PLACED_TOO)))):
        if written := holder.get(name := "sqref" if holder.get("sqref") else "ref"):
            if areas := moved(written, holder.tag in growing):
                holder.set(name, areas)
            else:
                _remove_from_list(holder)
        if location := holder.get("location"):
            holder.set("location", shift.formula(location, shift.sheet))
    for holder in root.iter(tag("xm:sqref")):
        is_rule = not str(parent_of(holder).tag).endswith("sparkline")
        if not (areas := moved(holder.text or "", is_rule)):
            raise ToolError("those rows have a sparkline or a rule that only a person can remove")
        holder.text = areas


def _remove_from_list(holder: Element) -> None:
    """Excel takes an empty list, or a wrong count, for damage."""
    listing = parent_of(holder)
    listing.remove(holder)
    if listing.get("count"):
        listing.set("count", str(len(listing)))
    if not len(listing) and listing.getparent() is not None:
        remove(listing)


def _shift_anchors(book: Workbook, sheet: Sheet, shift: Shift) -> None:
    """Charts, pictures and page breaks, all of which count rows from 0."""

    def moved(row: int) -> int:
        return (shift.span(row + 1, row + 1) or (shift.row,))[0] - 1

    for part in book.package.related(sheet.part, "drawing"):
        for start in book.package.xml(part).iter(tag("xdr:from")):
            top = int(needed(start, "xdr:row").text or 0)
            if (anchor := parent_of(start)).get("editAs") != "absolute":
                for corner in find_all(anchor, "*/xdr:row"):
                    corner.text = str(int(corner.text or 0) + moved(top) - top)
    for page_break in find_all(sheet.root, "x:rowBreaks/x:brk"):
        page_break.set("id", str(moved(int(page_break.get("id", "0")))))


def _renumber(sheet: Sheet, shift: Shift) -> None:
    moving = {number: sheet.cells(number) for number in sheet.rows if number >= shift.row}
    rows = {number + shift.count: (sheet.rows.pop(number), moving[number]) for number in moving}
    for number, (row, cells) in rows.items():
        if number > LAST_ROW:  # it has a look and no content
            remove(row)
            continue
        sheet.rows[number] = row
        row.set("r", str(number))
        for column, cell in cells.items():
            cell.set("r", address(number, column))
