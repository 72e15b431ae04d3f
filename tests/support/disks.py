"""A real file system that a test can fill."""

import os
import subprocess
from contextlib import contextmanager, suppress

import pytest


class Disk:
    def __init__(self, folder):
        self._filler = folder / "filler"

    def fill(self, leaving=0):
        with suppress(OSError), self._filler.open("ab", buffering=0) as file:
            while file.write(bytes(1 << 20)):
                pass
        os.truncate(self._filler, max(0, self._filler.stat().st_size - leaving))

    def make_room(self):
        self._filler.unlink(missing_ok=True)


@contextmanager
def small_disk(folder, megabytes):
    folder.mkdir(exist_ok=True)
    options = f"size={megabytes}m,mode=0700"
    mount = ["mount", "-t", "tmpfs", "-o", options, "tmpfs", folder]
    if subprocess.run(mount, capture_output=True).returncode:
        pytest.skip("this user may not mount a tmpfs")
    try:
        yield Disk(folder)
    finally:
        subprocess.run(["umount", "--lazy", folder], check=True)
