"""Home: how every agent stands."""

from typing import Annotated
from urllib.parse import urlencode

from fastapi import APIRouter, Query, Response

from ....core import limits
from ....core.disk import full_disk
from ...operations.health import failing_among, health_of, worst_first
from ...operations.status import next_run
from ..visit import TheVisit

router = APIRouter()


@router.get("/")
def home(
    visit: TheVisit, q: str = "", only: str = "", page: Annotated[int, Query(ge=1)] = 1
) -> Response:
    view = visit.board.view()
    if not (view.agents or view.problem):
        return visit.go("/new")
    everyone = view.agents.values()
    found = worst_first(everyone, q[: limits.AGENT_SEARCH_CHARACTERS], only)
    last = max(1, -(-len(found) // limits.AGENTS_PAGE))
    page = min(page, last)

    def at(number: int) -> str:
        query = {name: value for name, value in {"q": q, "only": only}.items() if value}
        return f"/?{urlencode({**query, 'page': number})}" if 1 <= number <= last else ""

    stuck = [one for owner in (*everyone, *view.groups) for one in failing_among(owner.undelivered)]
    return visit.page(
        "home/agents.html",
        view=view,
        full_disk=full_disk(visit.workspace.data_dir),
        shown=found[(page - 1) * limits.AGENTS_PAGE : page * limits.AGENTS_PAGE],
        found=len(found),
        troubled=sum(health_of(one).is_troubled for one in everyone),
        failing_sources=sum(len(one.failing) for one in everyone),
        failed_deliveries=sum(one.count for one in stuck),
        q=q,
        only=only,
        earlier=at(page - 1),
        later=at(page + 1),
        health_of=health_of,
        failing_among=failing_among,
        next_run=next_run,
    )
