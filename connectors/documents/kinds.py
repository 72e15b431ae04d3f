"""Tells the four kinds of document apart, without parsing any."""

from posixpath import splitext
from typing import Literal

Kind = Literal["pdf", "word", "excel", "slides"]

NAMES: dict[Kind, str] = {"pdf": "PDF", "word": "Word", "excel": "Excel", "slides": "PowerPoint"}
ZIP = b"PK\x03\x04"
COMPOUND = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"  # Office before 2007, and any encrypted Office file

_SUFFIXES: dict[Kind, tuple[str, ...]] = {
    "pdf": (".pdf",),
    "word": (".docx", ".docm"),
    "excel": (".xlsx", ".xlsm"),
    "slides": (".pptx", ".pptm"),
}
_BY_SUFFIX: dict[str, Kind] = {one: kind for kind, all_ in _SUFFIXES.items() for one in all_}
_MAIN_PARTS: dict[Kind, bytes] = {
    "word": b"word/document",
    "excel": b"xl/workbook.",
    "slides": b"ppt/presentation.",
}


def kind_of(content: bytes) -> Kind | None:
    if content[:1024].lstrip(b"\xef\xbb\xbf\0 \t\r\n").startswith(b"%PDF-"):
        return "pdf"
    if not content.startswith(ZIP):
        return None
    # A zip file lists its own parts last, after those of any file that is embedded in it.
    kind = max(_MAIN_PARTS, key=lambda kind: content.rfind(_MAIN_PARTS[kind]))
    return kind if _MAIN_PARTS[kind] in content else None


def kind_by_name(path: str) -> Kind | None:
    return _BY_SUFFIX.get(splitext(path)[1].lower())
