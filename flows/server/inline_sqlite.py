"""Spares the server a quarter of its CPU, which aiosqlite spends on handing calls to a thread."""

from collections.abc import Callable
from typing import Any

import aiosqlite.core

_NEVER_WAIT = ("Connection.cursor", "Connection.rollback", "Cursor.close")


class InlineConnection(aiosqlite.core.Connection):
    """Uses its thread only for a call that may wait for the write lock, or is outside of it.

    Transactions begin by taking that lock (see `begin_immediately`), so no call inside one waits.
    """

    _is_thread_idle = True

    async def _execute(self, fn: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
        if self._is_thread_idle and (self.in_transaction or fn.__qualname__ in _NEVER_WAIT):
            return fn(*args, **kwargs)
        # If this is cancelled the thread goes on, and the next call must queue behind it.
        self._is_thread_idle = False
        result: Any = await super()._execute(fn, *args, **kwargs)  # pyright: ignore[reportUnknownMemberType, reportUnknownVariableType]
        self._is_thread_idle = True
        return result  # pyright: ignore[reportUnknownVariableType]


def call_sqlite_inline() -> None:
    """Call it before the first connection is made."""
    aiosqlite.core.Connection = InlineConnection
