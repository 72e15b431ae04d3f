"""One entry of another tool's list, in Lookout's terms but not yet checked."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import cast

from ...core import limits
from ...core.errors import UsageError


class CannotCarry(Exception):
    """Without the part named, the watch would follow something else, so it is left out."""


@dataclass
class Watch:
    place: str  # where a person finds it in the original, such as `line 12`
    url: str = ""
    name: str = ""
    tags: list[str] = field(default_factory=list[str])
    brief: str = ""
    paused: bool = False
    seconds: float | None = None  # between checks; None where the tool has no schedule
    select: str = ""
    selects_data: bool = False  # `select` is a JSON path, not CSS
    exclude: list[str] = field(default_factory=list[str])
    ignore: list[str] = field(default_factory=list[str])
    browser: bool = False
    click: list[str] = field(default_factory=list[str])
    wait_for: str = ""
    headers: dict[str, str] = field(default_factory=dict[str, str], repr=False)
    cookies: dict[str, str] = field(default_factory=dict[str, str], repr=False)
    notes: list[str] = field(default_factory=list[str])  # what it loses on the way
    shared_notes: tuple[str, ...] = ()  # what the whole list loses
    refusal: str = ""  # why it is left out altogether


def read_list(path: Path) -> str:
    with path.open("rb") as file:
        raw = file.read(limits.IMPORT_LIST_BYTES + 1)
    if len(raw) > limits.IMPORT_LIST_BYTES:
        size = limits.IMPORT_LIST_BYTES // limits.MEGABYTE
        raise UsageError(f"{path} is larger than {size} MB; split it, and import each part")
    try:
        return raw.decode(json.detect_encoding(raw))
    except UnicodeDecodeError:
        raise UsageError(f"{path} is not UTF-8 text; save it as UTF-8") from None


def check_count(count: int) -> None:
    if count > limits.IMPORT_WATCHES:
        raise UsageError(f"there are over {limits.IMPORT_WATCHES:,} watches; import them in parts")


def as_text(value: object) -> str:
    return str(value) if isinstance(value, str | int | float) else ""


def as_items(value: object) -> list[object]:
    return cast(list[object], value) if isinstance(value, list) else [value] if value else []


def as_texts(value: object) -> list[str]:
    return [text for item in as_items(value) if (text := as_text(item).strip())]


def split_tags(written: str) -> list[str]:
    return as_texts(written.split(","))


def as_table(value: object) -> dict[str, object]:
    pairs = cast(dict[object, object], value).items() if isinstance(value, dict) else ()
    return {str(key): item for key, item in pairs}


def as_text_table(value: object) -> dict[str, str]:
    return {key: as_text(item) for key, item in as_table(value).items()}
