"""The tool that reads PDF and Office files. The model reads its docstring."""

import asyncio
from collections.abc import Awaitable, Callable

from ...core.errors import ToolError, UnreadableError
from ..answers import Reader, cited_range
from ..documents.extract import Extract
from ..documents.extracting import extract
from ..documents.kinds import Kind, kind_by_name
from ..isolation import Isolation
from ..tool import Bench
from .doc_edit import as_proposed
from .doc_read import document_text
from .extracts import Extracts
from .plan import Plan
from .seen import Seen
from .view import View

Found = tuple[str, Kind, bytes, Plan | None]
WithView = Callable[[Callable[[View], Found]], Awaitable[Found]]


def doc_read_tool(bench: Bench, seen: Seen, with_view: WithView) -> Reader:
    async def doc_read(
        path: str, part: str | int = "", cells: str = "", search: str = "", start: int = 0
    ) -> str:
        """Read a Word, Excel, PDF or PowerPoint file of the knowledge base. Outline first.

        Args:
            path: As in pricing/plans.xlsx. Alone, it gives the outline.
            part: Sections, pages or slides, as in 3 or 2-5, or a heading. A sheet gives its schema.
            cells: A range of that sheet, as in A1:D50.
            search: Give the paragraphs or rows that hold all these words.
            start: The character at which to go on with a long answer.
        """
        name, kind, content, waiting = await with_view(lambda view: _find(view, path))
        label = f"knowledge/{name}"
        if waiting and waiting.edits:  # never kept on disk, since nobody has approved it
            content = await as_proposed(bench, waiting, content)
            found = await _extract_proposed(bench, content, kind)
            label += " (as proposed, waiting for approval)"
        else:
            found = await asyncio.to_thread(_extract_saved, bench, name, content, kind)
        what, text = await asyncio.to_thread(document_text, found, str(part), cells, search)
        answer = cited_range(bench, f"{label}, {what}", "", text, start)
        seen.note_file(name, content)
        if waiting and not waiting.edits:
            answer += f"\n(A proposal to {waiting.summary} is waiting for approval.)"
        return answer

    return doc_read


def _find(view: View, written: str) -> Found:
    path = view.folder.path(written)
    if not (kind := kind_by_name(path)):
        raise ToolError(
            f"{path} is not a .docx, .xlsx, .pdf or .pptx file; knowledge_read reads text, "
            "and a person can save an older Office file in one of these formats"
        )
    if not (file := view.folder.read(path)):
        raise view.missing(path)
    return path, kind, file.content, view.waiting.get(path)


def _extract_saved(bench: Bench, path: str, content: bytes, kind: Kind) -> Extract:
    with Extracts(bench.root) as extracts:
        return extracts.of(path, content, kind)


async def _extract_proposed(bench: Bench, content: bytes, kind: Kind) -> Extract:
    try:
        return await bench.context.shared.use(Isolation).call(extract, content, kind)
    except UnreadableError as error:
        raise ToolError(str(error)) from None
