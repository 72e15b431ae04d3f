"""A page's blocks as compact bytes, so that the next check need not parse that page again."""

import hashlib
import pickle
from contextlib import suppress
from dataclasses import fields, replace
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

from lxml import etree

from ...core import gzipping
from ..comparison.blocks import Block
from ..formats.rules import Rules
from .markup import Element
from .reading import Capture, PageText, read_capture

_AS_ROW = attrgetter(*(field.name for field in fields(Block)))  # far quicker to pickle than a block
# A child that starts after an upgrade may read by other rules than the one that packed.
_RULES = b"%d;" % sum(file.stat().st_mtime_ns for file in Path(__file__).parents[1].rglob("*.py"))


class _Packed(NamedTuple):
    tree: bytes | None = None  # a hash of the element tree that gave the blocks
    blocks: bytes = b""
    is_sure: bool = False  # the page looks like no wall


class _SameTreeError(Exception):
    """Ends a reading whose outcome is known."""


def read_and_pack(
    body: bytes, url: str, content_type: str, rules: Rules, last: bytes | None
) -> tuple[Capture | None, bytes | None]:
    """Gives no capture if it has the tree of `last`, and no bytes for data, which is not blocks."""
    tree, last_tree = None, _open(last).tree

    def note(root: Element) -> None:
        nonlocal tree
        with suppress(etree.SerialisationError):
            tree = hashlib.sha256(etree.tostring(root, encoding="utf-8")).digest()
        if tree and tree == last_tree:
            raise _SameTreeError

    try:
        capture = read_capture(body, url, content_type, rules, note)
    except _SameTreeError:
        return None, last
    if not isinstance(page := capture.content, PageText):
        return capture, None
    plain = pickle.dumps(
        (capture.format, replace(page, blocks=()), list(map(_AS_ROW, page.blocks)))
    )
    return capture, _RULES + pickle.dumps((tree, gzipping.compress(plain), not page.doubt))


def unpack(packed: bytes | None) -> Capture | None:
    if not (blocks := _open(packed).blocks):
        return None
    format, page, rows = pickle.loads(gzipping.decompress(blocks))
    return Capture(format, replace(page, blocks=[Block(*row) for row in rows]))


def are_surely_alike(one: bytes | None, other: bytes | None) -> bool:
    first, second = _open(one), _open(other)
    return first.is_sure and first.blocks == second.blocks


def _open(packed: bytes | None) -> _Packed:
    """Only for what this service packed. Empty if it did so by other rules."""
    if not packed or not packed.startswith(_RULES):
        return _Packed()
    return _Packed(*pickle.loads(packed.removeprefix(_RULES)))
