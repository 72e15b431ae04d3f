"""One memory: write it, edit it, and go back to an earlier revision."""

from dataclasses import dataclass
from typing import Annotated, Self

from fastapi import APIRouter, Form, Response

from ....core.errors import ConflictError, UsageError
from ....memory.brains import Memory
from ...operations.brains import Brains
from ...operations.dreams import dismiss_flags, find_flag
from ..visit import TheVisit, Visit
from .brains import path_of

router = APIRouter(prefix="/brains/{name}")

_REVISIONS_A_PAGE = 10


@dataclass(frozen=True)
class Typed:
    title: str = ""
    content: str = ""
    sources: str = ""  # one a line

    @classmethod
    def posted(cls, visit: Visit) -> Self:
        return cls(visit.field("title"), visit.field("content"), visit.field("sources"))

    @classmethod
    def of(cls, memory: Memory) -> Self:
        """As a browser would send it back untouched."""
        return cls(
            " ".join(memory.title.splitlines()),
            memory.content.replace("\r\n", "\n").replace("\r", "\n"),
            "\n".join(" ".join(one.splitlines()) for one in memory.sources),
        )


@router.get("/new")
def blank(visit: TheVisit, name: str, dream: str = "", flag: str = "") -> Response:
    """With a dream's flag, it starts from the flagged words."""
    Brains(visit.workspace, name).store  # noqa: B018  # refuses an unknown agent
    flagged = find_flag(visit.workspace, name, dream, flag) if flag else None
    typed = Typed(flagged.title, flagged.content) if flagged else Typed()
    return visit.page(
        "brains/new.html", name=name, typed=typed, problems={}, dream=dream, flag=flag
    )


@router.post("/new")
def create(visit: TheVisit, name: str) -> Response:
    typed, dream, flag = Typed.posted(visit), visit.field("dream"), visit.field("flag")
    try:
        saved = Brains(visit.workspace, name).add(
            typed.title, typed.content, typed.sources.splitlines()
        )
    except UsageError as error:
        values = {"name": name, "typed": typed, "dream": dream, "flag": flag}
        return visit.page("brains/new.html", status=422, problems=_by_field(error), **values)
    if flag:
        dismiss_flags(visit.workspace, name, dream, [flag])
    said = "Saved." if saved.outcome == "new" else "This was known already. It is yours now."
    return visit.go(path_of(name, saved.memory.id if saved.memory else ""), said)


@router.get("/{memory_id}")
def show(visit: TheVisit, name: str, memory_id: str, before: int | None = None) -> Response:
    return _page(visit, name, memory_id, before=before)


@router.post("/{memory_id}")
def edit(visit: TheVisit, name: str, memory_id: str, revision: Annotated[int, Form()]) -> Response:
    brains, typed = Brains(visit.workspace, name), Typed.posted(visit)
    try:
        shown = Typed.of(brains.history(memory_id)[-1])
    except UsageError:  # purged meanwhile, and what was typed must not go with it
        problems = {"": "This memory was erased meanwhile. Saving makes a new one of your words."}
        values = {"name": name, "typed": typed, "dream": "", "flag": ""}
        return visit.page("brains/new.html", status=409, problems=problems, **values)
    try:
        brains.edit(
            *(memory_id, revision),
            title=None if typed.title == shown.title else typed.title,
            content=None if typed.content == shown.content else typed.content,
            sources=None if typed.sources == shown.sources else typed.sources.splitlines(),
        )
    except ConflictError:
        return _page(visit, name, memory_id, 409, typed, revision)
    except UsageError as error:
        return _page(visit, name, memory_id, 422, typed, revision, _by_field(error))
    return visit.go(path_of(name, memory_id), "Saved.")


@router.post("/{memory_id}/restore")
def restore(
    visit: TheVisit, name: str, memory_id: str, revision: Annotated[int | None, Form()] = None
) -> Response:
    try:
        Brains(visit.workspace, name).restore(memory_id, revision)
    except (ConflictError, UsageError) as error:
        return visit.go(path_of(name, memory_id), str(error), "bad")
    return visit.go(path_of(name, memory_id), "Restored.")


def _page(
    visit: Visit,
    name: str,
    memory_id: str,
    status: int = 200,
    typed: Typed | None = None,
    seen: int | None = None,
    problems: dict[str, str] | None = None,
    before: int | None = None,
) -> Response:
    """`seen` stays in the form after a conflict, so that saving again overwrites nothing."""
    history = Brains(visit.workspace, name).history(memory_id)
    memory = history[-1]
    steps = list(zip([None, *history], history, strict=False))[: max(before or 0, 0) or None]
    return visit.page(
        "brains/memory.html",
        status=status,
        name=name,
        memory=memory,
        typed=typed or Typed.of(memory),
        seen=memory.revision if seen is None else seen,
        as_seen=next((one for one in history if one.revision == seen), None),
        is_conflict=status == 409,
        problems=problems or {},
        steps=steps[::-1][:_REVISIONS_A_PAGE],
    )


def _by_field(error: UsageError) -> dict[str, str]:
    text = str(error)
    for field, start in (("title", "`title`"), ("content", "`content`")):
        if text.startswith(start):
            return {field: f"This{text.removeprefix(start)}."}
    return {"sources" if text.startswith(("a memory holds", "a source")) else "": text}
