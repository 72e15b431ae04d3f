"""The service indexes new text by itself. While nothing changes it opens no store."""

import asyncio
import logging
import time
from collections.abc import Hashable
from datetime import UTC, datetime
from functools import partial

from ..agents.corpora import corpora
from ..agents.workspace import Workspace
from ..connectors.embedders.state import Standing
from ..connectors.embedding import index, reopen
from ..connectors.embedding_connection import EmbeddingConnection, chosen
from ..connectors.shared import Shared
from ..connectors.source import Context
from ..core import limits
from ..core.errors import DefinitionError, EmbeddingError, LookoutError
from ..memory.search.corpus import Corpus

logger = logging.getLogger(__name__)

_CHEAP_LOOK_SECONDS = 0.1
_IDLE_SHARE_OF_A_CORE = 0.02
_SEE_THE_LOG = "an unexpected fault; see .lookout/prefect/worker.log"


class Indexer:
    def __init__(self, workspace: Workspace, shared: Shared) -> None:
        self._workspace = workspace
        self._shared = shared
        self._settings_stamp: Hashable = None
        self._choice: EmbeddingConnection | None = None
        self._indexed: dict[str, Hashable] = {}  # each corpus's stamp before its last whole pass
        self._waiting: dict[str, tuple[float, float]] = {}  # after a failure: until when, how long
        self._look_again_at = 0.0
        self._job: asyncio.Task[None] | None = None
        self.standings: dict[str, Standing] = {}  # by corpus, as its last pass left it
        self.progress: tuple[str, int, int] | None = None  # a corpus, texts done and texts to do
        self.failed_test: str | None = None  # why the last reindex could not start afresh

    @property
    def is_busy(self) -> bool:
        return self._job is not None and not self._job.done()

    async def notice(self) -> None:
        """Starts on whatever has changed, and does not wait for it."""
        await self._follow_settings()
        if self._choice and not self.is_busy and time.monotonic() >= self._look_again_at:
            changed = await asyncio.to_thread(self._look)
            if changed and not self.is_busy:
                self._job = asyncio.create_task(self._index(changed))

    async def reindex(self, *, everything: bool) -> None:
        """Tests the model, then goes over every corpus. It does not wait either."""
        await self._follow_settings()
        self._start_afresh()
        self._job = asyncio.create_task(self._reindex(everything))

    async def aclose(self) -> None:
        if self._job:
            self._job.cancel()
            await asyncio.wait([self._job])

    async def _follow_settings(self) -> None:
        """A job ends with the settings that it began under, so `off` stops the sending of text."""
        stamp = await asyncio.to_thread(self._stamp_settings)
        if stamp == self._settings_stamp:
            return
        try:
            choice = chosen((await asyncio.to_thread(self._workspace.settings)).embeddings)
        except DefinitionError:  # `status` and `doctor` tell of it
            choice = None
        self._settings_stamp = stamp
        self._waiting.clear()  # the edit may be the fix
        if choice != self._choice:
            self._choice = choice
            self._start_afresh()

    def _stamp_settings(self) -> Hashable:
        files = (self._workspace.settings_file, self._workspace.env_file)
        found = [file.stat() for file in files if file.exists()]
        return tuple((one.st_ino, one.st_size, one.st_ctime_ns) for one in found)

    def _start_afresh(self) -> None:
        if self._job:
            self._job.cancel()
        self._job = None
        self.standings, self.progress, self.failed_test = {}, None, None
        self._indexed.clear()
        self._waiting.clear()

    def _look(self) -> list[tuple[Corpus, Hashable]]:
        """A large knowledge base is costly to walk, so a quiet one is walked less often."""
        started = time.thread_time()
        changed = self._changed()
        if not changed and (cost := time.thread_time() - started) > _CHEAP_LOOK_SECONDS:
            self._look_again_at = time.monotonic() + cost / _IDLE_SHARE_OF_A_CORE
        return changed

    def _changed(self) -> list[tuple[Corpus, Hashable]]:
        changed: list[tuple[Corpus, Hashable]] = []
        for corpus in corpora(self._workspace):
            if corpus.name in self._waiting and time.monotonic() < self._waiting[corpus.name][0]:
                continue
            try:
                stamp = corpus.stamp()
            except (LookoutError, OSError) as error:
                self._put_off(corpus, str(error))
                continue
            if corpus.name not in self._indexed or self._indexed[corpus.name] != stamp:
                changed.append((corpus, stamp))
        return changed

    async def _reindex(self, everything: bool) -> None:
        try:
            found = await asyncio.to_thread(corpora, self._workspace)
            await reopen(await self._context(), found, everything=everything)
        except EmbeddingError as error:
            self.failed_test = str(error)
            logger.warning("The embedding model failed its test: %s", error)
        except Exception:
            logger.exception("Reindexing could not start")
        await self._index(await asyncio.to_thread(self._changed))

    async def _index(self, changed: list[tuple[Corpus, Hashable]]) -> None:
        for corpus, stamp in changed:
            try:
                note = partial(self._note_progress, corpus.name)
                standing = await index(await self._context(), corpus, note)
                error = standing.error
            except Exception as failure:  # one damaged store holds up no other
                error = f"{type(failure).__name__}: {failure}"
                told = str(failure) if isinstance(failure, LookoutError) else _SEE_THE_LOG
                standing = Standing(error=told)
            self.standings, self.progress = {**self.standings, corpus.name: standing}, None
            if error is None:
                self._indexed[corpus.name] = stamp
                self._waiting.pop(corpus.name, None)
            else:
                self._put_off(corpus, error)

    def _note_progress(self, corpus: str, done: int, total: int) -> None:
        self.progress = corpus, done, total
        if done:  # so the model works again
            self.failed_test = None

    def _put_off(self, corpus: Corpus, error: str) -> None:
        logger.warning("%s is not indexed, and will be tried again: %s", corpus.name, error)
        last = self._waiting.get(corpus.name, (0, 0))[1]
        wait = min(2 * last or limits.EMBEDDING_REST_SECONDS, limits.EMBEDDING_RETRY_SECONDS)
        self._waiting[corpus.name] = (time.monotonic() + wait, wait)

    async def _context(self) -> Context:
        return await asyncio.to_thread(self._workspace.context, self._shared, datetime.now(UTC))
