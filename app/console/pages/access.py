"""An agent's "Tools and access" tab."""

import asyncio

from fastapi import APIRouter, Response

from ....agents.loading.editing import fingerprint_of
from ....core.errors import ConflictError, DefinitionError, UsageError
from ...operations.access.saving import save_access
from ..access_form import AccessForm
from ..visit import TheVisit, Visit
from .overview import path_of

router = APIRouter(prefix="/agents/{name}/access")

_CONFLICT = (
    "This agent's file changed since you opened this page, so nothing was saved. The list now "
    "shows the file as it is, with your edits on top. Look it over, and save again."
)


@router.get("")
def access(visit: TheVisit, name: str) -> Response:
    fingerprint = _fingerprint(visit, name)  # first, so that the list is no older than it
    try:
        form = AccessForm.posted(visit, visit.workspace.agent(name))
    except DefinitionError as error:
        return broken(visit, name, error)
    return _page(form, fingerprint)


@router.post("")
async def edit(visit: TheVisit, name: str) -> Response:
    try:
        current, form = await asyncio.to_thread(_posted, visit, name)
    except DefinitionError as error:
        return await asyncio.to_thread(broken, visit, name, error)
    if form.is_saving:
        return await asyncio.to_thread(_save, form, current)
    await form.act()
    return await asyncio.to_thread(_page, form, visit.field("fingerprint"))


def _fingerprint(visit: Visit, name: str) -> str:
    return fingerprint_of(visit.workspace.agent_file(name))


def _posted(visit: Visit, name: str) -> tuple[str, AccessForm]:
    return _fingerprint(visit, name), AccessForm.posted(visit, visit.workspace.agent(name))


def broken(visit: Visit, name: str, error: DefinitionError) -> Response:
    """Holds what was posted until the file is mended. A new agent has no `name`."""
    status = 409 if visit.form else 200
    return visit.page("access/broken.html", status=status, name=name, problem=str(error))


def _save(form: AccessForm, current: str) -> Response:
    visit, name, expected = form.visit, form.agent.name, form.visit.field("fingerprint")
    form.add_typed()
    if form.problems:
        return _page(form, expected, 400, "Nothing was saved. Mend what is marked below.")
    try:
        save_access(visit.workspace, name, form.staged, expected)
    except ConflictError:
        return _page(form, current, 409, _CONFLICT)
    except (UsageError, OSError) as error:
        return _page(form, expected, 400, str(error))
    return visit.go(f"{path_of(name)}/access", "Saved. The next run uses this list.")


def _page(form: AccessForm, fingerprint: str, status: int = 200, problem: str = "") -> Response:
    return form.visit.page(
        "access/agent.html",
        status=status,
        form=form,
        name=form.agent.name,
        fingerprint=fingerprint,
        problem=problem,
    )
