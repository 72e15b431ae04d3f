"""Cuts a document into the pieces that a search ranks and shows."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ...core import limits
from .text import lines_of
from .texts import Text

_HEADING = re.compile(r"#{1,6} ")


class Section(NamedTuple):
    path: str
    label: str
    heading: str
    place: str  # as in `lines 4-9` or `page 2`
    text: str


def sections_of(document: Text) -> Iterator[Section]:
    """Runs of lines under one heading. A line that is too long for one section makes several."""
    most = limits.KNOWLEDGE_PASSAGE_CHARACTERS
    heading, size, first, last = "", 0, 0, 0
    held: list[str] = []

    def section() -> Section:
        text = "\n".join(held).rstrip()
        return Section(document.path, document.label, heading, document.span(first, last), text)

    for number, line in enumerate(lines_of(document.text), 1):
        opened = document.openings.get(number)
        if not document.places and line.startswith("#") and _HEADING.match(line):
            opened = line.lstrip("# ")
        for piece in _pieces(line, most) if len(line) > most else (line,):
            if held and (opened is not None or size + len(piece) > most):
                yield section()
                held, size = [], 0
            if held or piece:
                first, last = first if held else number, number if piece else last
                held.append(piece)
                size += len(piece) + 1
            if opened is not None:
                heading, opened = opened[: limits.TITLE_CHARACTERS], None
    if held:
        yield section()


def _pieces(line: str, most: int) -> list[str]:
    return re.findall(rf".{{1,{most}}}(?: |$)|.{{{most}}}", line)
