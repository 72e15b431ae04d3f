"""Refuses a file that cannot be read, or would cost too much, before any library parses it."""

import zipfile
import zlib
from io import BytesIO
from typing import TYPE_CHECKING

from ...core import limits
from ...core.errors import UnreadableError
from .kinds import COMPOUND, NAMES, ZIP, Kind, kind_of

if TYPE_CHECKING:
    from pypdf import PdfReader

_PROTECTED = "it is encrypted; save a copy without the password"
_CUT_SHORT = "it is truncated or damaged; get a whole copy"
_DOCTYPES = [b"<!DOCTYPE", "<!DOCTYPE".encode("utf-16-le")[:-1]]
# How pypdf fails when an object is not of the type that it expects.
_MISREAD = (ValueError, LookupError, AttributeError, TypeError, AssertionError, ArithmeticError)
_PDF_TAIL = 64 * 1024  # in which the end mark must be; some servers pad a file


def check(content: bytes, kind: Kind) -> int:
    """Gives the file's size once inflated, or raises `UnreadableError` with the cause."""
    if kind == "pdf":
        return _check_drawings(open_pdf(content))
    _check_outside(content, kind)
    return _check_archive(content, kind)


def open_pdf(content: bytes) -> "PdfReader":
    """A PDF that only restricts printing or copying has an empty password, and opens."""
    from pypdf import PdfReader
    from pypdf.errors import PyPdfError

    _check_outside(content, "pdf")
    # A parser would make what it can of the start, and the rest would seem to have been removed.
    _, mark, rest = content[-_PDF_TAIL:].rpartition(b"%%EOF")
    if not mark or b" obj" in rest:
        raise refusal("pdf", _CUT_SHORT)
    try:
        reader = PdfReader(BytesIO(content))
        if reader.is_encrypted and not reader.decrypt(""):
            raise refusal("pdf", _PROTECTED)
        pages = len(reader.pages)
    except (PyPdfError, *_MISREAD):
        raise refusal("pdf", _CUT_SHORT) from None
    except NotImplementedError:  # encrypted for a certificate
        raise refusal("pdf", _PROTECTED) from None
    if pages > limits.DOCUMENT_PAGES:
        raise refusal("pdf", f"it has over {limits.DOCUMENT_PAGES:,} pages; split it")
    return reader


def refusal(kind: Kind, cause: str) -> UnreadableError:
    return UnreadableError(f"the {NAMES[kind]} file cannot be read: {cause}")


def _check_drawings(reader: "PdfReader") -> int:
    from pypdf.errors import LimitReachedError, PyPdfError

    size = 0
    for page in reader.pages:
        try:
            drawing = page.get_contents()
            size += 0 if drawing is None else len(drawing.get_data())
        except LimitReachedError:
            raise refusal("pdf", "one page inflates to more than any real page does") from None
        except (PyPdfError, NotImplementedError, *_MISREAD):
            raise refusal("pdf", _CUT_SHORT) from None
        if size > limits.DOCUMENT_INFLATED_BYTES:
            raise _too_inflated("pdf")
    return size


def _too_inflated(kind: Kind) -> UnreadableError:
    megabytes = limits.DOCUMENT_INFLATED_BYTES // limits.MEGABYTE
    return refusal(kind, f"it inflates to over {megabytes} MB")


def _check_outside(content: bytes, kind: Kind) -> None:
    if len(content) > limits.DOCUMENT_BYTES:
        raise refusal(kind, f"it is over {limits.DOCUMENT_BYTES // limits.MEGABYTE} MB; split it")
    if not content:
        raise refusal(kind, "it is empty")
    if content.startswith(COMPOUND):
        if "EncryptedPackage".encode("utf-16-le") in content:
            raise refusal(kind, _PROTECTED)
        raise refusal(
            kind, "it is in the format from before 2007; save it as .docx, .xlsx or .pptx"
        )
    found = kind_of(content)
    if found and found != kind:
        raise refusal(kind, f"it is really a file for {NAMES[found]}; rename it")
    if not found and (kind == "pdf" or not content.startswith(ZIP)):
        raise refusal(kind, "its content is of another format")


def _check_archive(content: bytes, kind: Kind) -> int:
    too_many = refusal(kind, f"it has over {limits.DOCUMENT_PARTS:,} parts")
    if content.count(b"PK\x01\x02") > 2 * limits.DOCUMENT_PARTS:  # even listing them takes long
        raise too_many
    try:
        with zipfile.ZipFile(BytesIO(content)) as archive:
            parts = archive.infolist()
            if len(parts) > limits.DOCUMENT_PARTS:
                raise too_many
            if (size := sum(part.file_size for part in parts)) > limits.DOCUMENT_INFLATED_BYTES:
                raise _too_inflated(kind)
            for part in parts:
                _check_part(archive, part, kind)
    except (zipfile.BadZipFile, zlib.error, EOFError, ValueError, NotImplementedError):
        raise refusal(kind, _CUT_SHORT) from None
    if not kind_of(content):
        raise refusal(kind, "it is a zip archive of something else")
    return size


def _check_part(archive: zipfile.ZipFile, part: zipfile.ZipInfo, kind: Kind) -> None:
    """Read in pieces, a part stops at its stated size, so one that lied fails its checksum."""
    if part.flag_bits & 1:
        raise refusal(kind, _PROTECTED)
    if part.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise refusal(kind, "it is compressed in a way that Office does not use")
    with archive.open(part) as stream:
        start = stream.read(limits.MEGABYTE)
        if part.filename.endswith((".xml", ".rels")) and any(one in start for one in _DOCTYPES):
            raise refusal(kind, "it defines XML entities, which can expand without end")
        while stream.read(limits.MEGABYTE):
            pass
