"""Start and stop the server process. Imports no Prefect, so that both sides load it at once."""

import re
import socket
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Self

from ...core import limits
from ...core.errors import ServiceError
from .home import Home
from .ports import LOOPBACK, port_of

_EXCEPTION = re.compile(r"[\w.]+(Error|Exception): ")
_LOG_END_BYTES = 20_000


def spawn(
    command: Sequence[str], log: Path, sockets: Sequence[int], *, speaks: bool = False
) -> subprocess.Popen[bytes]:
    """What it prints goes to `log`, but for the standard output of one that `speaks` to us."""
    with log.open("ab") as output:
        return subprocess.Popen(
            command,
            stdin=subprocess.PIPE,  # it stops when this closes, as it does if we are killed
            stdout=subprocess.PIPE if speaks else output,
            stderr=output,
            pass_fds=sockets,
            start_new_session=True,  # Ctrl-C is for us: runs must end before the server does
        )


def server_command(home: Home, listener: socket.socket) -> list[str]:
    module = f"{__package__}.main"
    return [sys.executable, "-P", "-m", module, str(home.folder), str(listener.fileno())]


def wait_for_server(port: int) -> None:
    # The socket listens already, so this one request is answered as soon as any can be.
    # It is written by hand since `http.client` would load TLS into the supervisor.
    address = (LOOPBACK, port)
    with suppress(OSError), socket.create_connection(address, limits.SERVER_START_SECONDS) as line:
        line.sendall(f"GET /api/health HTTP/1.0\r\nHost: {LOOPBACK}\r\n\r\n".encode())
        if line.recv(4096):
            return
    raise ServiceError("Prefect's server does not answer")


def last_error(log: Path) -> str | None:
    """The last exception that a log's end names."""
    with suppress(OSError), log.open("rb") as file:
        file.seek(max(0, log.stat().st_size - _LOG_END_BYTES))
        lines = file.read().decode(errors="replace").splitlines()
        return next(filter(_EXCEPTION.match, reversed(lines)), None)


class ServerProcess:
    """Takes over `listener`. Start it under `own_settings`, which it inherits."""

    def __init__(self, home: Home, listener: socket.socket) -> None:
        self._home = home
        self._port = port_of(listener)
        with listener:
            command = server_command(home, listener)
            self._process = spawn(command, home.server_log, [listener.fileno()])

    def wait_until_ready(self) -> None:
        try:
            wait_for_server(self._port)
        except ServiceError as error:
            raise self._failure("did not start") from error

    @property
    def is_running(self) -> bool:
        return self._process.poll() is None

    def check(self) -> None:
        if not self.is_running:
            raise self._failure("stopped")

    def _failure(self, what: str) -> ServiceError:
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(timeout=2)
        was_killed = (self._process.returncode or 0) <= 0  # otherwise it has said why
        error = None if was_killed else last_error(self._home.server_log)
        cause = f" ({error})" if error else ""
        return ServiceError(f"Prefect's server {what}{cause}; see {self._home.server_log}")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        try:
            with suppress(subprocess.TimeoutExpired):
                self._process.communicate(timeout=limits.SERVER_STOP_SECONDS)
        finally:
            self._process.kill()
            self._process.wait()
