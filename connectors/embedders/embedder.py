"""One model of any provider: unit vectors from it, and a test that it gives sensible ones."""

import time
from collections.abc import Sequence

from ...core import limits
from ...core.errors import EmbeddingError, RefusedTextError
from ...memory.embeddings.local import embed_locally
from ...memory.embeddings.prefixes import Purpose
from ...memory.embeddings.vectors import Matrix
from ..embedding_connection import EmbeddingConnection
from ..source import Context

# Each question must come nearest to its own answer.
_TEST = {
    "What is the monthly price of the Pro plan?": "The price of the Pro plan is $29 a month.",
    "Why was the database server down?": "A full disk took the database server down.",
    "When do apple trees flower?": "Most apple trees flower in spring.",
}


class _Health:
    """What this process has seen of each model."""

    def __init__(self) -> None:
        self.passed: dict[EmbeddingConnection, int] = {}  # with its dimensions
        self.failed: dict[EmbeddingConnection, tuple[float, str]] = {}  # until when, and why

    async def aclose(self) -> None:
        pass


class Embedder:
    """Its methods raise `EmbeddingError`. A model that failed is then left alone for a while."""

    def __init__(self, context: Context, choice: EmbeddingConnection) -> None:
        self.choice = choice
        self._context = context
        self._health = context.shared.use(_Health)

    @property
    def dimensions(self) -> int | None:
        """Known once it has passed the test."""
        return self._health.passed.get(self.choice)

    async def test(self) -> int:
        """Tries the model now, whatever it did before. Gives its number of dimensions."""
        self._health.failed.pop(self.choice, None)
        try:
            answers = await self.embed(list(_TEST.values()), "passage")
            questions = await self.embed(list(_TEST), "query")
        except RefusedTextError as error:
            raise self._failure(str(error)) from None
        if answers.shape != questions.shape or not _are_paired(questions, answers):
            raise self._failure(
                f"{self.choice.name} does not tell related texts from unrelated ones; "
                "name an embedding model under `embeddings` in lookout.yaml"
            )
        self._health.passed[self.choice] = answers.shape[1]
        return answers.shape[1]

    async def tested(self) -> int:
        """The same, unless it has passed already."""
        self._check_rested()
        return self.dimensions or await self.test()

    async def embed(self, texts: Sequence[str], purpose: Purpose) -> Matrix:
        self._check_rested()
        clean = [
            text[: limits.EMBEDDING_TEXT_CHARACTERS].encode(errors="replace").decode()
            for text in texts
        ]
        try:
            return _unit_vectors(await self._ask(clean, purpose), len(texts))
        except RefusedTextError:
            raise
        except EmbeddingError as error:
            raise self._failure(str(error)) from None

    async def embed_each(self, texts: Sequence[str]) -> list["Matrix | None"]:
        """A vector for each passage, or None for one that a working model refuses."""
        try:
            return list(await self.embed(texts, "passage"))
        except RefusedTextError:
            if half := len(texts) // 2:
                return await self.embed_each(texts[:half]) + await self.embed_each(texts[half:])
        await self.test()  # the text is to blame only if the model takes others
        try:
            return list(await self.embed(texts, "passage"))
        except RefusedTextError:
            return [None]

    async def _ask(self, texts: Sequence[str], purpose: Purpose) -> Matrix:
        if self.choice.provider == "local":
            return await embed_locally(self.choice.name, texts, purpose)
        from .remote import embed_remotely

        return await embed_remotely(self._context, self.choice, texts, purpose)

    def _check_rested(self) -> None:
        until, why = self._health.failed.get(self.choice, (0.0, ""))
        if why and time.monotonic() < until:
            raise EmbeddingError(why)

    def _failure(self, why: str) -> EmbeddingError:
        self._health.passed.pop(self.choice, None)
        self._health.failed[self.choice] = (time.monotonic() + limits.EMBEDDING_REST_SECONDS, why)
        return EmbeddingError(why)


def _unit_vectors(matrix: Matrix, count: int) -> Matrix:
    if matrix.ndim != 2 or len(matrix) != count:
        raise EmbeddingError("the model did not give one vector for each text")
    if matrix.shape[1] > limits.EMBEDDING_DIMENSIONS:
        raise EmbeddingError(f"a vector may have at most {limits.EMBEDDING_DIMENSIONS} dimensions")
    import numpy as np

    lengths = np.linalg.norm(matrix.astype(np.float64), axis=1, keepdims=True)
    if not (np.isfinite(lengths).all() and lengths.all()):
        raise RefusedTextError("the model gave an empty vector; name another under `embeddings`")
    return (matrix / lengths).astype(np.float32)


def _are_paired(questions: Matrix, answers: Matrix) -> bool:
    return (questions @ answers.T).argmax(axis=1).tolist() == list(range(len(answers)))
