"""Reads a Word file as it would stand with its tracked changes accepted."""

from collections.abc import Iterator
from io import BytesIO

from docx.package import Package
from lxml import etree
from lxml.etree import _Element as Element  # pyright: ignore[reportPrivateUsage]

from ...core import limits
from .extract import Extract, Line, Part, Role, one_line, table_row

_W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_CHARACTERS = {f"{_W}tab": " ", f"{_W}br": " ", f"{_W}cr": " ", f"{_W}noBreakHyphen": "-"}
_BODY_LEVEL = 9  # the outline level of text that is no heading


def read(content: bytes) -> Extract:
    # Parts are read as XML: python-docx's paragraphs leave out insertions, fields and text boxes.
    package = Package.open(BytesIO(content))
    main = package.main_document_part
    related: dict[str, list[Element]] = {}
    for link in main.rels.values():
        name = link.reltype.rpartition("/")[2]
        if name in ("styles", "comments", "footnotes", "endnotes", "header", "footer"):
            related.setdefault(name, []).append(_parse(link.target_part.blob))
    reader = _Reader(related)
    parts = [Part("", [])]
    for line in reader.lines(_parse(main.blob)):
        if line.level:
            parts.append(Part(line.text[: limits.DOCUMENT_HEADING_CHARACTERS], [], line.level))
        parts[-1].lines.append(line)
    margins = (*related.get("header", ()), *related.get("footer", ()))
    texts = dict.fromkeys(line.text for root in margins for line in reader.lines(root))
    parts.append(Part("Headers and footers", [Line(text, "margin") for text in texts]))
    return Extract("word", package.core_properties.title, [part for part in parts if part.lines])


def _parse(markup: bytes) -> Element:
    root = etree.fromstring(markup, etree.XMLParser(resolve_entities=False))
    # A fallback repeats its drawing's text, moved text stands at its new place too, and `tabs`
    # holds tab stops.
    etree.strip_elements(root, "{*}Fallback", f"{_W}moveFrom", f"{_W}tabs", f"{_W}pPrChange")
    return root


class _Reader:
    def __init__(self, related: dict[str, list[Element]]) -> None:
        def by_id(part: str, tag: str, key: str) -> dict[str | None, Element]:
            found = (one for root in related.get(part, ()) for one in root.iter(_W + tag))
            return {one.get(_W + key): one for one in found}

        self._styles = by_id("styles", "style", "styleId")
        self._levels = {name: self._style_level(name) for name in self._styles}
        self._contents = {
            name
            for name, style in self._styles.items()
            if (_value(style, "name") or "").lower().startswith(("toc ", "table of figures"))
        }
        self._referred = {
            f"{_W}{tag}Reference": by_id(f"{tag}s", tag, "id")
            for tag in ("comment", "footnote", "endnote")
        }

    def lines(self, parent: Element) -> Iterator[Line]:
        for child in parent:
            if child.tag == f"{_W}p":
                yield from self._paragraph(child)
            elif child.tag == f"{_W}tbl":
                yield from self._table(child)
            else:
                yield from self.lines(child)

    def _paragraph(self, paragraph: Element) -> Iterator[Line]:
        boxes = paragraph.findall(f".//{_W}txbxContent")
        for box in boxes:
            box.getparent().remove(box)  # pyright: ignore[reportOptionalMemberAccess]
        if text := _text(paragraph):
            style = _value(paragraph, f"pPr/{_W}pStyle")
            level = _own_level(paragraph)
            role: Role = "contents" if style in self._contents else "text"
            yield Line(text, role, self._levels.get(style, 0) if level is None else level)
        yield from self._attached(paragraph)
        for box in boxes:
            yield from self.lines(box)

    def _table(self, table: Element) -> Iterator[Line]:
        rows = [_within(row, "tc") for row in _within(table, "tr")]
        for number, cells in enumerate(rows, 1):
            # A table that frames other tables, or has one column, only lays out the page.
            if max(map(len, rows[:2])) == 1 == len(cells) or any(map(_holds_table, cells)):
                yield from (line for cell in cells for line in self.lines(cell))
                continue
            texts: list[str] = []
            for cell in cells:
                span = min(int(_value(cell, f"tcPr/{_W}gridSpan") or 1), limits.TABLE_COLUMNS)
                texts += [_text(cell), *[""] * (span - 1)]
            if any(texts):
                yield table_row(texts, number)
            yield from (line for cell in cells for line in self._attached(cell))

    def _attached(self, holder: Element) -> Iterator[Line]:
        for mark in holder.iter(f"{_W}ins", f"{_W}del", *self._referred):
            if mark.tag not in self._referred:
                deleted = one_line("".join(mark.itertext(f"{_W}delText", with_tail=False)))
                if text := deleted or _text(mark):
                    verb = "Deleted" if deleted else "Inserted"
                    yield Line(f"{verb} by {_author(mark)}: {text}", "tracked")
            elif (note := self._referred[str(mark.tag)].pop(mark.get(f"{_W}id"), None)) is not None:
                if note.tag == f"{_W}comment":
                    yield Line(f"Comment by {_author(note)}: {_text(note)}", "comment")
                else:
                    yield Line(f"Note: {_text(note)}", "note")

    def _style_level(self, name: str | None) -> int:
        for _ in range(_BODY_LEVEL):  # styles may be based on one another in a circle
            if (style := self._styles.get(name)) is None:
                break
            if (level := _own_level(style)) is not None:
                return level
            word, _, number = (_value(style, "name") or "").lower().partition(" ")
            if word == "heading" and number.isdecimal():
                return int(number)
            name = _value(style, "basedOn")
        return 0


def _text(holder: Element) -> str:
    found = holder.iter("{*}t", f"{_W}p", *_CHARACTERS)
    return one_line(
        "".join(
            " " if one.tag == f"{_W}p" else _CHARACTERS.get(str(one.tag)) or one.text or ""
            for one in found
        )
    )


def _within(parent: Element, tag: str) -> list[Element]:
    """Children with this tag, also those that a content control wraps."""
    return [
        one
        for child in parent
        for one in ([child] if child.tag == _W + tag else _within(child, tag))
    ]


def _holds_table(cell: Element) -> bool:
    return cell.find(f"{_W}tbl") is not None


def _own_level(holder: Element) -> int | None:
    level = _value(holder, f"pPr/{_W}outlineLvl")
    return None if level is None else (int(level) + 1) * (int(level) < _BODY_LEVEL)


def _value(holder: Element, path: str) -> str | None:
    found = holder.find(_W + path)
    return None if found is None else found.get(f"{_W}val")


def _author(mark: Element) -> str:
    return one_line(mark.get(f"{_W}author") or "someone")
