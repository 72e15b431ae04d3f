"""The lines that a PDF prints, with their places. PDFium is many times faster here than pypdf."""

import math
import re
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from importlib import import_module
from typing import Any

from .extract import one_line

_pdfium: Any = import_module("pypdfium2")  # it has no type information

# PDFium puts U+FFFE, and no line end, where a hyphen ends a line.
_LINE = re.compile(r"[^\s\ufffe](?:[^\r\n\ufffe]*[^\s\ufffe])?(\ufffe)?")
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1f\xad]")
_LIGATURES = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl"})
_COLUMN_GAP = 1.5  # in letter heights


@dataclass(slots=True)
class Printed:
    text: str
    size: float
    left: float
    right: float
    top: float  # how far its foot is from the top of the page
    in_columns: bool
    last_gap: float  # where the gap before its last column begins


@dataclass(slots=True)
class Page:
    height: float
    lines: list[Printed]


def printed_pages(content: bytes) -> Iterator[Page]:
    with closing(_pdfium.PdfDocument(content)) as document:
        for page in document:
            with closing(page), closing(page.get_textpage()) as letters:
                yield _Surveyor(page, letters).page()


class _Surveyor:
    def __init__(self, page: Any, letters: Any) -> None:
        self._letters = letters
        self._box: tuple[float, float, float, float] = page.get_bbox()
        self._matrix = _pdfium.raw.FS_MATRIX()
        self._height = self._box[3] - self._box[1]

    def page(self) -> Page:
        text: str = self._letters.get_text_range(errors="replace")
        lines: list[Printed] = []
        place = read = 0
        for found in _LINE.finditer(text):
            start = place + _units(text[read : found.start()])
            place, read = start + _units(found[0]), found.end()
            words = found[0]
            if not (words.isascii() and words.isprintable()):
                words = _CONTROL.sub("", words).replace("\ufffe", "-").translate(_LIGATURES)
            if words := one_line(words):
                lines.append(self._line(words, start, place - 1))
        return Page(self._height, lines)

    def _line(self, text: str, start: int, end: int) -> Printed:
        raw, letters, handle = _pdfium.raw, self._letters, self._letters.raw
        first, last = (raw.FPDFText_GetCharIndexFromTextIndex(handle, at) for at in (start, end))
        first, last = max(first, 0), max(first, last, 0)
        size = min(self._size(last), self._size(first))
        count = letters.count_rects(first, last - first + 1)
        runs = sorted(self._upright(letters.get_rect(number)) for number in range(count))
        left, _, right = runs[0] if runs else (0.0, 0.0, 0.0)
        last_gap = -math.inf
        for begins, _, ends in runs[1:]:
            if begins - right > _COLUMN_GAP * size:
                last_gap = right
            right = max(right, ends)
        top = self._upright(letters.get_charbox(first, loose=True))[1]
        return Printed(text, size, left, right, top, last_gap > -math.inf, last_gap)

    def _size(self, letter: int) -> float:
        _pdfium.raw.FPDFText_GetMatrix(self._letters.raw, letter, self._matrix)
        scale = math.hypot(self._matrix.c, self._matrix.d)
        return round(abs(_pdfium.raw.FPDFText_GetFontSize(self._letters.raw, letter)) * scale, 1)

    def _upright(self, box: tuple[float, float, float, float]) -> tuple[float, float, float]:
        """Where a box begins, how far down it stands and where it ends, as its text is read."""
        left, bottom, right, top = box
        if abs(self._matrix.b) <= abs(self._matrix.a):
            return left, self._box[3] - bottom, right
        scale = self._height / (self._box[2] - self._box[0])
        if self._matrix.b > 0:
            return bottom, (right - self._box[0]) * scale, top
        return -top, (self._box[2] - left) * scale, -bottom


def _units(text: str) -> int:
    """PDFium counts in UTF-16."""
    return len(text) if text.isascii() else len(text.encode("utf-16-le")) // 2
