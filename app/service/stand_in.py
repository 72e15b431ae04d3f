"""Answers on the console's port while the worker cannot, so that no caller is left waiting."""

import json
import select
import socket
import threading
from contextlib import suppress
from typing import Self

_CAUSE = "the worker is starting, or does not answer"
_BODY = json.dumps({"status": "down", "detail": _CAUSE})
_ANSWER = (
    "HTTP/1.1 503 Service Unavailable\r\nContent-Type: application/json\r\nRetry-After: 5\r\n"
    f"Cache-Control: no-store\r\nConnection: close\r\nContent-Length: {len(_BODY)}\r\n\r\n{_BODY}"
).encode()
_PATIENCE_SECONDS = 0.5


class StandIn:
    def __init__(self, listener: socket.socket) -> None:
        self._listener = listener
        listener.setblocking(False)  # the worker may take a connection first
        self._needed = threading.Event()
        self._closed = False

    def __enter__(self) -> Self:
        threading.Thread(target=self._answer, name="stand-in", daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._closed = True
        self._needed.set()

    def set_needed(self, is_needed: bool) -> None:
        (self._needed.set if is_needed else self._needed.clear)()

    def _answer(self) -> None:
        while self._needed.wait() and not self._closed:
            with suppress(OSError, ValueError):
                has_caller = select.select([self._listener], [], [], _PATIENCE_SECONDS)[0]
                if has_caller and self._needed.is_set():
                    with self._listener.accept()[0] as caller:
                        caller.settimeout(_PATIENCE_SECONDS)
                        caller.recv(65536)  # closing on an unread request would reset it
                        caller.sendall(_ANSWER)
