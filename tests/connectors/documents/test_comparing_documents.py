import re
import textwrap
from datetime import date
from io import BytesIO

import openpyxl
import pptx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE

from lookout.connectors.comparison.judging import compare_blocks
from lookout.connectors.documents.reading import read_document
from lookout.core import limits
from lookout.core.errors import UnreadableError
from support.documents import excel, pdf, saved, slides, with_part, word

TERMS = {
    "Payment": "Invoices are due within 30 days of the date on which they were issued. "
    "A third-party processor handles every card, and we never see its number. Delay costs 2%.",
    "Refunds": "You may cancel at any time by writing to the address that your order names. We "
    "return the unused part of the fee, less a well-earned charge of $15 for our trouble.",
    "Support": "Our engineers answer on working days between nine and five. Urgent faults are "
    "taken by telephone, and a person will call you back before the day is over.",
}
PLANS = [["Plan", "Price"], ["Pro", "$20"], ["Team", "$50"]]


def changes(kind, before, after):
    found = compare_blocks(*(read_document(one, kind).blocks for one in (before, after)))
    return [(change.section, change.before, change.after) for change in found.changes]


def texts(content, kind):
    return [block.text for block in read_document(content, kind).blocks if not block.aside]


def typeset(terms, width=70, height=5, **margins):
    lines = [
        line for name, text in terms.items() for line in [f"# {name}", *textwrap.wrap(text, width)]
    ]
    return pdf(*(lines[at : at + height] for at in range(0, len(lines), height)), **margins)


@settings(derandomize=True, max_examples=25, deadline=None)
@given(
    width=st.integers(40, 100),
    height=st.integers(3, 20),
    footer=st.sampled_from(["{page}", "- {page} -", "Page {page} of 9", ""]),
)
def test_however_a_pdf_is_typeset_only_a_real_change_is_reported(width, height, footer):
    before = typeset(TERMS, header="Acme terms", footer="Page {page}")
    layout = {"width": width, "height": height, "header": "Acme terms", "footer": footer}
    assert changes("pdf", before, typeset(TERMS, **layout)) == []
    dearer = TERMS | {"Refunds": TERMS["Refunds"].replace("$15", "$25")}
    [(section, old, new)] = changes("pdf", before, typeset(dearer, **layout))
    assert (section, "$15" in old, "$25" in new) == ("Refunds", True, True)


def test_a_new_running_header_is_noise():
    before, after = (typeset(TERMS, header=f"Acme, print run {run} | {{page}}") for run in (71, 84))
    assert changes("pdf", before, after) == []


def test_figures_at_the_edge_of_a_page_are_not_taken_for_page_numbers():
    def priced(price):
        rows = [f"Item {number} costs {number}" for number in range(52)]
        return pdf([*rows, "Total 41"], [*rows, f"Total {price}"])

    assert changes("pdf", priced(42), priced(43)) == [("", "Total 42", "Total 43")]


def test_a_number_after_dots_is_noise_in_a_table_of_contents_but_not_in_a_price_list():
    def menu(number):
        return pdf([f"Drinks ...... {number}"], ["# Drinks", f"Tea ...... {number}"])

    assert changes("pdf", menu(2), menu(3)) == [("Drinks", "Tea ...... 2", "Tea ...... 3")]


def test_a_word_that_the_typesetter_split_is_joined():
    lines = ["The processor keeps every card, and the proces-", "sor alone knows its number."]
    assert texts(pdf(lines), "pdf") == [
        "The processor keeps every card, and the processor alone knows its number."
    ]


def test_a_scan_is_unreadable_even_with_page_numbers():
    with pytest.raises(UnreadableError, match="OCR"):
        read_document(pdf([], [], footer="{page}"), "pdf")


def test_word_changes_name_their_section_and_column():
    def terms(price, **margins):
        return word(
            "# Terms", "## Plans", [*PLANS[:2], ["Team", price]], "Billed yearly.", **margins
        )

    before = terms("$50", header="Draft 3", footer="Page 1")
    assert changes("word", before, terms("$50", header="Draft 4", footer="Page 2")) == []
    assert changes("word", before, terms("$60", header="Draft 3")) == [
        ("Terms > Plans", "Plan: Team | Price: $50", "Plan: Team | Price: $60")
    ]


def test_word_reads_insertions_controls_and_text_boxes_once_and_no_deletion():
    box = "<w:txbxContent><w:p><w:r><w:t>Boxed</w:t></w:r></w:p></w:txbxContent>"
    runs = (
        "<w:t>Due in</w:t><w:tab/></w:r><w:del><w:r><w:delText>30</w:delText></w:r></w:del>"
        "<w:ins><w:r><w:t>14</w:t></w:r></w:ins>"
        "<w:sdt><w:sdtContent><w:r><w:t> days</w:t></w:r></w:sdtContent></w:sdt><w:r>"
        f"<mc:AlternateContent><mc:Choice>{box}</mc:Choice><mc:Fallback>{box}</mc:Fallback>"
        "</mc:AlternateContent>"
    )
    content = with_part(
        word("X"), "word/document.xml", lambda xml: xml.replace(b"<w:t>X</w:t>", runs.encode())
    )
    assert texts(content, "word") == ["Due in 14 days", "Boxed"]


def test_a_sheet_compares_by_row_and_column_wherever_they_stand():
    before = excel(Plans=PLANS)
    assert changes("excel", before, excel(Plans=[[], PLANS[0], PLANS[2], [], PLANS[1]])) == []
    swapped = excel(Plans=[PLANS[0], ["Pro", "$50"], ["Team", "$20"]])
    assert [after for _, _, after in changes("excel", before, swapped)] == [
        "Plan: Pro | Price: $50",
        "Plan: Team | Price: $20",
    ]


