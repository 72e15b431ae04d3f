"""“Ignore changes like this”: a rule is saved only once its replay has been shown."""

import asyncio
from urllib.parse import quote

from fastapi import APIRouter, Response

from ....core import limits
from ....core.errors import ConflictError, LookoutError, UsageError
from ....memory.evidence import Evidence
from ...operations.ignoring import Target, Trial, save_rule, target_of, try_rule
from ...operations.ignoring_pattern import propose_pattern
from ...operations.records_in_pages import find_evidence
from .. import excerpts
from ..visit import TheVisit, Visit
from .reports import EvidenceNumber, present, report_path

router = APIRouter(prefix="/reports/{name}/changes/{number}/ignore")


@router.get("")
def propose_rule(visit: TheVisit, name: str, number: EvidenceNumber) -> Response:
    change, target = _look_up(visit, name, number)
    if isinstance(target, str):
        return _page(visit, name, change, obstacle=target)
    pattern = propose_pattern(change.before, change.after)
    if pattern in target.scope.ignore:
        return _page(visit, name, change, obstacle="Changes like this are ignored already.")
    return _page(visit, name, change, pattern)


@router.post("")
async def replay_or_save(visit: TheVisit, name: str, number: EvidenceNumber) -> Response:
    change, target = await asyncio.to_thread(_look_up, visit, name, number)
    pattern, workspace = visit.field("pattern"), visit.workspace
    if isinstance(target, str):
        return await asyncio.to_thread(_page, visit, name, change, obstacle=target, status=409)
    try:
        if visit.field("do") == "save" and pattern == visit.field("replayed"):
            return await asyncio.to_thread(_save, visit, target, change, pattern)
        shared = visit.runtime.host.shared
        trial = await try_rule(workspace, target, change, pattern, visit.now, shared)
    except LookoutError as error:
        return await asyncio.to_thread(
            _page, visit, name, change, pattern, problem=str(error), status=422
        )
    return await asyncio.to_thread(_page, visit, name, change, pattern, trial=trial)


def _look_up(visit: Visit, name: str, number: int) -> tuple[Evidence, Target | str]:
    """The change, with its source or with why it can have no rule."""
    change = present(find_evidence(visit.workspace, name, number))
    try:
        return change, target_of(visit.workspace, name, change)
    except UsageError as error:
        return change, f"{error}."


def _save(visit: Visit, target: Target, change: Evidence, pattern: str) -> Response:
    name = target.agent.name
    try:
        save_rule(visit.workspace, target, pattern, visit.field("fingerprint"))
    except ConflictError:
        return _page(visit, name, change, pattern, conflict=True, status=409)
    run = f"/runs/{quote(name, safe='')}/{quote(change.run, safe='')}"
    said = "The rule is saved, and holds from the next run."
    return visit.go(report_path(name, change.report) if change.report else run, said)


def _page(
    visit: Visit,
    name: str,
    change: Evidence,
    pattern: str = "",
    *,
    trial: Trial | None = None,
    status: int = 200,
    **troubles: str | bool,
) -> Response:
    return visit.page(
        "reports/ignore.html",
        status=status,
        name=name,
        change=change,
        pattern=pattern,
        trial=trial,
        shown=limits.EVIDENCE_PAGE,
        excerpts=excerpts,
        **{"problem": "", "obstacle": "", "conflict": False} | troubles,
    )
