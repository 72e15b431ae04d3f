"""Dreams: what each one read and decided, its flags, and the archive of diary entries."""

import asyncio
from typing import Annotated, Any
from urllib.parse import urlencode

from fastapi import APIRouter, Depends, Request, Response

from ....flows.dream import dream_agent
from ....memory.dreams import Kind
from ...operations.dreams import archive_of, dismiss_flags, find_dream
from ...operations.schedule_words import in_words
from ..visit import TheVisit
from .brains import Page

router = APIRouter(prefix="/dreams")

_DREAMS_A_PAGE: dict[Kind, int] = {"all": 25, "diary": 10, "flagged": 5}

Started = dict[str, asyncio.Future[Any]]


async def _started(request: Request) -> Started:
    """By agent, the dream last asked for here. The archive knows of one only once it has begun."""
    if not hasattr(request.app.state, "dreams"):
        request.app.state.dreams = Started()
    return request.app.state.dreams


TheStarted = Annotated[Started, Depends(_started)]


@router.get("")
def dreams(
    visit: TheVisit, started: TheStarted, agent: str = "", show: Kind = "all", page: Page = 1
) -> Response:
    if not agent:
        agents = sorted(
            visit.board.view().agents.values(),
            key=lambda one: (not one.stored.flags, not one.stored.dreams),
        )
        return visit.page("dreams/agents.html", agents=agents)
    is_awaited = agent in started and not started[agent].done()  # first, or its end may be missed
    count = _DREAMS_A_PAGE[show]
    archive = archive_of(visit.workspace, agent, show, count + 1, (page - 1) * count)
    return visit.page(
        "dreams/archive.html",
        name=agent,
        show=show,
        in_words=in_words,
        page=page,
        open_flags=archive.open_flags,
        agent=visit.board.standing(agent).agent,
        dreams=archive.dreams[:count],
        has_more=len(archive.dreams) > count,
        is_dreaming=is_awaited or archive.is_dreaming,
    )


@router.post("/{name}")
async def dream_now(visit: TheVisit, started: TheStarted, name: str) -> Response:
    await asyncio.to_thread(visit.workspace.agent, name)  # refuses a wrong definition
    if name not in started or started[name].done():
        flow_run = await visit.runtime.pool.create_run(dream_agent, name, {"agent": name})
        started[name] = visit.runtime.worker.submit(flow_run)
    return visit.go(f"/dreams?{urlencode({'agent': name})}")


@router.get("/{name}/{dream_id}")
def dream(visit: TheVisit, name: str, dream_id: str) -> Response:
    found = find_dream(visit.workspace, name, dream_id)
    return visit.page("dreams/dream.html", name=name, dream=found)


@router.post("/{name}/{dream_id}/dismiss")
def dismiss(visit: TheVisit, name: str, dream_id: str) -> Response:
    dismiss_flags(visit.workspace, name, dream_id, visit.fields("flag"))
    back = f"/dreams?{urlencode({'agent': name, 'show': 'flagged'})}"
    return visit.go(back, "Dismissed. The dream's record keeps it.")
