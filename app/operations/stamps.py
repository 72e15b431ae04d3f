"""Values that are kept for as long as the files that they came from look the same."""

import os
import time
from collections.abc import Callable, Container
from contextlib import suppress
from pathlib import Path
from typing import Generic, NamedTuple, TypeVar

Value = TypeVar("Value")

_SETTLING_NANOSECONDS = 20_000_000  # two writes within a tick of the disk's clock look like one
_YAML = (".yaml", ".yml", ".yaml.txt")


class FileStamp(NamedTuple):
    path: str
    inode: int
    size: int
    changed: int


Stamp = tuple[FileStamp, ...]


class Kept(Generic[Value]):
    def __init__(self) -> None:
        self._values: dict[str, tuple[Stamp, Value]] = {}

    def get(self, key: str, stamp: Stamp, read: Callable[[], Value]) -> Value:
        """Take the stamp before this call, so that a write during `read` leaves it behind."""
        if (kept := self._values.get(key)) and kept[0] == stamp:
            return kept[1]
        now = time.time_ns()
        value = read()
        if all(abs(now - file.changed) > _SETTLING_NANOSECONDS for file in stamp):
            self._values[key] = stamp, value
        return value

    def forget(self, key: str) -> None:
        self._values.pop(key, None)

    def keep_only(self, keys: Container[str]) -> None:
        for key in list(self._values):
            if key not in keys:
                self.forget(key)


def stamp_of(*files: Path | str) -> Stamp:
    """Of those that exist."""
    found: list[FileStamp] = []
    for file in files:
        with suppress(OSError):
            status = os.stat(file)  # noqa: PTH116
            found.append(FileStamp(str(file), status.st_ino, status.st_size, status.st_ctime_ns))
    return tuple(found)


def stamp_of_named(folder: Path, stem: str) -> Stamp:
    """Of a YAML file under each name that people give it. Empty if there is none."""
    names = [stem + ending for ending in _YAML]
    return stamp_of(*(entry.path for entry in _entries(folder) if entry.name.lower() in names))


def folders_in(parent: Path) -> set[str]:
    return {one.name for one in _entries(parent) if one.is_dir() and not one.name.startswith(".")}


def _entries(folder: Path) -> list[os.DirEntry[str]]:
    try:
        return list(os.scandir(folder))
    except OSError:  # not a folder, or gone
        return []
