"""Compares the entries of a feed. A feed is a window, so what leaves it has not changed."""

from collections import defaultdict, deque
from collections.abc import Callable, Collection, Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from ...core import limits
from ..comparison.blocks import Block
from ..comparison.result import Comparison
from ..comparison.targets import Target
from ..web.markup import parse
from ..web.outline import outline
from ..web.walk import walk
from .findings import Findings
from .rules import Rules, one_line

FIELDS = ("title", "text", "link")


@dataclass(frozen=True)
class Entry:
    id: str
    title: str  # as HTML
    html: str
    link: str
    files: tuple[str, ...]
    date: str  # in UTC, so that it sorts; empty if the feed gives none


@dataclass(frozen=True)
class View:
    """Entries as the page's options show them. Only those that are looked at get parsed."""

    url: str
    fields: Collection[str]
    rules: Rules

    def name(self, entry: Entry) -> str:
        name = self.title(entry) or entry.date[:10] or "Untitled"
        return name[: limits.DATA_LABEL_CHARACTERS]

    def title(self, entry: Entry) -> str:
        if "<" not in entry.title and "&" not in entry.title:
            return self.rules.kept(entry.title)
        return " ".join(block.text for block in self._blocks(entry.title))

    def text(self, entry: Entry, name: str) -> list[Block]:
        blocks = self._blocks(entry.html) if "text" in self.fields else []
        for block in blocks:
            block.path, block.aside = (name, *block.path), None
        return blocks

    def links(self, entry: Entry) -> list[Target]:
        written = (entry.link, *entry.files) if "link" in self.fields else ()
        return [Target(link, self.url) for link in map(self.rules.kept, written) if link]

    def details(self, entry: Entry) -> list[Block]:
        name = self.name(entry)
        links = [Block(link.shown, (name,)) for link in self.links(entry)]
        return [*self.text(entry, name), *links]

    def whole(self, entry: Entry) -> str:
        title = self.title(entry) if "title" in self.fields else ""
        texts = dict.fromkeys([title, *(block.text for block in self.details(entry))])
        return " · ".join(filter(None, texts))

    def _blocks(self, html: str) -> list[Block]:
        root = parse(f"<body><main>{html}</main></body>")
        return outline(walk(root, self.rules.ignore, url=self.url), selected_only=False)


def compare_entries(versions: Sequence[Sequence[Entry]], view: View) -> Comparison:
    """The versions are oldest first. Those before the last two tell what is not new."""
    *earlier, old, new = versions
    found = Findings(view.rules.strict)
    partners = _partners(old, new)
    known = {j for entries in earlier for j in _partners(entries, new)}
    before, after = _Window(old, set(partners.values())), _Window(new, set(partners))
    for j, entry in enumerate(new):
        if j in partners:
            _compare_entry(old[partners[j]], entry, view, found)
        elif j in known and not after.surrounds(j):
            found.tell((), "", view.whole(entry), "entry seen before")
        else:
            noise = "older entry" if after.is_backfill(j, old) else None
            found.tell((), "", view.whole(entry), noise)
    for i, entry in enumerate(old):
        if i not in before.stayed:
            noise = None if before.surrounds(i) else "left the feed"
            found.tell((), view.whole(entry), "", noise)
    return found.comparison


@dataclass(frozen=True)
class _Window:
    entries: Sequence[Entry]
    stayed: Collection[int]  # the places of those that the other version holds too

    def surrounds(self, place: int) -> bool:
        """Whether an entry lies well inside the window, where only its publisher can remove it."""
        first, last = self._ends
        if not self._is_by_date:
            return False  # ranked by something else, so any entry may drop out
        date = self.entries[place].date
        return date > min(self.entries[first].date, self.entries[last].date)

    def is_backfill(self, place: int, old: Sequence[Entry]) -> bool:
        """An old entry that comes into view at the far end, as when the feed is made longer."""
        if not self._is_by_date or not all(entry.date for entry in (old[0], old[-1])):
            return False
        # At the top, an earlier date is news: a calendar's next event.
        is_last = place > self._ends[1]
        return is_last and self.entries[place].date < min(old[0].date, old[-1].date)

    @cached_property
    def _ends(self) -> tuple[int, int]:
        return min(self.stayed, default=0), max(self.stayed, default=0)

    @cached_property
    def _is_by_date(self) -> bool:
        dates = [entry.date for entry in self.entries]
        steps = {a < b for a, b in pairwise(dates) if a != b}
        return bool(self.stayed) and all(dates) and len(steps) == 1


def _partners(old: Sequence[Entry], new: Sequence[Entry]) -> dict[int, int]:
    """Each new entry's place in the old version. Some feeds repeat, rewrite or omit their ids."""
    keys: list[Callable[[Entry], Hashable]] = [
        lambda entry: entry,
        lambda entry: entry.id and (entry.id, entry.title),
        lambda entry: entry.id,
        lambda entry: entry.date and (entry.title, entry.date),
        lambda entry: (entry.title, entry.html, Target(entry.link).key),
        lambda entry: not entry.id and entry.link and (entry.title, Target(entry.link).key),
        lambda entry: not entry.id and entry.link and (entry.date, Target(entry.link).key),
    ]
    partners: dict[int, int] = {}
    left = dict(enumerate(old))
    for key in keys:
        waiting: defaultdict[Hashable, deque[int]] = defaultdict(deque)
        for i, entry in left.items():
            waiting[key(entry)].append(i)
        for j, entry in enumerate(new):
            if left and j not in partners and (value := key(entry)) and waiting[value]:
                partners[j] = waiting[value].popleft()
                del left[partners[j]]
    return partners


def _compare_entry(old: Entry, new: Entry, view: View, found: Findings) -> None:
    if old == new:
        return
    name = view.name(new)
    titles = [view.title(entry) for entry in (old, new)]
    if "title" in view.fields and titles[0] != titles[1]:
        found.tell((name,), titles[0], titles[1], found.why_noise(titles))
    if old.html != new.html:
        found.judge([view.text(entry, name) for entry in (old, new)])
    before, after = view.links(old), view.links(new)
    same = [a.why_same_as(b) for a, b in zip(before, after, strict=False)]
    noise = same[-1] if same and all(same) and len(before) == len(after) else None
    shown = (one_line(" ".join(link.shown for link in side)) for side in (before, after))
    found.tell((name,), *shown, noise=noise)
