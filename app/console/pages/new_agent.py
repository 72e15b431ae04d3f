"""The form that makes an agent."""

import asyncio
from functools import partial

from fastapi import APIRouter, Response

from ....agents.names import check_new_name
from ....core.errors import DefinitionError, UsageError
from ...operations.access.saving import save_new_agent, unsaved_agent
from ...operations.creating import DEFAULT_SCHEDULE
from ...operations.schedule_words import Described, describe
from ..access_form import AccessForm
from ..visit import TheVisit, Visit
from .access import broken
from .overview import path_of

router = APIRouter(prefix="/new")


@router.get("")
def new(visit: TheVisit) -> Response:
    try:
        return _page(_posted(visit), {})
    except DefinitionError as error:
        return broken(visit, "", error)


@router.post("")
async def edit(visit: TheVisit) -> Response:
    try:
        form = await asyncio.to_thread(_posted, visit)
    except DefinitionError as error:
        return await asyncio.to_thread(broken, visit, "", error)
    if form.is_saving:
        return await asyncio.to_thread(_create, form)
    await form.act()
    return await asyncio.to_thread(_page, form, {})


@router.get("/schedule")
def schedule_in_words(visit: TheVisit, cron: str = "") -> Response:
    """A part of the page, asked for as a schedule is typed."""
    return visit.page("settings/preview.html", told=_told(visit, cron))


def _told(visit: Visit, cron: str) -> Described | str:
    try:
        return describe(cron, visit.zone.key, visit.now)
    except UsageError as error:
        return str(error)


def _schedule(visit: Visit) -> str:
    chosen = visit.field("schedule") if "schedule" in visit.form else DEFAULT_SCHEDULE
    return (visit.field("schedule-cron") if chosen == "custom" else chosen).strip()


def _posted(visit: Visit) -> AccessForm:
    visit.workspace.settings()  # the list needs them, so a broken file is told of at once
    return AccessForm.posted(visit, unsaved_agent())


def _create(form: AccessForm) -> Response:
    visit, problems = form.visit, dict[str, str]()
    name, brief = visit.field("name").strip(), visit.field("brief").strip()
    schedule = _schedule(visit)
    form.add_typed()
    try:
        check_new_name(name, visit.workspace.agent_names())
    except UsageError as error:
        problems["name"] = str(error) if name else "give the agent a name"
    if not brief:
        problems["brief"] = "say what you want to hear about"
    if isinstance(told := _told(visit, schedule), str):
        problems["schedule"] = told
    if problems or form.problems:
        return _page(form, problems, "No agent was made yet. Mend what is marked below.")
    try:
        save_new_agent(visit.workspace, name, brief, schedule or None, form.staged)
    except (UsageError, OSError) as error:
        return _page(form, {}, str(error))
    said = f"Made {name}. Its first run notes how things stand, and later runs tell what changed."
    return visit.go(path_of(name), said)


def _page(form: AccessForm, problems: dict[str, str], problem: str = "") -> Response:
    visit = form.visit
    return visit.page(
        "access/new.html",
        status=400 if problem else 200,
        form=form,
        problem=problem,
        problems=problems,
        schedule=_schedule(visit),
        told=partial(_told, visit),
    )
