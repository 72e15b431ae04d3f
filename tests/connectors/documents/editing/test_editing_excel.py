import re
from datetime import datetime
from io import BytesIO

import openpyxl
import pytest
from openpyxl.comments import Comment
from openpyxl.worksheet.table import Table

from lookout.connectors.documents.editing.references import Shift
from lookout.core.errors import ToolError
from support.documents import excel, saved, with_part
from support.editing import changed_parts, edited, parts, price_list

PRICES, GRID = price_list(), "xl/worksheets/sheet1.xml"


def put(start, *values):
    return {"op": "set_cells", "sheet": "our plans", "start": start, "rows": [[*values]]}


def insert(before, **more):
    rows = [["Plus", 35, None, "2027-03-01"]]
    return {"op": "add_rows", "sheet": "Our plans", "before": before, "rows": rows, **more}


def delete(first):
    return {"op": "delete_rows", "sheet": "Our plans", "first": first}


def opened(content, **options):
    return openpyxl.load_workbook(BytesIO(content), **options)


def test_a_cell_keeps_its_look_and_the_chart_and_macro_their_bytes():
    before = with_part(PRICES, "xl/vbaProject.bin", lambda _: b"\0macro")
    result = edited(before, put("b3", "25"), put("D3", "2027-03-01"))
    sheet = opened(result.content).active
    assert (sheet["B3"].value, sheet["B3"].number_format) == (25, '"$"0.00')
    assert sheet["D3"].value == datetime.fromisoformat("2027-03-01")
    assert result.preview[:3] == ['@@ Our plans!B3, "Pro", "Price" @@', "-20", "+25"]
    assert not {one for one in changed_parts(before, result.content) if "worksheets/" not in one}


@pytest.mark.parametrize("text", ['=HYPERLINK("http://x.example")', "+1+1", "@SUM(1)", " =1"])
def test_text_never_becomes_a_formula(text):
    new_sheet = {"op": "add_sheet", "sheet": "New", "rows": [[text]]}
    book = opened(edited(PRICES, put("A2", text), new_sheet).content)
    for cell in (book.active["A2"], book["New"]["A1"]):
        assert (cell.value, cell.data_type, cell.quotePrefix) == (text, "s", True)


def test_only_results_that_depend_on_the_change_are_forgotten():
    content = PRICES
    for part in (GRID, "xl/worksheets/sheet2.xml"):
        content = with_part(content, part, lambda xml: re.sub(rb"<v ?/>|<v></v>", b"<v>7</v>", xml))
    book = opened(edited(content, put("B3", 25)).content, data_only=True)
    assert [book.active[one].value for one in ("C2", "C3", "C4", "B5")] == [7, None, 7, None]
    assert [cell.value for cell in book["Summary"][1]] == [None, 7, None]
    appended = edited(content, {"op": "add_rows", "sheet": "Our plans", "rows": [["Note"]]})
    assert opened(appended.content, data_only=True).active["B5"].value == 7


def test_all_that_refers_to_rows_follows_an_insertion():
    content = edited(PRICES, insert(4)).content
    book = opened(content)
    sheet = book.active
    assert [cell.value for cell in sheet[4]][:3] == ["Plus", 35, "=B4*12"]
    assert (sheet["B4"].number_format, sheet["D4"].is_date) == ('"$"0.00', True)
    assert (sheet["C5"].value, sheet["B6"].value) == ("=B5*12", "=SUM(B2:B5)")
    assert [cell.value for cell in book["Summary"][1]] == ["='Our plans'!B6", '="B5"&B5', "=A1*2"]
    assert book.defined_names["Team"].attr_text == "'Our plans'!$B$5"
    assert str(sheet.merged_cells) == "A8:C8"
    assert [str(one.sqref) for one in sheet.conditional_formatting] == ["B2:B5"]
    assert b"$B$2:$B$5" in parts(content)["xl/charts/chart1.xml"]
    assert sheet._charts[0].anchor._from.row == 9


def test_deleting_an_inserted_row_gives_the_old_workbook():
    def cells(content):
        return [list(sheet.values) for sheet in opened(content)]

    content = edited(PRICES, insert(3), delete(3)).content
    assert cells(content) == cells(PRICES)
    assert not any("chart" in one or "drawing" in one for one in changed_parts(PRICES, content))


