"""Still copies of files that are in use, so that no lock is held while they are compressed."""

import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

from ....agents.workspace import DATA_FOLDER

# How many levels down a link is followed: to an agent's own files, a skill, the knowledge base.
_LINKS_FOLLOWED = {"agents": 3, "skills": 2, "knowledge": 1, DATA_FOLDER: 3}
SECRET = "secret"

Skip = Callable[[str], bool]


class Stage:
    """Paths are relative to the workspace, and are the same below `folder`."""

    def __init__(self, root: Path, folder: Path, *, secrets: bool) -> None:
        self.root, self.folder, self._secrets = root, folder, secrets
        self.left_out: dict[str, str] = {}
        self._taken: dict[str, tuple[int, int, int]] = {}

    def mirror(self, top: str, skip: Skip = lambda _: False) -> None:
        """Call it once freely and again under the lock, when it takes only what has changed."""
        present: set[str] = set()
        for path in self._walk(top, skip):
            with suppress(FileNotFoundError):  # deleted since it was listed
                self._take(path)
                present.add(path)
        for path in self._taken.keys() - present:
            if f"{path}/".startswith(f"{top}/") and not skip(path):
                del self._taken[path]
                (self.folder / path).unlink()

    def copy(self, path: str) -> None:
        """If it is there."""
        with suppress(FileNotFoundError):
            shutil.copy(self.root / path, self.place_for(path))

    def place_for(self, path: str) -> Path:
        (self.folder / path).parent.mkdir(parents=True, exist_ok=True)
        return self.folder / path

    def drain(self) -> Iterator[tuple[str, Path]]:
        """Each file and folder staged so far. Afterwards the stage is empty."""
        for place in sorted(self.folder.rglob("*")):
            yield place.relative_to(self.folder).as_posix(), place
        shutil.rmtree(self.folder, ignore_errors=True)
        self._taken.clear()

    def _take(self, path: str) -> None:
        is_snapshot = (
            path.startswith(DATA_FOLDER) and "/snapshots/" in path and path.endswith(".gz")
        )
        if is_snapshot and path in self._taken:  # named by its content
            return
        source = self.root / path
        status = source.stat()
        stamp = (status.st_ino, status.st_size, status.st_ctime_ns)
        if self._taken.get(path) == stamp:
            return
        place = self.place_for(path)
        place.unlink(missing_ok=True)
        if not (is_snapshot and _linked(source, place)):
            shutil.copy(source, place)
        self._taken[path] = stamp

    def _walk(self, path: str, skip: Skip, entry: os.DirEntry[str] | None = None) -> Iterator[str]:
        found = entry or self.root / path
        if skip(path) or not (entry or os.path.lexists(found)):
            return
        if reason := self._why_not(path, found):
            self.left_out[path.encode(errors="replace").decode()] = reason
        elif found.is_file():
            yield path
        else:
            (self.folder / path).mkdir(parents=True, exist_ok=True)
            with suppress(FileNotFoundError):
                for inner in list(os.scandir(found)):
                    yield from self._walk(f"{path}/{inner.name}", skip, inner)

    def _why_not(self, path: str, found: os.DirEntry[str] | Path) -> str | None:
        names = [found.name]
        if found.is_symlink():
            if path.count("/") >= _LINKS_FOLLOWED.get(path.partition("/")[0], 1):
                return "a link"
            names.append(Path(found).resolve().name)
        if not (found.is_file() or found.is_dir()):
            return "not a file or a folder"
        if path.encode(errors="replace").decode() != path:
            return "its name is not UTF-8"
        if found.name == ".git":
            return "a git repository"
        is_secret = any(name == ".env" or name.startswith(".env.") for name in names)
        return SECRET if is_secret and not self._secrets else None


def _linked(source: Path, place: Path) -> bool:
    try:
        os.link(source, place)
    except OSError:  # another disk, or one with no hard links
        return False
    return True
