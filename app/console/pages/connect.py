"""How to connect each provider. A secret goes into `.env`, never through the browser."""

import asyncio

from fastapi import APIRouter, HTTPException, Response

from ....core.errors import DefinitionError, LookoutError
from ...operations.access.providers import TOKENS, is_connected, try_connection
from ...operations.access.targets import NOTION, SLACK, Target, server_target
from ..visit import TheVisit, Visit

router = APIRouter(prefix="/connect/{provider}")

_TITLES = {"slack": "Slack", "notion": "Notion", "mcp": "an MCP server"}


@router.get("")
def steps(visit: TheVisit, provider: str) -> Response:
    try:
        targets = _targets(visit, provider)
        connected, problem = [one for one in targets if is_connected(visit.workspace, one)], ""
    except DefinitionError as error:  # a slip in following the steps must not hide them
        connected, problem = [], str(error)
    return visit.page(
        "access/connect.html",
        provider=provider,
        name=_TITLES[provider],
        token=TOKENS.get(provider),
        connected=connected,
        problem=problem,
    )


@router.post("/test")
async def test(visit: TheVisit, provider: str) -> Response:
    targets = await asyncio.to_thread(_targets, visit, provider)
    target = next((one for one in targets if one.key == visit.field("target")), None)
    if target is None:
        raise HTTPException(404)
    try:
        return visit.go(f"/connect/{provider}", await try_connection(visit.workspace, target))
    except LookoutError as error:
        return visit.go(f"/connect/{provider}", str(error), "bad")


def _targets(visit: Visit, provider: str) -> list[Target]:
    if provider not in _TITLES:
        raise HTTPException(404)
    if provider == "mcp":
        return [*map(server_target, visit.workspace.settings().mcp)]
    return [SLACK if provider == "slack" else NOTION]
