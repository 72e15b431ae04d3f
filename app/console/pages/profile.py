"""An agent's Profile tab: the documents that guide its model."""

from contextlib import suppress
from difflib import unified_diff

from fastapi import APIRouter, HTTPException, Response

from ....agents.model.choice import chosen_model
from ....core import limits
from ....core.errors import ConflictError, LookoutError
from ...operations.profile import DOCUMENTS, Document, documents_of, save_document
from ..visit import TheVisit, Visit
from .overview import path_of

router = APIRouter(prefix="/agents/{name}/profile")


@router.get("")
def show(visit: TheVisit, name: str, document: str = DOCUMENTS[0]) -> Response:
    return _page(visit, name, _known(document), documents_of(visit.workspace, name))


@router.post("")
def save(visit: TheVisit, name: str, document: str = DOCUMENTS[0]) -> Response:
    which, text = _known(document), visit.field("text")
    try:
        is_changed = save_document(visit.workspace, name, which, text, visit.field("fingerprint"))
    except (LookoutError, OSError) as error:
        is_there = visit.workspace.has_agent(name)
        documents = documents_of(visit.workspace, name) if is_there else {}
        status = 409 if isinstance(error, ConflictError) else 422
        return _page(visit, name, which, documents, status, str(error))
    said = f"Saved {which}." if is_changed else "Nothing had changed."
    return visit.go(f"{path_of(name)}/profile?document={which}", said)


def _known(document: str) -> str:
    if document not in DOCUMENTS:
        raise HTTPException(404)
    return document


def _page(
    visit: Visit,
    name: str,
    which: str,
    documents: dict[str, Document],
    status: int = 200,
    problem: str = "",
) -> Response:
    """After a refusal the form is as it was posted, so that saving again overwrites nothing."""
    saved = documents.get(which)
    text, fingerprint = visit.field("text"), visit.field("fingerprint")
    if saved and not problem:
        text, fingerprint = saved.text, saved.fingerprint
    difference: list[str] = []
    if saved and status == 409:
        sides = saved.text.splitlines(), text[: limits.PROFILE_BYTES].splitlines()
        difference = list(unified_diff(*sides, "saved now", "yours", lineterm=""))
    lacks_model = False
    with suppress(LookoutError):  # the Settings tab tells of it
        agent, inherited = visit.workspace.agent(name), visit.workspace.settings().model
        lacks_model = chosen_model(agent.model, inherited) is None
    return visit.page(
        "settings/profile.html",
        status=status,
        name=name,
        which=which,
        documents=documents,
        text=text,
        fingerprint=fingerprint,
        is_conflict=status == 409,
        difference="\n".join(difference),
        problem=problem,
        lacks_model=lacks_model,
    )