def test_cells_keep_their_units_and_lose_binary_dust():
    book = openpyxl.Workbook()
    book.active.append([0.1 + 0.2, 0.07, 20, date(2027, 3, 1), True])
    book.active["B1"].number_format, book.active["C1"].number_format = "0%", "#,##0 [$€-407]"
    row = read_document(saved(book), "excel").blocks[-1]
    assert [value for _, value in row.cells] == ["0.3", "7%", "€20", "2027-03-01", "TRUE"]


def test_a_sheet_that_understates_its_size_is_read_whole():
    sheet = "xl/worksheets/sheet1.xml"
    content = with_part(excel(Plans=PLANS), sheet, lambda xml: xml.replace(b"A1:B3", b"A1:A1"))
    assert texts(content, "excel")[-1] == "Plan: Team | Price: $50"


@pytest.mark.parametrize("limit", ["DOCUMENT_CELLS", "DOCUMENT_CHARACTERS"])
def test_too_much_in_a_sheet_is_refused(monkeypatch, limit):
    monkeypatch.setattr(limits, limit, 3)
    with pytest.raises(UnreadableError, match="over 3 c"):
        read_document(excel(Plans=PLANS), "excel")


def test_moved_slides_are_noise_and_their_notes_are_not():
    plans, team = ("Plans", "Pro is for one person"), ("Team", "Twelve engineers")
    before = slides((*plans, "Offer 10% off"), team)
    assert changes("slides", before, slides(team, (*plans, "Offer 10% off"))) == []
    assert changes("slides", before, slides((*plans, "Offer 20% off"), team)) == [
        ("Plans", "Notes: Offer 10% off", "Notes: Offer 20% off")
    ]


def test_slides_give_their_groups_tables_and_charts():
    deck = pptx.Presentation(BytesIO(slides(("Sales", ""))))
    shapes = deck.slides[0].shapes
    shapes.add_group_shape().shapes.add_textbox(0, 0, 9, 9).text = "In a\vgroup"
    shapes.add_table(1, 1, 0, 0, 9, 9).table.cell(0, 0).text = "In a table"
    data = CategoryChartData()
    data.categories = ["Spring"]
    data.add_series("Seats", [120])
    shapes.add_chart(XL_CHART_TYPE.PIE, 0, 0, 9, 9, data)
    assert set(texts(saved(deck), "slides")) == {
        *("Sales", "In a group", "In a table", "Seats, Spring: 120")
    }


def test_broken_markup_is_named_as_damage():
    with pytest.raises(UnreadableError, match="Word file cannot be read: it is damaged"):
        read_document(with_part(word("X"), "word/document.xml", lambda xml: xml[:-40]), "word")


def ruled(rows, widths, *, centred=False):
    lines, top = [], 650
    for row in rows:
        cells = [textwrap.wrap(text, width) for text, width in zip(row, widths, strict=True)]
        tallest, left = max(map(len, cells)), 72
        for cell, width in zip(cells, widths, strict=True):
            start = top - centred * 6 * (tallest - len(cell))
            lines += [(text, start - 12 * place, left) for place, text in enumerate(cell)]
            left += 6 * width + 20
        top -= 12 * tallest + 2
    return pdf(lines)


@pytest.mark.parametrize("centred", [False, True])
@pytest.mark.parametrize("widths", [(10, 14, 20), (30, 10, 16), (12, 30, 28)])
def test_a_row_of_a_pdf_table_is_the_same_however_its_cells_wrap(widths, centred):
    rows = [
        ["Plan", "Price", "What you get"],
        ["Basic", "$10 per month", "Five seats with email support and a shared workspace"],
        ["Pro plan for teams that grow", "$20 per month, billed yearly", "Fifty seats"],
        ["Team", "$40", "All of it"],
    ]
    before = ruled(rows, (30, 30, 60))
    assert changes("pdf", before, ruled(rows, widths, centred=centred)) == []
    rows[2][1] = "$25 per month, billed yearly"
    [(_, was, now)] = changes("pdf", before, ruled(rows, widths, centred=centred))
    assert (was.replace("$20", "$25"), now) == (" ".join(rows[2]),) * 2


def test_sorting_formulas_that_have_no_result_is_no_change():
    def book(*plans, months=12):
        rows = [[*plan, f"=B{row}*{months}"] for row, plan in enumerate(plans, 2)]
        return excel(Plans=[["Plan", "Price", "Year"], *rows])

    before = book(["Pro", 20], ["Team", 50])
    assert changes("excel", before, book(["Team", 50], ["Pro", 20])) == []
    assert len(changes("excel", before, book(["Pro", 20], ["Team", 50], months=10))) == 2


@pytest.mark.parametrize(("formula", "count"), [("=NOW()", 0), ("=IF(NOW()>5,20,25)", 1)])
def test_a_cell_that_shows_only_the_clock_is_no_change(formula, count):
    def saved_with(result):
        return with_part(
            excel(Plans=[["Plan", "Price"], ["Pro", formula]]),
            "xl/worksheets/sheet1.xml",
            lambda part: re.sub(rb"<v ?/>|<v></v>", b"<v>%d</v>" % result, part),
        )

    assert len(changes("excel", saved_with(20), saved_with(25))) == count


def test_a_clause_number_that_touches_its_text_starts_a_paragraph():
    clauses = ["9. Fees are due within the days given in case 8.", "10.Late fees are in case 9."]
    assert len(texts(pdf(clauses), "pdf")) == 2
