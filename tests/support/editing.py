"""Documents with more in them than text, and ways to edit them and look inside."""

from io import BytesIO
from zipfile import ZipFile

from lookout.connectors.documents.editing.applying import apply_edits
from lookout.connectors.documents.kinds import kind_of
from support.documents import pdf, saved
from support.knowledge import NOW


def edited(content, *edits):
    return apply_edits(content, kind_of(content), edits, NOW)


def parts(content):
    with ZipFile(BytesIO(content)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def changed_parts(before, after):
    """Those that are altered or gone."""
    now = parts(after)
    return {name for name, content in parts(before).items() if now.get(name) != content}


def contract():
    import docx

    document = docx.Document()
    document.sections[0].footer.paragraphs[0].text = "Checked in January"
    document.add_heading("Acme’s prices", 1)
    paragraph = document.add_paragraph("The Pro plan costs $")
    paragraph.add_run("2").bold = True
    paragraph.add_run("0 a month,\tbilled yearly.")
    document.add_comment(paragraph.runs[0], "Ask sales", author="Legal")
    document.add_paragraph("Email support", "List Bullet")
    table = document.add_table(2, 2, "Table Grid")
    for cell, text in zip(table._cells, ["Team", "$50", "Scale", "$50"], strict=True):
        cell.text = text
    return saved(document)


def price_list(change=lambda book: None):
    """A list with a total, a chart, a rule, a merge and a name, and a sheet that refers to it."""
    from datetime import date

    import openpyxl
    from openpyxl.chart import BarChart, Reference
    from openpyxl.formatting.rule import CellIsRule
    from openpyxl.styles import Font
    from openpyxl.workbook.defined_name import DefinedName

    book = openpyxl.Workbook()
    sheet = book.active
    sheet.title = "Our plans"
    sheet.append(["Plan", "Price", "Yearly", "Checked"])
    for row, (plan, price) in enumerate([("Free", 0), ("Pro", 20), ("Team", 50)], 2):
        sheet.append([plan, price, f"=B{row}*12", date(2027, 1, 1)])
        sheet.cell(row, 2).number_format = '"$"0.00'
    sheet.append(["Total", "=SUM(B2:B4)"])
    sheet["A7"] = "Prices without tax"
    sheet.merge_cells("A7:C7")
    sheet.column_dimensions["D"].width = 14
    sheet.conditional_formatting.add("B2:B4", CellIsRule("greaterThan", ["30"], font=Font(b=True)))
    chart = BarChart()
    chart.add_data(Reference(sheet, 2, 1, 2, 4), titles_from_data=True)
    chart.set_categories(Reference(sheet, 1, 2, 1, 4))
    sheet.add_chart(chart, "A9")
    book.create_sheet("Summary").append(["='Our plans'!B5", '="B5"&B5', "=A1*2"])
    book.defined_names["Team"] = DefinedName("Team", attr_text="'Our plans'!$B$4")
    change(book)
    return saved(book)


def deck():
    import pptx
    from pptx.chart.data import CategoryChartData
    from pptx.enum.chart import XL_CHART_TYPE

    presentation = pptx.Presentation()
    for title in ("Market", "Prices", "Plan"):
        slide = presentation.slides.add_slide(presentation.slide_layouts[1])
        slide.shapes.title.text = title
        paragraph = slide.placeholders[1].text_frame.paragraphs[0]
        for text, bold in (("Pro costs ", False), ("$2", True), ("0", True), (" a month", False)):
            run = paragraph.add_run()
            run.text, run.font.bold = text, bold
    data = CategoryChartData()
    data.categories = ["Pro", "Team"]
    data.add_series("Price", [20, 50])
    slide.shapes.add_chart(XL_CHART_TYPE.COLUMN_CLUSTERED, 10**6, 3 * 10**6, *[3 * 10**6] * 2, data)
    return saved(presentation)


def form(change=lambda writer: None):
    """Three pages: the first has a text field and a check box, and the last a bookmark."""
    from pypdf import PdfWriter
    from pypdf.generic import ArrayObject, DictionaryObject, read_object

    def written(source):
        return read_object(BytesIO(source.encode() + b" "), writer)

    writer = PdfWriter(clone_from=BytesIO(pdf(["Order", "Pro costs $20"], ["Draft"], ["Terms"])))
    widgets = [
        "/FT /Tx /T (name) /MaxLen 12 /Rect [72 600 272 620] /DA (/Helv 12 Tf 0 g)",
        "/FT /Btn /T (agree) /Rect [72 560 92 580] /AP << /N << /Yes << >> /Off << >> >> >>",
    ]
    fields = ArrayObject(
        writer.add_annotation(0, written(f"<< /Subtype /Widget /F 4 {one} >>")).indirect_reference
        for one in widgets
    )
    font = "<< /Font << /Helv << /Type /Font /Subtype /Type1 /BaseFont /Helvetica >> >> >>"
    writer.root_object[written("/AcroForm")] = DictionaryObject(
        {written("/Fields"): fields, written("/DR"): written(font)}
    )
    writer.add_outline_item(title="Terms", page_number=2)
    writer.add_attachment("rates.txt", b"20")
    writer.add_metadata({"/Title": "Order form"})
    change(writer)
    writer.write(stream := BytesIO())
    return stream.getvalue()
