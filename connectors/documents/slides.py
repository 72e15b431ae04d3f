"""Reads a PowerPoint file: each slide's text, tables, charts, diagrams and notes."""

from collections.abc import Iterable, Iterator
from io import BytesIO
from typing import Any

from lxml import etree
from pptx import Presentation

from ...core import limits
from .extract import Extract, Line, Part, Role, one_line, table_row

_MARGINS = ("dt", "ftr", "hdr", "sldNum")
_TITLES = ("title", "ctrTitle")


def read(content: bytes) -> Extract:
    deck = Presentation(BytesIO(content))
    return Extract("slides", deck.core_properties.title, [_part(slide) for slide in deck.slides])


def _part(slide: Any) -> Part:
    lines = sorted(_lines(slide), key=lambda line: not line.level)
    frame = slide.notes_slide.notes_text_frame if slide.has_notes_slide else None
    notes = (one_line(paragraph.text) for paragraph in frame.paragraphs) if frame else ()
    lines += [Line(f"Notes: {text}", "note") for text in notes if text]
    title = lines[0].text if lines and lines[0].level else ""
    is_hidden = slide.element.get("show") in ("0", "false")
    return Part(title[: limits.DOCUMENT_HEADING_CHARACTERS], lines, hidden=is_hidden)


def _lines(slide: Any) -> Iterator[Line]:
    """Walks the XML, where shapes in groups and in newer wrappers are all found alike."""
    etree.strip_elements(slide.element, "{*}Fallback")
    for shape in slide.element.iter("{*}sp", "{*}tbl", "{*}chart", "{*}relIds"):
        match etree.QName(shape).localname:
            case "sp":
                yield from _text_box(shape)
            case "tbl":
                rows = (row.findall("{*}tc") for row in shape.iter("{*}tr"))
                yield from _rows([" ".join(_paragraphs(cell)) for cell in row] for row in rows)
            case "chart":
                yield from _chart(_linked(slide, shape, "id"))
            case _:
                yield from map(Line, _paragraphs(_linked(slide, shape, "dm")))


def _text_box(shape: Any) -> Iterator[Line]:
    placeholder = shape.find(".//{*}ph")
    purpose = None if placeholder is None else placeholder.get("type")
    role: Role = "margin" if purpose in _MARGINS else "text"
    texts = _paragraphs(shape)
    if purpose in _TITLES and texts:
        yield Line(" ".join(texts), level=1)
    elif purpose != "sldNum":
        yield from (Line(text, role) for text in texts)


def _chart(chart: Any) -> Iterator[Line]:
    def points(series: Any, *tags: str) -> dict[str, str]:
        found = (point for tag in tags for point in series.iterfind(f"{{*}}{tag}//{{*}}pt"))
        return {point.get("idx"): one_line(point.findtext("{*}v") or "") for point in found}

    yield from map(Line, _paragraphs(chart))
    for series in chart.iter("{*}ser"):
        name = one_line(series.findtext("{*}tx//{*}v") or "Chart")
        labels = points(series, "cat", "xVal")
        for place, value in points(series, "val", "yVal").items():
            yield Line(f"{name}, {labels.get(place, place)}: {value}")


def _rows(rows: Iterable[list[str]]) -> Iterator[Line]:
    return (table_row(cells, number) for number, cells in enumerate(rows, 1) if any(cells))


def _linked(slide: Any, shape: Any, attribute: str) -> Any:
    link = next(value for name, value in shape.items() if name.endswith("}" + attribute))
    markup = slide.part.related_part(link).blob
    return etree.fromstring(markup, etree.XMLParser(resolve_entities=False))


def _paragraphs(holder: Any) -> list[str]:
    for field in holder.findall(".//{*}fld[@type='slidenum']"):
        field.clear()
    texts = (
        one_line("".join(map(_characters, paragraph.iter("{*}t", "{*}br"))))
        for paragraph in holder.iter("{*}p")
    )
    return [text for text in texts if text]


def _characters(piece: Any) -> str:
    return " " if piece.tag.endswith("}br") else piece.text or ""
