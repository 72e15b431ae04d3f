"""Makes the change that a plan describes."""

from datetime import datetime

from ...core.errors import ToolError
from .folder import FOLDER, Folder
from .journal import Change, Journal, Step
from .paths import folders_above
from .plan import Plan
from .text import Saved


def apply_plan(
    plan: Plan, level: str, journal: Journal, now: datetime, edited: bytes | None = None
) -> str:
    """`edited` is what the plan's `edits` make of the document that it found."""
    if not plan.is_granted_at(level):
        raise ToolError(f"`knowledge: {level}` does not let this agent {plan.summary}")
    if plan.location != journal.folder.location:
        raise ToolError("knowledge/ leads to another folder than when this change was worked out")
    with journal.locked():
        if plan.action == "create folder" and journal.folder.is_folder(plan.path):
            return f"The folder {plan.path} is there already."
        journal.folder.expect(plan.path, plan.found)
        steps = _steps(plan, journal, edited)
        for step in steps:
            journal.folder.expect(step.path, step.before)
        with journal.noting(Change(plan.run, now.isoformat(), plan.summary, steps)):
            for step in steps:
                journal.take(step)
    return f"Done: {plan.summary}."


def _steps(plan: Plan, journal: Journal, edited: bytes | None) -> list[Step]:
    """In an order that loses nothing if it stops: a move first arrives, and then leaves."""
    folder, path = journal.folder, plan.path
    if plan.action == "create folder":
        return [*_new_folders(folder, path), Step(path, None, FOLDER)]
    file = None if plan.found == FOLDER else folder.read(path)
    mode = file.mode if file else None
    if file:
        journal.keep(file.content)
    if plan.edits is not None:
        if edited is None:
            raise ToolError(f"{path} changed while this was applied, so it was left as it is")
        return [Step(path, plan.found, journal.keep(edited), mode)]
    if plan.text is not None:
        saved = Saved.decode(path, file.content) if file else Saved(path)
        written = journal.keep(saved.encode(plan.text))
        return [*_new_folders(folder, path), Step(path, plan.found, written, mode)]
    leaving = Step(path, plan.found, None, mode)
    if plan.destination is None:
        return [leaving]
    arriving = Step(plan.destination, None, plan.found, mode)
    return [*_new_folders(folder, plan.destination), arriving, leaving]


def _new_folders(folder: Folder, path: str) -> list[Step]:
    return [Step(one, None, FOLDER) for one in folders_above(path) if not folder.is_folder(one)]
