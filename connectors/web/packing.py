"""A page's blocks as compact bytes, so that the next check need not parse that page again."""

import pickle
import zlib
from dataclasses import fields, replace
from operator import attrgetter
from pathlib import Path

from ..comparison.blocks import Block
from .reading import Capture, PageText

_AS_ROW = attrgetter(*(field.name for field in fields(Block)))  # far quicker to pickle than a block
# A child that starts after an upgrade may read by other rules than the one that packed.
_RULES = b"%d;" % sum(file.stat().st_mtime_ns for file in Path(__file__).parents[1].rglob("*.py"))


def pack(capture: Capture, like: bytes | None = None) -> bytes | None:
    """None for data, which is not blocks. Gives `like` itself if that holds the very same."""
    if not isinstance(page := capture.content, PageText):
        return None
    rows = list(map(_AS_ROW, page.blocks))
    plain = pickle.dumps((capture.format, replace(page, blocks=()), rows), pickle.HIGHEST_PROTOCOL)
    return like if like and _plain(like) == plain else _RULES + zlib.compress(plain, 1)


def unpack(packed: bytes | None) -> Capture | None:
    """Only for what `pack` gave in this service. None if it was packed by other rules."""
    if not packed or not (plain := _plain(packed)):
        return None
    format, page, rows = pickle.loads(plain)
    return Capture(format, replace(page, blocks=[Block(*row) for row in rows]))


def _plain(packed: bytes) -> bytes | None:
    return zlib.decompress(packed[len(_RULES) :]) if packed.startswith(_RULES) else None
