"""Finds a workspace's running service, and calls its local API. Quick to import."""

import json
from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ...agents.workspace import DATA_FOLDER, Workspace
from ...core.errors import LookoutError, ServiceError, UsageError
from ...core.files import write_atomically
from ...flows.server.ports import LOOPBACK
from ..console.address import Address

if TYPE_CHECKING:
    from http.client import HTTPResponse

_HEALTH_SECONDS = 3
_CUT_OFF = "the service stopped answering before it had finished; see `lookout status`"


@dataclass(frozen=True)
class ServiceInfo:
    pid: int
    port: int
    console_port: int
    token: str = field(repr=False)  # new at every start
    console_host: str = LOOPBACK
    public_url: str | None = None
    worker_pid: int | None = None  # None between two lives
    server_pid: int | None = None
    ready: bool = False  # both children are
    joined_queue: str | None = None  # of `lookout worker`, which has no server and no `port`
    joined_ui_url: str | None = None

    @property
    def console_url(self) -> str:
        return Address(self.console_port, self.public_url).url

    @property
    def ui_url(self) -> str:
        return self.joined_ui_url or f"http://{LOOPBACK}:{self.port}"


def _info_file(workspace: Workspace) -> Path:
    return workspace.root / DATA_FOLDER / "service.json"


def publish(workspace: Workspace, info: ServiceInfo) -> None:
    """Let other commands find this service."""
    file, content = _info_file(workspace), json.dumps(asdict(info)).encode()
    try:
        write_atomically(file, content, mode=0o600)
    except OSError:  # a full disk still lets a file be overwritten
        with file.open("r+b") as old:
            old.write(content)
            old.truncate()


def withdraw(workspace: Workspace) -> None:
    _info_file(workspace).unlink(missing_ok=True)


def service_info(workspace: Workspace) -> ServiceInfo | None:
    """None unless the service is ready for runs. A killed one leaves its file, so ask it."""
    try:
        info = ServiceInfo(**json.loads(_info_file(workspace).read_bytes()))
        if not info.ready:
            return None
        with _call(info, "GET", "/api/health", timeout=_HEALTH_SECONDS) as response:
            return info if json.load(response) == {"pid": info.worker_pid} else None
    except (OSError, ValueError, TypeError, KeyError, LookoutError):
        return None


def stream(info: ServiceInfo, path: str, body: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """Post a request whose answer is one JSON event a line, for as long as the work takes."""
    with _call(info, "POST", path, body) as response:
        for line in response:
            if not line.endswith(b"\n"):
                raise ServiceError(_CUT_OFF)
            yield json.loads(line)


def post(info: ServiceInfo, path: str, body: dict[str, Any]) -> dict[str, Any]:
    with _call(info, "POST", path, body) as response:
        return json.load(response)


@contextmanager
def _call(
    info: ServiceInfo, method: str, path: str, body: object = None, timeout: float | None = None
) -> Generator["HTTPResponse"]:
    from http.client import HTTPConnection, HTTPException  # which a supervisor does without

    headers = {
        "Authorization": f"Bearer {info.token}",
        "Content-Type": "application/json",
        "Host": LOOPBACK,
    }
    try:
        with closing(HTTPConnection(info.console_host, info.console_port, timeout)) as connection:
            connection.request(method, path, None if body is None else json.dumps(body), headers)
            response = connection.getresponse()
            if response.status == 400:
                raise UsageError(json.load(response)["detail"])
            if response.status != 200:
                answer = response.read(1000).decode(errors="replace")
                raise ServiceError(f"the service answered {response.status}: {answer}")
            yield response
    except (OSError, HTTPException) as error:
        raise ServiceError(_CUT_OFF) from error
