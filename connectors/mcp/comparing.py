"""Compares the answers of a watched call: JSON path by path, and text line by line."""

import json
from collections.abc import Sequence

from ...core import limits
from ..comparison.result import Comparison
from ..formats.rules import one_line, rules_of
from ..formats.trees import compare_trees
from ..formats.values import items_of, pieces

CONTENT_TYPE = "application/vnd.lookout.mcp+json"


def snapshot_text(body: bytes) -> str:
    value = json.loads(body)
    return value if isinstance(value, str) else body.decode()


def excerpt(body: bytes) -> str:
    text = one_line(" · ".join(pieces(json.loads(body)))) or "(empty)"
    most = limits.MCP_EXCERPT_CHARACTERS
    return text if len(text) <= most else f"{text[:most]}…"


def compare_answers(bodies: Sequence[bytes], ignore: Sequence[str], strict: bool) -> Comparison:
    """What changed between the last two. They are oldest first; earlier ones show what churns."""
    values = [json.loads(body) for body in bodies]
    if any(isinstance(value, list) for value in values[-2:]):  # a list of one comes bare
        values = [items_of(value) if isinstance(value, list) else [value] for value in values]
    return compare_trees(values, rules_of(None, (), ignore, strict))
