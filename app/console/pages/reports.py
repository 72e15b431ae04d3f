"""The inbox, and a report, a run or a change with its evidence."""

from datetime import UTC, datetime
from typing import Annotated, TypeVar, get_args
from urllib.parse import quote, urlencode

from fastapi import APIRouter, HTTPException, Path, Query, Response

from ....core import limits
from ....core.errors import UsageError
from ....memory.feedback import Rating
from ....memory.horizons import Part
from ....memory.report_listing import Place
from ...operations import records_in_pages
from ...operations.dreams import give_feedback
from ...operations.inbox import Inbox, inbox, terms_of
from ...operations.records import pruning_note
from .. import excerpts
from ..charts import chart_of
from ..visit import TheVisit, Visit

router = APIRouter()

Found = TypeVar("Found")
PageNumber = Annotated[int, Query(ge=1)]
EvidenceNumber = Annotated[int, Path(ge=1, lt=2**63)]


@router.get("/reports")
def list_reports(visit: TheVisit, agent: str = "", q: str = "", before: str = "") -> Response:
    everyone = visit.board.view().agents
    chosen = {agent: visit.board.standing(agent)} if agent else everyone
    held = {name: one.stored.listed for name, one in chosen.items()}
    try:
        terms, problem = terms_of(q), ""
    except UsageError as error:
        terms, problem = [], str(error)
    found = Inbox((), False, ())
    if not problem:
        found = inbox(visit.workspace, held, terms, _place(before) if before else None)
    asked = {key: value for key, value in {"agent": agent, "q": q}.items() if value}
    older = ""
    if found.has_more:
        created, report = found.entries[-1].report.place
        older = f"/reports?{urlencode(asked | {'before': f'{created.isoformat()}_{report}'})}"
    return visit.page(
        "reports/inbox.html",
        status=422 if problem else 200,
        entries=found.entries,
        unreadable=[
            *(name for name, one in chosen.items() if one.stored.problem),
            *found.unreadable,
        ],
        names=list(everyone),
        agent=agent,
        query=q,
        terms=terms,
        problem=problem,
        newest=f"/reports?{urlencode(asked)}" if before else "",
        older=older,
        excerpts=excerpts,
    )


@router.get("/reports/{name}/{report}")
def show_report(visit: TheVisit, name: str, report: str, page: PageNumber = 1) -> Response:
    return _report(visit, name, report, page)


@router.post("/reports/{name}/{report}/feedback")
def take_feedback(visit: TheVisit, name: str, report: str) -> Response:
    rating = next((one for one in get_args(Rating) if one == visit.field("rating")), None)
    text = visit.field("text")
    if not (rating or text.strip()):
        return _report(visit, name, report, 1, "Choose Useful or Not useful, or write a note.")
    try:
        given = give_feedback(visit.workspace, name, report, rating, text)
    except UsageError as error:
        return _report(visit, name, report, 1, str(error))
    return visit.go(report_path(name, given.report), "Your feedback is saved.")


@router.get("/reports/{name}/changes/{number}")
def show_change(visit: TheVisit, name: str, number: EvidenceNumber) -> Response:
    if not (change := records_in_pages.find_evidence(visit.workspace, name, number)):
        return _missing(visit, name, "reports")
    return visit.page("reports/change.html", name=name, change=change, excerpts=excerpts)


@router.get("/runs/{name}/{run}")
def show_run(
    visit: TheVisit,
    name: str,
    run: str,
    seen: PageNumber = 1,
    noise: PageNumber = 1,
    unimportant: PageNumber = 1,
) -> Response:
    found = records_in_pages.run_page(
        visit.workspace, name, run, seen=seen, noise=noise, unimportant=unimportant
    )
    if not found:
        return _missing(visit, name, "quiet_runs")
    return visit.page("reports/run.html", name=name, found=found, excerpts=excerpts)


def present(found: Found | None) -> Found:
    if found is None:
        raise HTTPException(404)
    return found


def report_path(name: str, report: str) -> str:
    return f"/reports/{quote(name, safe='')}/{quote(report, safe='')}"


def _report(visit: Visit, name: str, report: str, page: int, problem: str = "") -> Response:
    if not (found := records_in_pages.report_page(visit.workspace, name, report, page)):
        return _missing(visit, name, "reports")
    return visit.page(
        "reports/report.html",
        status=422 if problem else 200,
        name=name,
        found=found,
        charts={
            number: [chart_of(one) for one in histories[: limits.CHARTS_PER_CHANGE]]
            for number, histories in found.histories.items()
        },
        problem=problem,
        excerpts=excerpts,
    )


def _missing(visit: Visit, name: str, part: Part) -> Response:
    if pruned := pruning_note(visit.workspace, name, part):
        return visit.page("error.html", status=404, problem=f"There is no such page. {pruned}")
    raise HTTPException(404)


def _place(written: str) -> Place:
    moment, _, report = written.partition("_")
    try:
        return datetime.fromisoformat(moment).astimezone(UTC), report
    except (ValueError, OverflowError):
        raise UsageError("this address names no place in the list of reports") from None
