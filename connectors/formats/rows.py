"""Compares two tables by row and column. Rows that stayed cost one hash each."""

import re
from collections import Counter, defaultdict, deque
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from operator import itemgetter

from ...core import limits
from ..comparison.dates import MOMENT, is_respelled
from ..comparison.result import Comparison
from ..comparison.signals import DEADLINE, is_notice
from .fields import IDS, OTHER_ID, is_bookkeeping
from .findings import Findings
from .grids import FIGURE, Grid, Row, row_block
from .rules import Rules

_COUNTING = re.compile(r"#|n[or]\.?|row|line|index|column 1|unnamed: 0", re.IGNORECASE)
_VERSION = re.compile(r"version|release|build|firmware|\b(?:ver|rev|section|code)\b", re.IGNORECASE)
# Three digits after a comma or a point may be thousands, so they are left as written.
_DECIMAL = re.compile(r"(?<![\d.,])(\d+)[.,](\d\d?|\d{4,})(?![\d.,])")
_KEY_COLUMNS = 12  # from the left, among which a key is looked for
_DISTINCT = 0.9  # the share of a key's values that must differ, so that a doubled row does no harm


@dataclass(frozen=True)
class _Column:
    name: str
    old: Row
    new: Row


def compare_grids(old: Grid, new: Grid, watched: Collection[str], rules: Rules) -> Comparison:
    """Any column may tell which row is which, but only those in `watched` are compared."""
    found = Findings(rules.strict)
    if not rules.select:
        _compare_notes(old.notes, new.notes, rules, found)
    shared = list(_shared_columns(old, new, watched, rules, found))
    if not rules.strict and len(shared) > 1 and _counts_rows(shared[0]):
        del shared[0]
    key = _key(shared)
    columns = [*key, *(c for c in shared if c.name in watched and all(c is not k for k in key))]
    before = list(zip(*(column.old for column in columns), strict=True))
    after = list(zip(*(column.new for column in columns), strict=True))
    table = _Table(tuple(column.name for column in columns), len(key), watched, rules, found)
    gone, come = _missing(before, after), _missing(after, before)
    if gone or come:
        table.compare(gone, come)
    elif before != after:
        first = next((a, b) for a, b in zip(before, after, strict=True) if a != b)
        found.tell((), *map(table.shown, first), noise="reordered")
    return found.comparison


@dataclass
class _Table:
    names: Row
    key_size: int  # the key's columns come first
    watched: Collection[str]
    rules: Rules
    found: Findings

    def compare(self, gone: Sequence[Row], come: Sequence[Row]) -> None:
        if not self.key_size:
            return self._compare_unkeyed(gone, come)
        waiting: defaultdict[Row, deque[Row]] = defaultdict(deque)
        for row in gone:
            waiting[row[: self.key_size]].append(row)
        for row in come:
            if partners := waiting.get(row[: self.key_size]):
                self._compare_cells(partners.popleft(), row)
            else:
                self.found.tell((), "", self.shown(row))
        for rows in waiting.values():
            for row in rows:
                self.found.tell((), self.shown(row), "")
        return None

    def shown(self, row: Row) -> str:
        return _joined(
            [self._cell(name, cell) for name, cell in zip(self.names, row, strict=False)]
        )

    def _compare_cells(self, old: Row, new: Row) -> None:
        edits: dict[str | None, list[tuple[str, str]]] = {}
        for name, before, after in zip(self.names, old, new, strict=True):
            if before == after:
                continue
            texts = self._cell(name, before), self._cell(name, after)
            if texts[0] != texts[1]:
                edits.setdefault(self._why_noise(name, before, after, texts), []).append(texts)
        key = self.shown(new[: self.key_size])
        for noise, cells in edits.items():
            before, after = (_joined([key, *side]) for side in zip(*cells, strict=True))
            self.found.tell((), before, after, noise)

    def _why_noise(self, name: str, before: str, after: str, texts: Sequence[str]) -> str | None:
        if is_bookkeeping(name) and not self.rules.select:
            return "bookkeeping"
        if _plain_decimals(before) == _plain_decimals(after) and not _VERSION.search(name):
            return "formatting"
        if FIGURE.fullmatch(before) and FIGURE.fullmatch(after) and not MOMENT.match(after):
            return None  # a figure has a column because it is data
        noise = self.found.why_noise(texts)
        return None if self.rules.select and not is_respelled(*texts) else noise

    def _compare_unkeyed(self, gone: Sequence[Row], come: Sequence[Row]) -> None:
        def kept(row: Row) -> Row:
            return tuple(
                "" if self._is_skipped(name) else self._cell(name, cell).removeprefix(f"{name}: ")
                for name, cell in zip(self.names, row, strict=True)
            )

        sides = ([kept(row) for row in side] for side in (gone, come))
        self.found.judge([[row_block(self.names, r) for r in side if any(r)] for side in sides])

    def _is_skipped(self, name: str) -> bool:
        return is_bookkeeping(name) and not (self.rules.strict or self.rules.select)

    def _cell(self, name: str, value: str) -> str:
        text = f"{name}: {value}" if value else ""
        return self.rules.kept(text) if self.rules.ignore else text


