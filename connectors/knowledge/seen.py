"""Keeps a model from writing over text that it has not seen."""

from ...core.errors import ToolError
from .folder import digest
from .text import lines_of
from .view import Document


class Seen:
    """Which versions of each document the model has read or written in this run, and how fully."""

    def __init__(self) -> None:
        self._unread: dict[str, dict[str, set[int]]] = {}
        self._files: dict[str, set[str]] = {}

    def note_file(self, path: str, content: bytes) -> None:
        """A Word, Excel, PDF or PowerPoint file, of which any part will do."""
        self._files.setdefault(path, set()).add(digest(content))

    def check_file(self, path: str, content: bytes) -> None:
        """A row or page number means nothing in a version that the model has not looked at."""
        if path not in self._files:
            raise ToolError(f"read {path} with doc_read before you edit it")
        self.check_unchanged(path, content)

    def check_unchanged(self, path: str, content: bytes) -> None:
        if path in self._files and digest(content) not in self._files[path]:
            raise ToolError(f"{path} has changed since you read it; read it again")

    def note_read(self, document: Document, lines: range) -> None:
        total = len(lines_of(document.text))
        versions = self._unread.setdefault(document.path, {})
        versions.setdefault(_version(document.text), set(range(total))).difference_update(lines)

    def note_written(self, path: str, before: str, after: str, *, whole: bool) -> None:
        versions = self._unread.setdefault(path, {})
        unread = versions.setdefault(_version(before), set(range(len(lines_of(before)))))
        versions[_version(after)] = set(range(len(lines_of(after)) if unread and not whole else 0))

    def check(self, document: Document, *, whole: bool) -> None:
        versions = self._unread.get(document.path, {})
        unread = versions.get(_version(document.text))
        if versions and unread is None:
            raise ToolError(f"{document.path} has changed since you read it; read it again")
        if whole and document.text and unread != set():
            raise ToolError(
                f"read all of {document.path} before you replace its whole text, "
                "or give old_text to change a part"
            )


def _version(text: str) -> str:
    return digest(text.encode())
