"""The local API at /api on the console's port. Every route needs the service's token."""

import hmac
import os
from collections.abc import Awaitable, Callable

from fastapi import FastAPI, Request, Response

from ...core.errors import LookoutError, UsageError
from ...flows.runtime import Runtime
from ..console.guarding import refusal
from ..operations.board import Board
from .routes import brains, deliveries, embeddings, runs, signals, status

ROUTERS = [
    brains.router,
    runs.router,
    deliveries.router,
    embeddings.router,
    signals.router,
    status.router,
]


def create_api(runtime: Runtime, token: str, board: Board) -> FastAPI:
    async def guard(request: Request, answer: Callable[[Request], Awaitable[Response]]) -> Response:
        given = request.headers.get("authorization", "")
        if not hmac.compare_digest(given.encode(), f"Bearer {token}".encode()):
            return refusal(401, "this is Lookout's local API; use the `lookout` command")
        return await answer(request)

    api = FastAPI(openapi_url=None, exception_handlers={LookoutError: _explain})
    api.state.runtime = runtime
    api.state.board = board
    api.state.open_prompts = {}
    api.middleware("http")(guard)
    api.get("/health")(_health)
    for router in ROUTERS:
        api.include_router(router)
    return api


async def _health() -> dict[str, int]:
    return {"pid": os.getpid()}


async def _explain(_: Request, error: Exception) -> Response:
    return refusal(400 if isinstance(error, UsageError) else 503, str(error))