def _compare_notes(old: Sequence[str], new: Sequence[str], rules: Rules, found: Findings) -> None:
    sides = [[text for note in notes if (text := rules.kept(note))] for notes in (old, new)]
    gone, come = ([n for n in side if n not in other] for side, other in (sides, sides[::-1]))
    for before, after in zip_longest(gone, come, fillvalue=""):
        if not all(sides):
            noise = None if is_notice(before + after) else "title row"
        elif MOMENT.sub("", before) == MOMENT.sub("", after) and not DEADLINE.search(after):
            noise = "date stamp"
        else:
            noise = found.why_noise([before, after])
        found.tell((), before, after, noise)


def _shared_columns(
    old: Grid, new: Grid, watched: Collection[str], rules: Rules, found: Findings
) -> Iterator[_Column]:
    """A column that came, went or was renamed is told once, and not in every row."""
    before, after = _by_column(old), _by_column(new)
    gone = {name: column for name, column in before.items() if name not in after}
    places = {name: place for place, name in enumerate(after)}
    at_place = dict(enumerate(before))

    def tell(was: tuple[str, Row] | None, now: tuple[str, Row] | None) -> None:
        if any(column and column[0] in watched for column in (was, now)):
            texts = (rules.kept(_summary(*c, bool(was and now))) if c else "" for c in (was, now))
            found.tell(("Columns",), *texts)

    for folded, (name, values) in after.items():
        was = before.get(folded)
        rival = at_place.get(places[folded], "")
        if not was and rival in gone and _overlap(gone[rival][1], values):
            was = gone.pop(rival)
            tell(was, (name, values))
        if was:
            yield _Column(name, was[1], values)
        else:
            tell(None, (name, values))
            if not old.rows or not before.keys() & after.keys():
                yield _Column(name, ("",) * len(old.rows), values)
    for column in gone.values():
        tell(column, None)


def _by_column(grid: Grid) -> dict[str, tuple[str, Row]]:
    width = len(grid.columns)
    rows = [row if len(row) == width else row + ("",) * (width - len(row)) for row in grid.rows]
    return {
        name.casefold(): (name, tuple(map(itemgetter(index), rows)))
        for index, name in enumerate(grid.columns)
    }


def _summary(name: str, values: Row, is_renamed: bool) -> str:
    listed = "" if is_renamed else ", ".join(filter(None, dict.fromkeys(values)))
    most = limits.DATA_EXCERPT_CHARACTERS
    return f"{name}: {listed[:most]}{'…' * (len(listed) > most)}" if listed else name


def _counts_rows(column: _Column) -> bool:
    """Such numbers all move when one row is put in."""
    return bool(_COUNTING.fullmatch(column.name)) and all(
        side == tuple(map(str, range(first, first + len(side))))
        for side in (column.old, column.new)
        for first in [0 if side[:1] == ("0",) else 1]
    )


def _key(columns: Sequence[_Column]) -> list[_Column]:
    """The columns that tell rows apart: an id, else the fewest names from the left."""
    near = [column for column in columns[:_KEY_COLUMNS] if not is_bookkeeping(column.name)]
    ids = [c for c in near if c.name.lower() in IDS or OTHER_ID.fullmatch(c.name)]
    names = [c for c in near if not all(map(FIGURE.fullmatch, filter(None, c.new[:20])))]
    leading = [side[:size] for side in (names, near[:-1]) for size in range(1, 5)]
    for key in (*([column] for column in ids), *filter(None, leading)):
        old = list(zip(*(column.old for column in key), strict=True))
        new = list(zip(*(column.new for column in key), strict=True))
        if all(len(set(side)) >= _DISTINCT * len(side) for side in (old, new)) and (
            _overlap(old, new) or key[0] in ids
        ):
            return key
    return []


def _overlap(old: Sequence[object], new: Sequence[object]) -> bool:
    before, after = set(old), set(new)
    return 2 * len(before & after) >= min(len(before), len(after))


def _missing(rows: Sequence[Row], others: Sequence[Row]) -> list[Row]:
    return list((Counter(rows) - Counter(others)).elements())


def _plain_decimals(text: str) -> str:
    return _DECIMAL.sub(lambda found: f"{found[1]}\0{found[2].rstrip('0')}".rstrip("\0"), text)


def _joined(cells: Sequence[str]) -> str:
    return " | ".join(filter(None, cells))
