"""The tools of each level. The model reads their docstrings."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Literal, TypeVar

from ...core import limits
from ...core.errors import ToolError
from ...memory.proposals import waiting_plans
from ..isolation import Isolation
from ..tool import Bench, Tool, Write
from .answers import list_answer, page_of, read_answer, search_answer, skipped_note
from .doc_edit import build_doc_edit
from .doc_read_tool import doc_read_tool
from .folder import Folder
from .grepping import grep
from .plan import Plan
from .preparing import Preparer
from .searching import search_documents
from .seen import Seen
from .texts import texts
from .view import View

ROW = "knowledge"
Result = TypeVar("Result")
Prepare = Callable[[Callable[[Preparer], Write]], Awaitable[Write]]


def build_tools(bench: Bench, level: str) -> list[Tool]:
    seen = Seen()

    async def prepare(work: Callable[[Preparer], Write]) -> Write:
        return await _with_view(bench, lambda view: work(Preparer(view, seen, level, bench.run)))

    tools = reading_tools(bench, seen)
    if level in ("update", "create"):
        doc_edit = build_doc_edit(bench, seen, lambda work: _with_view(bench, work))
        tools += [*updating_tools(prepare), Tool(ROW, "medium", doc_edit, prepares=True)]
    if level == "create":
        tools += creating_tools(prepare)
    return tools


def reading_tools(bench: Bench, seen: Seen) -> list[Tool]:
    async def knowledge_search(query: str, folder: str = "", limit: int = 5) -> str:
        """Find the passages of the team's knowledge base that fit best, by words and meaning.

        Args:
            query: A question, or a few telling words.
            folder: Search only below this folder.
            limit: How many passages to give.
        """
        if len(query) > limits.KNOWLEDGE_QUERY_CHARACTERS:
            raise ToolError(f"a query has at most {limits.KNOWLEDGE_QUERY_CHARACTERS} characters")
        count = min(max(limit, 1), limits.KNOWLEDGE_PASSAGES)
        view, below = await _with_view(bench, lambda view: (view, view.existing_folder(folder)))
        found = await search_documents(bench, view, below, query, count)
        answer = search_answer(bench.ledger, found) or "No passage fits these words."
        return answer + skipped_note(view)

    async def knowledge_read(path: str, start_line: int = 1, end_line: int | None = None) -> str:
        """Read a document of the knowledge base, with line numbers and the documents it links to.

        Args:
            path: As in pricing/acme.md.
            start_line: The first line to give.
            end_line: The last line to give.
        """
        label, text, answer = await _with_view(
            bench, lambda view: read_answer(view, seen, path, start_line, end_line)
        )
        return f"[{bench.ledger.cite(label, '', text)}] {answer}"

    async def knowledge_list(folder: str = "", glob: str = "", skip: int = 0) -> str:
        """List what a folder of the knowledge base holds, or all below it that fits a glob.

        Args:
            folder: Leave it out for the top.
            glob: As in *.md (at any depth) or pricing/**/2027-*.
            skip: How many entries to pass over.
        """
        answer = await _with_view(bench, lambda view: list_answer(view, folder, glob, skip))
        return f"[{bench.ledger.cite('a listing of knowledge/', '', answer)}]\n{answer}"

    async def knowledge_grep(
        pattern: str, folder: str = "", glob: str = "", match_case: bool = False, skip: int = 0
    ) -> str:
        """Find the lines of the knowledge base that match a regular expression.

        Args:
            pattern: In Python's syntax. It is tried on each line.
            folder: Look only below this folder.
            glob: Look only in documents that fit this, as in *.md.
            match_case: Tell capitals from small letters.
            skip: How many matching lines to pass over.
        """
        view, documents = await _with_view(
            bench, lambda view: (view, texts(view, bench.root, view.existing_folder(folder), glob))
        )
        most = min(max(skip, 0), limits.KNOWLEDGE_ENTRIES) + limits.KNOWLEDGE_LISTED + 1
        isolation = bench.context.shared.use(Isolation)
        if answer := page_of(await grep(isolation, documents, pattern, match_case, most), skip):
            answer = f"[{bench.ledger.cite('lines of knowledge/', '', answer)}]\n{answer}"
        return (answer or "No line matches.") + skipped_note(view)

    doc_read = doc_read_tool(bench, seen, lambda work: _with_view(bench, work))
    functions = (knowledge_search, knowledge_read, knowledge_list, knowledge_grep, doc_read)
    return [Tool(ROW, "low", function) for function in functions]


def updating_tools(prepare: Prepare) -> list[Tool]:
    async def knowledge_edit(
        path: str, new_text: str, old_text: str | None = None, replace_all: bool = False
    ) -> Write:
        """Change a document of the knowledge base that exists. It may gain no remote image.

        Args:
            path: As in pricing/acme.md.
            new_text: What to put in.
            old_text: The exact text to replace, without line numbers. Leave it out to replace
                the whole document, which you must have read.
            replace_all: Replace every occurrence; otherwise old_text must occur once.
        """
        return await prepare(lambda it: it.edit(path, old_text, new_text, replace_all))

    return [Tool(ROW, "medium", knowledge_edit, prepares=True)]


def creating_tools(prepare: Prepare) -> list[Tool]:
    async def knowledge_create(path: str, text: str | None = None) -> Write:
        """Add a document or a folder to the knowledge base, with any folders above it.

        Args:
            path: As in pricing/acme.md. A document is .md, .txt, .csv or .tsv.
            text: The document, with no remote image. Leave it out to make a folder.
        """
        return await prepare(lambda it: it.create(path, text))

    async def knowledge_manage(
        action: Literal["move", "delete"], path: str, destination: str | None = None
    ) -> Write:
        """Move or delete one document, or an empty folder, of the knowledge base.

        Args:
            action: What to do.
            path: As in pricing/acme.md.
            destination: For a move: the new path, or a folder. Nothing is overwritten.
        """
        if action == "delete" and not destination:
            return await prepare(lambda it: it.delete(path))
        if action == "move" and destination:
            return await prepare(lambda it: it.move(path, destination))
        raise ToolError("a move needs a destination, and a delete takes none")

    return [
        Tool(ROW, "medium", knowledge_create, prepares=True),
        Tool(ROW, "high", knowledge_manage, prepares=True),
    ]


async def _with_view(bench: Bench, work: Callable[[View], Result]) -> Result:
    def on_disk() -> Result:
        with bench.store.reading() as transaction:
            waiting = waiting_plans(transaction, ROW)
        return work(View(Folder(bench.root), [Plan(**plan) for plan in waiting.values()]))

    return await asyncio.to_thread(on_disk)
