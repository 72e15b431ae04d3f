"""Skills from a repository: import after a preview, sync, approve an update, detach."""

import re

from fastapi import APIRouter, Response

from ....agents.skills.library import Library
from ....agents.skills.parsing import decode
from ....agents.skills.skill import SKILL_FILE
from ....agents.skills.upstream import importing, syncing
from ....agents.skills.upstream.address import without_credentials
from ....agents.skills.upstream.reviewing import is_code
from ....core.errors import LookoutError, UsageError
from ..visit import TheVisit, Visit
from .skills import after_adding, after_write, holders_of, path_of

router = APIRouter()

_LABELS = {"path": "Folder", "ref": "Branch, tag or commit", "id": "Id"}


@router.get("/skills/-/import")
def import_form(visit: TheVisit) -> Response:
    return _import_form(visit)


def _import_form(visit: Visit, problem: str = "") -> Response:
    typed = {name: visit.field(name).strip() for name in ("url", *_LABELS)}
    url = without_credentials(typed["url"])
    return visit.page(
        "skills/import.html",
        status=422 if problem else 200,
        typed=typed | {"url": url},
        is_url_cut=url != typed["url"],
        labels=_LABELS,
        problem=re.sub(r"(?<!\S)(\(?)--(path|ref|id)\b", _as_label, problem),
    )


def _as_label(option: re.Match[str]) -> str:
    return f"{option[1]}“{_LABELS[option[2]]}”"


@router.post("/skills/-/import")
def preview(visit: TheVisit) -> Response:
    url, path, ref, skill_id = (visit.field(name).strip() for name in ("url", *_LABELS))
    try:
        seen = importing.preview(
            Library(visit.workspace), url, path=path, ref=ref or None, skill_id=skill_id
        )
    except (LookoutError, OSError) as error:
        return _import_form(visit, str(error))
    files = seen.snapshot.files
    return visit.page(
        "skills/preview.html",
        seen=seen,
        assigned=holders_of(visit, seen.id),
        key=visit.setup.catalogue.hold(seen),
        text=decode(files[SKILL_FILE].content).rstrip("\n"),
        code={name for name, file in files.items() if is_code(name, file)},
    )


@router.post("/skills/-/install")
def install(visit: TheVisit) -> Response:
    if not (seen := visit.setup.catalogue.take(visit.field("preview"))):
        return _import_form(visit, "That preview is no longer held. Preview the skill again.")
    try:
        importing.install(Library(visit.workspace), seen)
    except (LookoutError, OSError) as error:
        return _import_form(visit, str(error))
    return after_adding(visit, seen.id, "Installed")


@router.post("/skills/-/sync")
def sync(visit: TheVisit) -> Response:
    library, skill_id = Library(visit.workspace), visit.field("skill")
    discard_edits = bool(skill_id and visit.field("discard_edits"))
    if not skill_id:
        results = syncing.sync_all(library)
    elif commit := visit.field("approve"):
        try:
            results = [syncing.approve(library, skill_id, commit, discard_edits=discard_edits)]
        except UsageError:
            said = "That update no longer waits, so nothing was installed. Sync to see what does."
            return visit.go(path_of(skill_id), said, "warn")
    else:
        results = [syncing.sync(library, skill_id, discard_edits=discard_edits)]
    visit.setup.catalogue.note_write()
    return visit.page("skills/synced.html", results=results, discard_edits=discard_edits)


@router.post("/skills/{skill_id}/detach")
def detach(visit: TheVisit, skill_id: str) -> Response:
    detached = importing.detach(Library(visit.workspace), skill_id)
    return after_write(visit, path_of(detached), "It is yours to edit now, and is synced no more.")
