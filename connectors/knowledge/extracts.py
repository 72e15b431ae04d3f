"""The text of the knowledge base's PDF and Office files. Each version of a file is parsed once."""

import time
import uuid
from collections.abc import Iterable
from contextlib import ExitStack, suppress
from functools import cached_property
from pathlib import Path
from typing import Self

from anyio.from_thread import BlockingPortal, start_blocking_portal
from pydantic import TypeAdapter, ValidationError

from ...core import limits
from ...core.errors import ToolError, UnreadableError
from ..documents.extract import Extract
from ..documents.extracting import extract
from ..documents.kinds import Kind
from ..isolation import Isolation
from .folder import digest

_FORM = 2  # raise it when extraction changes, so that files are parsed again
_KEPT: TypeAdapter[Extract | str] = TypeAdapter(Extract | str)  # a string is why it was refused


class Extracts(ExitStack):
    """Blocks, so use it in a thread. A child is started only for a file that is new."""

    def __init__(self, workspace: Path) -> None:
        super().__init__()
        self._folder = workspace / ".lookout" / "knowledge" / "texts"
        self._isolation = Isolation(limits.DOCUMENT_CPU_SECONDS)

    def __enter__(self) -> Self:
        return self

    def of(self, path: str, content: bytes, kind: Kind) -> Extract:
        """Raises `ToolError` with the file's name and the cause."""
        file, version = self._folder / _name(path), f"{_FORM} {digest(content)}\n".encode()
        found = _kept(file, version)
        if found is None:
            try:
                found = self._portal.call(lambda: self._isolation.call(extract, content, kind))
            except UnreadableError as error:
                found = str(error)
            _keep(file, version + _KEPT.dump_json(found))
        if isinstance(found, str):
            raise ToolError(f"{path}: {found}")
        return found

    def keep_only(self, paths: Iterable[str]) -> None:
        """The text of a deleted file goes with it."""
        with suppress(OSError):
            if kept := {file.name for file in self._folder.glob("*.json")}:
                for name in kept.difference(map(_name, paths)):
                    (self._folder / name).unlink(missing_ok=True)

    @cached_property
    def _portal(self) -> BlockingPortal:
        portal = self.enter_context(start_blocking_portal())
        self.callback(portal.call, self._isolation.aclose)
        return portal


def _name(path: str) -> str:
    return digest(path.encode(errors="surrogateescape")) + ".json"


def _kept(file: Path, version: bytes) -> Extract | str | None:
    with suppress(OSError, ValidationError), file.open("rb") as stream:
        if stream.readline() == version:
            found = _KEPT.validate_json(stream.read())
            # A refusal may have been the machine's fault, so it does not stand for ever.
            age = time.time() - file.stat().st_mtime
            if isinstance(found, Extract) or age < limits.DOCUMENT_RETRY_SECONDS:
                return found
    return None


def _keep(file: Path, content: bytes) -> None:
    draft = file.with_name(f"{uuid.uuid4().hex}.part")
    try:
        file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        draft.write_bytes(content)
        draft.replace(file)
    except OSError:  # a full disk costs only time
        with suppress(OSError):
            draft.unlink()
