"""The console's templates. Whatever they are given is escaped, and no filter gives markup."""

from datetime import datetime, timedelta
from functools import cache
from pathlib import Path
from typing import cast
from urllib.parse import quote

import humanize
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from ...connectors.comparison.words import mark_words
from ...connectors.delivery.text import cleaned
from ..operations.spelling_out import visible

FOLDER = Path(__file__).parent


@cache
def templates() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(FOLDER / "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    filters = cast(dict[str, object], environment.filters)
    filters |= {
        "cleaned": cleaned,
        "counted": _counted,
        "marked_against": mark_words,
        "segment": _segment,
        "seen_from": _seen_from,
        "visible": visible,
    }
    return environment


def _counted(count: int, one: str, several: str = "") -> str:
    return f"{count:,} {one if count == 1 else several or one + 's'}"


def _segment(name: str) -> str:
    """As one part of a path."""
    return quote(name, safe="")


def _seen_from(moment: datetime, now: datetime) -> str:
    gap = now - moment
    if timedelta() <= gap < timedelta(minutes=1):
        return "just now"
    words = humanize.naturaldelta(gap)
    return f"{words} ago" if moment < now else f"in {words}"
