"""Where in a YAML text to add or cut, so that all the rest stays as it was typed."""

import re
from collections.abc import Iterator
from typing import Any

from .spelling import as_lines, as_scalar, in_block, in_flow

_COMMENT = re.compile(r"#.*")
_COLON = re.compile(r"\s*:")
_ALIAS = re.compile(r"\s*:\s*\*[^\s,\]}]+")
_GAP_AND_COMMA = re.compile(r"((?:\s|#.*)*+),(?: *+(?!#))?")


def is_null(node: Any) -> bool:
    return node is None or (node.id == "scalar" and str(node.tag).endswith(":null"))


def with_pair(text: str, mapping: Any, key: str, value: Any, may_spread_text: bool) -> str:
    """Adds a key at the end. `mapping` is null in a file with no keys."""
    is_first = is_null(mapping)
    if not is_first and mapping.flow_style:
        return _with_flow_item(text, mapping, f"{as_scalar(key)}: {in_flow(value)}")
    column = 0 if is_first else mapping.value[0][0].start_mark.column
    lines = "\n".join(as_lines({key: value}, column, may_spread_text=may_spread_text))
    return _with_line(text, len(text.rstrip()) if is_first else _end(text, mapping), lines, "\n")


def with_replaced(text: str, parent: Any, position: int, value: Any, may_spread_text: bool) -> str:
    """Gives a key or an item of a list another value. Comments inside the old one move above."""
    item = parent.value[position]
    end = _end(text, item)
    head, below = in_flow(value), list[str]()
    if parent.id == "sequence":
        old, start = item, _start(item)
    else:
        key, old = item
        if not parent.flow_style:
            head, below = in_block(value, key.start_mark.column, may_spread_text=may_spread_text)
        colon = _COLON.match(text, key.end_mark.index)
        start = colon.end() if colon else key.end_mark.index
        gap = text[start : max(start, min(_start(old), end))]
        head = ("" if colon else ":") + (head and (gap if set(gap) == {" "} else " ") + head)
    comments = _comments_between(text, start, end, old)
    text = text[:start] + head + text[end:]
    if below:
        text = _with_line(text, start, "\n".join(below))
    line_start, above = _above(text, _start(item), comments)
    return text[:line_start] + above + text[line_start:]


def with_item(text: str, sequence: Any, position: int, item: str) -> str:
    """Adds to a list, so that the item is at `position`."""
    if sequence.flow_style:
        if position == len(sequence.value):
            return _with_flow_item(text, sequence, item)
        at = _start(sequence.value[position])
        return f"{text[:at]}{item}, {text[at:]}"
    dash = _dash(text, sequence.value[0])
    line_start = text.rfind("\n", 0, dash) + 1
    line = f"{' ' * (dash - line_start)}- {item}"
    if position:
        return _with_line(text, _end(text, sequence.value[position - 1]), line)
    return f"{text[:line_start]}{line}\n{text[line_start:]}"


def without_item(text: str, parent: Any, position: int) -> str:
    """Cuts an entry of a list, or a key with its value. Its comments stay."""
    item = parent.value[position]
    is_dashed = parent.id == "sequence" and not parent.flow_style
    start, end = _dash(text, item) if is_dashed else _start(item), _end(text, item)
    line_start, above = _above(text, start, _comments_between(text, start, end, item))
    text = _cut(text, parent, position, start, end)
    if line_start > len(text):  # the last line went, with the line end before it
        return text + (above and "\n" + above.rstrip())
    return text[:line_start] + above + text[line_start:]


def _above(text: str, at: int, comments: list[str]) -> tuple[int, str]:
    """Where the line at `at` starts, and the comments as lines to go there."""
    line_start = text.rfind("\n", 0, at) + 1
    line = text[line_start:at]
    indent = line[: len(line) - len(line.lstrip(" "))]
    return line_start, "".join(f"{indent}{one}\n" for one in comments)


def _cut(text: str, parent: Any, position: int, start: int, end: int) -> str:
    if parent.flow_style:
        if after := _GAP_AND_COMMA.match(text, end):
            end, text = start, text[:start] + after[1] + text[after.end() :]
        elif position and (
            before := _GAP_AND_COMMA.match(text, _end(text, parent.value[position - 1]))
        ):
            head = text[: before.end(1)] + text[before.end() : start]
            start, end, text = len(head), len(head), head + text[end:]
    elif text[text.rfind("\n", 0, start) + 1 : start].strip():  # the first key after a dash
        return text[:start] + text[end:].lstrip()
    line_start, line_end = text.rfind("\n", 0, start) + 1, _line_end(text, end)
    indent, rest = text[line_start:start], text[end:line_end]
    if indent.strip():
        return text[:start] + text[end:]
    if rest.strip():
        return text[:start] + rest.lstrip() + text[line_end:]
    if line_end == len(text):
        return text[: max(line_start - 1, 0)]
    return text[:line_start] + text[line_end + 1 :]


def _with_flow_item(text: str, parent: Any, item: str) -> str:
    if not parent.value:
        at = parent.end_mark.index - 1
        return text[:at] + item + text[at:]
    last = parent.value[-1]
    end = _end(text, last)
    indent = text[text.rfind("\n", 0, _start(last)) + 1 : _start(last)]
    if indent.strip() or "\n" not in text[end : parent.end_mark.index]:
        return f"{text[:end]}, {item}{text[end:]}"
    if _GAP_AND_COMMA.match(text, end):
        return _with_line(text, end, f"{indent}{item},")
    return _with_line(f"{text[:end]},{text[end:]}", end, indent + item)


def _with_line(text: str, after: int, line: str, if_empty: str = "") -> str:
    if not text.strip():
        return line + if_empty
    at = _line_end(text, after)
    return f"{text[:at]}\n{line}{text[at:]}"


def _dash(text: str, item: Any) -> int:
    """Where the dash of an item is. It may be on a line above."""
    return [*re.finditer(r"^ *(-)(?=\s|$)", text[: _start(item)], re.MULTILINE)][-1].start(1)


def _comments_between(text: str, start: int, end: int, node: Any) -> list[str]:
    gaps: list[str] = []
    for scalar in _scalars(node):
        if start <= (begins := _start(scalar)) < end and (scalar.value or scalar.style):
            is_spread = scalar.style in ("|", ">")  # then its first line may hold a comment
            gaps.append(text[start : _line_end(text, begins) if is_spread else begins])
            start = scalar.end_mark.index
    return _COMMENT.findall("\n".join([*gaps, text[start:end]]))


def _scalars(item: Any) -> Iterator[Any]:
    """Within a node or a pair."""
    if getattr(item, "id", None) == "scalar":
        yield item
    else:
        for child in getattr(item, "value", item):
            yield from _scalars(child)


def _start(item: Any) -> int:
    node: Any = item if hasattr(item, "id") else item[0]
    return node.start_mark.index


def _end(text: str, item: Any) -> int:
    """Of a node or a pair. The parser's own marks take in the comments and blanks that follow."""
    if not hasattr(item, "id"):
        key, value = item
        after_key: int = key.end_mark.index
        if alias := _ALIAS.match(text, after_key):
            return alias.end()
        if is_null(value) and not value.value:
            colon = _COLON.match(text, after_key)
            return colon.end() if colon else after_key
        return _end(text, value)
    if item.id == "scalar" or item.flow_style:
        return len(text[: item.end_mark.index].rstrip())
    return _end(text, item.value[-1])


def _line_end(text: str, at: int) -> int:
    found = text.find("\n", at)
    return len(text) if found < 0 else found
