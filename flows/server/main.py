"""The server process: `python -m ... HOME SOCKET_FD`. It lives as long as its stdin is open."""

import gc
import os
import signal
import socket
import sys
import threading
import time
from pathlib import Path

from ...core import limits
from ..footprint import keep_small
from .home import Home, log_to
from .postgres import database_url


def _stop_with_parent() -> None:
    os.read(sys.stdin.fileno(), 1)
    # Ends the process at once while it starts; once uvicorn serves, it shuts down in order.
    os.kill(os.getpid(), signal.SIGTERM)
    time.sleep(limits.SERVER_STOP_SECONDS)
    os._exit(1)


def main(home: Home, listener: socket.socket) -> None:
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=_stop_with_parent, daemon=True).start()
    log_to(home.server_log)
    keep_small()
    with home.database_lock():
        gc.disable()  # start-up makes a million objects, and one collection at its end will do
        import uvicorn

        from .app import locked_down_app
        from .database import (
            begin_immediately,
            close_spare_connections,
            keep_connections_small,
            migrate,
            migrate_postgres,
        )

        if database_url():
            migrate_postgres()
        else:
            migrate(home.database)
            begin_immediately()
            keep_connections_small()
        config = uvicorn.Config(
            locked_down_app(),
            log_config=None,
            access_log=False,
            lifespan="on",
            timeout_keep_alive=60,  # longer than clients keep theirs, so none is cut mid-request
            timeout_graceful_shutdown=2,
            callback_notify=None if database_url() else close_spare_connections,  # every 30 s
        )
        gc.collect()
        gc.freeze()
        gc.enable()
        uvicorn.Server(config).run(sockets=[listener])


if __name__ == "__main__":
    main(Home(Path(sys.argv[1])), socket.socket(fileno=int(sys.argv[2])))
