"""Finds the text that an edit quotes, and the least of it that must change."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile

from ....core.errors import ToolError

# Office types these for a person, and a model often gives back the plain ones.
_PLAIN = str.maketrans("\xa0\u202f\u2009\t\n‘’“”\u2011", "     ''\"\"-")
_WORD = re.compile(r"[$€£¥]?\w+(?:[.,]\d+)*|.", re.S)


@dataclass(frozen=True)
class Place:
    paragraph: int
    start: int
    end: int


def plain(text: str) -> str:
    return text.translate(_PLAIN)


def locate(paragraphs: Sequence[str], quote: str, occurrence: int | None) -> Place:
    # Spaces match however many there are, as reading shows them as one.
    wanted = re.compile(" +".join(map(re.escape, re.split(" +", plain(quote)))))
    places = [
        Place(number, *match.span())
        for number, text in enumerate(paragraphs)
        for match in wanted.finditer(plain(text))
    ]
    if not places:
        raise ToolError("the quote is not there; copy it exactly, from one paragraph or cell")
    if (occurrence is None and len(places) > 1) or (occurrence or 1) > len(places):
        raise ToolError(
            f"the quote occurs {len(places)} time{'s' * (len(places) > 1)}; add the words around "
            "the one you mean, or give its occurrence, counted from 1"
        )
    return places[(occurrence or 1) - 1]


def narrowed(paragraph: str, place: Place, new: str) -> tuple[int, int, str]:
    """Words that were quoted only to find the place stay as they are, and keep their look."""
    old = paragraph[place.start : place.end]
    before, after = _WORD.findall(plain(old)), _WORD.findall(plain(new))
    if before == after:
        raise ToolError("it already reads so; nothing needs to change")
    head = _shared_start(before, after)
    tail = _shared_start(before[len(head) :][::-1], after[len(head) :][::-1])
    lead, trail = sum(map(len, head)), sum(map(len, tail))
    return place.start + lead, place.end - trail, new[lead : len(new) - trail]


def _shared_start(one: list[str], other: list[str]) -> list[str]:
    return one[: sum(takewhile(bool, map(str.__eq__, one, other)))]
