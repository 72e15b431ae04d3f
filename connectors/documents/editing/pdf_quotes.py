"""Where a quote is printed. PDFium finds it, since that is what the reader was shown."""

from contextlib import closing
from importlib import import_module
from typing import Any, NamedTuple
from unicodedata import normalize

from ....core.errors import ToolError
from .quotes import plain

_pdfium: Any = import_module("pypdfium2")  # it has no type information


class Box(NamedTuple):
    left: float
    bottom: float
    right: float
    top: float


def printed_at(content: bytes, page: int, quote: str) -> list[list[Box]]:
    """For each time that the page has the quote, the boxes that cover it."""
    wanted = _bare(quote)
    with closing(_pdfium.PdfDocument(content)) as document:
        letters = document[page - 1].get_textpage()
        codes = (
            _pdfium.raw.FPDFText_GetUnicode(letters.raw, at) for at in range(letters.count_chars())
        )
        pieces = [_bare(chr(code)) for code in codes]
        places = [at for at, piece in enumerate(pieces) for _ in piece]
        text, found = "".join(pieces), list[list[Box]]()
        start = text.find(wanted) if wanted else -1
        while start >= 0:
            first, last = places[start], places[start + len(wanted) - 1]
            count = letters.count_rects(first, last - first + 1)
            found.append([Box(*letters.get_rect(number)) for number in range(count)])
            start = text.find(wanted, start + len(wanted))
    if not found or not all(found):
        raise ToolError("the quote is not on that page; copy it exactly")
    return found


def _bare(text: str) -> str:
    """Without spaces and hyphens, which come and go with the ends of lines."""
    spelled = normalize("NFKD", plain(text))
    return "".join(one for one in spelled if one.isprintable() and one not in " -")
