from io import BytesIO

import pptx
import pytest

from lookout.connectors.documents.editing.elements import NAMESPACES
from lookout.core.errors import ToolError
from support.documents import with_part
from support.editing import changed_parts, deck, edited, parts

DECK = deck()


def opened(content):
    return pptx.Presentation(BytesIO(content)).slides


@pytest.mark.parametrize(
    ("text", "runs"),
    [
        ("Pro costs $25 a", ["Pro costs ", "$25", " a month"]),
        ("Now Pro costs $20 a", ["Now Pro costs ", "$2", "0", " a month"]),
        ("Pro costs $20 a full", ["Pro costs ", "$2", "0", " a full month"]),
        ("", [" month"]),
    ],
)
def test_text_keeps_its_look_and_the_chart_its_bytes(text, runs):
    edit = {"op": "replace_on_slide", "slide": 3, "quote": "Pro costs $20 a", "text": text}
    content = edited(DECK, edit).content
    now = opened(content)[2].placeholders[1].text_frame.paragraphs[0].runs
    assert [(run.text, run.font.bold) for run in now] == [(one, one[0] in "$0") for one in runs]
    assert changed_parts(DECK, content) == {"ppt/slides/slide3.xml"}


def test_notes_are_made_where_there_are_none_and_then_replaced():
    first = edited(DECK, *({"op": "set_notes", "slide": n, "text": "Old"} for n in (1, 2))).content
    result = edited(first, {"op": "set_notes", "slide": 2, "text": "New\nlines"})
    notes = [slide.notes_slide.notes_text_frame.text for slide in opened(result.content)]
    assert notes == ["Old", "New\nlines", ""]
    assert result.preview == ["@@ notes of slide 2 @@", "-Old", "+New", "+lines"]


def test_a_moved_slide_joins_the_section_that_it_lands_in():
    listed = '<p:extLst><p:ext xmlns:s="%s"><s:section>%%s</s:section></p:ext></p:extLst>'
    sections = listed % NAMESPACES["p14"]
    a, b, c, gap = *(f'<s:sldId id="{n}"/>' for n in (256, 257, 258)), "</s:section><s:section>"
    end = b"</p:presentation>"
    before = with_part(
        DECK,
        "ppt/presentation.xml",
        lambda xml: xml.replace(end, (sections % (a + gap + b + c)).encode() + end),
    )
    content = edited(before, {"op": "move_slide", "slide": 3, "to": 1}).content
    assert [slide.shapes.title.text for slide in opened(content)] == ["Plan", "Market", "Prices"]
    assert (c + a + gap + b).encode() in parts(content)["ppt/presentation.xml"]
    assert changed_parts(before, content) == {"ppt/presentation.xml"}


def test_a_slide_that_is_not_there_is_refused():
    with pytest.raises(ToolError, match="no slide 4; the last is 3"):
        edited(DECK, {"op": "move_slide", "slide": 1, "to": 4})
