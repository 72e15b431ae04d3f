"""Reads a JSON document, or JSON Lines."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Self

from ...core import limits
from ...core.errors import UnreadableError
from ..comparison.blocks import Block
from ..comparison.result import Comparison
from . import pruning
from .findings import Section
from .paths import Key
from .rules import Rules, one_line
from .trees import compare_trees
from .values import fields_of, items_of, pieces

_TOO_DEEP = f"the JSON nests more than {limits.JSON_DEPTH} deep"
_ERROR_FIELDS = frozenset({"error", "errors", "errormessage", "error_message", "fault"})
_ERROR_CHARACTERS = 2000  # a longer answer is not just an error


@dataclass(frozen=True)
class JsonData:
    value: Any  # what `select` and `exclude` leave
    rules: Rules
    outline: dict[str, bool]  # each field at the top that is set, and whether it holds others
    error: str | None  # what it says, if it is shaped like an API's error
    title: str = ""

    def blocks(self) -> Iterator[Block]:
        return self._blocks(self.value, ())

    def compare(self, earlier: Sequence[Self]) -> Comparison:
        pairs = pairwise(earlier)
        earlier = [earlier[0], *(one for was, one in pairs if not one._stands_in_for(was))]
        if self._stands_in_for(earlier[-1]):
            cause = f"the address answered with an error instead of its data (“{self.error}”)"
            return Comparison("unreadable", error=cause)
        paths = pruning.paths_of(self.rules.select) if self.rules.select else []
        named = {step.name for path in paths for step in path[-1:] if isinstance(step, Key)}
        return compare_trees([one.value for one in (*earlier, self)], self.rules, named)

    def _stands_in_for(self, before: Self) -> bool:
        """A health check that turns to an error keeps its fields, and the error is its news."""
        lost = {key for key in before.outline if key not in self.outline}
        is_gone = len(lost) == len(before.outline) > 0 or any(before.outline[key] for key in lost)
        return is_gone and bool(self.error) and not before.error and not self.rules.strict

    def _blocks(self, value: Any, path: Section) -> Iterator[Block]:
        fields = fields_of(value)
        plain = {key: one for key, one in fields.items() if not isinstance(one, dict | list)}
        lines = pieces(plain) if fields else (" | ".join(pieces(one)) for one in _listed(value))
        yield from (Block(text, path) for text in map(self.rules.kept, lines) if text)
        for key, inner in fields.items():
            if key not in plain and inner:
                yield Block(one_line(key), path, "heading")
                yield from self._blocks(inner, (*path, one_line(key)))


def load_json(text: str) -> Any:
    """Raises `UnreadableError` with the place where the text stops being JSON."""
    try:
        try:
            value = json.loads(text, strict=False)
        except json.JSONDecodeError as error:
            if error.msg != "Extra data":
                raise
            value = _load_lines(text, error)
    except RecursionError:
        raise UnreadableError(_TOO_DEEP) from None
    except ValueError as error:
        raise UnreadableError(f"the JSON is cut short or damaged: {error}") from None
    _check_depth(value)
    return value


def read_json(value: Any, rules: Rules, *, size: int) -> JsonData:
    top = fields_of(value) or {"": value}
    outline = {key: isinstance(one, dict | list) for key, one in top.items() if one is not None}
    error = _error_in(fields_of(value)) if size <= _ERROR_CHARACTERS else None
    if rules.exclude:
        value = pruning.exclude(value, rules.exclude)
    if rules.select:
        value = pruning.select(value, rules.select)
    return JsonData(value, rules, outline, error)


def _load_lines(text: str, error: ValueError) -> list[Any]:
    try:
        return [json.loads(line) for line in text.split("\n") if line.strip()]
    except ValueError:
        raise error from None


def _check_depth(value: Any) -> None:
    level: list[Any] = [value]
    for _ in range(limits.JSON_DEPTH + 1):
        inner = (one for held in level for one in fields_of(held).values() or items_of(held))
        if not (level := [one for one in inner if type(one) in (dict, list)]):
            return
    raise UnreadableError(_TOO_DEEP)


def _error_in(written: dict[str, Any]) -> str | None:
    fields = {key.lower(): value for key, value in written.items()}
    status = str(fields.get("status") or fields.get("statuscode") or fields.get("code")).lower()
    has_failed = (
        any(fields.get(key) for key in _ERROR_FIELDS)
        or any(fields.get(key) is False for key in ("ok", "success"))
        or status in ("error", "fail", "failed")
        or (len(status) == 3 and "400" <= status <= "599")
        or (bool(fields) and fields.keys() <= {"message", "detail", "documentation_url"})
    )
    said = one_line(" | ".join(pieces(written)))
    return said[: limits.DATA_EXCERPT_CHARACTERS] if has_failed else None


def _listed(value: Any) -> list[Any]:
    return items_of(value) or [value]
