"""Compares captures of one page."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice, takewhile

from ...core import limits
from ...core.errors import UnreadableError, UsageError
from ..comparison.judging import compare_blocks
from ..comparison.result import Comparison
from ..formats.detection import DESCRIPTIONS
from ..formats.json_data import JsonData
from ..formats.rules import Rules, rules_of
from .packing import read_and_pack, unpack
from .reading import Capture, PageText, read_capture

_HISTORY = 3  # earlier captures that are consulted
_PAGES = ("html", "text")
_LONG_PAGE = 2000
_SHORT_PAGE = 150  # characters; such a page may well be rewritten whole


def compare(
    captures: Sequence[bytes],
    *,
    url: str,
    content_type: str | Sequence[str] = "text/html",
    select: str | None = None,
    exclude: Sequence[str] = (),
    ignore: Sequence[str] = (),
    strict: bool = False,
) -> Comparison:
    """What changed between the last capture and the latest readable one before it.

    Captures are oldest first; earlier ones show what churns. `content_type` is one for all, or one
    for each. A last capture that cannot be read gives the verdict `unreadable`, not an error. With
    no readable capture before it, the last one is a baseline and the verdict is `unchanged`.
    """
    types = [content_type] * len(captures) if isinstance(content_type, str) else content_type
    if not captures or len(types) != len(captures):
        raise UsageError("compare needs at least one capture, and one content type or one for each")

    try:
        rules = rules_of(select, exclude, ignore, strict)
        return Captures(captures, types, url, rules).compare()
    except UnreadableError as error:
        return Comparison("unreadable", error=str(error))


class Captures:
    """One page's captures, oldest first. Each is read when it is needed, and only once.

    `packed` holds, by age, the blocks of those that were read before by the same rules.
    """

    def __init__(
        self,
        bodies: Sequence[bytes],
        types: Sequence[str],
        url: str,
        rules: Rules,
        packed: Sequence[bytes | None] = (),
    ) -> None:
        self._bodies, self._types, self._url, self._rules = bodies, types, url, rules
        self._packed = dict(enumerate(packed))
        self._read: dict[int, Capture] = {}

    def read(self, age: int) -> Capture:
        """The latest has age 0. Raises `UnreadableError`."""
        if age not in self._read:
            self._read[age] = unpack(self._packed.get(age)) or self._parse(age)
        return self._read[age]

    def pack_latest(self) -> bytes | None:
        """Call it first, or the latest is parsed twice. Raises `UnreadableError`."""
        if not self._packed.get(0):
            latest = self._body(0), self._url, self._types[-1], self._rules
            capture, self._packed[0] = read_and_pack(*latest, last=self._packed.get(1))
            if capture:
                self._read[0] = capture
        return self._packed[0]

    def _body(self, age: int) -> bytes:
        return self._bodies[-1 - age]

    def _parse(self, age: int) -> Capture:
        return read_capture(self._body(age), self._url, self._types[-1 - age], self._rules)

    def compare(self) -> Comparison:
        """Raises `UnreadableError` if the latest cannot be read."""
        after, earlier = self.read(0), self._readable_earlier()
        age, before = next(earlier, (0, None))
        if before is None:
            return Comparison("unchanged")
        if {before.format, after.format} == {"csv", "text"}:
            before, after = self._both_as_csv(age) or (before, after)
        if _stands_in(before, after):  # which is news, unless the page was like `after` before
            recent = islice(self._readable_earlier(), _HISTORY + 1)
            age, before = next(
                (one for one in recent if one[1].format == after.format), (age, before)
            )
        if _stands_in(after, before):
            raise UnreadableError(
                f"the address gives {DESCRIPTIONS[after.format]} instead of "
                f"{DESCRIPTIONS[before.format]} (“{after.excerpt:.100}”); if that is to last, "
                "give the page a new `key`"
            )
        if isinstance(after.content, PageText) or before.format != after.format:
            pages = chain([before.page()], (capture.page() for _, capture in earlier))
            return _compare_pages(pages, after.page(), self._rules.strict)
        found = after.content.compare([before.content])
        if found.changes:  # only then is it worth reading what churned before
            alike = takewhile(lambda one: one[1].format == after.format, self._history(age))
            if history := [capture.content for _, capture in alike]:
                found = after.content.compare([*reversed(history), before.content])
        return found

    def _readable_earlier(self, ages: range | None = None) -> Iterator[tuple[int, Capture]]:
        for age in range(1, len(self._bodies)) if ages is None else ages:
            with suppress(UnreadableError):
                yield age, self.read(age)

    def _history(self, beyond: int) -> Iterator[tuple[int, Capture]]:
        """Parsed data takes many times its size in memory, so a large source gets fewer."""
        most = min(_HISTORY, limits.DATA_HISTORY_BYTES // max(map(len, self._bodies)))
        return self._readable_earlier(range(beyond + 1, len(self._bodies))[:most])

    def _both_as_csv(self, age: int) -> tuple[Capture, Capture] | None:
        """A table that nothing declares may be too short to recognise, but keeps its header."""
        bodies = self._body(age), self._body(0)
        if len({body.partition(b"\n")[0].strip() for body in bodies}) > 1:
            return None
        old, new = (read_capture(body, self._url, "text/csv", self._rules) for body in bodies)
        return old, new


class SnapshotsNeededError(Exception):
    """The last blocks alone do not settle a comparison."""


class LatestCaptures(Captures):
    """New bytes, and the blocks of the capture before them. Asking for any more raises."""

    def __init__(self, body: bytes, content_type: str, url: str, rules: Rules, last: bytes) -> None:
        # Two blanks stand for the last capture and for its history.
        super().__init__([b"", b"", body], [content_type] * 3, url, rules, [None, last])

    def _body(self, age: int) -> bytes:
        if age:
            raise SnapshotsNeededError
        return super()._body(age)


def _stands_in(capture: Capture, other: Capture) -> bool:
    """A page, a message or an API's error, where there was something of another kind."""
    if capture.format == other.format:
        return False
    if isinstance(capture.content, JsonData) and capture.content.error:
        return True
    return capture.format in (*_PAGES, "xml") and other.format not in _PAGES


