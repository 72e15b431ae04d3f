"""Skills: the library, and one skill with its lifecycle and who has it."""

from collections import Counter
from dataclasses import replace
from typing import Literal, cast, get_args
from urllib.parse import quote

from fastapi import APIRouter, Response
from fastapi.responses import RedirectResponse

from ....agents.loading.editing import fingerprint_of
from ....agents.skills.assignments import Assignments, Holders, Roster
from ....agents.skills.definition import Lifecycle
from ....agents.skills.library import Library, names
from ....agents.skills.upstream.address import without_credentials
from ....agents.skills.upstream.snapshot import files_in, hand_edits
from ....core.errors import ConflictError, UsageError
from ...operations import skill_changing
from ...operations.board import View
from ...operations.skill_listing import Filters, Listed, describe_skill, list_skills, matching
from ..visit import TheVisit, Tone, Visit
from .brains import ROWS_A_PAGE, Page

router = APIRouter()

Tab = Literal["all", "local", "imported", "builtin", "attention"]


def path_of(skill_id: str) -> str:
    return f"/skills/{quote(skill_id, safe='')}"


def after_write(visit: Visit, path: str, said: str, tone: Tone = "good") -> RedirectResponse:
    visit.setup.catalogue.note_write()
    return visit.go(path, said, tone)


def holders_of(visit: Visit, skill_id: str) -> Holders:
    """An id may be assigned before its skill exists."""
    return Assignments(Library(visit.workspace), _roster(visit.board.view())).holders(skill_id)


def after_adding(visit: Visit, skill_id: str, done: str) -> RedirectResponse:
    if holders_of(visit, skill_id):
        said = f"{done}. Its id was assigned already, so it is in use now."
        return after_write(visit, path_of(skill_id), said, "warn")
    return after_write(visit, path_of(skill_id), f"{done}. No agent has it until you assign it.")


def _roster(view: View) -> Roster:
    return {name: one.agent for name, one in view.agents.items() if not one.defined.is_deleted}


@router.get("/skills")
def library(
    visit: TheVisit,
    q: str = "",
    show: Tab = "all",
    lifecycle: Lifecycle | Literal[""] = "",
    holder: str = "",
    page: Page = 1,
) -> Response:
    survey = visit.setup.catalogue.survey(visit.workspace)
    view, (kind, _, name) = visit.board.view(), holder.partition(":")
    only = Filters(lifecycle=lifecycle or None, unassigned=kind == "nobody")
    if kind in ("agent", "group"):
        only = replace(only, **{kind: name})
    roster, problem = _roster(view), ""
    try:
        listed = list_skills(visit.workspace, only, roster, survey)
        listed = matching(listed, q) if q.strip() else sorted(listed, key=_is_builtin)
    except UsageError as error:
        listed, problem = [], str(error)
    counts = Counter(tab for one in listed for tab in _tabs_of(one))
    shown = [one for one in listed if show in _tabs_of(one)][(page - 1) * ROWS_A_PAGE :]
    return visit.page(
        "skills/library.html",
        status=422 if problem else 200,
        asked={"q": q.strip(), "lifecycle": lifecycle, "holder": holder},
        show=show,
        page=page,
        problem=problem,
        skills=shown[:ROWS_A_PAGE],
        has_more=len(shown) > ROWS_A_PAGE,
        counts=counts,
        can_sync=any(one.source == "imported" for one in survey.values()),
        agents=[name for name, agent in roster.items() if agent],
        groups=[group.name for group in view.groups],
    )


def _is_builtin(one: Listed) -> bool:
    return one.source == "builtin"


def _tabs_of(one: Listed) -> list[str]:
    is_unsynced = one.source == "imported" and (
        not one.note or one.note.waiting or one.note.failure
    )
    needs_attention = not one.skill or one.skill.warnings or is_unsynced
    return ["all", one.source, *["attention"] * bool(needs_attention)]


@router.get("/skills/{skill_id}")
def one_skill(visit: TheVisit, skill_id: str) -> Response:
    return _skill_page(visit, skill_id)


def _skill_page(visit: Visit, skill_id: str, refused: str = "", error: object = "") -> Response:
    """`refused` names the form that keeps what was chosen in it."""
    workspace, view = visit.workspace, visit.board.view()
    seen, roster = fingerprint_of(workspace.settings_file), _roster(view)
    listed = describe_skill(workspace, skill_id, roster)
    origin = listed.note and listed.note.origin
    folder = Library(workspace).folder_of(listed.id)
    return visit.page(
        "skills/skill.html",
        status=409 if isinstance(error, ConflictError) else 422 if error else 200,
        one=listed,
        seen=seen,
        refused=refused,
        problem=str(error),
        origin=origin,
        repository=without_credentials(origin.url) if origin else "",
        edits=hand_edits(origin, files_in(folder)) if origin else [],
        groups=view.groups,
        agents=[name for name, agent in roster.items() if agent and name not in listed.agents],
        through={
            name: [group for group in listed.assigned.groups if names(agent.groups, group)]
            for name, agent in roster.items()
            if agent
        },
    )


@router.post("/skills/{skill_id}/settings")
def save_settings(visit: TheVisit, skill_id: str) -> Response:
    listed = describe_skill(visit.workspace, skill_id, {})
    lifecycle, always_on = visit.field("lifecycle"), bool(visit.field("always_on"))
    try:
        if lifecycle not in get_args(Lifecycle):
            raise UsageError(f"choose a lifecycle: {', '.join(get_args(Lifecycle))}")
        skill_changing.edit_skill(
            visit.workspace,
            listed.id,
            lifecycle=None if lifecycle == listed.lifecycle else cast(Lifecycle, lifecycle),
            always_on=always_on if listed.skill and always_on != listed.skill.always_on else None,
            seen=visit.field("seen"),
        )
    except (ConflictError, UsageError) as error:
        return _skill_page(visit, skill_id, "settings", error)
    return after_write(visit, path_of(listed.id), "Saved.")


@router.post("/skills/{skill_id}/assign")
def assign(visit: TheVisit, skill_id: str) -> Response:
    if not (to := _chosen(visit)):
        return _skill_page(visit, skill_id, "assign", "Tick an agent or a group first.")
    try:
        skill_changing.assign_skill(visit.workspace, skill_id, to, _roster(visit.board.sweep()))
    except UsageError as error:
        return _skill_page(visit, skill_id, "assign", error)
    return visit.go(path_of(skill_id), f"Assigned to {to}.")


@router.post("/skills/{skill_id}/unassign")
def unassign(visit: TheVisit, skill_id: str) -> Response:
    away_from, roster = _chosen(visit), _roster(visit.board.sweep())
    try:
        skill_changing.unassign_skill(visit.workspace, skill_id, away_from, roster)
    except UsageError as error:
        return _skill_page(visit, skill_id, error=error)
    return visit.go(path_of(skill_id), f"No longer assigned to {away_from}.")


def _chosen(visit: Visit) -> Holders:
    return Holders(bool(visit.field("all")), visit.fields("group"), visit.fields("agent"))


@router.post("/skills/{skill_id}/delete")
def delete(visit: TheVisit, skill_id: str) -> Response:
    workspace = visit.workspace
    kept, _, unread = skill_changing.delete_skill(workspace, skill_id, _roster(visit.board.sweep()))
    said = f"Deleted `{kept.name}`. Its folder is kept in `{kept.relative_to(workspace.root)}`."
    if unread:
        said += f" These agents cannot be read, and may still list it: {', '.join(unread)}."
    return after_write(visit, "/skills", said, "warn" if unread else "good")
