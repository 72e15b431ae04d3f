"""Home: how every agent stands."""

from fastapi import APIRouter, Response

from ..visit import TheVisit

router = APIRouter()


@router.get("/")
def home(visit: TheVisit) -> Response:
    return visit.page("home.html", names=visit.workspace.agent_names())
