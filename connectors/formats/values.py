"""JSON values as text, and what tells the items of a list apart."""

import json
import re
from collections.abc import Callable, Iterator
from typing import Any, cast

from ...core import limits
from .fields import IDS, NUMBERS, OTHER_ID, TITLES, is_birth_date, is_bookkeeping
from .rules import one_line

_GUESSED_KEYS = 12  # fields that are tried when none is named like an id
_WINDOW_ITEMS = 5  # an API's page holds at least so many
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d")


class Part(dict[str, Any]):
    """What `select` or `exclude` left of an object. The whole still says which item it is."""

    whole: dict[str, Any]

    def __eq__(self, other: object) -> bool:
        return super().__eq__(other) is True and self.whole == whole_of(other)

    def __ne__(self, other: object) -> bool:
        return not self == other


def fields_of(value: Any) -> dict[str, Any]:
    return cast(dict[str, Any], value) if isinstance(value, dict) else {}


def items_of(value: Any) -> list[Any]:
    return cast(list[Any], value) if isinstance(value, list) else []


def whole_of(value: Any) -> dict[str, Any]:
    return value.whole if isinstance(value, Part) else fields_of(value)


def id_key(old: list[Any], new: list[Any]) -> str | None:
    """A field that every item has, and that tells the items of each side apart."""
    if not all(isinstance(one, dict) for one in (*old, *new)) or not (old or new):
        return None
    sides = [[whole_of(one) for one in items] for items in (old, new)]
    first = (sides[0] or sides[1])[0]
    fields = sorted(key for key in first if not is_bookkeeping(key))
    known = [key for wanted in IDS for key in fields if key.lower().lstrip("_@") == wanted]
    for key in (*known, *filter(OTHER_ID.fullmatch, fields)):
        if _identities(sides, key):
            return key
    # Any other text will do if most of its values last. Names are likelier than prices.
    texts = [key for key in fields if isinstance(first[key], str)][:_GUESSED_KEYS]
    for key in sorted(texts, key=lambda key: (key not in TITLES, not first[key][:1].isalpha())):
        found = _identities(sides, key)
        if found and 2 * len(found[0] & found[1]) > min(map(len, found)) > 1:
            return key
    return None


def _identities(sides: list[list[dict[str, Any]]], key: str) -> list[set[str]] | None:
    values = [[one.get(key) for one in items] for items in sides]
    if not all(type(value) in (str, int) for side in values for value in side):
        return None
    distinct = [set(map(str, side)) for side in values]
    return distinct if list(map(len, distinct)) == list(map(len, values)) else None


def pushed_out(old: dict[str, Any], new: dict[str, Any]) -> set[str]:
    """The ids that newer items pushed off the end of a list of the latest so many."""
    count = len(new.keys() - old.keys())
    if len(old) < _WINDOW_ITEMS or not count or list(old)[:-count] != list(new)[count:]:
        return set()
    if len(old) != len(new) or count == len(new):
        return set()
    items = [whole_of(one) for one in (*list(new.values())[:count], *old.values())]
    for name in filter(is_birth_date, items[0]):
        dates = [str(one.get(name)) for one in items]
        is_sorted = dates == sorted(dates, reverse=True) and dates[0] != dates[-1]
        if is_sorted and all(map(_ISO_DATE.match, dates)):
            return set(list(old)[-count:])
    return set()


def label(item: Any, key: str) -> str:
    fields = whole_of(item)
    number, title = fields[key], ""
    for name in reversed(NUMBERS):
        if type(fields.get(name)) in (str, int):
            number = fields[name]
    for name in reversed(TITLES):
        if type(fields.get(name)) is str:
            title = fields[name]
    text = f"{title} ({number})" if title and title != number else str(number)
    return one_line(text)[: limits.DATA_LABEL_CHARACTERS]


def pieces(
    value: Any, name: str = "", skips: Callable[[str], bool] | None = None, *, sort: bool = False
) -> Iterator[str]:
    """Each value after its path, as in `user.login: ann`. Names lead, and nested values come last.

    With `sort`, the order of a field's list makes no difference, unless it holds figures.
    """
    if isinstance(value, dict):
        fields = fields_of(value)
        order = [
            (key not in TITLES, key not in NUMBERS, isinstance(one, dict | list), key)
            for key, one in fields.items()
        ]
        for _, _, is_nested, key in sorted(order):
            if is_nested or not (skips and skips(key)):
                yield from pieces(fields[key], f"{name}.{key}" if name else key, skips, sort=sort)
    elif isinstance(value, list):
        items = items_of(value)
        parts = (list(pieces(item, name, skips, sort=sort)) for item in items)
        for part in sorted(parts) if sort and name and not has_figures(items) else parts:
            yield from part
    elif text := piece(value, name):
        yield text


def piece(value: str | float | None, name: str) -> str:
    if value is None or value == "":
        return ""
    text = json.dumps(value) if isinstance(value, bool) else str(value)
    return f"{name}: {text}" if name else text


def has_figures(items: list[Any]) -> bool:
    """In such a list, as in a pair of coordinates, a value's place is what it means."""
    return any(type(item) in (int, float) for item in items)
