"""How each agent stands."""

import asyncio
from datetime import UTC, datetime
from typing import Any

from fastapi import APIRouter, Request

from ...operations.status import overview
from . import TheRuntime

router = APIRouter()


@router.post("/status")
async def status(request: Request, runtime: TheRuntime) -> dict[str, Any]:
    workspace, board = runtime.host.workspace, request.app.state.board
    return await asyncio.to_thread(overview, workspace, datetime.now(UTC), board)