@pytest.mark.parametrize(("extend", "total"), [(True, "=SUM(B2:B5)"), (False, "=SUM(B2:B4)")])
def test_a_total_just_below_takes_in_a_row_only_as_asked(extend, total):
    result = edited(PRICES, insert(5, extend_ranges=extend))
    assert opened(result.content).active["B6"].value == total
    assert any(line.endswith(total) for line in result.preview)


def test_a_row_at_the_top_can_join_the_total_and_looks_like_those_below():
    sheet = opened(edited(PRICES, insert(2, extend_ranges=True)).content).active
    assert (sheet["B6"].value, sheet["C2"].value) == ("=SUM(B2:B5)", "=B2*12")
    assert sheet["D2"].is_date


def test_a_running_balance_goes_on_at_the_end_and_is_not_cut_in_the_middle():
    rows = [[n, f"=B{n - 1}+A{n}", f"=SUM($A$2:A{n})"] for n in (3, 4)]
    content = excel(Log=[["In", "Balance", "Sum"], [2, "=A2", "=SUM($A$2:A2)"], *rows])
    edit = {"op": "add_rows", "sheet": "Log", "rows": [[5]]}
    *_, was_last, last = opened(edited(content, edit).content).active.values
    assert (list(was_last), last) == (rows[-1], (5, "=B4+A5", "=SUM($A$2:A5)"))
    with pytest.raises(ToolError, match="carry on from B3"):
        edited(content, {**edit, "before": 4})


def test_a_table_grows_and_a_shared_formula_is_filled_down():
    book = opened(excel(Log=[["Day", "Twice"], [1, "=A2*2"], [2, "=A3*2"]]))
    book.active.add_table(Table(displayName="Days", ref="A1:B3"))
    content = with_part(
        saved(book),
        GRID,
        lambda xml: xml.replace(b"<f>A2", b'<f t="shared" si="0" ref="B2:B3">A2').replace(
            b"<f>A3*2", b'<f t="shared" si="0">'
        ),
    )
    sheet = opened(
        edited(content, {"op": "add_rows", "sheet": "Log", "rows": [[3]]}).content
    ).active
    assert [cell.value for cell in sheet["B"]][1:] == ["=A2*2", "=A3*2", "=A4*2"]
    assert sheet.tables["Days"].ref == "A1:B4"


@pytest.mark.parametrize(
    ("formula", "moved"),
    [
        ("LOG10(A5)+$A$2+SUM(A:A,4:6)", "LOG10(A7)+$A$2+SUM(A:A,4:8)"),
        ("Other!A5+[1]S!A5+s!A5+'S'!A1:B5", "Other!A5+[1]S!A5+s!A7+'S'!A1:B7"),
        ('T[[#This Row],[Q5]]&"A5"&A5_x&1E5', 'T[[#This Row],[Q5]]&"A5"&A5_x&1E5'),
        ("SUM(A2:A1048576)", "SUM(A2:A1048576)"),
    ],
)
def test_only_references_to_the_sheet_move(formula, moved):
    assert Shift("S", 5, 2).formula(formula, "S") == moved


@pytest.mark.parametrize(
    ("change", "edit", "cause"),
    [
        (None, put("C2", 1), "holds a formula"),
        (None, put("B7", 1), "merged into A7"),
        (None, put("B3", 20), "nothing needs to change"),
        (None, put("B3", 10**16 + 1), "would round"),
        (None, put("B", 1), "one cell"),
        (None, insert(5), "extend_ranges"),
        (None, delete(4), "would lose"),
        (None, {"op": "add_sheet", "sheet": "summary"}, "already"),
        (None, {"op": "add_sheet", "sheet": "a/b"}, "name has"),
        (None, {"op": "delete_page", "page": 1}, "takes set_cells"),
        (lambda book: book.active.protection.enable(), put("B3", 1), "protected"),
        (lambda book: book.active.cell(1, 6, '=INDIRECT("B4")'), insert(3), "works out"),
        (lambda book: setattr(book.active["B4"], "comment", Comment("a", "b")), insert(3), "notes"),
    ],
)
def test_what_cannot_be_done_right_is_refused(change, edit, cause):
    with pytest.raises(ToolError, match=cause):
        edited(price_list(change) if change else PRICES, edit)
