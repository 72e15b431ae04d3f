"""Collects the links in a run of text, while a walk gathers that text piece by piece."""

from bisect import bisect_right
from collections import defaultdict
from contextlib import suppress
from itertools import accumulate
from urllib.parse import urljoin

from ...core.limits import LINK_CHARACTERS
from ..comparison.blocks import Link
from ..comparison.targets import names_a_file
from .markup import Element

_LEADS_NOWHERE = ("javascript:", "data:", "blob:", "about:")
_MASKED_MAIL = "/cdn-cgi/l/email-protection"  # scrambled anew for each visit


class Anchors:
    def __init__(self, root: Element, url: str, pieces: list[str]) -> None:
        self._base = url
        if (base := root.find("head/base[@href]")) is not None:
            with suppress(ValueError):
                self._base = urljoin(url, base.get("href", "").strip())
        self._pieces = pieces
        self._open: tuple[str, int] | None = None  # an address, and the piece that starts its text
        self.found: list[tuple[int, Link]] = []

    def open(self, element: Element) -> None:
        address = element.get("href", "").strip()
        is_in_page = address.startswith("#") and not address.startswith(("#/", "#!"))
        leads_away = not is_in_page and not address[:11].lower().startswith(_LEADS_NOWHERE)
        if leads_away and 0 < len(address) <= LINK_CHARACTERS and _MASKED_MAIL not in address:
            self._open = address, len(self._pieces)

    def close(self) -> None:
        self.end_text()
        # A picture that links to a file is a download button. Others are logos and advertising.
        if self._open and names_a_file(self._open[0]):
            self.found.append((self._open[1], Link("", self._open[0], self._base)))
        self._open = None

    def end_text(self) -> None:
        """A link around several blocks belongs to the first."""
        if self._open:
            address, start = self._open
            if text := " ".join("".join(self._pieces[start:]).split()):
                self.found.append((start, Link(text, address, self._base)))
                self._open = None

    def take(self, lines: list[str]) -> dict[int, list[Link]]:
        """The links so far, by the number of their line. The lines join to the pieces."""
        self.end_text()
        self._open = self._open and (self._open[0], 0)
        found, self.found = self.found, []
        if not found or len(lines) < 2:
            return {0: [link for _, link in found]}
        starts = [0, *accumulate(map(len, self._pieces))]
        ends = list(accumulate(map(len, lines[:-1])))
        by_line: defaultdict[int, list[Link]] = defaultdict(list)
        for piece, link in found:
            by_line[bisect_right(ends, starts[piece])].append(link)
        return by_line
