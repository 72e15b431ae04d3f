"""Takes running headers, footers and page numbers off the pages of a PDF."""

import re
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from itertools import pairwise

from .extract import one_line
from .printed import Page, Printed

_EDGE = 0.16  # of a page's height, at its top and its bottom
_MOST_LINES = 4  # in one header or footer
_GAP = 1.7  # in letter heights, between a header and the text
_NUMBER = re.compile(r"(?<![\w.,$€£/-])\d{1,5}(?![\w%]|[.,/-]\d)")
_LABELLED = re.compile(
    r"\b(?:page|p\.|seite|página|pagina|sida|strona|стр\.) ?\d+"
    r"(?: ?(?:of|von|de|di|sur|van|/) ?\d+)?",
    re.IGNORECASE,
)
_ALONE = re.compile(r"[-–—\[( ]*(\d{1,5}|(?=[ivx])x{0,3}(?:i[xv]|v?i{0,3}))[-–—\]) ]*")
_OF_TOTAL = re.compile(r"\b(\d+) ?(?:of|/) ?(\d+)\b(?!/)")


def take_margins(pages: Sequence[Page]) -> list[list[str]]:
    """Removes those lines, and gives their text for each page, without the page's number."""
    edges = [list(_at_the_edges(page)) for page in pages]
    offsets = Counter(
        offset
        for number, lines in enumerate(edges, 1)
        for offset in {key for line in lines for key, _ in _offsets(line, number)}
    )
    bare = [
        [_without_number(line, number, len(pages), offsets) for line in lines]
        for number, lines in enumerate(edges, 1)
    ]
    repeats = Counter(
        key
        for lines, texts in zip(edges, bare, strict=True)
        for key in {(text, _band(line)) for line, text in zip(lines, texts, strict=True)}
    )
    # Where most pages have a header, so has the only page of a short chapter.
    bands = Counter(band for (_, band), count in repeats.items() if count > 1 for _ in range(count))
    usual = {band for band, count in bands.items() if count > max(2, len(pages) / 2)}
    margins: list[list[str]] = []
    for page, lines, texts in zip(pages, edges, bare, strict=True):
        taken: dict[int, str] = {}
        for line, text in zip(lines, texts, strict=True):
            is_numbered = text != line.text
            if not text or repeats[text, _band(line)] > 1 or (is_numbered and _band(line) in usual):
                taken[id(line)] = text
            elif len(pages) == 1 or is_numbered:
                line.text, line.in_columns = text, True  # it may repeat once there are more pages
        page.lines = [line for line in page.lines if id(line) not in taken]
        margins.append([text for text in taken.values() if text])
    return margins


def _at_the_edges(page: Page) -> Iterator[Printed]:
    """The few outermost lines that a gap sets apart. The first rows of a table have none."""
    downward = sorted(page.lines, key=lambda line: line.top)
    for lines, edge in ((downward, 0.0), (downward[::-1], page.height)):
        near = [line for line in lines[:_MOST_LINES] if abs(line.top - edge) < _EDGE * page.height]
        gaps = [abs(a.top - b.top) for a, b in pairwise(lines[: 2 * _MOST_LINES + 1])]
        usual = sorted(gaps)[len(gaps) // 2] if len(gaps) > _MOST_LINES else 0
        for count, line in enumerate(near, 1):
            gap = gaps[count - 1] if count <= len(gaps) else 0
            if not gaps or gap > max(_GAP * line.size, 1.2 * usual):
                yield from near[:count]
                break


def _without_number(line: Printed, page: int, total: int, offsets: Counter[Hashable]) -> str:
    alone = _ALONE.fullmatch(line.text)
    if alone and (not alone[1].isdecimal() or int(alone[1]) == page):
        return ""
    text = _LABELLED.sub("", line.text)
    text = _OF_TOTAL.sub(lambda m: "" if m.groups() == (str(page), str(total)) else m[0], text)
    if text == line.text:
        counting = [(offsets[key], found.span()) for key, found in _offsets(line, page)]
        pages, (start, end) = max(counting, default=(0, (0, 0)))
        # Two figures may differ by one by chance, so a short document must count from 1.
        if pages < 3 and not (pages == total and text[start:end] == str(page)):
            return text
        text = text[:start] + text[end:]
    return one_line(text).strip("-–—|·•[](), ")


def _offsets(line: Printed, page: int) -> Iterator[tuple[Hashable, re.Match[str]]]:
    """A page number keeps its distance from the page's place in the file."""
    for found in _NUMBER.finditer(line.text):
        yield (int(found[0]) - page, _band(line)), found


def _band(line: Printed) -> int:
    return round(line.top / 6)
