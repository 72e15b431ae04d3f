"""Joins the printed lines of a PDF into headings and paragraphs, whatever their width."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise

from ...core import limits
from .extract import Line
from .printed import Page, Printed

_HEADING_SIZE = 1.14  # times the size of the text
_HEADING_LEVELS = 4
_PARAGRAPH_GAP = 1.25  # times the usual distance between lines
_NARROWEST = 12  # letter heights; shorter lines are a list, and not a column of prose
_ITEM = re.compile(r"[•◦▪■●‣\uf0a7\uf0b7]|(?:\d{1,2}[.)]|\([a-z\d]{1,3}\)) ?[A-Z]")
_WORD = re.compile(r"\w+(?:-\w+)*")
_ENTRY = re.compile(r"(.{2,200}?) ?(?:\. ?){3,}+(?:\d+|[ivx]+)")


class Joiner:
    """Learns from the whole document how its text is set."""

    def __init__(self, pages: Sequence[Page]) -> None:
        lines = [line for page in pages for line in page.lines]
        sizes = Counter[float]()
        for line in lines:
            sizes[line.size] += len(line.text)
        self._size = max(sizes, key=sizes.__getitem__, default=0)
        larger = [size for size in sizes if size >= _HEADING_SIZE * self._size]
        self._levels = {
            size: min(rank, _HEADING_LEVELS) for rank, size in enumerate(sorted(larger)[::-1], 1)
        }
        steps = Counter(round(b.top - a.top) for a, b in pairwise(lines) if b.top > a.top + 1)
        self._step = min(max(steps, key=steps.__getitem__, default=0), 2.4 * self._size)
        self._rights: dict[int, float] = {}
        for line in lines:
            self._rights[_indent(line)] = max(self._rights.get(_indent(line), 0), line.right)
        self._words = {word for line in lines for word in _WORD.findall(line.text.lower())}
        self._splits_words = any(
            head + tail in self._words and f"{head}-{tail}" not in self._words
            for a, b in pairwise(lines)
            for head, tail in _broken(a.text, b.text)
        )

    def lines(self, page: Page, following: Page | None) -> Iterator[Line]:
        held: list[str] = []
        onward = following.lines[:1] if following else []
        for line, after in zip(page.lines, [*page.lines[1:], *onward, None], strict=False):
            runs_on = after is not None and self._runs_on(line, after)
            held.append(self.ending(line.text, after.text) if after and runs_on else line.text)
            if not runs_on or line is page.lines[-1]:
                text, held = "".join(held), []
                is_short = len(text) <= limits.DOCUMENT_HEADING_CHARACTERS
                is_title = is_short and not line.in_columns and any(map(str.isalpha, text))
                level = self._levels.get(line.size, 0) if is_title else 0
                yield Line(text, level=level, runs_on=runs_on and not level)

    def _runs_on(self, line: Printed, after: Printed) -> bool:
        if line.in_columns or after.in_columns or _ITEM.match(after.text):
            return False
        if self._levels.get(line.size) != self._levels.get(after.size):
            return False
        step = self._step * max(line.size / (self._size or 1), 1)
        if after.top - line.top > _PARAGRAPH_GAP * step or _entry_title(line.text):
            return False
        width = line.right - line.left
        if width < _NARROWEST * line.size:
            return False
        if after.text[0].islower() or line.text[-1] in ",-":
            return True
        # The next word would have stood on this line, had there been room.
        word = (len(after.text.partition(" ")[0]) + 3) * width / len(line.text)
        return line.right + word > self._rights[_indent(line)]

    def ending(self, text: str, after: str) -> str:
        """A line as it stands before the next, with a hyphen only if that belongs to the word."""
        for head, tail in _broken(text, after):
            if f"{head}-{tail}" in self._words or not after[0].islower():
                return text
            return text[:-1] if self._splits_words or head + tail in self._words else text
        is_unspaced = min(text[-1], after[0]) >= "\u2e80" and text[-1] < "\uac00"
        is_attached = text[-1] in "-–—/" and text[-2:-1] != " "
        return text if is_unspaced or is_attached else f"{text} "


def with_contents_marked(pages: list[list[Line]]) -> list[list[Line]]:
    """`Refunds .... 12` is an entry if `Refunds` stands elsewhere; `Tea .... 12` is a price."""
    titles = {_letters(line.text) for lines in pages for line in lines if len(line.text) < 200}

    def marked(line: Line) -> Line:
        title = _letters(_entry_title(line.text))
        is_entry = title and title in titles
        return line._replace(role="contents", level=0) if is_entry else line

    return [[marked(line) for line in lines] for lines in pages]


def _entry_title(text: str) -> str:
    """What stands before a row of dots and a number."""
    found = _ENTRY.fullmatch(text) if ".." in text or ". ." in text else None
    return found[1] if found else ""


def _letters(text: str) -> str:
    """Nothing for a line with a leader, which so cannot vouch for itself."""
    return "" if "..." in text or ". . ." in text else "".join(filter(str.isalpha, text)).lower()


def _broken(text: str, after: str) -> Iterator[tuple[str, str]]:
    """The two halves of a word, if a hyphen ends the line."""
    if text.endswith("-") and text[-2:-1].isalpha() and (tail := _WORD.match(after)):
        yield _WORD.findall(text[-80:].lower())[-1], tail[0].lower()


def _indent(line: Printed) -> int:
    return round(line.left / 100)
