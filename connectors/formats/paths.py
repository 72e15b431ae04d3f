"""Path expressions, as JSONPath and jq spell them. Light: definitions are checked with it."""

import json
import re
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Key:
    name: str
    at_any_depth: bool = False


@dataclass(frozen=True)
class Every:
    """Each item of a list, or each value of an object."""


@dataclass(frozen=True)
class Place:
    index: int


@dataclass(frozen=True)
class Span:
    start: int | None
    stop: int | None


@dataclass(frozen=True)
class Where:
    """Keeps the values whose field passes a test. With no operator, the field must be set."""

    field: tuple[str, ...]
    operator: str | None
    value: Any


Step = Key | Every | Place | Span | Where
Path = tuple[Step, ...]

_NAME = r"[\w@$][\w@$-]*"
_QUOTED = r"""'[^']*'|"[^"]*\""""
_TEST = (
    rf"\s*@?(?P<field>(?:\.{_NAME})*)\s*(?:(?P<operator>[=!<>]=|[<>])\s*"
    rf"(?P<value>{_QUOTED}|-?\d{{1,30}}(?:\.\d+)?|true|false|null)\s*)?"
)
_START = re.compile(r"\s*(?:(?:json|jq):\s*)?(?:\$(?!\w))?")
_FILTER = re.compile(rf"\.?\[\?\(?{_TEST}\)?\]")
_SELECT = re.compile(rf"\s*\|\s*select\({_TEST}\)")
_KEY = re.compile(rf"(?P<dots>\.{{0,2}})(?:(?P<name>{_NAME}|{_QUOTED})|\[(?P<held>{_QUOTED})\])\??")
_EVERY = re.compile(r"\.?\[\*?\]\??|\.\*")
_PLACE = re.compile(r"\.?\[(-?\d{1,9})\]")
_SPAN = re.compile(r"\.?\[(-?\d{1,9})?:(-?\d{1,9})?\]")
_PIPE = re.compile(r"\s*\|\s*(?=\.)")
_END = re.compile(r"\.?\s*(?:(,)|\Z)")


def parse_paths(expression: str) -> list[Path]:
    """The paths between commas. Raises `ValueError` with the part that is not understood."""
    paths: list[Path] = []
    position = 0
    while True:
        start = _START.match(expression, position)
        position = start.end() if start else position
        steps: list[Step] = []
        while not (end := _END.match(expression, position)):
            found, position = _next_steps(expression, position, is_first=not steps)
            steps += found
        if not steps and not expression[start.start() if start else 0 : end.end()].strip(", "):
            raise ValueError(f"`{expression}` is not a path: nothing stands beside a comma")
        paths.append(tuple(steps))
        if not end[1]:
            return paths
        position = end.end()


def names_in(expression: str) -> list[str]:
    """The columns, fields or headings that are named: `Price, Unit cost` or `$["Cost (€)"]`."""
    if not re.match(r"""\s*(?:[$."']|json:|jq:)""", expression):
        return [name.strip() for name in expression.split(",")]
    try:
        keys = [[s.name for s in path if isinstance(s, Key)] for path in parse_paths(expression)]
    except ValueError:
        return [expression]
    return [names[-1] for names in keys if names] or [expression]


def _next_steps(text: str, at: int, *, is_first: bool) -> tuple[list[Step], int]:
    if found := _FILTER.match(text, at):
        return [Every(), _where(found)], found.end()
    if found := _SELECT.match(text, at):
        return [_where(found)], found.end()
    if found := _EVERY.match(text, at):
        return [Every()], found.end()
    if found := _PLACE.match(text, at):
        return [Place(int(found[1]))], found.end()
    if found := _SPAN.match(text, at):
        start, stop = (int(bound) if bound else None for bound in found.groups())
        return [Span(start, stop)], found.end()
    if (found := _KEY.match(text, at)) and (found["dots"] or found["held"] or is_first):
        return [Key(_unquoted(found["name"] or found["held"]), found["dots"] == "..")], found.end()
    if found := _PIPE.match(text, at):
        return [], found.end()
    raise ValueError(
        f"`{text}` is not a path: `{text[at:].strip():.40}` is not understood; write it like "
        "`$.plans[*].price` or `$.plans[?(@.name == 'Pro')]`"
    )


def _where(found: re.Match[str]) -> Where:
    written = found["value"] or "null"
    value = _unquoted(written) if written[0] in "'\"" else json.loads(written)
    return Where(tuple(found["field"].split(".")[1:]), found["operator"], value)


def _unquoted(name: str) -> str:
    return name[1:-1] if name[0] in "'\"" else name
