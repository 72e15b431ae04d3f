"""The keys at the top of a SKILL.md.

Many published ones are not valid YAML. So each key is read by itself, and a value that YAML
refuses is taken as the text that was typed.
"""

import json
import re
from textwrap import dedent
from typing import Any

from ...core import limits
from ..loading.problems import FatalProblem
from ..loading.syntax import parse

Value = str | list[str] | dict[str, str]

_OPENING = re.compile(r"(?:\s|<!--.*?-->)*+---[ \t]*\n", re.DOTALL)
_CLOSING = re.compile(r"^(?:---+|\.\.\.)[ \t]*$", re.MULTILINE)
_KEY = re.compile(r"""^["']?(\w[\w-]*+(?: [\w-]++)?)["']?[ \t]*:""", re.MULTILINE)
_COMMENT = re.compile(r"^#.*|(?<=\s)#(?: .*|$)", re.MULTILINE)  # `#sales` is meant as text
_BLOCK = re.compile(r" *+[|>][+-]? *+(?P<text>(?:\n(?: .*+)?)*+)")
_QUOTED = re.compile(r""" *+(["'])(?P<text>[^"'\\]*+)\1\s*+""")
_STRUCTURE = re.compile(r"""[ \t]*+(?:["'|>\[{&]|(?:#.*)?\n\s*+(?:["'|>\[{#-]|[\w-]+:))""")


def split_front_matter(text: str) -> tuple[str | None, str]:
    """The front matter, if any, and the rest. `text` has plain line ends."""
    if not (opening := _OPENING.match(text)):
        return None, text
    if not (closing := _CLOSING.search(text, opening.end())):
        raise ValueError("its front matter is never closed; add a line of `---` after the keys")
    return text[opening.end() : closing.start()], text[closing.end() :]


def read_keys(front_matter: str) -> list[tuple[str, str]]:
    """Each with its text, for `read_value`."""
    if len(front_matter) > limits.SKILL_FRONT_MATTER_CHARACTERS:
        raise ValueError(
            f"its front matter has over {limits.SKILL_FRONT_MATTER_CHARACTERS:,} characters; "
            "move some of it into the instructions"
        )
    _, *parts = _KEY.split(_aligned(front_matter))
    return list(zip(parts[::2], parts[1::2], strict=True))


def with_key(front_matter: str, key: str, text: str) -> str:
    """With `key` at the top, set to `text`."""
    aligned = _aligned(front_matter)
    found = list(_KEY.finditer(aligned))
    ends = [one.start() for one in found[1:]] + [len(aligned)]
    for one, end in reversed(list(zip(found, ends, strict=False))):
        if one[1].lower() == key:
            aligned = aligned[: one.start()] + aligned[end:]
    is_plain = re.fullmatch(r"[^\W\d][\w ,.'-]*", text)
    return f"{key}: {text if is_plain else json.dumps(text, ensure_ascii=False)}\n{aligned}"


def with_wording(text: str, description: str | None, body: str | None) -> str:
    """A SKILL.md with these replaced where they stand. None leaves one as it is."""
    front, rest = split_front_matter(text)
    if front is None or not (opening := _OPENING.match(text)):
        front, start, closing, rest = "", "---\n", "---", f"\n{rest}"
    else:
        start, closing = opening[0], text[opening.end() + len(front) : len(text) - len(rest)]
    if description is not None:
        front = _with_description(front, description)
    if body is not None:
        gap = "\n\n" if rest.startswith("\n\n") else "\n"
        rest = f"{gap}{body}\n"
    return f"{start}{front}{closing}{rest}"


def _with_description(front_matter: str, description: str) -> str:
    aligned, line = _aligned(front_matter), with_key("", "description", description)
    keys = list(_KEY.finditer(aligned))
    for key, end in zip(keys, [*(one.start() for one in keys[1:]), len(aligned)], strict=False):
        if key[1].lower() == "description":
            old = aligned[key.end() : end]
            said = read_value(old)
            # A `#` is a comment only if the value reads the same without it.
            comments = [
                f"{found[0]}\n"
                for found in _COMMENT.finditer(old)
                if read_value(old[: found.start()] + old[found.end() :]) == said
            ]
            return aligned[: key.start()] + line + "".join(comments) + aligned[end:]
    return aligned + line


def _aligned(front_matter: str) -> str:
    return dedent(front_matter.replace("\xa0", " ").expandtabs(2))


def read_value(text: str) -> Value:
    if simple := _BLOCK.fullmatch(text) or _QUOTED.fullmatch(text):  # the parser takes 1 ms
        return " ".join(simple["text"].split())
    if _STRUCTURE.match(text):
        try:
            node: Any = parse(f"key: {text}").root.value[0][1]
        except FatalProblem:
            pass
        else:
            if node.id == "sequence":
                return [_scalar(entry) for entry in node.value]
            if node.id == "mapping":
                return {_scalar(key): _scalar(value) for key, value in node.value}
            return _scalar(node)
    plain = " ".join(_COMMENT.sub("", f" {text}").split())
    is_quoted = len(plain) > 1 and plain[0] == plain[-1] and plain[0] in "\"'"
    return plain[1:-1] if is_quoted else re.sub(r"^[|>][+-]? ", "", plain)


def _scalar(node: Any) -> str:
    """Deeper nesting means nothing here, and is never walked."""
    return node.value.strip() if node.id == "scalar" else ""
