import re
import signal
import struct
from functools import cache

import pytest

from lookout.connectors.documents.extracting import extract
from lookout.connectors.documents.kinds import COMPOUND, kind_by_name, kind_of
from lookout.connectors.documents.opening import check
from lookout.core import limits
from lookout.core.errors import UnreadableError
from support.documents import excel, pdf, slides, with_part, word

KINDS = ["pdf", "word", "excel", "slides"]


@cache
def sample(kind):
    return {
        "pdf": lambda: pdf(["Hello"], ["Again"]),
        "word": lambda: word("Hello"),
        "excel": lambda: excel(Plans=[["Hello"]]),
        "slides": lambda: slides(("Hello", "Again")),
    }[kind]()


@pytest.mark.parametrize("kind", KINDS)
def test_a_whole_file_is_known_by_its_content_and_half_of_one_is_refused(kind):
    content = sample(kind)
    assert kind_of(content) == kind
    check(content, kind)
    with pytest.raises(UnreadableError, match="truncated"):
        check(content[: len(content) // 2], kind)


def test_names_count_in_any_case_and_other_content_is_no_document():
    assert [kind_by_name(name) for name in ("a/B.PDF", "c.Xlsm", "pdf")] == ["pdf", "excel", None]
    assert kind_of(b"<p>A file starts with %PDF-1.7") is None


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"<html>Sign in", "another format"),
        (COMPOUND + "EncryptedPackage".encode("utf-16-le"), "encrypted"),
        (COMPOUND + bytes(600), "before 2007"),
        (b"%PDF-1.4", "really a file for PDF"),
    ],
)
def test_what_is_not_a_word_file_is_refused_with_its_cause(content, cause):
    with pytest.raises(UnreadableError, match=cause):
        check(content, "word")


def test_only_a_pdf_that_needs_a_password_is_refused():
    check(pdf(["Hello"], password=""), "pdf")
    with pytest.raises(UnreadableError, match="encrypted"):
        check(pdf(["Hello"], password="secret"), "pdf")


def test_a_pdf_cut_within_a_later_revision_is_not_taken_for_the_earlier_one():
    with pytest.raises(UnreadableError, match="truncated"):
        check(sample("pdf") + b"9 0 obj\n<< /Length 90", "pdf")


@pytest.mark.parametrize(
    ("limit", "kind", "cause"),
    [
        ("DOCUMENT_BYTES", "pdf", "MB; split it"),
        ("DOCUMENT_PAGES", "pdf", "pages"),
        ("DOCUMENT_PARTS", "word", "parts"),
        ("DOCUMENT_INFLATED_BYTES", "excel", "inflates"),
        ("DOCUMENT_INFLATED_BYTES", "pdf", "inflates"),
    ],
)
def test_a_file_past_a_limit_is_refused(monkeypatch, limit, kind, cause):
    monkeypatch.setattr(limits, limit, 1)
    with pytest.raises(UnreadableError, match=cause):
        check(sample(kind), kind)


def test_a_part_that_understates_its_size_is_refused():
    size = 3_000_001
    content = with_part(sample("excel"), "xl/filler.xml", lambda _: bytes(size))
    with pytest.raises(UnreadableError, match="damaged"):
        check(content.replace(struct.pack("<I", size), struct.pack("<I", 10)), "excel")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
def test_xml_entities_are_refused(encoding):
    markup = '<!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>'.encode(encoding)
    with pytest.raises(UnreadableError, match="entities"):
        check(with_part(sample("excel"), "xl/workbook.xml", lambda _: markup), "excel")


def test_a_file_that_compresses_well_gets_time_for_what_it_holds():
    content = with_part(sample("excel"), "xl/filler.xml", lambda _: bytes(5 * limits.MEGABYTE))
    signal.setitimer(signal.ITIMER_PROF, 1000)
    try:
        extract(content, "excel")
    finally:
        left, _ = signal.setitimer(signal.ITIMER_PROF, 0)
    assert left > 1000


def test_a_pdf_whose_drawing_has_a_name_for_a_length_is_refused_as_damaged():
    damaged = re.sub(rb"/Length \d", b"/Length /", pdf(["Team costs $10."]))
    with pytest.raises(UnreadableError, match="damaged"):
        extract(damaged, "pdf")
