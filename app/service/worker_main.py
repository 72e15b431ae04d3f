"""The worker process, which a supervisor starts. It inherits Prefect's settings."""

import os
import signal
import socket
import time
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

from ...agents.workspace import Workspace
from ...core.errors import LookoutError, ServiceError, UsageError
from ...flows.server.home import Home, log_to
from ...flows.server.joining import wait_to_join
from ...flows.server.process import wait_for_server
from .client import ServiceInfo
from .locks import held
from .notices import OWN_NAME, Notice
from .tether import Tether
from .worker_thread import WorkerThread


def _outwait_restarts(port: int) -> None:
    """If the server never comes, it is the supervisor that gives up."""
    while True:
        with suppress(ServiceError):
            return wait_for_server(port)
        time.sleep(0.2)


def _work(tether: Tether, workspace: Workspace) -> int:
    info = ServiceInfo(**tether.orders["info"])

    def wait_for_prefect() -> None:
        if info.joined_queue:
            wait_to_join(lambda why: tether.tell(notice=asdict(Notice(OWN_NAME, why, True))))
        else:
            _outwait_restarts(info.port)

    worker = WorkerThread(
        *(workspace, socket.socket(fileno=tether.orders["listener"]), info),
        password=tether.orders["password"],
        scheduling=True,
        wait_for_server=wait_for_prefect,
        on_notice=lambda notice: tether.tell(notice=asdict(notice)),
        on_pulse=tether.tell,
    )
    worker.wait_until_started()  # so far, SIGTERM ends the process at once
    try:
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        if worker.ready.done():
            tether.tell(ready=True)
        error = worker.ended.exception()
    except KeyboardInterrupt:
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        worker.stop()
        return -signal.SIGTERM
    if isinstance(error, LookoutError):
        tether.tell(failure=str(error))
    return UsageError.exit_code if isinstance(error, UsageError) else 1


def main() -> None:
    tether = Tether()
    workspace = Workspace(Path(tether.orders["workspace"]))
    home = Home.inside(workspace.data_dir)
    log_to(home.worker_log)
    with held(home.worker_lock_file):
        code = _work(tether, workspace)
        tether.flush()
        if code < 0:  # so that the supervisor can tell a request to stop from a failure
            signal.signal(-code, signal.SIG_DFL)
            signal.raise_signal(-code)
        os._exit(code)  # a thread that is stuck must not hold up the exit


if __name__ == "__main__":
    main()
