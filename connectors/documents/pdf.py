"""Reads a PDF: each page's text, its annotations and its form fields."""

from collections.abc import Iterator
from typing import Any

from ...core import limits
from .extract import Extract, Line, Part, one_line
from .margins import take_margins
from .opening import open_pdf, refusal
from .paragraphs import Joiner, with_contents_marked
from .printed import Page, printed_pages
from .wrapped_rows import with_rows_joined

_FIELD_DEPTH = 20
_PUSH_BUTTON = 1 << 16
_FIELD_KINDS = {"/Tx": "text", "/Btn": "button", "/Ch": "choice", "/Sig": "signature"}


def read(content: bytes) -> Extract:
    reader = open_pdf(content)
    pages = list(_within_limit(printed_pages(content)))
    margins = take_margins(pages)
    joiner = Joiner(pages)
    for one in pages:
        one.lines = with_rows_joined(one.lines, joiner.ending)
    _drop_repeated_table_headers(pages)
    following = [*pages[1:], None]
    texts = [list(joiner.lines(*pair)) for pair in zip(pages, following, strict=False)]
    parts: list[Part] = []
    for page, lines, margin in zip(reader.pages, with_contents_marked(texts), margins, strict=True):
        heading = next((line.text for line in lines if line.level), "")
        lines += [*dict.fromkeys(_annotations(page)), *(Line(text, "margin") for text in margin)]
        parts.append(Part(heading, lines))
    title = reader.metadata.title if reader.metadata else None
    return Extract("pdf", title if isinstance(title, str) else "", parts)


def _within_limit(pages: Iterator[Page]) -> Iterator[Page]:
    room = limits.DOCUMENT_CHARACTERS
    for page in pages:
        if (room := room - sum(len(line.text) for line in page.lines)) < 0:
            raise refusal("pdf", f"it has over {limits.DOCUMENT_CHARACTERS:,} characters; split it")
        yield page


def _drop_repeated_table_headers(pages: list[Page]) -> None:
    earlier: set[str] = set()
    for page in pages:
        if page.lines and page.lines[0].in_columns and page.lines[0].text in earlier:
            del page.lines[0]
        # A header is the first row of its table.
        above = [False, *(line.in_columns for line in page.lines)]
        earlier.update(
            line.text
            for line, follows_row in zip(page.lines, above, strict=False)
            if line.in_columns and not follows_row
        )


def _annotations(page: Any) -> Iterator[Line]:
    listed: Any = _entry(page, "/Annots")
    for reference in listed if hasattr(listed, "append") else ():
        note = reference.get_object()
        kind = _entry(note, "/Subtype")
        if kind == "/Widget":
            yield from _field(note)
        elif kind not in ("/Link", "/Popup") and (text := _words(_entry(note, "/Contents"))):
            yield Line(f"Comment by {_words(_entry(note, '/T')) or 'someone'}: {text}", "comment")


def _field(widget: Any) -> Iterator[Line]:
    family = [widget]
    while len(family) < _FIELD_DEPTH and (parent := _entry(family[-1], "/Parent")):
        family.append(parent)

    def inherited(key: str) -> Any:
        return next((found for one in family if (found := _entry(one, key))), None)

    kind = _FIELD_KINDS.get(inherited("/FT"), "text")
    if kind == "button" and (inherited("/Ff") or 0) & _PUSH_BUTTON:
        return
    name = ".".join(_words(part) for one in reversed(family) if (part := _entry(one, "/T")))
    value, choices = _words(inherited("/V")), inherited("/Opt") or ()
    if kind == "signature":
        value = "signed" if inherited("/V") else ""
    elif kind == "button":
        value = value.removeprefix("/") or "Off"
        widgets = (kid.get_object() for kid in inherited("/Kids") or [widget])
        states = (state for one in widgets for state in _entry(_entry(one, "/AP"), "/N") or ())
        choices = sorted({"Off", *(state.removeprefix("/") for state in states)})
    offered = f": {', '.join(map(_words, choices))}" if choices else ""
    yield Line(f'Field "{name}" ({kind}{offered}) = {value}'.rstrip(), "field")


def _entry(holder: Any, key: str) -> Any:
    """Follows a reference, which `get` does not."""
    found = holder[key] if hasattr(holder, "keys") and key in holder else None
    return None if type(found).__name__ == "NullObject" else found


def _words(value: Any) -> str:
    if hasattr(value, "append"):
        return " / ".join(_words(one.get_object()) for one in value)
    return one_line(value.encode(errors="replace").decode()) if isinstance(value, str) else ""
