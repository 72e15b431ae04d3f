"""Insights: list, read, add, edit, dismiss and refresh."""

import asyncio
from collections.abc import Collection
from dataclasses import dataclass
from typing import Annotated, Self

from fastapi import APIRouter, Form, Response

from ....agents.goals import read_goals
from ....core import limits
from ....core.errors import ConflictError, DefinitionError, LookoutError
from ....memory.insights import Insight
from ...operations import insights
from ..visit import TheVisit, Visit
from .approvals import PageNumber

router = APIRouter(prefix="/insights")


@dataclass(frozen=True)
class Typed:
    title: str = ""
    summary: str = ""
    goals: tuple[str, ...] = ()
    links: str = ""  # one a line

    @classmethod
    def posted(cls, visit: Visit, prefix: str = "") -> Self:
        title, summary = visit.field(f"{prefix}title"), visit.field(f"{prefix}summary")
        goals = tuple(sorted(visit.fields(f"{prefix}goals")))
        return cls(title, summary, goals, visit.field("links"))

    @classmethod
    def of(cls, insight: Insight, offered: Collection[str]) -> Self:
        return cls(insight.title, insight.summary, tuple(sorted({*insight.goals} & {*offered})))


@router.get("")
def themes(
    visit: TheVisit, dismissed: bool = False, goal: str = "", page: PageNumber = 1
) -> Response:
    found = [
        one
        for one in insights.list_insights(visit.workspace, dismissed=True)
        if one.dismissed == dismissed and (not goal or goal in one.goals)
    ]
    end = page * limits.INSIGHTS_PAGE
    return visit.page(
        "insights/themes.html",
        found=found[end - limits.INSIGHTS_PAGE : end],
        dismissed=dismissed,
        goal=goal,
        goals=_goals(visit),
        page=page,
        has_more=len(found) > end,
    )


@router.post("/refresh")
async def refresh(visit: TheVisit) -> Response:
    try:
        ended = await insights.start_refresh(visit.runtime)
    except LookoutError as error:
        return visit.go("/insights", str(error), "bad")
    await asyncio.wait([ended], timeout=limits.REFRESH_WAIT_SECONDS)
    if not ended.done():
        return visit.go("/insights", "Still looking for themes. Reload in a while.", "warn")
    state = ended.result()
    return visit.go("/insights", state.message or "", "good" if state.is_completed() else "bad")


@router.get("/new")
def blank(visit: TheVisit) -> Response:
    return visit.page("insights/new.html", typed=Typed(), goals=_goals(visit), problem="")


@router.post("/new")
def add(visit: TheVisit) -> Response:
    typed = Typed.posted(visit)
    links = [link for link in typed.links.splitlines() if link.strip()]
    try:
        one = insights.add_insight(visit.workspace, typed.title, typed.summary, typed.goals, links)
    except LookoutError as error:
        return _as_new(visit, typed, str(error))
    return visit.go(f"/insights/{one.id}", "Added.")


@router.get("/{insight_id}")
def show(visit: TheVisit, insight_id: str) -> Response:
    return _page(visit, insights.find_insight(visit.workspace, insight_id))


@router.post("/{insight_id}")
def edit(visit: TheVisit, insight_id: str) -> Response:
    """Sets only what differs from the form as it loaded, since a field that is set stays so."""
    typed, shown = Typed.posted(visit), Typed.posted(visit, "shown_")
    try:
        one = insights.find_insight(visit.workspace, insight_id)
    except LookoutError:
        return _as_new(visit, typed, "This insight has gone meanwhile. You can add it as your own.")
    if typed == shown:
        return visit.go(f"/insights/{one.id}", "Nothing was changed.")
    try:
        insights.edit_insight(
            *(visit.workspace, one.id),
            title=None if typed.title == shown.title else typed.title,
            summary=None if typed.summary == shown.summary else typed.summary,
            goals=None if typed.goals == shown.goals else typed.goals,
            seen=visit.field("seen"),
        )
    except LookoutError as error:
        return _page(visit, one, error)
    return visit.go(f"/insights/{one.id}", "Saved.")


@router.post("/{insight_id}/dismiss")
def dismiss(visit: TheVisit, insight_id: str, undo: Annotated[bool, Form()] = False) -> Response:
    one = insights.dismiss_insight(visit.workspace, insight_id, undo=undo)
    return visit.go("/insights", f"{'Brought back' if undo else 'Dismissed'}: {one.title}")


def _as_new(visit: Visit, typed: Typed, problem: str) -> Response:
    goals = _goals(visit)
    return visit.page("insights/new.html", status=422, typed=typed, goals=goals, problem=problem)


def _page(visit: Visit, one: Insight, error: LookoutError | None = None) -> Response:
    goals, is_conflict = _goals(visit), isinstance(error, ConflictError)
    readable = [each for each in visit.board.view().agents.values() if each.stored.signals]
    readable.sort(key=lambda each: not each.agent or each.agent.access.level("slack") != "capture")
    agents = [each.name for each in readable]
    return visit.page(
        "insights/insight.html",
        status=409 if is_conflict else 422 if error else 200,
        one=one,
        messages=insights.messages_of(visit.workspace, one, agents, limits.INSIGHT_MESSAGES),
        goals=goals,
        typed=Typed.posted(visit) if error else Typed.of(one, goals),
        shown=Typed.posted(visit, "shown_") if error else Typed.of(one, goals),
        seen=visit.field("seen") if error else insights.edits_of(one),
        problem=str(error or ""),
        is_conflict=is_conflict,
    )


def _goals(visit: Visit) -> dict[str, str]:
    """Each title, by id."""
    try:
        return {goal.key: goal.title for goal in read_goals(visit.workspace.root)}
    except DefinitionError:  # the Goals tab tells of it
        return {}
