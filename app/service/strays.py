"""Processes that a dead child left behind. Each has a session of its own, so no group ends them."""

import ctypes
import os
import sys
import time
from collections.abc import Collection
from contextlib import suppress

import psutil

_PR_SET_CHILD_SUBREAPER = 36
_GRACE_SECONDS = 1  # most notice by themselves, and remove their temporary files first
_PATIENCE_SECONDS = 5


def kill_descendants() -> None:
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            process.kill()


class Strays:
    """On Linux, makes this process the parent of every orphan below it.

    It must start no process but its supervised children, whose ids are `kept`.
    """

    def __init__(self) -> None:
        self._inherited = set(psutil.Process().children(recursive=True))  # from before an `exec`
        if sys.platform == "linux":
            ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)

    def bury(self, kept: Collection[int]) -> None:
        """Collect those that have ended."""
        if sys.platform == "linux":
            with suppress(ChildProcessError):
                look = os.WEXITED | os.WNOHANG | os.WNOWAIT
                while (ended := os.waitid(os.P_ALL, 0, look)) and ended.si_pid not in kept:
                    os.waitpid(ended.si_pid, 0)

    def end(self, kept: Collection[int]) -> None:
        began = time.monotonic()
        while (strays := self._find(kept)) and time.monotonic() - began < _PATIENCE_SECONDS:
            for stray in strays:  # the children of one that is killed are found next time
                with suppress(psutil.Error, ChildProcessError):
                    if time.monotonic() - began > _GRACE_SECONDS:
                        stray.kill()
                    os.waitpid(stray.pid, os.WNOHANG)
            time.sleep(0.02)

    def _find(self, kept: Collection[int]) -> list[psutil.Process]:
        children = set(psutil.Process().children()) - self._inherited
        return [child for child in children if child.pid not in kept]
