"""A full disk has no room for the record of its own failures, so it is looked at instead."""

import shutil
from contextlib import suppress
from pathlib import Path

from . import limits


def full_disk(folder: Path) -> str | None:
    """What to tell a person, if this folder's disk is full."""
    with suppress(OSError):
        if shutil.disk_usage(folder).free < limits.DISK_FULL_BYTES:
            return (
                f"The disk that holds {folder} is full, so no run can be stored. Make room, and"
                " Lookout carries on from where it stood."
            )
    return None
