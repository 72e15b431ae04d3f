"""The tool that changes Word, Excel, PDF and PowerPoint files.

A plan holds the edits and not the file, and the same edits always give the same bytes. So a
proposal is small, can be read, and puts no text on disk that nobody has approved.
"""

import asyncio
import json
from collections.abc import Awaitable, Callable, Iterator, Sequence
from dataclasses import asdict, replace
from datetime import datetime
from typing import Any, cast

from ...core import limits
from ...core.errors import ToolError, UnreadableError
from ..documents.editing.applying import Edited, apply_edits
from ..documents.editing.edits import EDIT, Edit
from ..documents.kinds import kind_by_name
from ..isolation import Isolation
from ..tool import Bench, Write
from .folder import Folder, digest, too_large
from .plan import Plan
from .preparing import check_not_read_only, in_the_way
from .seen import Seen
from .text import writable
from .view import View

Found = tuple[Plan, bytes]  # with the edits that wait, if any; and the document on disk
Finding = Callable[[Callable[[View], Found]], Awaitable[Found]]


class _EditIsolation(Isolation):
    """Children with a document's allowance of time, which is longer than a page's."""

    def __init__(self) -> None:
        super().__init__(limits.DOCUMENT_CPU_SECONDS)


def build_doc_edit(bench: Bench, seen: Seen, with_view: Finding) -> Callable[..., Awaitable[Write]]:
    async def doc_edit(path: str, edits: list[Edit]) -> Write:
        """Change a Word, Excel, PDF or PowerPoint file of the knowledge base, after doc_read.

        Args:
            path: As in pricing/plans.xlsx.
            edits: All are made, or none. Each sees the document as those before it left it.
        """
        waiting, content = await with_view(lambda view: _find(view, path, bench.run))
        seen.check_file(waiting.path, await as_proposed(bench, waiting, content))
        earlier = waiting.edits or []
        plan = replace(waiting, edits=_joined(earlier, edits), dated=bench.context.now.isoformat())
        edited = await _edited(bench, plan, content, len(earlier))
        seen.note_file(plan.path, edited.content)
        preview = "\n".join([f"--- a/{plan.path}", f"+++ b/{plan.path}", *edited.preview])
        added = "\n".join(text for edit in plan.edits or () for text in _written_by(edit))
        return Write(plan.path, plan.summary, preview, added, asdict(plan))

    return doc_edit


async def as_proposed(bench: Bench, waiting: Plan | None, content: bytes) -> bytes:
    """The document with the edits that wait for approval, on which further ones build."""
    return (
        (await _edited(bench, waiting, content)).content if waiting and waiting.edits else content
    )


async def result_of(bench: Bench, folder: Folder, plan: Plan) -> bytes | None:
    """None if the plan has no edits, or the document is no longer the one that it found."""
    file = await asyncio.to_thread(folder.read, plan.path) if plan.edits else None
    if file is None or digest(file.content) != plan.found:
        return None
    return await as_proposed(bench, plan, file.content)


def _find(view: View, written: str, run: str) -> Found:
    path = view.folder.path(written)
    if not kind_by_name(path):
        raise ToolError(f"{path} is no .docx, .xlsx, .pdf or .pptx; knowledge_edit changes text")
    if (file := view.folder.read(path)) is None:
        raise view.missing(path)
    check_not_read_only(path, file.mode)
    fresh = Plan("edit", path, digest(file.content), run, view.folder.location)
    if (plan := view.waiting.get(path, fresh)).action != "edit":
        raise in_the_way(plan)
    return replace(plan, run=run), file.content


def _joined(earlier: list[dict[str, Any]], edits: Sequence[Edit]) -> list[dict[str, Any]]:
    if not 0 < len(edits) <= limits.EDITS_WAITING - len(earlier):
        raise ToolError(f"give 1 to {limits.EDITS_WAITING} edits, with any that wait for approval")
    new = [_plain(EDIT.validate_python(edit).model_dump(exclude_defaults=True)) for edit in edits]
    if any(earlier[start : start + len(new)] == new for start in range(len(earlier))):
        raise ToolError("this is proposed already, and waits for approval")
    if len(json.dumps(joined := earlier + new, ensure_ascii=False)) > limits.EDIT_CHARACTERS:
        raise ToolError(f"a document's edits hold at most {limits.EDIT_CHARACTERS:,} characters")
    return joined


def _written_by(edit: dict[str, Any]) -> Iterator[str]:
    """Without addresses and row numbers, which would hide a message split over several edits."""
    cells = (cell for row in edit.get("rows", ()) for cell in row)
    values = (edit.get("text"), edit.get("value"), *cells)
    return (str(value) for value in values if value is not None)


def _plain(value: Any) -> Any:
    """With \\n for every line end, and nothing that XML cannot hold."""
    match value:
        case str():
            return writable(value).translate({0x0B: "\n", 0x0C: "\n", 0xFFFE: "", 0xFFFF: ""})
        case list():
            return [_plain(item) for item in cast(list[Any], value)]
        case dict():
            return {key: _plain(item) for key, item in cast(dict[str, Any], value).items()}
        case _:
            return value


async def _edited(bench: Bench, plan: Plan, content: bytes, earlier: int = 0) -> Edited:
    kind, now = kind_by_name(plan.path), datetime.fromisoformat(plan.dated)
    assert kind and plan.edits
    isolation = bench.context.shared.use(_EditIsolation)
    try:
        edited = await isolation.call(apply_edits, content, kind, plan.edits, now, earlier)
    except (ToolError, UnreadableError) as error:
        raise ToolError(f"{plan.path} was left as it is: {error}") from None
    if len(edited.content) > limits.DOCUMENT_BYTES:
        raise ToolError(f"with this change, {plan.path} {too_large(plan.path)}")
    return edited
