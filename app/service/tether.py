"""A supervised process's line to its supervisor: orders come in, and one JSON a line goes out."""

import faulthandler
import json
import os
import signal
import sys
import threading
from queue import SimpleQueue
from typing import Any

from .strays import kill_descendants


class Tether:
    """Takes over standard input and output, so make it first. Ends the process with its parent."""

    def __init__(self) -> None:
        self._out = os.fdopen(os.dup(1), "w")
        os.dup2(2, 1)  # whatever a library prints goes to the log
        self._in = os.fdopen(os.dup(0), "rb")
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        self.orders: dict[str, Any] = json.loads(self._in.readline() or sys.exit(1))
        faulthandler.enable()
        faulthandler.register(signal.SIGUSR1)
        self._messages: SimpleQueue[dict[str, Any] | None] = SimpleQueue()
        self._sender = threading.Thread(target=self._send, daemon=True)
        self._sender.start()
        threading.Thread(target=self._die_with_parent, daemon=True).start()

    def tell(self, **message: object) -> None:
        """Never waits, even for a supervisor that Ctrl-Z has stopped. Says "alive" at least."""
        self._messages.put(message)

    def flush(self) -> None:
        self._messages.put(None)
        self._sender.join(timeout=1)

    def _send(self) -> None:
        while (message := self._messages.get()) is not None:
            print(json.dumps(message), file=self._out, flush=True)

    def _die_with_parent(self) -> None:
        self._in.read()
        try:
            kill_descendants()
        finally:
            os._exit(1)
