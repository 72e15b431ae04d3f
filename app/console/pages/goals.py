"""The team's goals, which are kept in goals.yaml."""

from collections import Counter

from fastapi import APIRouter, HTTPException, Response

from ....core.errors import ConflictError, DefinitionError, UsageError
from ...operations import goals
from ...operations.insights import list_insights
from ..visit import TheVisit, Visit

router = APIRouter(prefix="/goals")


@router.get("")
def listing(visit: TheVisit) -> Response:
    try:
        found, problem = goals.goals_and_fingerprint(visit.workspace)[0], ""
    except DefinitionError as error:
        found, problem = (), str(error)
    counts = Counter(key for one in list_insights(visit.workspace) for key in one.goals)
    return visit.page("insights/goals.html", goals=found, counts=counts, problem=problem)


@router.get("/edit")
def form(visit: TheVisit, key: str = "") -> Response:
    """With no `key`, for a new goal."""
    found, fingerprint = goals.goals_and_fingerprint(visit.workspace)
    goal = next((one for one in found if one.key == key), None)
    if key and not goal:
        raise HTTPException(404)
    typed = {name: getattr(goal, name, "") for name in goals.FIELDS}
    return _page(visit, key, typed, fingerprint)


@router.post("/edit")
def save(visit: TheVisit) -> Response:
    key, fingerprint = visit.field("key"), visit.field("fingerprint")
    typed = {name: visit.field(name) for name in goals.FIELDS}
    try:
        if visit.field("remove"):
            goals.remove_goal(visit.workspace, key, fingerprint)
        elif key:
            goals.edit_goal(visit.workspace, key, typed, fingerprint)
        else:
            goals.add_goal(visit.workspace, typed, fingerprint)
    except (ConflictError, UsageError, OSError) as error:
        return _page(visit, key, typed, fingerprint, error)
    return visit.go("/goals", "Removed." if visit.field("remove") else "Saved.")


def _page(
    visit: Visit, key: str, typed: dict[str, str], fingerprint: str, error: Exception | None = None
) -> Response:
    is_conflict = isinstance(error, ConflictError)
    return visit.page(
        "insights/goal.html",
        status=409 if is_conflict else 422 if error else 200,
        key=key,
        typed=typed,
        fingerprint=fingerprint,
        problem=str(error or ""),
        is_conflict=is_conflict,
    )
