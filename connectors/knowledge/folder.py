"""The only code that touches knowledge/.

Each name is opened from the open folder above it, and no symbolic link is followed. So there is no
moment between a check and its use in which a new link could lead elsewhere.
"""

import errno
import hashlib
import os
import stat
import uuid
from collections.abc import Generator, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from ...core import limits
from ...core.errors import ToolError
from ..documents.kinds import kind_by_name
from .paths import in_reach, names_in

NAME = "knowledge"

# What is at a path: nothing, a folder, or a file with this SHA-256.
State = str | None
FOLDER = "folder"
Version = tuple[int, int, int]  # a file's ctime, mtime and size
_TOO_MANY = f"there are over {limits.KNOWLEDGE_ENTRIES:,} files; name a smaller folder"


class File(NamedTuple):
    content: bytes
    mode: int


class Entry(NamedTuple):
    path: str
    is_folder: bool


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


class Folder:
    """The folder itself may be a link, to a vault or a repository; nothing in it may."""

    def __init__(self, workspace: Path) -> None:
        workspace = workspace.resolve()
        self._top = Path(os.path.realpath(workspace / NAME))
        self.location = os.path.relpath(self._top, workspace)
        its_own = self.location.partition("/")[0] in ("agents", "skills", ".lookout")
        if its_own or workspace.is_relative_to(self._top):
            raise ToolError(
                "knowledge/ is a link to a folder with the workspace's own files; "
                "a person must point it at one that holds only documents"
            )

    def path(self, written: str) -> str:
        """The one spelling of a path, with or without `knowledge/` before it."""
        names = names_in(written)
        if names[:1] == [NAME] and not os.path.lexists(self._top / NAME):
            del names[0]
        return "/".join(names)

    def is_folder(self, path: str) -> bool:
        with _explained(path), suppress(FileNotFoundError), self._beside(path) as (folder, name):
            return stat.S_ISDIR(_status(folder, name).st_mode)
        return not path

    def is_empty(self, path: str) -> bool:
        with _explained(path), self._inside(names_in(path)) as folder, os.scandir(folder) as found:
            return next(found, None) is None

    def read(self, path: str) -> File | None:
        with _explained(path), suppress(FileNotFoundError), self._beside(path) as (folder, name):
            return _read(folder, name)
        return None

    def state(self, path: str) -> State:
        if self.is_folder(path):
            return FOLDER
        return digest(file.content) if (file := self.read(path)) else None

    def entries(self, path: str) -> list[Entry]:
        """The files and folders directly in a folder."""
        with (
            _explained(path),
            suppress(FileNotFoundError),
            self._inside(names_in(path)) as folder,
            os.scandir(folder) as found,
        ):
            return sorted(
                Entry(f"{path}/{one.name}" if path else one.name, is_folder)
                for one in found
                if in_reach(one.name)
                and (
                    (is_folder := one.is_dir(follow_symlinks=False))
                    or one.is_file(follow_symlinks=False)
                )
            )
        return []

    def versions(self, path: str) -> dict[str, Version]:
        """Of each file below a folder, without opening any."""
        versions: dict[str, Version] = {}
        ahead, count = [path], 0
        while ahead:
            above = ahead.pop()
            with suppress(OSError, ToolError), self._inside(names_in(above)) as folder:
                for name in filter(in_reach, os.listdir(folder)):  # noqa: PTH208  (a descriptor)
                    below, count = f"{above}/{name}" if above else name, count + 1
                    try:
                        found = os.stat(name, dir_fd=folder, follow_symlinks=False)
                    except FileNotFoundError:
                        continue
                    if stat.S_ISDIR(found.st_mode):
                        ahead.append(below)
                    elif stat.S_ISREG(found.st_mode):
                        versions[below] = (found.st_ctime_ns, found.st_mtime_ns, found.st_size)
            if count > limits.KNOWLEDGE_ENTRIES:
                raise ToolError(_TOO_MANY)
        return versions

    def walk(self, path: str) -> Iterator[Entry]:
        ahead, count = self.entries(path)[::-1], 0
        while ahead:
            if (count := count + 1) > limits.KNOWLEDGE_ENTRIES:
                raise ToolError(_TOO_MANY)
            yield (entry := ahead.pop())
            if entry.is_folder:
                with suppress(ToolError):  # one closed folder does not hide the others
                    ahead += self.entries(entry.path)[::-1]

    def put(self, path: str, content: bytes, mode: int | None, expected: State) -> None:
        """Leaves the old bytes or the new, whenever it is stopped."""
        draft = f".{uuid.uuid4().hex}.part"
        with _explained(path), self._beside(path, create=True) as (folder, name):
            flags = os.O_WRONLY | os.O_CREAT | os.O_EXCL
            opened = os.open(draft, flags, 0o666 if mode is None else 0o600, dir_fd=folder)
            try:
                with os.fdopen(opened, "wb") as file:
                    file.write(content)
                    file.flush()
                    if mode is not None:
                        os.fchmod(opened, mode)
                    os.fsync(opened)
                self.expect(path, expected)  # last of all, since an editor takes no lock
                os.replace(draft, name, src_dir_fd=folder, dst_dir_fd=folder)
                os.fsync(folder)
            finally:
                with suppress(FileNotFoundError):
                    os.unlink(draft, dir_fd=folder)

    def make_folder(self, path: str) -> None:
        with _explained(path), self._inside(names_in(path), create=True):
            pass

    def remove(self, path: str, expected: State) -> None:
        """A file, or a folder that is empty."""
        with _explained(path), self._beside(path) as (folder, name):
            self.expect(path, expected)
            (os.rmdir if expected == FOLDER else os.unlink)(name, dir_fd=folder)

    def expect(self, path: str, expected: State) -> None:
        if self.state(path) != expected:
            raise ToolError(
                f"{path} has changed since this change was worked out, so it was left as it is"
            )

    @contextmanager
    def _beside(self, path: str, *, create: bool = False) -> Generator[tuple[int, str]]:
        *above, name = names_in(path) or ["."]
        with self._inside(above, create=create) as folder:
            yield folder, name

    @contextmanager
    def _inside(self, names: list[str], *, create: bool = False) -> Generator[int]:
        if create:
            self._top.mkdir(exist_ok=True)
        flags = os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW
        folder = os.open(self._top, flags)
        try:
            for name in names:
                if create:
                    with suppress(FileExistsError):
                        os.mkdir(name, dir_fd=folder)
                _status(folder, name)
                outer, folder = folder, os.open(name, flags, dir_fd=folder)
                os.close(outer)
            yield folder
        finally:
            os.close(folder)


