"""Searches the knowledge base as one agent sees it, with its own waiting proposals."""

import asyncio
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from ...core.errors import ToolError
from ..searching import search
from ..tool import Bench
from .corpus import Cut, KnowledgeCorpus, path_of
from .sections import Section
from .texts import text_of
from .view import View


class _Corpora(dict[tuple[Path, str], KnowledgeCorpus]):
    async def aclose(self) -> None:
        self.clear()


@dataclass(frozen=True)
class _Visible:
    prefix: str
    proposed: Mapping[str, Cut]

    def __contains__(self, key: object) -> bool:
        path = path_of(str(key))
        cut = self.proposed.get(path)
        return path.startswith(self.prefix) and (cut is None or key in cut.sections)


async def search_documents(
    bench: Bench, view: View, folder: str, query: str, count: int
) -> list[Section]:
    """The best sections below a folder, best first. Notes in `view` what it had to leave out."""
    if not any(map(str.isalnum, query)):
        raise ToolError("give a word to look for; knowledge_grep finds other characters")
    visible = _Visible(f"{folder}/" * bool(folder), await asyncio.to_thread(_proposed, view))

    async def within(below: str) -> list[Section]:
        corpora = bench.context.shared.use(_Corpora)
        corpus = corpora.setdefault((bench.root, below), KnowledgeCorpus(bench.root, below))
        among = visible if folder or visible.proposed else None
        drafts = [passage for cut in visible.proposed.values() for passage in cut.passages]
        hits = await search(bench.context, corpus, query, count, among, drafts=drafts, follow=False)
        documents = {**corpus.documents, **visible.proposed}
        view.skipped = [
            cut.refusal
            for path, cut in documents.items()
            if cut.refusal is not None and path.startswith(visible.prefix)
        ]
        found = (documents.get(path_of(hit.key), Cut()).sections.get(hit.key) for hit in hits)
        return [section for section in found if section]

    try:
        return await within("")
    except ToolError:  # the whole is too large
        if not folder:
            raise
        return await within(folder)


def _proposed(view: View) -> dict[str, Cut]:
    documents = (view.find(path) for path, plan in view.waiting.items() if plan.text is not None)
    return {document.path: Cut.of(text_of(document)) for document in documents if document}
