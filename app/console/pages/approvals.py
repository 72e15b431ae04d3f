"""What waits for approval, the rules that last, and past writes."""

from itertools import groupby
from typing import Annotated, Literal

from fastapi import APIRouter, Form, Query, Response

from ....core import limits
from ....core.errors import LookoutError
from ...operations import approvals
from ...operations.knowledge import knowledge_history, past_change, undo_knowledge
from ...operations.spelling_out import visible, visible_lines
from ..visit import TheVisit, Visit

router = APIRouter(prefix="/approvals")

PageNumber = Annotated[int, Query(ge=1, le=limits.LAST_PAGE)]

_SPELLING = {"visible": visible, "visible_lines": visible_lines}


@router.get("")
def waiting(visit: TheVisit, page: PageNumber = 1) -> Response:
    agents = [one for one in visit.board.view().agents.values() if not one.defined.is_deleted]
    total, size = sum(one.stored.proposals for one in agents), limits.PROPOSALS_PAGE
    page = min(page, max(total - 1, 0) // size + 1)  # deciding may have emptied the last
    return visit.page(
        "approvals/waiting.html",
        status=200,
        found=approvals.some_waiting(visit.workspace, agents, (page - 1) * size, size),
        unreadable=[one.name for one in agents if one.stored.problem],
        longest=limits.LISTED_CHANGE_CHARACTERS,
        page=page,
        has_more=total > page * size,
        **_SPELLING,
    )


@router.get("/proposals/{name}/{proposal_id}")
def show(visit: TheVisit, name: str, proposal_id: str) -> Response:
    return _proposal(visit, name, proposal_id)


@router.post("/proposals/{name}/{proposal_id}")
def decide(
    visit: TheVisit,
    name: str,
    proposal_id: str,
    answer: Annotated[Literal["allow", "always", "deny"], Form()],
    page: Annotated[int, Form()] = 1,
) -> Response:
    held = approvals.held_by(visit.workspace, name, proposal_id)
    outcome = ""
    try:
        if answer == "deny":
            approvals.deny(visit.workspace, held)
        else:
            outcome = approvals.approve(visit.workspace, held, visit.now, always=answer == "always")
    except LookoutError as error:
        return _proposal(visit, name, proposal_id, str(error))
    if answer != "deny" and not held.proposal.prepared:  # only its answer tells whether it worked
        return _proposal(visit, name, proposal_id, outcome=outcome)
    said = {"allow": "Done", "always": "Done, and allowed from now on", "deny": "Denied"}[answer]
    back = "/approvals" + f"?page={page}" * (page > 1)
    return visit.go(back, f"{said}: {visible(held.proposal.summary)}")


@router.get("/rules")
def rules(visit: TheVisit) -> Response:
    try:
        found, problem = approvals.rules(visit.workspace, None, visit.now), ""
    except LookoutError as error:
        found, problem = [], str(error)
    agents = visit.board.view().agents
    return visit.page("approvals/rules.html", rules=found, problem=problem, agents=agents)


@router.post("/rules/remove")
def remove_rule(visit: TheVisit) -> Response:
    name, tool = visit.field("agent"), visit.field("tool")
    try:
        rule = approvals.revoke(visit.workspace, name, tool, seen=visit.field("rule"))
    except LookoutError as error:
        return visit.go("/approvals/rules", without_command(str(error)), "bad")
    return visit.go("/approvals/rules", f"Removed the rule to {rule} `{tool}` for {name}.")


@router.get("/writes")
def writes(visit: TheVisit, page: PageNumber = 1) -> Response:
    end = page * limits.WRITES_PAGE
    found = knowledge_history(visit.workspace, None, end + 1)
    by_run = groupby(found[end - limits.WRITES_PAGE : end], lambda one: (one.agent, one.run))
    return visit.page(
        "approvals/writes.html",
        runs=[list(changes) for _, changes in by_run],
        page=page,
        has_more=len(found) > end,
        visible=visible,
    )


@router.get("/writes/{name}/{number}")
def one_write(visit: TheVisit, name: str, number: int) -> Response:
    change, diff = past_change(visit.workspace, name, number)
    return visit.page("approvals/write.html", status=200, change=change, diff=diff, **_SPELLING)


@router.post("/writes/undo")
def undo(visit: TheVisit) -> Response:
    result = undo_knowledge(visit.workspace, visit.field("agent"), visit.field("run"))
    if result.refused:
        return visit.page("approvals/undone.html", status=409, result=result, visible=visible)
    said = visible("; ".join(result.undone))
    return visit.go("/approvals/writes", f"Undone: {said}" if said else "This was undone already.")


def without_command(problem: str) -> str:
    """Its last clause may name a command, for which the page has a button."""
    return problem.partition("; `lookout ")[0].partition("; see `lookout ")[0]


def _proposal(
    visit: Visit, name: str, proposal_id: str, problem: str = "", outcome: str = ""
) -> Response:
    if problem or outcome:
        visit.board.note_write()
    return visit.page(
        "approvals/proposal.html",
        status=409 if problem else 200,
        held=approvals.held_by(visit.workspace, name, proposal_id),
        problem=without_command(problem),
        outcome=outcome,
        **_SPELLING,
    )
