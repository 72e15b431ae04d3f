"""An agent's Overview tab: its health and latest work, Run now, and pause."""

import asyncio
from urllib.parse import quote

from fastapi import APIRouter, Response

from ....agents.history import store_of
from ....agents.loading.editing import fingerprint_of
from ....core import limits
from ....core.errors import ConflictError
from ....memory import reports
from ...operations.health import health_of, stuck_among
from ...operations.pausing import set_paused
from ...operations.schedule_words import in_words
from ..visit import TheVisit, Visit

router = APIRouter(prefix="/agents/{name}")

_TIMES_SHOWN = 3


def path_of(name: str) -> str:
    return f"/agents/{quote(name, safe='')}"


@router.get("")
def overview(visit: TheVisit, name: str, run: str = "") -> Response:
    """`run` names the run whose result to show first."""
    return _page(visit, name, run)


@router.get("/progress")
def progress(visit: TheVisit, name: str) -> Response:
    """A part of the page. It has no content once the run is over."""
    launch = visit.setup.launches.latest.get(name)
    if launch is None or launch.has_ended:
        return Response(status_code=204)
    return visit.page("home/progress.html", launch=launch, one=visit.board.standing(name))


@router.post("/run")
async def run_now(visit: TheVisit, name: str) -> Response:
    await asyncio.to_thread(visit.workspace.agent, name)  # or a wrong name would get a deployment
    launch = await visit.setup.launches.start(visit.runtime, name)
    return visit.go(f"{path_of(name)}?run={launch.run}")


@router.post("/pause")
def pause(visit: TheVisit, name: str) -> Response:
    paused = visit.field("paused") == "true"
    try:
        set_paused(visit.workspace, name, paused=paused, expected=visit.field("fingerprint"))
    except ConflictError:
        return _page(visit, name, is_conflict=True)
    said = "Paused. Run now still works." if paused else "Resumed."
    return visit.go(path_of(name), said)


def _page(visit: Visit, name: str, run: str = "", *, is_conflict: bool = False) -> Response:
    # In this order, so that what is shown is no older than either of these two.
    launch = visit.setup.launches.latest.get(name)
    is_under_way = launch is not None and not launch.has_ended
    fingerprint = fingerprint_of(visit.workspace.agent_file(name))
    one = visit.board.standing(name)
    latest: list[reports.ReportRecord] = []
    if one.stored.reports:
        with store_of(visit.workspace, name).reading() as transaction:
            latest = reports.latest(transaction, limits.OVERVIEW_REPORTS)
    return visit.page(
        "home/overview.html",
        status=409 if is_conflict else 200,
        is_conflict=is_conflict,
        one=one,
        health=health_of(one),
        fingerprint=fingerprint,
        launch=launch if launch and (is_under_way or launch.run == run) else None,
        is_under_way=is_under_way,
        coming=one.agent.next_runs(visit.now, _TIMES_SHOWN) if one.agent else [],
        in_words=in_words,
        sources=one.agent.sources() if one.agent else [],
        stuck=stuck_among(one.undelivered),
        reports=latest,
    )