def _compare_pages(earlier: Iterator[PageText], after: PageText, strict: bool) -> Comparison:
    """`earlier` is latest first."""
    before, earlier = _skip_stand_ins(earlier)
    if before is None:
        return Comparison("unchanged")
    if after.doubt and _is_stand_in(after, before):
        return Comparison("unreadable", error=after.doubt.reason)
    return compare_blocks(
        before.blocks,
        after.blocks,
        history=lambda: [page.blocks for page in islice(earlier, _HISTORY)][::-1],
        strict=strict,
    )


def _skip_stand_ins(pages: Iterator[PageText]) -> tuple[PageText | None, Iterator[PageText]]:
    """The latest real page, and those before it."""
    latest = next(pages, None)
    if not latest or not latest.doubt:
        return latest, pages
    recent = [latest, *islice(pages, _HISTORY)]
    real = (
        page
        for age, page in enumerate(recent)
        if not any(_is_stand_in(page, older) for older in recent[age + 1 :])
    )
    return next(real), real


def _is_stand_in(page: PageText, earlier: PageText) -> bool:
    """Whether a page that looks like a wall has also lost nearly all that it used to say."""
    if not page.doubt:
        return False
    now, then = (
        {block.text for block in version.blocks if not block.aside} for version in (page, earlier)
    )
    size, kept, new = (sum(map(len, texts)) for texts in (then, then & now, now - then))
    if page.doubt.wordless:
        # A list that emptied keeps its heading. An error page in any language keeps nothing.
        heading = next((b.text for b in earlier.content if b.kind == "heading"), None)
        return not page.strict and heading not in now and size > max(_LONG_PAGE, 15 * (kept + new))
    return size > _SHORT_PAGE and kept < size / 5 and new < size
