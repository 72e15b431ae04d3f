from io import BytesIO

import docx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import etree

from lookout.connectors.documents.editing.elements import NAMESPACES
from lookout.core.errors import ToolError
from support.documents import with_part
from support.editing import changed_parts, contract, edited, parts

CONTRACT, BODY = contract(), "word/document.xml"
SENTENCE = "The Pro plan costs $20 a month,\tbilled yearly."


def track(quote, text, **more):
    return {"op": "track_change", "quote": quote, "text": text, **more}


def found(content, path, part=BODY):
    return etree.fromstring(parts(content)[part]).xpath(path, namespaces=NAMESPACES)


def sentence(content, without):
    pieces = found(content, f"//w:body/w:p[2]//w:r[not(ancestor::w:{without})]/*")
    return "".join("\t" if one.tag.endswith("}tab") else one.text or "" for one in pieces)


def altered(part, old, new):
    return with_part(CONTRACT, part, lambda xml: xml.replace(old, new))


def test_only_the_words_that_differ_are_tracked_and_no_other_part_changes():
    result = edited(CONTRACT, track("costs $20 a month", "costs $25 a month"))
    assert "".join(found(result.content, "//w:del//w:delText/text()")) == "$20"
    assert found(result.content, "//w:ins[@w:author='Lookout']//w:t/text()") == ["$25"]
    assert result.preview[1:] == [f"-{SENTENCE}", "+" + SENTENCE.replace("20", "25")]
    assert changed_parts(CONTRACT, result.content) == {BODY}


@settings(derandomize=True, max_examples=25, deadline=None)
@given(
    st.lists(
        st.tuples(st.integers(0, 30), st.integers(1, 9), st.text("xy .", max_size=5)), max_size=3
    )
)
def test_rejecting_gives_the_old_text_and_accepting_the_new(changes):
    expected, edits = SENTENCE, []
    for start, length, text in changes:
        quote, new = expected[: start + length], expected[:start] + text + "z"
        if len(quote) > 8 and "\t" not in quote and quote != new and quote[-1] != " ":
            edits.append(track(quote, new, occurrence=1))
            expected = new + expected[len(quote) :]
    content = edited(CONTRACT, *edits).content
    assert (sentence(content, "ins"), sentence(content, "del")) == (SENTENCE, expected)
    assert not found(content, "//w:ins//w:ins")
    ids = found(content, "//w:ins/@w:id | //w:del/@w:id")
    assert len(ids) == len(set(ids))


def test_a_comment_joins_those_that_are_there():
    content = edited(CONTRACT, {"op": "comment", "quote": "Acme's", "text": "<b>Renamed"}).content
    comments = docx.Document(BytesIO(content)).comments
    assert [(one.author, one.text) for one in comments] == [
        ("Legal", "Ask sales"),
        ("Lookout", "<b>Renamed"),
    ]
    marked = "//w:p[1]/w:commentRangeStart/following-sibling::*[1]/w:t/text()"
    assert found(content, marked) == ["Acme’s"]


def test_a_new_paragraph_continues_a_list_but_not_a_heading():
    edits = [{"op": "add_paragraph", "quote": one, "text": "New"} for one in ("prices", "Email")]
    paragraphs = docx.Document(BytesIO(edited(CONTRACT, *edits).content)).paragraphs
    assert [paragraphs[n].style.name for n in (1, 4)] == ["Normal", "List Bullet"]


def test_a_repeated_quote_needs_its_occurrence_and_footers_are_reached():
    with pytest.raises(ToolError, match="occurs 2 times"):
        edited(CONTRACT, track("$50", "$60"))
    content = edited(CONTRACT, track("$50", "$60", occurrence=2), track("January", "March")).content
    assert found(content, "//w:tr[2]//w:ins//w:t/text()") == ["$60"]
    assert found(content, "//w:ins//w:t/text()", "word/footer1.xml") == ["March"]


def test_a_macro_survives():
    before = with_part(CONTRACT, "word/vbaProject.bin", lambda _: b"\0macro")
    assert changed_parts(before, edited(before, track("Email", "Chat")).content) == {BODY}


LOCK = b'<w:documentProtection w:edit="readOnly" w:enforcement="1"/></w:settings>'
RUN = b"<w:r><w:t>Email support</w:t></w:r>"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (with_part(CONTRACT, "_xmlsignatures/sig1.xml", lambda _: b"<a/>"), "signed"),
        (altered("word/settings.xml", b"</w:settings>", LOCK), "protected"),
        (altered(BODY, RUN, b"<w:fldSimple>%s</w:fldSimple>" % RUN), "a field"),
        (altered(BODY, b"<w:t>Acme", b'<w:fldChar w:fldCharType="begin"/><w:t>Acme'), "a field"),
        (altered(BODY, b"Email", b"Phone"), "not there"),
    ],
    ids=["signed", "protected", "field", "contents", "absent"],
)
def test_what_cannot_be_done_right_is_refused(content, cause):
    with pytest.raises(ToolError, match=cause):
        edited(content, track("Email", "Chat"))
