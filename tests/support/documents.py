"""Makes sample documents."""

import zipfile
from io import BytesIO


def saved(document):
    stream = BytesIO()
    document.save(stream)
    return stream.getvalue()


def word(*items, header="", footer=""):
    """A string is a paragraph, or a heading if it starts with `#`. A list of rows is a table."""
    import docx

    document = docx.Document()
    document.sections[0].header.paragraphs[0].text = header
    document.sections[0].footer.paragraphs[0].text = footer
    for item in items:
        if not isinstance(item, str):
            table = document.add_table(0, len(item[0]))
            for row in item:
                for cell, text in zip(table.add_row().cells, row, strict=True):
                    cell.text = text
        elif item.startswith("#"):
            marks, text = item.split(" ", 1)
            document.add_heading(text, len(marks))
        else:
            document.add_paragraph(item)
    return saved(document)


def excel(**sheets):
    import openpyxl

    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return saved(book)


def slides(*contents):
    """Each slide is a title, a body and, if wanted, notes."""
    import pptx

    deck = pptx.Presentation()
    for title, body, *notes in contents:
        slide = deck.slides.add_slide(deck.slide_layouts[1])
        slide.shapes.title.text, slide.placeholders[1].text = title, body
        if notes:
            slide.notes_slide.notes_text_frame.text = notes[0]
    return saved(deck)


def pdf(*pages, header="", footer="", password=None):
    """Each page is a list of lines. `# ` makes one large, and `{page}` is the page's number.

    A line given as (text, height, left) stands at that place.
    """
    from pypdf import PdfWriter
    from pypdf.generic import ContentStream, DictionaryObject, NameObject

    def names(**entries):
        return DictionaryObject({NameObject(f"/{key}"): value for key, value in entries.items()})

    def drawn(text, height, left=72):
        size = 16 if text.startswith("# ") else 10
        letters = text.removeprefix("# ").encode("cp1252").hex()
        return f"BT /F1 {size} Tf {left} {height} Td <{letters}> Tj ET\n" if text else ""

    font = names(
        Type=NameObject("/Font"),
        Subtype=NameObject("/Type1"),
        BaseFont=NameObject("/Helvetica"),
        Encoding=NameObject("/WinAnsiEncoding"),
    )
    writer = PdfWriter()
    for number, lines in enumerate(pages, 1):
        page = writer.add_blank_page(612, 792)
        page[NameObject("/Resources")] = names(Font=names(F1=font))
        drawing = drawn(header.format(page=number), 760)
        for place, line in enumerate(lines):
            drawing += drawn(*line) if isinstance(line, tuple) else drawn(line, 720 - 13 * place)
        drawing += drawn(footer.format(page=number), 30)
        stream = ContentStream(None, None)
        stream.set_data(drawing.encode())
        page.replace_contents(stream)
        page.compress_content_streams()
    if password is not None:
        writer.encrypt(password, "owner", algorithm="AES-128")
    result = BytesIO()
    writer.write(result)
    return result.getvalue()


def with_part(content, name, change):
    """The Office file with one part, which may be new, passed through `change`."""
    result = BytesIO()
    with (
        zipfile.ZipFile(BytesIO(content)) as source,
        zipfile.ZipFile(result, "w", zipfile.ZIP_DEFLATED) as target,
    ):
        parts = {one: source.read(one) for one in source.namelist()}
        parts[name] = change(parts.get(name, b""))
        for one, data in parts.items():
            target.writestr(one, data)
    return result.getvalue()
