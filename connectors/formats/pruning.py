"""Applies `select` and `exclude` to JSON. What is left keeps its place, and so its name."""

import operator
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from ...core.errors import UnreadableError
from .paths import Every, Key, Path, Place, Span, Step, Where, parse_paths
from .values import Part, fields_of, items_of, whole_of

_OPERATORS: dict[str, Callable[[Any, Any], bool]] = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


class _Pinned(int):
    """An index that the path gave. It is the place that is watched, whichever item holds it."""


Trail = tuple[str | int, ...]
Match = tuple[Trail, Any]
Marks = dict[str | int | None, "Marks"]  # the key None marks a whole value


def select(value: Any, expression: str) -> Any:
    found = [_matches(value, path) for path in paths_of(expression)]
    if all(matches is None for matches in found):
        keys = ", ".join(f"`{key:.40}`" for key in list(fields_of(value))[:20])
        top = "is a list; start with `$[*]`" if isinstance(value, list) else f"holds {keys or '{}'}"
        raise UnreadableError(f"`select: {expression}` matches nothing; the top of the JSON {top}")
    marks = _marks(match for matches in found for match in matches or ())
    return _marked(value, marks) if marks else None


def exclude(value: Any, expressions: Sequence[str]) -> Any:
    """Applied before `select`, so what it removes leaves a gap and moves no index."""
    paths = [path for expression in expressions for path in paths_of(expression)]
    return _unmarked(value, _marks(m for path in paths for m in _matches(value, path) or ()))


def paths_of(expression: str) -> list[Path]:
    try:
        return parse_paths(expression)
    except ValueError as error:
        raise UnreadableError(f"the page is JSON, and {error}") from None


def _matches(root: Any, path: Path) -> list[Match] | None:
    """None if the document lacks the path. An empty list on the way is not a lack."""
    matches: list[Match] = [((), root)]
    for step in path:
        found = [inner for trail, value in matches for inner in _take(step, trail, value)]
        if matches and not found and not isinstance(step, Where):
            kinds = (list, dict) if isinstance(step, Every) else list
            if isinstance(step, Key) or not any(
                value is None or isinstance(value, kinds) for _, value in matches
            ):
                return None
        matches = found
    return matches


def _take(step: Step, trail: Trail, value: Any) -> Iterator[Match]:
    items = items_of(value)
    match step:
        case Key(name, at_any_depth):
            if name in fields_of(value):
                yield (*trail, name), value[name]
            for key, inner in _children(value) if at_any_depth else ():
                if isinstance(inner, dict | list):
                    yield from _take(step, (*trail, key), inner)
        case Every():
            yield from (((*trail, key), inner) for key, inner in _children(value))
        case Place(index):
            if -len(items) <= index < len(items):
                yield (*trail, _Pinned(index)), items[index]
        case Span(start, stop):
            yield from (((*trail, i), items[i]) for i in range(len(items))[start:stop])
        case Where():
            if _passes(step, value):
                yield trail, value


def _children(value: Any) -> Iterable[tuple[str | int, Any]]:
    return fields_of(value).items() or enumerate(items_of(value))


def _passes(test: Where, value: Any) -> bool:
    for name in test.field:
        value = whole_of(value).get(name)
    if test.operator is None:
        return value is not None and value is not False
    try:
        return _OPERATORS[test.operator](value, test.value)
    except TypeError:
        return False


def _marks(matches: Iterable[Match]) -> Marks:
    root: Marks = {}
    for trail, _ in matches:
        marks = root
        for key in (*trail, None):
            marks = marks.setdefault(key, {})
    return root


def _marked(value: Any, marks: Marks) -> Any:
    if None in marks:
        return value
    kept = {key: _marked(value[key], inner) for key, inner in marks.items()}
    if isinstance(value, dict):
        return _part(value, {str(key): inner for key, inner in kept.items()})
    if all(isinstance(key, _Pinned) for key in kept):
        return {f"[{key}]": inner for key, inner in kept.items()}
    return list(kept.values())


def _unmarked(value: Any, marks: Marks | None) -> Any:
    if not marks:
        return value
    if None in marks:
        return None
    if isinstance(value, dict):
        fields = fields_of(value).items()
        return _part(value, {key: _unmarked(inner, marks.get(key)) for key, inner in fields})
    items = items_of(value)
    return [_unmarked(v, marks.get(i) or marks.get(i - len(items))) for i, v in enumerate(items)]


def _part(value: Any, fields: dict[str, Any]) -> Part:
    part = Part(fields)
    part.whole = whole_of(value)
    return part
