"""Listening sockets, opened before anything slow starts."""

import errno
import socket

from ...core.errors import ServiceError, UsageError

LOOPBACK = "127.0.0.1"
OWN_HOSTS = [LOOPBACK, "localhost"]


def listen(port: int, option: str, host: str = LOOPBACK) -> socket.socket:
    """Port 0 takes any free one. `option` is how a person picks another."""
    if not 0 <= port <= 65535:
        raise UsageError(f"{option} must be between 0 and 65535, not {port}")
    try:
        listener = socket.create_server((host, port), backlog=1024)
    except OSError as error:
        if error.errno not in (errno.EADDRINUSE, errno.EACCES, errno.EPERM):
            raise UsageError(f"{host} is not an IPv4 address of this machine") from error
        cause = "is already in use" if error.errno == errno.EADDRINUSE else "is not allowed"
        raise ServiceError(f"port {port} {cause}; choose another with {option}") from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def port_of(listener: socket.socket) -> int:
    return listener.getsockname()[1]
