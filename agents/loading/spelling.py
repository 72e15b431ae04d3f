"""How a value is spelled in YAML, much as a person would type it."""

import json
import re
from collections.abc import Mapping, Sequence
from typing import Any, cast

_WORD = re.compile(r"[^\W\d][\w./-]*")
_PROSE = re.compile(r"[^\W\d][\w .,;'’!?()/$%-]*(?<! )")
_SHORT_LIST = 60  # characters


def as_scalar(word: str) -> str:
    if _WORD.fullmatch(word) and word.lower() != "null":
        return word
    quoted = json.dumps(word, ensure_ascii=False)
    return "".join(
        c if c.isprintable() else f"\\U{ord(c):08x}".replace("U0000", "u") for c in quoted
    )


def in_flow(value: Any) -> str:
    """On one line, and safe anywhere."""
    if isinstance(value, str):
        return as_scalar(value)
    if isinstance(value, Mapping):
        pairs = cast(Mapping[str, Any], value).items()
        return "{" + ", ".join(f"{as_scalar(key)}: {in_flow(one)}" for key, one in pairs) + "}"
    if isinstance(value, Sequence):
        return f"[{', '.join(map(in_flow, cast(Sequence[Any], value)))}]"
    return json.dumps(value)


def in_block(value: Any, column: int, *, may_spread_text: bool) -> tuple[str, list[str]]:
    """What follows the colon of a key at `column`, and the lines below it."""
    indent = " " * (column + 2)
    if isinstance(value, str):
        if " " in value and _PROSE.fullmatch(value):
            return value, []
        if may_spread_text and "\n" in value.strip() and value.replace("\n", "").isprintable():
            lines = value.removesuffix("\n").split("\n")
            return "|" if value.endswith("\n") else "|-", [one and indent + one for one in lines]
    elif isinstance(value, Mapping) and value:
        return "", as_lines(cast(Any, value), column + 2, may_spread_text=may_spread_text)
    elif isinstance(value, Sequence):
        items = cast(Sequence[Any], value)
        if any(isinstance(one, Mapping) for one in items) or len(in_flow(items)) > _SHORT_LIST:
            return "", [f"{indent}- {in_flow(one)}" for one in items]
    return in_flow(value), []


def as_lines(mapping: Mapping[str, Any], column: int, *, may_spread_text: bool) -> list[str]:
    lines: list[str] = []
    for key, value in mapping.items():
        head, below = in_block(value, column, may_spread_text=may_spread_text)
        lines += [f"{' ' * column}{as_scalar(key)}: {head}".rstrip(), *below]
    return lines
