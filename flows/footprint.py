"""Gives freed memory back to the system. Left alone, glibc keeps what the busiest minute needed."""

import ctypes
import gc
import platform
import threading
import time

_M_ARENA_MAX = -8
_ARENAS = 2  # by default each thread gets a heap of its own, and none can use another's room
_TRIM_SECONDS = 15
_NEW_OBJECTS = 10_000  # between collections; at Python's 700, one request sets off several


def keep_small() -> None:
    """Call it once in a process that lives long, before it has many threads."""
    gc.set_threshold(_NEW_OBJECTS)
    if platform.libc_ver()[0] == "glibc":
        libc = ctypes.CDLL(None)
        libc.mallopt(_M_ARENA_MAX, _ARENAS)
        threading.Thread(target=_trim, args=[libc], name="trim", daemon=True).start()


def _trim(libc: ctypes.CDLL) -> None:
    while True:
        time.sleep(_TRIM_SECONDS)
        libc.malloc_trim(0)
