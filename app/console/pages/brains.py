"""Brains: each agent's memories, to search, delete and restore, and how their index stands."""

import asyncio
from collections.abc import Collection
from typing import Annotated
from urllib.parse import quote

from fastapi import APIRouter, Query, Response

from ....core import limits
from ....core.errors import UsageError
from ....memory.brains import Memory
from ....memory.brains_listing import Shelf
from ...operations.brains import Brains, Outcome
from ...operations.embeddings import required_choice
from ...operations.index_counts import IndexCounts, index_counts
from ...operations.recalling import best_memories
from ..visit import TheVisit, Visit

router = APIRouter()

Page = Annotated[int, Query(ge=1, le=1_000_000)]
ROWS_A_PAGE = 25
_SEARCH_PATIENCE_SECONDS = 0.12
_WORDS_MATCHED = 8  # of a query that the index does not answer


def path_of(name: str, memory_id: str = "") -> str:
    return "/".join(["/brains", *(quote(part, safe="") for part in (name, memory_id) if part)])


@router.get("/brains")
def by_agent(visit: TheVisit) -> Response:
    agents = visit.board.view().agents
    return visit.page(
        "brains/agents.html",
        agents=sorted(agents.values(), key=lambda one: not one.stored.memories),
        index=_index(visit, agents),
    )


@router.post("/brains")
async def reindex(visit: TheVisit) -> Response:
    await asyncio.to_thread(required_choice, visit.workspace)
    await visit.runtime.indexer.reindex(everything=bool(visit.field("everything")))
    return visit.go("/brains", "Indexing goes on in the background. Search works meanwhile.")


@router.get("/brains/{name}")
async def memories(
    visit: TheVisit, name: str, q: str = "", show: Shelf = "all", page: Page = 1, wait: bool = False
) -> Response:
    query, skip = q.strip(), (page - 1) * ROWS_A_PAGE
    best, problem = None, ""
    if len(query) > limits.MEMORY_QUERY_CHARACTERS:
        problem = f"a search holds at most {limits.MEMORY_QUERY_CHARACTERS:,} characters."
    elif query and show != "deleted":
        show = "all"
        best = await _best(visit, name, query, skip, None if wait else _SEARCH_PATIENCE_SECONDS)

    def render() -> Response:
        words = [] if problem else query.split()[:_WORDS_MATCHED]
        count = ROWS_A_PAGE + 1 if best is None else 0
        listed, counts = Brains(visit.workspace, name).listing(
            show, count, skip, words * bool(count)
        )
        found = listed if best is None else best
        return visit.page(
            "brains/memories.html",
            status=422 if problem else 200,
            name=name,
            query=query,
            show=show,
            page=page,
            problem=problem,
            memories=found[:ROWS_A_PAGE],
            has_more=len(found) > ROWS_A_PAGE,
            counts=counts,
            is_provisional=bool(words) and show != "deleted" and best is None,
            index=_index(visit, [name]),
        )

    return await asyncio.to_thread(render)


async def _best(
    visit: Visit, name: str, query: str, skip: int, patience: float | None
) -> list[Memory] | None:
    """None if the index or the model is still cold. They go on warming for the next request."""

    count = min(skip + ROWS_A_PAGE + 1, limits.MEMORIES_FOUND)
    search = best_memories(visit.workspace, visit.runtime.host.shared, name, query, count)
    try:
        found = await asyncio.wait_for(asyncio.shield(search), patience)
    except TimeoutError:
        return None
    return [memory for memory, _ in found[skip:]]


def _index(visit: Visit, agents: Collection[str]) -> IndexCounts:
    indexer = visit.runtime.indexer
    return index_counts(
        *(visit.workspace, agents, indexer.standings, indexer.progress, indexer.failed_test)
    )


@router.post("/brains/{name}/delete")
def delete(visit: TheVisit, name: str) -> Response:
    seen = _chosen(visit)
    return _results(visit, name, Brains(visit.workspace, name).delete([*seen], seen))


@router.post("/brains/{name}/restore")
def restore(visit: TheVisit, name: str) -> Response:
    return _results(visit, name, Brains(visit.workspace, name).undelete([*_chosen(visit)]))


def _chosen(visit: Visit) -> dict[str, int]:
    """Each box holds a memory's id and the revision that the page showed."""
    pairs = [one.partition(":") for one in visit.fields("chosen")]
    if len(pairs) > limits.MEMORIES_FOUND:
        raise UsageError(f"choose at most {limits.MEMORIES_FOUND:,} memories at a time")
    return {one: int(seen) if seen.isdecimal() and len(seen) < 10 else 0 for one, _, seen in pairs}


def _results(visit: Visit, name: str, outcomes: list[Outcome]) -> Response:
    if not outcomes:
        return visit.go(path_of(name), "Tick one or more memories first.", "warn")
    memories = Brains(visit.workspace, name).as_they_stand([one.id for one in outcomes])
    visit.board.note_write()
    return visit.page("brains/results.html", name=name, outcomes=outcomes, memories=memories)
