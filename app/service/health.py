"""Tells an outside monitor whether schedules are being served: when asked, and by a heartbeat."""

import asyncio
import time
from collections.abc import Callable

import httpx
from starlette.requests import Request
from starlette.responses import JSONResponse

from ...agents.workspace import Workspace
from ...core import limits
from ...core.errors import DefinitionError, MissingSecretError
from .notices import OWN_NAME, Notice


class Health:
    def __init__(
        self, polled_at: Callable[[], float | None], is_full: Callable[[], object] = lambda: False
    ) -> None:
        self._is_full = is_full
        self._polled_at = polled_at  # by the monotonic clock

    def trouble(self) -> str | None:
        """Anyone may read it, so it names nothing."""
        if (polled_at := self._polled_at()) is None:
            return "the worker has not yet polled Prefect's server"
        if (age := time.monotonic() - polled_at) > limits.HEALTHY_POLL_SECONDS:
            return f"the worker has had no answer from Prefect's server for {age:.0f} seconds"
        return "the disk is full" if self._is_full() else None

    async def answer(self, _: Request) -> JSONResponse:
        if trouble := self.trouble():
            return JSONResponse({"status": "down", "detail": trouble}, 503)
        return JSONResponse({"status": "up"})


class Heartbeat:
    def __init__(
        self, workspace: Workspace, health: Health, on_notice: Callable[[Notice], None]
    ) -> None:
        self._workspace = workspace
        self._health = health
        self._on_notice = on_notice
        self._last_failure: str | None = None

    async def keep_beating(self) -> None:
        while True:
            was_healthy = await self.beat()
            await asyncio.sleep(limits.HEARTBEAT_URL_SECONDS if was_healthy else 1)

    async def beat(self) -> bool:
        """False if unhealthy. A failure is told once, and never with the address."""
        if self._health.trouble():
            return False
        failure = await self._ping()
        if failure and failure != self._last_failure:
            self._on_notice(Notice(OWN_NAME, f"The heartbeat was not taken: {failure}", True))
        self._last_failure = failure
        return True

    async def _ping(self) -> str | None:
        try:
            if not (url := await asyncio.to_thread(self._url)):
                return None
            async with (
                asyncio.timeout(limits.HEARTBEAT_URL_WAIT_SECONDS),
                await asyncio.to_thread(httpx.AsyncClient, timeout=None) as client,
                client.stream("GET", url) as answer,
            ):
                return None if answer.is_success else f"its URL answered {answer.status_code}"
        except DefinitionError:
            return "lookout.yaml is wrong; see `lookout doctor`"
        except MissingSecretError as error:
            return str(error)
        except (httpx.InvalidURL, httpx.UnsupportedProtocol):
            return "its address is no http(s) URL"
        except Exception as error:  # whose text may hold the address
            return f"its URL could not be reached ({type(error).__name__})"

    def _url(self) -> str | None:
        written = self._workspace.settings().heartbeat
        return written and self._workspace.secrets().reveal(written).strip()
