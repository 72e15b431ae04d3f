"""Deliveries that did not arrive: try again, send them elsewhere, or give them up."""

import asyncio
from typing import Literal

from fastapi import APIRouter, Response

from ....agents.routing import Owner, targets_of
from ....core import limits
from ....core.errors import UsageError
from ..visit import TheVisit, Visit
from .overview import path_of

router = APIRouter(prefix="/deliveries/{kind}/{name}")

Kind = Literal["agent", "group"]


@router.post("/retry")
async def retry(visit: TheVisit, kind: Kind, name: str) -> Response:
    return await _try_now(visit, await asyncio.to_thread(_owner, visit, kind, name))


@router.post("/redirect")
async def send_elsewhere(visit: TheVisit, kind: Kind, name: str) -> Response:
    def readdress() -> Owner:
        from ...operations.stranded import redirect

        owner = _owner(visit, kind, name)
        redirect(visit.workspace, [owner], visit.field("to"), visit.field("from"))
        return owner

    return await _try_now(visit, await asyncio.to_thread(readdress))


@router.post("/discard")
def give_up(visit: TheVisit, kind: Kind, name: str) -> Response:
    from ...operations.stranded import discard

    owner = _owner(visit, kind, name)
    discard(visit.workspace, [owner], visit.field("from"))
    return visit.go(_page_of(owner), "Given up. The reports themselves are kept.")


def _owner(visit: Visit, kind: Kind, name: str) -> Owner:
    if kind == "group" and name not in visit.workspace.settings().groups:
        raise UsageError("lookout.yaml has no such group")
    targets_of(visit.workspace, owner := Owner(kind, name))  # a wrong definition says so here
    return owner


def _page_of(owner: Owner) -> str:
    return path_of(owner.name) if owner.kind == "agent" else "/"


async def _try_now(visit: Visit, owner: Owner) -> Response:
    attempt = visit.runtime.courier.start(owner, retry=True)
    await asyncio.wait([attempt], timeout=limits.RETRY_WAIT_SECONDS)
    if not attempt.done():
        return visit.go(_page_of(owner), "Still sending. Reload to see how it went.", "warn")
    if await asyncio.to_thread(visit.board.undelivered, owner):
        return visit.go(_page_of(owner), "Tried again, and not everything arrived.", "warn")
    return visit.go(_page_of(owner), "Delivered.")
