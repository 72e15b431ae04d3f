"""One agent's record of its changes to the knowledge base, with every version that they touched.

A change is noted before it is made, so that one cut short can still be undone.
"""

import json
from collections.abc import Generator, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from ...core import limits
from ...core.errors import StoreError, ToolError
from ...core.files import write_atomically
from .folder import FOLDER, Folder, State, digest


@dataclass(frozen=True)
class Step:
    path: str
    before: State
    after: State
    mode: int | None = None  # of the file that was there, or that is moved there


@dataclass(frozen=True)
class Change:
    run: str
    made: str  # ISO 8601
    summary: str
    steps: list[Step]
    undone: bool = False


def has_journal(agent_data: Path) -> bool:
    """One look at the disk, where opening a journal takes several."""
    return (agent_data / "knowledge").exists()


class Journal:
    def __init__(self, workspace: Path, agent_data: Path) -> None:
        self.folder = Folder(workspace)
        self._lock_file = workspace / ".lookout" / "knowledge.lock"
        self._changes = agent_data / "knowledge" / "changes"
        self._versions = agent_data / "knowledge" / "versions"

    @contextmanager
    def locked(self) -> Generator[None]:
        """One lock for all agents and processes. Other methods are called under it."""
        try:
            self._lock_file.parent.mkdir(mode=0o700, exist_ok=True)
            with FileLock(self._lock_file).acquire(limits.STORE_LOCK_SECONDS, poll_interval=0.004):
                self._settle()
                yield
        except Timeout:
            raise ToolError("the knowledge base is held by another Lookout process") from None
        except OSError as error:
            raise ToolError(f"old versions cannot be kept or read ({error.strerror})") from None

    def keep(self, content: bytes) -> str:
        version = digest(content)
        if not self.version_file(version).exists():
            write_atomically(self.version_file(version), content, 0o600)
        return version

    def version_file(self, version: str) -> Path:
        return self._versions / version

    def version(self, version: str) -> bytes:
        content = self.version_file(version).read_bytes()
        if digest(content) != version:
            raise StoreError(f"{self.version_file(version)} is damaged; restore it from a backup")
        return content

    @contextmanager
    def noting(self, change: Change) -> Generator[None]:
        self._write(self._changes / "begun", change)
        try:
            yield
        except Exception:
            self._settle()
            raise
        self._file_begun()

    def changes(self) -> dict[int, Change]:
        """By number, oldest first."""
        return {number: _load(self._file(number)) for number in sorted(self._numbers())}

    def change(self, number: int) -> Change | None:
        return _load(self._file(number)) if number in self._numbers() else None

    def newest_first(self) -> Iterator[tuple[int, Change]]:
        """Reads no more than is asked for. Call it without the lock: each file is written whole."""
        if (self._changes / "begun").exists():
            with self.locked():
                pass  # that settles it
        return ((n, _load(self._file(n))) for n in sorted(self._numbers(), reverse=True))

    def amend(self, number: int, change: Change) -> None:
        self._write(self._file(number), change)

    def take(self, step: Step) -> None:
        """Makes one step on disk, if the path is still as the step found it."""
        if step.after is None:
            self.folder.remove(step.path, step.before)
        elif step.after == FOLDER:
            self.folder.make_folder(step.path)
        else:
            self.folder.put(step.path, self.version(step.after), step.mode, step.before)

    def _settle(self) -> None:
        """A change that was cut short stays on record, unless none of it was made."""
        begun = self._changes / "begun"
        if not begun.exists():
            return
        with suppress(ToolError):
            if all(self.folder.state(step.path) == step.before for step in _load(begun).steps):
                begun.unlink()
                return
        self._file_begun()

    def _file_begun(self) -> None:
        (self._changes / "begun").replace(self._file(max(self._numbers(), default=0) + 1))

    def _numbers(self) -> list[int]:
        return [int(file.stem) for file in self._changes.glob("*.json") if file.stem.isdecimal()]

    def _file(self, number: int) -> Path:
        return self._changes / f"{number}.json"

    def _write(self, file: Path, change: Change) -> None:
        write_atomically(file, json.dumps(asdict(change)).encode(), 0o600)


def _load(file: Path) -> Change:
    try:
        fields = json.loads(file.read_bytes())
        steps = [Step(**step) for step in fields.pop("steps")]
        return Change(**fields, steps=steps)
    except (ValueError, TypeError, KeyError):
        raise StoreError(f"{file} is damaged; restore it from a backup, or delete it") from None
