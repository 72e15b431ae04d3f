from io import BytesIO

import docx
import pytest
from pypdf import PdfWriter
from pypdf.annotations import Text
from pypdf.generic import DictionaryObject, NameObject, TextStringObject

from lookout.connectors.documents.extracting import extract
from lookout.connectors.isolation import Isolation
from lookout.connectors.knowledge.doc_read import document_text
from lookout.core.errors import ToolError
from support.documents import excel, pdf, saved, slides, word

PLANS = [["Price list"], ["Plan", "Price", "Yearly"], ["Pro", 20, "=B3*12"], ["Team", 50, 540]]


def shown(found, part="", cells="", search=""):
    return document_text(found, part, cells, search)[1]


@pytest.fixture(scope="module")
def book():
    return extract(excel(**{"Plans": PLANS, "1": [["Other"]]}), "excel")


def test_search_and_grep_cover_each_kind_and_name_what_they_left_out(library):
    library.save("terms.DOCX", word("# Refunds", "A walrus gets its money back."))
    library.save("plans.xlsx", excel(Plans=[*PLANS, ["Walrus", 90]]))
    library.save("guide.pdf", pdf(["Contents"], ["Feed the walrus daily."]))
    library.save("deck.pptx", slides(("Zoo", "Animals", "Mention the walrus")))
    library.save("locked.pdf", pdf(["walrus"], password="secret"))
    library.save("scan.pdf", pdf([]))
    library.save("~$terms.DOCX", b"\x05owner")
    found = library.call("search", "walrus", limit=10)
    for place in ("DOCX, section 1, under Refunds", "sheet Plans, row 1 to 5", "page 2", "slide 1"):
        assert place in found
    lines = library.call("grep", "walrus").splitlines()
    assert lines[1:] == [
        "deck.pptx, slide 1: Notes: Mention the walrus",
        "guide.pdf, page 2: Feed the walrus daily.",
        "plans.xlsx, sheet Plans, row 5: Walrus | 90",
        "terms.DOCX, section 1: A walrus gets its money back.",
        "(Left out as binary, too large or unreadable: 2.)",
        "(locked.pdf: the PDF file cannot be read: it is encrypted; "
        "save a copy without the password)",
        "(scan.pdf: it holds no text; if it is a scan, it must go through OCR first)",
    ]
    assert found.splitlines()[-3:] == lines[-3:]


def test_a_file_is_parsed_once_for_each_version_and_its_text_goes_with_it(library, monkeypatch):
    parses, call = [], Isolation.call
    monkeypatch.setattr(Isolation, "call", lambda *given: parses.append(given) or call(*given))
    library.save("terms.docx", word("Due in 30 days"))
    assert "30 days" in library.call("search", "due")
    assert "Due in 30 days" in library.use("doc_read", "knowledge/terms.docx", 1)
    assert len(parses) == 1
    file = library.save("terms.docx", word("Due in 14 days"))
    assert "14 days" in library.call("search", "due")
    file.unlink()
    assert library.call("search", "due") == "No passage fits these words."
    assert not list(library.workspace.root.glob(".lookout/knowledge/texts/*"))


def test_each_reading_tool_points_to_the_other(library):
    library.save("terms.docx", b"")
    with pytest.raises(ToolError, match="doc_read reads it"):
        library.call("read", "terms.docx")
    with pytest.raises(ToolError, match="knowledge_read reads"):
        library.use("doc_read", "notes.md")
    with pytest.raises(ToolError, match=r"did you mean terms\.docx"):
        library.use("doc_read", "term.docx")


