from io import BytesIO

import pytest
from pypdf import PdfReader
from pypdf.generic import ArrayObject, DictionaryObject, NameObject, NumberObject, RectangleObject

from lookout.core.errors import ToolError
from support.documents import pdf
from support.editing import edited, form

FORM = form()
NOTE = {"op": "annotate", "page": 1, "text": "Now €25", "quote": "costs $20"}


def fill(field, value):
    return {"op": "fill_field", "field": field, "value": value}


def opened(*edits):
    return PdfReader(BytesIO(edited(FORM, *edits).content))


def sign(writer):
    field = writer.root_object["/AcroForm"]["/Fields"][0].get_object()
    field.update({NameObject("/FT"): NameObject("/Sig"), NameObject("/V"): DictionaryObject()})


def test_notes_and_fields_are_written_and_all_else_stays():
    reader = opened(NOTE, NOTE, fill("name", "Acme"), fill("agree", True))
    assert {name: one["/V"] for name, one in reader.get_fields().items()} == {
        "name": "Acme",
        "agree": "/Yes",
    }
    name, _, first, second = (one.get_object() for one in reader.pages[0].annotations)
    assert b"Acme" in name["/AP"]["/N"].get_data()
    assert (first["/Contents"], first["/T"]) == ("Now €25", "Lookout")
    assert second["/Rect"][3] <= first["/Rect"][1]
    assert (reader.metadata.title, reader.attachments["rates.txt"]) == ("Order form", [b"20"])
    old = PdfReader(BytesIO(FORM))
    for page, was in zip(reader.pages, old.pages, strict=True):
        assert page.get_contents().get_data() == was.get_contents().get_data()


def test_a_bookmark_follows_its_page_and_a_deleted_page_leaves_no_trace():
    edits = [
        {"op": "move_page", "page": 3, "to": 1},
        {"op": "delete_page", "page": 3},
        {"op": "rotate_page", "page": 1, "degrees": -90},
    ]
    reader = opened(*edits)
    assert [(page.extract_text()[:5], page.rotation) for page in reader.pages] == [
        ("Terms", 270),
        ("Order", 0),
    ]
    assert reader.get_destination_page_number(reader.outline[0]) == 0
    assert len(reader.get_fields()) == 2
    objects = [reader.get_object(number) for number in reader.xref[0] if number]
    streams = b"".join(one.get_data() for one in objects if hasattr(one, "get_data"))
    assert b"Terms".hex().encode() in streams
    assert b"Draft".hex().encode() not in streams
    assert edited(FORM, *edits) == edited(FORM, *edits)


def test_a_moved_page_keeps_the_size_that_it_inherits():
    def nest(writer):
        tree, page = writer.root_object["/Pages"], writer.pages[2]
        branch = DictionaryObject(
            {**tree, NameObject("/MediaBox"): RectangleObject([0, 0, 99, 99])}
        )
        branch[NameObject("/Kids")] = ArrayObject([tree["/Kids"].pop()])
        branch[NameObject("/Count")] = NumberObject(1)
        branch[NameObject("/Parent")] = tree.indirect_reference
        page[NameObject("/Parent")] = writer._add_object(branch)
        tree["/Kids"].append(branch.indirect_reference)
        del page["/MediaBox"]

    content = edited(form(nest), {"op": "move_page", "page": 3, "to": 1}).content
    assert PdfReader(BytesIO(content)).pages[0].mediabox.width == 99


@pytest.mark.parametrize(
    ("change", "edit", "cause"),
    [
        (sign, NOTE, "signed"),
        (lambda writer: writer.encrypt("", "owner"), NOTE, "encrypted"),
        (lambda it: it.set_page_label(0, 0, "/r"), {"op": "delete_page", "page": 2}, "labels"),
        (None, {"op": "delete_page", "page": 3}, "a bookmark"),
        (None, {"op": "delete_page", "page": 1}, "a form field"),
        (None, {**NOTE, "page": 2}, "not on that page"),
        (None, fill("name", "x" * 13), "at most 12"),
        (None, fill("agree", "Maybe"), "one of: Yes"),
        (None, fill("nobody", "x"), "no field"),
    ],
)
def test_what_cannot_be_done_right_is_refused(change, edit, cause):
    with pytest.raises(ToolError, match=cause):
        edited(form(change) if change else FORM, edit)


def test_a_highlight_covers_each_line_of_its_quote_wherever_the_page_has_moved():
    content = pdf(["Cover"], ["Pro costs $20 a", "month. Pro is billed yearly."])
    move = {"op": "move_page", "page": 2, "to": 1}
    mark = {"op": "highlight", "page": 1, "quote": "$20 a month", "text": "Now $25"}
    [found] = PdfReader(BytesIO(edited(content, move, mark).content)).pages[0].annotations
    found = found.get_object()
    assert (found["/Subtype"], found["/Contents"]) == ("/Highlight", "Now $25")
    corners = found["/QuadPoints"]
    assert [(round(corners[at]), round(corners[at + 5])) for at in range(0, len(corners), 8)] == [
        pytest.approx((117, 719), abs=2),
        pytest.approx((72, 707), abs=2),
    ]
    for quote, cause in [("Pro", "more than once"), ("Cover", "not on that page")]:
        with pytest.raises(ToolError, match=cause):
            edited(content, move, mark | {"quote": quote})
