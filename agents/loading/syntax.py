"""From a file to YAML nodes. A slip with one possible meaning is mended; the others are named."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any, cast

from ruamel.yaml import YAML
from ruamel.yaml.composer import Composer, MaxDepthExceededError
from ruamel.yaml.error import MarkedYAMLError
from ruamel.yaml.reader import ReaderError

from ...core import limits
from .problems import FatalProblem, lost_to_comment

TOO_DEEP = f"nested more than {limits.DEFINITION_DEPTH} levels deep; flatten it"
TOO_MANY = "holds too many values, counting what aliases repeat; shorten it"

_UNQUOTED_CRON = re.compile(r"([ -]*+[\w-]++: +)(\*\S*(?: +[^\s#]\S*){4,}|@[a-zA-Z]+)( +#.*| *)")
_TEXT_WITH_COLON = re.compile(r"([\w-]+: +)(\w(?:(?! #).)*+)( +# .*|)")
_HASH_IN_BRACKETS = re.compile(r"[\[{,:] *(#[^\s,\]}]{1,40}+)[^\]}]{0,200}+[\]}]")
_LINE_START = re.compile(r"^[\s-]*+(?:[\w-]++:\s*)?")
_LAYOUT_TABS = re.compile(r"^[ \t]++|(?<=[:,\"'\]}-])\t[ \t]*+|(?<![ \t])[ \t]++(?=#|$)")

# A piece of the parser's message, and what to tell the person instead.
_EXPLANATIONS = {
    "'\\t'": "tabs and spaces are mixed in the indentation; indent with spaces only",
    "mapping values are not allowed": (
        "unexpected `: `; if it is part of a text, put the whole text in quotes, "
        "and if it follows a key, line that key up with its neighbours"
    ),
    "double-quoted scalar": (
        "a backslash is special inside double quotes; use single quotes, as in '\\d+'"
    ),
    "quoted scalar": "a quote opened here is never closed; close it",
    "alias": "YAML reads an unquoted `*` as an alias, and there is no such anchor; use quotes",
    "'`'": "a value cannot start with a backtick; use quotes, and remove any ``` lines",
    "cannot start any token": "a value cannot start with this character; put it in quotes",
    "simple key": "expected `key: value`; add the colon, with a space after it",
    "flow sequence": "a `[` list is not closed, or a value in it needs quotes",
    "flow mapping": "a `{` is not closed, or a value in it needs quotes",
    "more indented follow up": "the blank line above this text holds spaces; remove that line",
    "single document": "a second document starts here; keep one to a file, and remove the `---`",
}
_OTHERWISE = (
    "this does not fit the lines above; line it up with its neighbours, and if a value holds "
    "quotes or starts with punctuation, put all of it in quotes"
)


@dataclass(frozen=True)
class Document:
    root: Any  # a ruamel node, or None for an empty file
    lines: list[str]


def read_text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            raw = file.read(limits.DEFINITION_BYTES + 1)
    except OSError as error:
        raise FatalProblem(1, f"cannot be read ({error.strerror}); check the file") from None
    if len(raw) > limits.DEFINITION_BYTES:
        raise FatalProblem(1, f"larger than {limits.DEFINITION_BYTES // 1024} KB; shorten it")
    try:
        return raw.decode(json.detect_encoding(raw))
    except UnicodeDecodeError as error:
        line = raw.count(b"\n", 0, error.start) + 1
        raise FatalProblem(line, "this is not UTF-8 text; save the file as UTF-8") from None


@dataclass(frozen=True)
class _Stumble:
    """Where the parser gave up, and why. Lines count from 0."""

    said: str
    line: int
    began: int  # where the construct that it was reading starts

    @classmethod
    def of(cls, error: Any) -> "_Stumble":
        began = error.context_mark or error.problem_mark
        stopped = error.problem_mark or began
        return cls(f"{error.context} {error.problem}", stopped.line, began.line)


def parse(text: str) -> Document:
    lines = [_with_plain_spaces(line) for line in re.split(r"\r\n|\r|\n", text)]
    repairs = 0
    nodes_read = count(1)  # over all attempts, so that mending cannot multiply the work
    while True:
        text = "\n".join(lines)
        try:
            return Document(_compose(text, nodes_read), lines)
        except ReaderError as error:
            line = text.count("\n", 0, cast(Any, error).position) + 1
            raise FatalProblem(line, "holds an invisible control character; retype it") from None
        except MaxDepthExceededError as error:
            raise FatalProblem(_Stumble.of(error).line + 1, TOO_DEEP) from None
        except MarkedYAMLError as error:
            stumble = _Stumble.of(error)
            mended = _mend(lines, stumble)
            if mended == lines or repairs == limits.DEFINITION_REPAIRS:
                raise _explain(lines, stumble) from None
            lines, repairs = mended, repairs + 1
        except (AssertionError, ValueError, OverflowError):
            # The parser's answer to an unknown %YAML version or an escape beyond Unicode.
            raise FatalProblem(1, "has a bad `%` directive or `\\U` escape; remove it") from None


def _with_plain_spaces(line: str) -> str:
    """Text copied from a web page or a chat is often laid out with no-break spaces."""
    return _LINE_START.sub(lambda start: start[0].replace("\xa0", " "), line)


def _compose(text: str, nodes_read: Iterator[int]) -> Any:
    class CountingComposer(Composer):
        def compose_node(self, parent: Any, index: Any) -> Any:
            if next(nodes_read) > limits.DEFINITION_VALUES:
                raise FatalProblem(1, TOO_MANY)
            node = cast(Any, super()).compose_node(parent, index)
            if node.id == "scalar" and node.style == '"':
                # JSON writes an emoji as two `\u` escapes, which the parser leaves apart.
                halves = node.value.encode("utf-16", "surrogatepass")
                node.value = halves.decode("utf-16", "replace")
            return node

    yaml: Any = YAML(typ="safe", pure=True)
    yaml.Composer = CountingComposer
    yaml.max_depth = limits.DEFINITION_DEPTH
    yaml.composer.warn_double_anchors = False  # the warning would quote the file
    return yaml.compose(text)


def _mend(lines: list[str], stumble: _Stumble) -> list[str]:
    if "'\\t'" in stumble.said:
        if len({line[0] for line in lines if line.strip()} & {" ", "\t"}) == 2:
            return lines  # the nesting would depend on how wide a tab is
        return [_LAYOUT_TABS.sub(lambda gap: gap[0].replace("\t", "  "), line) for line in lines]
    number = min(stumble.line, len(lines) - 1)
    match = _UNQUOTED_CRON.fullmatch(lines[number])
    if not match and "mapping values" in stumble.said:
        match = _TEXT_WITH_COLON.fullmatch(lines[number])
    if not match:
        return lines
    quoted = match[2].strip().replace("'", "''")
    return [*lines[:number], f"{match[1]}'{quoted}'{match[3]}", *lines[number + 1 :]]


def _explain(lines: list[str], stumble: _Stumble) -> FatalProblem:
    said = stumble.said
    if "flow" in said:
        # The comment swallowed the closing bracket, so the parser trips on some later line.
        for number, line in enumerate(lines[: stumble.line + 1], 1):
            if not line.lstrip().startswith("#") and (match := _HASH_IN_BRACKETS.search(line)):
                return FatalProblem(number, lost_to_comment(match[1]))
    message = next((text for sign, text in _EXPLANATIONS.items() if sign in said), _OTHERWISE)
    left_open = any(sign in said for sign in ("a quoted scalar", "flow", "simple key"))
    return FatalProblem((stumble.began if left_open else stumble.line) + 1, message)