def test_a_word_section_comes_with_its_subsections_and_comments():
    content = word("# Fees", "Due monthly.", "## Late", [["Days", "Fee"]], "# Support", "By mail.")
    document = docx.Document(BytesIO(content))
    document.add_comment(document.paragraphs[1].runs, "Too often?", author="Legal")
    found = extract(saved(document), "word")
    assert shown(found).splitlines()[2:] == [
        "1. Fees (8 words, 1 comment)",
        "  2. Late (4 words, 1 table)",
        "3. Support (3 words)",
    ]
    assert shown(found, "fees") == shown(found, "Section 1")
    assert shown(found, "1").splitlines() == [
        *("--- section 1 ---", "# Fees", "Due monthly.", "Comment by Legal: Too often?"),
        *("--- section 2 ---", "## Late", "| Days | Fee |"),
    ]
    assert shown(found, search="MAIL by") == "section 3: By mail."


def test_a_sheet_gives_its_schema_and_ranges_with_addresses(book):
    assert "1. Plans (A1:C4)" in shown(book)
    assert "Columns, by row 2:\nA Plan: text, 2 filled\nB Price: numbers" in shown(book, "plans")
    assert (
        shown(book, "Plans", "b3:c4")
        == "B3: 20 | C3: =B3*12 (not calculated yet)\nB4: 50 | C4: 540"
    )
    assert shown(book, cells="'Plans'!$C$4:$B$3") == shown(book, "Plans", "B3:C4")
    assert shown(book, "Plans", "4:4") == "A4: Team | B4: 50 | C4: 540"
    assert shown(book, "1", "A:A") == "A1: Other"
    assert shown(book, search="b3*").startswith("sheet Plans: A3: Pro | B3: 20 | C3: =B3*12 (not")


@pytest.mark.parametrize(
    ("asked", "cause"),
    [
        ({"part": "Costs"}, "the sheets are Plans, 1"),
        ({"part": "7"}, "no sheet 7"),
        ({"part": "1-2"}, "one sheet at a time"),
        ({"cells": "A1"}, "name the sheet"),
        ({"part": "Plans", "cells": "A0"}, "not a range"),
        ({"search": "x" * 2000}, "at most"),
    ],
)
def test_a_wrong_address_is_told_how_to_mend(book, asked, cause):
    with pytest.raises(ToolError, match=cause):
        shown(book, **asked)


def test_pages_come_with_their_notes_and_form_fields():
    writer = PdfWriter(clone_from=BytesIO(pdf(["One"], ["Two"], ["Three"])))
    writer.add_annotation(1, Text(rect=(0, 0, 9, 9), text="Check this"))
    field = {"/Subtype": NameObject("/Widget"), "/FT": NameObject("/Tx")}
    field |= {"/T": TextStringObject("city"), "/V": TextStringObject("Oslo")}
    writer.add_annotation(1, DictionaryObject({NameObject(k): v for k, v in field.items()}))
    writer.write(content := BytesIO())
    assert shown(extract(content.getvalue(), "pdf"), "2-").splitlines() == [
        *("--- page 2 ---", "Two", "Comment by someone: Check this", 'Field "city" (text) = Oslo'),
        *("--- page 3 ---", "Three"),
    ]


def test_slides_come_with_their_notes():
    found = extract(slides(("A", "a"), ("B", "b"), ("C", "c", "Smile")), "slides")
    assert shown(found, "1, 3").splitlines() == [
        *("--- slide 1 ---", "# A", "a", "--- slide 3 ---", "# C", "c", "Notes: Smile")
    ]


def test_a_waiting_edit_is_shown_to_its_agent_and_leaves_no_text_on_disk(library):
    library.save("plans.xlsx", excel(Plans=PLANS))
    library.use("doc_read", "plans.xlsx")
    edit = {"op": "set_cells", "sheet": "Plans", "start": "A3", "rows": [["Walrus"]]}
    library.propose("doc_edit", "plans.xlsx", [edit])
    answer = library.use("doc_read", "plans.xlsx", cells="A3")
    assert "as proposed" in answer
    assert answer.endswith("A3: Walrus")
    [kept] = library.workspace.root.glob(".lookout/knowledge/texts/*")
    assert "Walrus" not in kept.read_text()
