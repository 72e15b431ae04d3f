"""What a running console keeps of skills: the last survey, and imports that were previewed."""

import secrets
import threading
import time
from collections.abc import Mapping
from concurrent.futures import Future, ThreadPoolExecutor, wait

from ...agents.skills.upstream.importing import Preview
from ...agents.workspace import Workspace
from ...core import limits
from .skill_listing import Found, survey_skills

Survey = Mapping[str, Found]

_REST_SECONDS = 3  # after a survey too slow to wait for, since the next would only slow the page


class Catalogue:
    """While runs keep the interpreter busy a survey takes seconds, so a page may show the last."""

    def __init__(self, patience: float | None = None) -> None:
        """`patience` is how many seconds `survey` waits. With None, it is never late."""
        self._patience = patience
        self._reader = ThreadPoolExecutor(1, "skills")
        self._lock = threading.Lock()
        self._last: Future[Survey] | None = None
        self._next: Future[Survey] | None = None
        self._began = self._rest_until = float("-inf")
        self._previews: dict[str, Preview] = {}

    def survey(self, workspace: Workspace) -> Survey:
        last, fresh = self.refresh(workspace)
        left = self._patience and max(self._began + self._patience - time.monotonic(), 0)
        is_late = not wait([fresh], left).done
        return (last if is_late and last and not last.exception() else fresh).result()

    def refresh(self, workspace: Workspace) -> tuple[Future[Survey] | None, Future[Survey]]:
        """Begins a survey if one is due, and does not wait. Gives the last and the newest."""
        with self._lock:
            if self._next is None or (self._next.done() and time.monotonic() >= self._rest_until):
                self._last, self._began = self._next, time.monotonic()
                self._next = self._reader.submit(self._survey_and_rest, workspace)
            return self._last, self._next

    def _survey_and_rest(self, workspace: Workspace) -> Survey:
        began = time.monotonic()
        found = survey_skills(workspace)
        if self._patience is not None and time.monotonic() - began > self._patience:
            self._rest_until = time.monotonic() + _REST_SECONDS
        return found

    def note_write(self) -> None:
        """Whoever changed a skill must see it, so no earlier survey is shown again."""
        with self._lock:
            self._last = self._next = None

    def hold(self, preview: Preview) -> str:
        """Gives its key. Held here, the very bytes are installed and no credential is kept."""
        key = secrets.token_urlsafe(16)
        with self._lock:
            self._previews[key] = preview
            for oldest in list(self._previews)[: -limits.UPSTREAM_PREVIEWS]:
                del self._previews[oldest]
        return key

    def take(self, key: str) -> Preview | None:
        with self._lock:
            return self._previews.pop(key, None)
