"""The meaning of texts, for search and insights. They work without it when a model fails."""

import asyncio
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress

from ..core import limits
from ..core.errors import EmbeddingError
from ..memory.embeddings.vectors import Matrix, OvertakenError, Vectors
from ..memory.search.corpus import Corpus
from .embedders.embedder import Embedder
from .embedders.indexing import Indexing, OnProgress
from .embedders.state import Standing, serving
from .embedding_connection import chosen
from .source import Context


async def embed_query(
    context: Context, text: str, corpus: Corpus | None = None
) -> tuple[str, Matrix] | None:
    """The model's id and a unit vector. To search a corpus, pass it: the model is then the one
    that made its index, and none is loaded if it has no vectors."""
    choice = chosen(context.connections.embeddings)
    if choice is None or not text.strip():
        return None
    with suppress(EmbeddingError, OSError):
        stored = None
        if corpus is not None:
            vectors = Vectors(corpus)
            choice = serving(vectors, choice)
            if not (stored := vectors.stamp(choice.id)).rows:
                return None
        [vector] = await Embedder(context, choice).embed([text], "query")
        if stored is None or stored.dimensions == len(vector):
            return choice.id, vector
    return None


async def embed_texts(context: Context, texts: Sequence[str]) -> tuple[str, Matrix] | None:
    """The model's id and a unit vector for each text; all zeros for one that it refuses."""
    choice = chosen(context.connections.embeddings)
    if choice is None or not texts:
        return None
    import numpy as np

    embedder = Embedder(context, choice)
    try:
        matrix = np.zeros((len(texts), await embedder.tested()), np.float32)
        for start in range(0, len(texts), limits.EMBEDDING_BATCH):
            batch = await embedder.embed_each(texts[start : start + limits.EMBEDDING_BATCH])
            for row, vector in enumerate(batch, start):
                if vector is not None:
                    matrix[row] = vector
    except (EmbeddingError, ValueError):  # the second: its dimensions changed on the way
        return None
    return choice.id, matrix


class _Turns(defaultdict[str, asyncio.Lock]):
    """So that no text is embedded twice by two tasks."""

    def __init__(self) -> None:
        super().__init__(asyncio.Lock)

    async def aclose(self) -> None:
        pass


async def index(
    context: Context, corpus: Corpus, on_progress: OnProgress = lambda _done, _total: None
) -> Standing:
    """Embeds what is pending, and calls `on_progress(done, total)`. If the model fails, the
    result's `error` says why, and the next call goes on from there."""
    choice = chosen(context.connections.embeddings)
    if choice is None:
        return Standing()
    indexing = Indexing(Embedder(context, choice), corpus, on_progress)
    async with context.shared.use(_Turns)[corpus.name]:
        while True:
            with suppress(OvertakenError):
                return await indexing.run()


async def reopen(context: Context, corpora: Sequence[Corpus], *, everything: bool) -> None:
    """Makes what failed pending again, or everything. Raises `EmbeddingError` and changes nothing
    if the model fails its test."""
    if choice := chosen(context.connections.embeddings):
        await Embedder(context, choice).test()
        for vectors in map(Vectors, corpora):
            await asyncio.to_thread(vectors.clear, choice.id, everything=everything)
