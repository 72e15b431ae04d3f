"""Who may start a server: `up`, or else one `run` at a time.

These are the locks that `filelock` takes, without the 8 MB that importing it costs a supervisor.
"""

import fcntl
import time
from collections.abc import Callable, Generator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from ...agents.workspace import Workspace
from ...core.errors import ServiceError
from ...flows.server.home import Home
from .client import ServiceInfo, service_info

_RETRY_SECONDS = 0.1


def _lock(workspace: Workspace, name: str) -> BinaryIO:
    return (workspace.data_dir / f"{name}.lock").open("ab")


def _take(lock: BinaryIO, patience: float = 0) -> bool:
    deadline = time.monotonic() + patience
    while True:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            if time.monotonic() >= deadline:
                return False
            time.sleep(_RETRY_SECONDS)
        else:
            return True


@contextmanager
def held(file: Path) -> Generator[None]:
    with file.open("ab") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def wait_for_leftovers(home: Home) -> None:
    """Until the children of a killed service have gone, and freed their ports."""
    with held(home.worker_lock_file), held(home.database_lock_file):
        pass


@contextmanager
def sole_service(workspace: Workspace, on_wait: Callable[[], None]) -> Generator[None]:
    """For `up`: refuses a second one, and waits for the temporary server of a `run`."""
    with _lock(workspace, "up") as up, _lock(workspace, "server") as server:
        if not _take(up, patience=0.5):  # a `run` takes it for an instant, to look
            info = service_info(workspace)
            where = (
                f"at {info.ui_url} (process {info.pid})" if info else "and is starting or stopping"
            )
            raise ServiceError(f"Lookout is already up for this workspace {where}")
        if not _take(server):
            on_wait()
            fcntl.flock(server, fcntl.LOCK_EX)
        yield


@contextmanager
def service_or_turn(
    workspace: Workspace, on_wait: Callable[[], None]
) -> Generator[ServiceInfo | None]:
    """For `run`: the service if it is up, or else None and the right to start a server."""
    with _lock(workspace, "server") as server:
        while not (info := service_info(workspace)):
            with _lock(workspace, "up") as up:
                if _take(up) and _take(server):  # an `up` that is on its way goes first
                    break
            on_wait()
            time.sleep(_RETRY_SECONDS)
        yield info
