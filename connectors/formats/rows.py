"""Compares two tables by row and column. Rows that stayed cost one hash each."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import zip_longest

from ...core import limits
from ..comparison.dates import MOMENT, is_respelled
from ..comparison.result import Comparison
from ..comparison.signals import DEADLINE, is_notice
from .fields import IDS, OTHER_ID, is_bookkeeping
from .findings import Findings
from .grids import FIGURE, Grid, Row, row_block
from .leftovers import unshared
from .rules import Rules

_COUNTING = re.compile(r"#|n[or]\.?|row|line|index|column 1|unnamed: 0", re.IGNORECASE)
_VERSION = re.compile(
    r"version|release|build|firmware|\b(?:ver|rev|section|code|tag|cycle)\b|^(?:latest|stable|lts)$",
    re.IGNORECASE,
)
# Three digits after a comma or a point may be thousands, so they are left as written.
_DECIMAL = re.compile(r"(?<![\d.,])(\d+)[.,](\d\d?|\d{4,})(?![\d.,])")
_NUMBER = re.compile(r"[-+]?\d+(?:[.,]\d+)?")
# `1.200` is left out: it may as well be a price with three decimals.
_GROUPED = re.compile(r"(?<![\d.,])[1-9]\d{0,2}(?:(?:[,'’ ]\d{3})+|(?:\.\d{3})+(?=,\d))(?!\d)")
_PADDING = b".,0' "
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
    if not rules.strict and not rules.select:
        shared = [c for c in shared if not _is_set_aside(c, watched, found)]
    key = _key(shared)
    columns = [*key, *(c for c in shared if c.name in watched and all(c is not k for k in key))]
    before = list(zip(*(column.old for column in columns), strict=True))
    after = list(zip(*(column.new for column in columns), strict=True))
    table = _Table(tuple(column.name for column in columns), len(key), watched, rules, found)
    gone, come = unshared(before, after)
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
        waiting = self._by_key(gone)
        for key, row in self._by_key(come).items():
            if partner := waiting.pop(key, None):
                self._compare_cells(partner, row)
            else:
                self.found.tell((), "", self.shown(row))
        for row in waiting.values():
            self.found.tell((), self.shown(row), "")
        return None

    def _by_key(self, rows: Sequence[Row]) -> dict[Row, Row]:
        """Rows that repeat a key are numbered, and so pair up in their order."""
        keyed: dict[Row, Row] = {}
        repeats: Counter[Row] = Counter()
        for row in rows:
            if (key := row[: self.key_size]) in keyed:
                repeats[key] += 1
                key = (*key, str(repeats[key]))
            keyed[key] = row
        return keyed

    def shown(self, row: Row) -> str:
        return " | ".join(filter(None, map(self._cell, self.names, row)))

    def _compare_cells(self, old: Row, new: Row) -> None:
        """One change for the cells that matter, and one for each kind of noise."""
        key = self.shown(new[: self.key_size])
        edits: dict[str | None, tuple[str, str]] = {}
        for index in range(self.key_size, len(new)):
            before, after = old[index], new[index]
            if before == after:
                continue
            name = self.names[index]
            texts = self._cell(name, before), self._cell(name, after)
            if texts[0] != texts[1]:
                noise = self._why_noise(name, before, after, texts)
                was, now = edits.get(noise, (key, key))
                edits[noise] = _extended(was, texts[0]), _extended(now, texts[1])
        for noise, (was, now) in edits.items():
            self.found.tell((), was, now, noise)

    def _why_noise(self, name: str, before: str, after: str, texts: Sequence[str]) -> str | None:
        if _is_same_figure(before, after) and not _VERSION.search(name):
            return "formatting"
        if _NUMBER.fullmatch(before) and _NUMBER.fullmatch(after):
            return None  # a figure has a column because it is data
        noise = self.found.why_noise(texts)
        return None if self.rules.select and not is_respelled(*texts) else noise

    def _compare_unkeyed(self, gone: Sequence[Row], come: Sequence[Row]) -> None:
        def kept(row: Row) -> Row:
            return tuple(
                self._cell(name, cell).removeprefix(f"{name}: ")
                for name, cell in zip(self.names, row, strict=True)
            )

        sides = ([kept(row) for row in side] for side in (gone, come))
        self.found.judge([[row_block(self.names, r) for r in side if any(r)] for side in sides])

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
    columns = zip_longest(grid.columns, *grid.rows, fillvalue="")
    return {column[0].casefold(): (column[0], column[1:]) for column in columns}


def _summary(name: str, values: Row, is_renamed: bool) -> str:
    listed = "" if is_renamed else ", ".join(filter(None, dict.fromkeys(values)))
    most = limits.DATA_EXCERPT_CHARACTERS
    return f"{name}: {listed[:most]}{'…' * (len(listed) > most)}" if listed else name


def _is_set_aside(column: _Column, watched: Collection[str], found: Findings) -> bool:
    """A column of stamps is noise once, and not in every row."""
    if not is_bookkeeping(column.name):
        return False
    if column.name in watched:
        latest = (f"{column.name}: {max(side, default='')}" for side in (column.old, column.new))
        found.tell(("Columns",), *latest, noise="bookkeeping")
    return True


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
        old = set(zip(*(column.old for column in key), strict=True))
        new = set(zip(*(column.new for column in key), strict=True))
        is_distinct = len(old) >= _DISTINCT * len(key[0].old)
        is_distinct &= len(new) >= _DISTINCT * len(key[0].new)
        if is_distinct and (key[0] in ids or _overlap(old, new)):
            return key
    return []


def _overlap(old: Collection[object], new: Collection[object]) -> bool:
    before, after = set(old), set(new)
    return 2 * len(before & after) >= min(len(before), len(after))


def _is_same_figure(before: str, after: str) -> bool:
    old = before.encode("ascii", "ignore").translate(None, _PADDING)
    if old != after.encode("ascii", "ignore").translate(None, _PADDING):
        return False  # a quick test that nearly every edit fails
    return _plain_decimals(before) == _plain_decimals(after)


def _plain_decimals(text: str) -> str:
    text = _GROUPED.sub(lambda found: re.sub(r"\D", "", found[0]), text)
    return _DECIMAL.sub(lambda found: f"{found[1]}\0{found[2].rstrip('0')}".rstrip("\0"), text)


def _extended(row: str, cell: str) -> str:
    return f"{row} | {cell}" if row and cell else row or cell