def _status(folder: int, name: str) -> os.stat_result:
    status = os.stat(name, dir_fd=folder, follow_symlinks=False)
    if stat.S_ISLNK(status.st_mode):
        raise OSError(errno.ELOOP, "")
    return status


def _read(folder: int, name: str) -> File:
    # Without O_NONBLOCK, opening a named pipe would wait for ever.
    opened = os.open(name, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK, dir_fd=folder)
    try:
        status = os.fstat(opened)
        if not stat.S_ISREG(status.st_mode):
            raise OSError(errno.EISDIR if stat.S_ISDIR(status.st_mode) else errno.ENXIO, "")
        if status.st_size > _most_bytes(name):
            raise OSError(errno.EFBIG, "")
        with os.fdopen(opened, "rb", buffering=0, closefd=False) as file:
            return File(file.readall(), stat.S_IMODE(status.st_mode))
    finally:
        os.close(opened)


def _most_bytes(path: str) -> int:
    return limits.DOCUMENT_BYTES if kind_by_name(path) else limits.KNOWLEDGE_DOCUMENT_BYTES


def too_large(path: str) -> str:
    megabytes = _most_bytes(path) // limits.MEGABYTE
    return f"is over {megabytes} MB, the limit for a document; it must be split"


TOO_LARGE = too_large("")
_CAUSES: dict[int | None, str] = {
    errno.ELOOP: "is or passes through a symbolic link, and links are never followed",
    errno.EISDIR: "is a folder; knowledge_list shows what it holds",
    errno.ENOTDIR: "treats a file as a folder",
    errno.ENXIO: "is not an ordinary file",
    errno.ENOTEMPTY: "is not empty",
}


@contextmanager
def _explained(path: str) -> Generator[None]:
    try:
        yield
    except OSError as error:
        causes = _CAUSES | {errno.EFBIG: too_large(path)}
        cause = causes.get(error.errno, f"cannot be used ({error.strerror})")
        raise ToolError(f"{path or 'knowledge/'} {cause}") from None
