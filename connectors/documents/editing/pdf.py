"""Notes, highlights, form fields and the order of pages. What is printed never changes."""

from datetime import UTC, datetime
from io import BytesIO

from pypdf import PageObject, PdfReader, PdfWriter, annotations
from pypdf.generic import (
    ArrayObject,
    DictionaryObject,
    FloatObject,
    NameObject,
    NumberObject,
    TextStringObject,
)

from ....core.errors import ToolError
from .edits import AUTHOR, Annotate, DeletePage, FillField, Highlight, MovePage, PdfEdit, RotatePage
from .pdf_fields import fill_field
from .pdf_objects import dictionaries, dictionary, listed, name_at, reached_from
from .pdf_quotes import printed_at
from .preview import hunk

_ICON, _MARGIN = 20, 8  # points
_YELLOW = "ffeb3b"
_OPENING = 60  # characters by which a page is recognised
_REFERRERS = {
    "/Pages": "a link on another page",
    "/Outlines": "a bookmark",
    "/AcroForm": "a form field",
    "/StructTreeRoot": "the structure that screen readers use",
}


class PdfEditor:
    def __init__(self, content: bytes, now: datetime) -> None:
        self._date = now.astimezone(UTC).strftime("D:%Y%m%d%H%M%SZ")
        self._writer = _opened(content)
        self._printed = content  # with the pages in their present order

    def apply(self, edit: PdfEdit) -> list[str]:
        if isinstance(edit, FillField):
            return fill_field(self._writer, edit)
        page = self._page(edit.page)
        text = page.extract_text()
        named = f"page {edit.page} “{' '.join(text.split())[:_OPENING]}”"
        match edit:
            case Annotate():
                self._annotate(page, edit)
                beside = f", beside “{edit.quote}”" if edit.quote else ""
                return hunk(f"note on page {edit.page}{beside}", "", edit.text)
            case Highlight():
                self._highlight(page, edit)
                return hunk(f"highlight “{edit.quote}” on page {edit.page}", "", edit.text)
            case RotatePage():
                before = page.rotation
                page.rotation = (before + edit.degrees) % 360
                return hunk(f"turn {named}", f"{before}°", f"{page.rotation}°")
            case MovePage():
                self._page(edit.to)
                self._reorder(edit.page, edit.to)
                return hunk(f"move {named}", f"place {edit.page}", f"place {edit.to}")
            case DeletePage():
                self._reorder(edit.page, None)
                return hunk(f"delete page {edit.page}", text or "(it has no text)")

    def save(self) -> bytes:
        return _written(self._writer)

    def _page(self, number: int) -> PageObject:
        if number > len(self._writer.pages):
            raise ToolError(f"there is no page {number}; the last is {len(self._writer.pages)}")
        return self._writer.pages[number - 1]

    def _annotate(self, page: PageObject, edit: Annotate) -> None:
        box = page.cropbox
        line = box.top
        if edit.quote:
            line = printed_at(self._printed, edit.page, edit.quote)[0][0].bottom
        top = max(min(line + _ICON / 2, box.top - _MARGIN), box.bottom + _ICON)
        left = box.left + _MARGIN
        notes = (
            one for one in dictionaries(page, "/Annots") if name_at(one, "/Subtype") == "/Text"
        )
        taken = [float(str(listed(note, "/Rect")[3])) for note in notes]
        while any(abs(top - other) < _ICON for other in taken) and top > box.bottom + 2 * _ICON:
            top -= _ICON
        self._add(
            page, annotations.Text(rect=(left, top - _ICON, left + _ICON, top), text=edit.text)
        )

    def _highlight(self, page: PageObject, edit: Highlight) -> None:
        boxes, *others = printed_at(self._printed, edit.page, edit.quote)
        if others:
            raise ToolError("the quote is on that page more than once; add the words around it")
        lefts, bottoms, rights, tops = zip(*boxes, strict=True)
        corners = (
            FloatObject(value)
            for left, bottom, right, top in boxes
            for value in (left, top, right, top, left, bottom, right, bottom)
        )
        mark = annotations.Highlight(
            rect=(min(lefts), min(bottoms), max(rights), max(tops)),
            quad_points=ArrayObject(corners),
            highlight_color=_YELLOW,
            printing=True,
        )
        # With no note it holds its quote, so that a later reader can tell what is marked.
        mark[NameObject("/Contents")] = TextStringObject(edit.text or edit.quote)
        self._add(page, mark)

    def _add(self, page: PageObject, note: DictionaryObject) -> None:
        note[NameObject("/T")] = TextStringObject(AUTHOR)
        note[NameObject("/M")] = TextStringObject(self._date)
        self._writer.add_annotation(page, note)

    def _reorder(self, number: int, to: int | None) -> None:
        """The pages stay the same objects, so that bookmarks and links follow them."""
        root, pages = self._writer.root_object, list(self._writer.pages)
        if number == to or len(pages) == 1:
            raise ToolError("the page is there already" if to else "its only page cannot go")
        if "/PageLabels" in root:
            raise ToolError("its pages have labels, such as iv or A-1, which would not follow")
        page = pages.pop(number - 1)
        if to:
            pages.insert(to - 1, page)
        tree = dictionary(root, "/Pages")
        for one in pages:
            one[NameObject("/Parent")] = root.raw_get("/Pages")
        tree[NameObject("/Kids")] = ArrayObject(one.indirect_reference for one in pages)
        tree[NameObject("/Count")] = NumberObject(len(pages))
        if not to:
            _check_unreferred(root, page)
        # Copying takes only what can be reached, so a deleted page does not linger in the file.
        self._printed = self.save()
        self._writer = _opened(self._printed)


def _opened(content: bytes) -> PdfWriter:
    reader = PdfReader(BytesIO(content))
    if reader.is_encrypted:
        raise ToolError("it is encrypted, and an edit would drop that protection")
    fields = dictionaries(dictionary(reader.root_object, "/AcroForm"), "/Fields")
    if "/Perms" in reader.root_object or _is_signed(fields):
        raise ToolError("it is digitally signed, and any edit would break the signature")
    writer = PdfWriter(clone_from=reader)
    writer.pdf_header = reader.pdf_header
    return writer


def _is_signed(fields: list[DictionaryObject]) -> bool:
    return any(
        (name_at(field, "/FT") == "/Sig" and "/V" in field)
        or _is_signed(dictionaries(field, "/Kids"))
        for field in fields
    )


def _written(writer: PdfWriter) -> bytes:
    writer.write(saved := BytesIO())
    return saved.getvalue()


def _check_unreferred(root: DictionaryObject, page: PageObject) -> None:
    assert page.indirect_reference
    passed: set[int] = set()
    for key in dict.fromkeys([*_REFERRERS, *map(str, root)]):
        if key in root and page.indirect_reference.idnum in reached_from(root.raw_get(key), passed):
            what = _REFERRERS.get(key, "a named destination")
            raise ToolError(f"{what} refers to that page, and would be left pointing at nothing")
