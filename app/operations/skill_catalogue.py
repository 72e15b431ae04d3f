"""What a running console keeps of skills: the last survey, and imports that were previewed."""

import secrets
import threading
from collections.abc import Mapping
from concurrent.futures import Future, ThreadPoolExecutor, wait

from ...agents.skills.upstream.importing import Preview
from ...agents.workspace import Workspace
from ...core import limits
from .skill_listing import Found, survey_skills

Survey = Mapping[str, Found]


class Catalogue:
    """While runs keep the interpreter busy a survey takes seconds, so a page may show the last."""

    def __init__(self, patience: float | None = None) -> None:
        """`patience` is how many seconds `survey` waits. With None, it is never late."""
        self._patience = patience
        self._reader = ThreadPoolExecutor(1, "skills")
        self._lock = threading.Lock()
        self._last: Future[Survey] | None = None
        self._next: Future[Survey] | None = None
        self._previews: dict[str, Preview] = {}

    def survey(self, workspace: Workspace) -> Survey:
        with self._lock:
            if self._next is None or self._next.done():
                self._last = self._next
                self._next = self._reader.submit(survey_skills, workspace)
            last, fresh = self._last, self._next
        is_late = not wait([fresh], self._patience).done
        return (last if is_late and last and not last.exception() else fresh).result()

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
