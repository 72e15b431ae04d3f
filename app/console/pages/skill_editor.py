"""Writing a skill: a new one, a copy of another, or an edit."""

from contextlib import suppress
from difflib import unified_diff
from functools import partial

from fastapi import APIRouter, Response

from ....agents.skills.library import Library
from ....agents.skills.parsing import parse_skill
from ....agents.skills.skill import read_skill_text, skill_file
from ....core import limits
from ....core.errors import ConflictError, LookoutError, UsageError
from ...operations.skill_changing import new_skill, open_text, reworded, rewrite_skill
from ..visit import TheVisit, Visit
from .skills import after_adding, after_write, path_of

router = APIRouter()

_FIELDS = ("id", "like", "description", "instructions", "text", "seen")
_CONFLICT = "This skill was changed since you opened it, so nothing was saved."


@router.get("/skills/-/new")  # no id starts with a hyphen, so a skill may be called `new`
def new_form(visit: TheVisit, like: str = "") -> Response:
    typed = dict.fromkeys(_FIELDS, "")
    if like:
        model = Library(visit.workspace).get(like)
        typed |= {"id": f"{model.id}-copy", "like": model.id}
        typed |= {"description": model.description, "instructions": model.body}
    return visit.page("skills/new.html", typed=typed, problems={})


@router.post("/skills/-/new")
def create(visit: TheVisit) -> Response:
    library, typed = Library(visit.workspace), _typed(visit)
    problems = _wording_problems(typed)
    skill_id, description, text = typed["id"].strip(), typed["description"], typed["instructions"]
    try:
        library.new_folder(skill_id)
    except UsageError as error:
        problems["id"] = str(error) if skill_id else "Give the skill an id."
    if not problems:
        try:
            if like := typed["like"]:  # its other keys come along, `allowed-tools` above all
                original = read_skill_text(skill_file(library.folder_of(like)))
                text = reworded(original, like, description, text)
            made = new_skill(visit.workspace, skill_id, None, description.strip(), text=text)
        except (LookoutError, OSError, ValueError) as error:
            problems[""] = str(error)
        else:
            return after_adding(visit, made.id, "Made")
    return visit.page("skills/new.html", status=422, typed=typed, problems=problems)


@router.get("/skills/{skill_id}/edit")
def edit_form(visit: TheVisit, skill_id: str, whole: bool = False) -> Response:
    text, seen = open_text(visit.workspace, skill_id)
    typed = {"text": text, "seen": seen}
    try:
        written = parse_skill(text, skill_id)
        typed |= {"description": written.description, "instructions": written.body}
    except ValueError:  # only the whole file shows what to mend
        whole = True
    return _editor(visit, skill_id, whole, typed, {})


@router.post("/skills/{skill_id}/edit")
def save(visit: TheVisit, skill_id: str, whole: bool = False) -> Response:
    typed = _typed(visit)
    change = partial(_as_typed, typed, skill_id, whole)
    if problems := {} if whole else _wording_problems(typed):
        return _editor(visit, skill_id, whole, typed, problems)
    try:
        has_changed = rewrite_skill(visit.workspace, skill_id, typed["seen"], change)
    except ConflictError:
        difference = ""
        with suppress(LookoutError, ValueError):
            theirs = open_text(visit.workspace, skill_id)[0]
            difference = _difference(theirs, change(theirs))
        return _editor(visit, skill_id, whole, typed, {"conflict": _CONFLICT}, difference)
    except (LookoutError, OSError) as error:
        return _editor(visit, skill_id, whole, typed, {"": str(error)})
    said = "Saved. Agents use it from their next step." if has_changed else "Nothing changed."
    return after_write(visit, path_of(skill_id), said)


def _typed(visit: Visit) -> dict[str, str]:
    return {name: visit.field(name) for name in _FIELDS}


def _as_typed(typed: dict[str, str], skill_id: str, whole: bool, before: str) -> str:
    if whole:
        return typed["text"]
    return reworded(before, skill_id, typed["description"], typed["instructions"])


def _wording_problems(typed: dict[str, str]) -> dict[str, str]:
    problems: dict[str, str] = {}
    if len(typed["description"].strip()) > (most := limits.SKILL_DESCRIPTION_CHARACTERS):
        problems["description"] = f"A description holds at most {most:,} characters."
    if not typed["instructions"].strip():
        problems["instructions"] = "Write what the agent should do."
    return problems


def _difference(theirs: str, mine: str) -> str:
    before, after = theirs.split("\n"), mine.split("\n")
    if max(len(before), len(after)) > limits.UPSTREAM_DIFF_LINES:
        return ""
    return "\n".join(unified_diff(before, after, "as saved now", "yours", lineterm=""))


def _editor(
    visit: Visit,
    skill_id: str,
    whole: bool,
    typed: dict[str, str],
    problems: dict[str, str],
    difference: str = "",
) -> Response:
    return visit.page(
        "skills/edit.html",
        status=409 if "conflict" in problems else 422 if problems else 200,
        id=skill_id,
        whole=whole,
        typed=typed,
        problems=problems,
        difference=difference,
    )
