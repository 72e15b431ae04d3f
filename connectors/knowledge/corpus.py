"""The knowledge base as search sees it. Only files that have changed are read again."""

import threading
import time
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from ...core import limits
from ...core.errors import ToolError
from ...memory.search.corpus import Passage
from .extracts import Extracts
from .folder import Folder, Version
from .sections import Section, sections_of
from .texts import Text, read_text, refusal_of
from .view import TOO_MUCH_TEXT, View

# File times are coarse, so a file read this soon after a change could change again unnoticed.
_SETTLING_NANOSECONDS = 2 * 10**9


@dataclass(frozen=True)
class Cut:
    """A document in sections, each under its passage's key."""

    sections: dict[str, Section] = field(default_factory=dict[str, Section])
    passages: list[Passage] = field(default_factory=list[Passage])
    size: int = 0
    refusal: str | None = None

    @staticmethod
    def of(document: Text) -> "Cut":
        mark = "proposed" * document.proposed
        sections = {
            f"{document.path}\0{mark}{number}": section
            for number, section in enumerate(sections_of(document))
        }
        passages = [
            Passage(key, f"{one.path} {one.heading}".strip(), one.text, None)
            for key, one in sections.items()
        ]
        return Cut(sections, passages, len(document.text))


def path_of(key: str) -> str:
    return key.partition("\0")[0]


class KnowledgeCorpus:
    """What is on disk, whoever asks. No proposal is part of it."""

    def __init__(self, workspace: Path, below: str = "") -> None:
        self.name = f"knowledge/{below}".removesuffix("/")
        self.folder = workspace / ".lookout" / "knowledge"
        self.documents: Mapping[str, Cut] = {}  # as of the latest `passages`
        self._workspace, self._below = workspace, below
        self._versions: Mapping[str, Version] = {}
        self._lock = threading.Lock()

    def stamp(self) -> Hashable:
        return frozenset(self._settled(Folder(self._workspace)).items())

    def passages(self) -> list[Passage]:
        view = View(Folder(self._workspace), [])
        with self._lock, Extracts(self._workspace) as extracts:
            versions, room = self._settled(view.folder), limits.KNOWLEDGE_SCANNED_BYTES
            documents: dict[str, Cut] = {}
            for path, version in sorted(versions.items()):
                is_same = version == self._versions.get(path)
                documents[path] = self.documents[path] if is_same else _read(view, extracts, path)
                if (room := room - documents[path].size) < 0:
                    raise ToolError(TOO_MUCH_TEXT)
            self.documents, self._versions = documents, versions
            if not self._below:
                extracts.keep_only(versions)
        return [passage for cut in documents.values() for passage in cut.passages]

    def _settled(self, folder: Folder) -> dict[str, Version]:
        """A file that changed a moment ago has a version that is never seen again."""
        now = time.time_ns()
        return {
            path: (now, 0, 0) if abs(now - version[0]) < _SETTLING_NANOSECONDS else version
            for path, version in folder.versions(self._below).items()
        }


def _read(view: View, extracts: Extracts, path: str) -> Cut:
    try:
        document = read_text(view, extracts, path)
    except ToolError as error:
        return Cut(refusal=refusal_of(path, error))
    return Cut.of(document) if document else Cut()
