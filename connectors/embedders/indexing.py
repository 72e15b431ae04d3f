"""Embeds what a corpus has pending. Each batch is on disk before the next, so a kill loses one."""

from asyncio import to_thread
from collections.abc import Callable, Sequence
from dataclasses import replace

from ...core import limits
from ...core.errors import EmbeddingError
from ...memory.embeddings.vectors import Vectors
from ...memory.search.corpus import Corpus, Passage
from .embedder import Embedder
from .state import Standing, State, Survey, read_state, serving, survey, write_state

OnProgress = Callable[[int, int], object]  # texts done, and texts to do in all


class Indexing:
    """One pass over a corpus. Raises `OvertakenError` if a purge or a rename comes between."""

    def __init__(self, embedder: Embedder, corpus: Corpus, on_progress: OnProgress) -> None:
        self._embedder = embedder
        self._choice = embedder.choice
        self._model = embedder.choice.id
        self._corpus = corpus
        self._vectors = Vectors(corpus)
        self._on_progress = on_progress
        self._epoch = ""

    async def run(self) -> Standing:
        # An empty corpus gets no folder, nor an agent that was removed a moment ago.
        if not self._vectors.folder.exists() and not await to_thread(self._corpus.passages):
            return Standing()
        self._epoch = await to_thread(self._vectors.epoch)
        found = await self._survey()
        try:
            if found.pending or self._has_changed_shape():
                found = await self._embed_pending(found)
        except EmbeddingError as error:
            await to_thread(self._note, {self._model: str(error)})
            return replace((await self._survey()).standing, error=str(error))
        await to_thread(self._take_over, found)
        return found.standing

    def _has_changed_shape(self) -> bool:
        """A provider may put another model behind the same name."""
        now, stored = self._embedder.dimensions, self._vectors.stamp(self._model)
        return bool(now and stored.rows and now != stored.dimensions)

    async def _embed_pending(self, found: Survey) -> Survey:
        self._on_progress(0, len(found.pending))
        await self._embedder.tested()
        if self._has_changed_shape():
            await to_thread(self._vectors.clear, self._model, everything=True)
            found = await self._survey()
        await to_thread(self._note, {})
        pending = list(found.pending.items())
        for start in range(0, len(pending), limits.EMBEDDING_BATCH):
            batch = pending[start : start + limits.EMBEDDING_BATCH]
            await self._embed(batch)
            self._on_progress(start + len(batch), len(pending))
        return await self._survey()

    async def _embed(self, batch: Sequence[tuple[bytes, Passage]]) -> None:
        import numpy as np

        texts = [f"{passage.title}\n{passage.text}".strip() for _, passage in batch]
        answers = list(zip(batch, await self._embedder.embed_each(texts), strict=True))
        if made := {key: vector for (key, _), vector in answers if vector is not None}:
            matrix = np.stack(list(made.values()))
            await to_thread(self._vectors.add, self._epoch, self._model, list(made), matrix)
        if refused := [key for (key, _), vector in answers if vector is None]:
            await to_thread(self._vectors.add_failed, self._epoch, self._model, refused)

    async def _survey(self) -> Survey:
        return await to_thread(survey, self._corpus, self._model)

    def _note(self, errors: dict[str, str]) -> None:
        state = State(serving=serving(self._vectors, self._choice), errors=errors)
        write_state(self._vectors, self._epoch, state)

    def _take_over(self, found: Survey) -> None:
        """A model that refuses most texts does not displace another's index."""
        earlier = read_state(self._vectors).serving
        is_new = earlier is not None and earlier.id != self._model
        if is_new and found.standing.failed > found.standing.indexed:
            return
        write_state(self._vectors, self._epoch, State(serving=self._choice))
        self._vectors.keep_only(self._epoch, self._model, found.hashes)
