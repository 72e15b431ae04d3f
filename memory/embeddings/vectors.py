"""The vectors of one corpus: for each model, a file that only grows.

They are not in DuckDB, where each batch would take longer and hold the lock that saving needs. A
file is a line of JSON that names its model, then records of one size: a unit vector and the hash of
its text. A record that a crash cut short is ignored, and then written over. Readers take no lock.
"""

import json
import os
import uuid
from collections.abc import Collection, Generator, Iterable, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from hashlib import blake2b
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, NamedTuple, TypeAlias

from filelock import FileLock

from ...core.files import write_atomically
from ..search.corpus import Corpus, Passage

# Here and in those who embed, numpy loads on first use: a service with no text to index needs none.
if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

Matrix: TypeAlias = "NDArray[np.float32]"

_HASH_BYTES = 16
_HEADER_BYTES = 2048


def content_hash(passage: Passage) -> bytes:
    content = f"{passage.title}\0{passage.text}".encode(errors="surrogatepass")
    return blake2b(content, digest_size=_HASH_BYTES).digest()


class Stamp(NamedTuple):
    """While `edition` stays the same, rows are only added."""

    edition: str = ""
    rows: int = 0
    dimensions: int = 0


@dataclass(frozen=True)
class Stored:
    hashes: list[bytes]  # the `content_hash` of each row; some may be of passages that are gone
    matrix: Matrix
    stamp: Stamp


class OvertakenError(Exception):
    """The corpus was purged or moved since its passages were read."""


class Vectors:
    """Every method blocks on disk."""

    def __init__(self, corpus: Corpus) -> None:
        # Not by its name, which changes when its agent is renamed.
        kind = type(corpus).__name__.lower().removesuffix("corpus")
        self.folder = corpus.folder / "vectors" / kind
        self._epoch_file = self.folder / "epoch"

    def stamp(self, model: str) -> Stamp:
        """Very cheap, and different once more vectors have come."""
        with _opened(self._path(model)) as (_, stamp):
            return stamp

    def load(self, model: str, start: int = 0) -> Stored:
        """The rows from `start` on."""
        import numpy as np

        records, stamp = _mapped(self._path(model), start)
        return Stored(records["hash"].tolist(), np.array(records["vector"], order="C"), stamp)

    def hashes(self, model: str) -> set[bytes]:
        return set(_mapped(self._path(model))[0]["hash"].tolist())

    def failed(self, model: str) -> set[bytes]:
        """The hashes of the texts that this model refused."""
        return set(_mapped(self._path(model, ".failed"))[0]["hash"].tolist())

    def epoch(self) -> str:
        """Take it before reading the passages to embed. No write succeeds after a `forget`."""
        with self._lock():
            if not self._epoch_file.exists():
                self._begin_epoch()
            return self._epoch_file.read_text()

    @contextmanager
    def writing(self, epoch: str) -> Generator[None]:
        if not self._epoch_file.exists():  # the lock would make a removed agent's folder again
            raise OvertakenError
        with self._lock():
            if self._epoch_file.read_text() != epoch:
                raise OvertakenError
            yield

    def add(self, epoch: str, model: str, hashes: Sequence[bytes], matrix: Matrix) -> None:
        with self.writing(epoch):
            _append(self._path(model), model, hashes, matrix)

    def add_failed(self, epoch: str, model: str, hashes: Sequence[bytes]) -> None:
        import numpy as np

        nothing = np.empty((len(hashes), 0), np.float32)
        with self.writing(epoch):
            _append(self._path(model, ".failed"), model, hashes, nothing)

    def clear(self, model: str, *, everything: bool) -> None:
        """Makes what this model refused pending again; with `everything`, the rest too."""
        if self.folder.exists():
            with self._lock():
                self._path(model, ".failed").unlink(missing_ok=True)
                if everything:
                    self._path(model).unlink(missing_ok=True)

    def keep_only(self, epoch: str, model: str, hashes: Collection[bytes]) -> None:
        """Drops other models' vectors, and this one's stale rows once they are the most."""
        with self.writing(epoch):
            for path in self._files():
                if path.stem != self._path(model).stem:
                    path.unlink()
            if self.stamp(model).rows > 2 * len(hashes):
                _rewrite(self._path(model), hashes)

    def forget(self, keep: Iterable[Passage]) -> None:
        """Removes, for good and for every model, all but the vectors of these passages."""
        if not self.folder.exists():
            return
        hashes = set(map(content_hash, keep))
        with self._lock():
            self._begin_epoch()
            for draft in self.folder.glob(".*.part"):  # of a rewrite that was killed
                draft.unlink()
            for path in self._files():
                _rewrite(path, hashes)

    def _files(self) -> list[Path]:
        return [*self.folder.glob("*.vectors"), *self.folder.glob("*.failed")]

    def _path(self, model: str, suffix: str = ".vectors") -> Path:
        return self.folder / (blake2b(model.encode(), digest_size=8).hexdigest() + suffix)

    def _begin_epoch(self) -> None:
        write_atomically(self._epoch_file, uuid.uuid4().hex.encode())

    def _lock(self) -> FileLock:
        return FileLock(self.folder / "lock")


def _record(dimensions: int) -> "np.dtype[np.void]":
    import numpy as np

    return np.dtype([("vector", "<f4", (dimensions,)), ("hash", f"V{_HASH_BYTES}")])


def _header(model: str, dimensions: int) -> bytes:
    fields = {"model": model, "dimensions": dimensions, "edition": uuid.uuid4().hex}
    return json.dumps(fields, ensure_ascii=False).encode().ljust(_HEADER_BYTES - 1) + b"\n"


@contextmanager
def _opened(path: Path) -> Generator[tuple[BinaryIO | None, Stamp]]:
    """A damaged file counts as empty, since its vectors can be made again."""
    try:
        file = path.open("rb")
    except FileNotFoundError:
        yield None, Stamp()
        return
    with file:
        try:
            header = json.loads(file.read(_HEADER_BYTES))
            size = os.fstat(file.fileno()).st_size - _HEADER_BYTES
            rows = size // _record(header["dimensions"]).itemsize
            stamp = Stamp(header["edition"], rows, header["dimensions"]) if size >= 0 else Stamp()
        except (ValueError, KeyError, TypeError):
            stamp = Stamp()
        yield file, stamp


def _mapped(path: Path, start: int = 0) -> tuple["NDArray[np.void]", Stamp]:
    import numpy as np

    with _opened(path) as (file, stamp):
        record = _record(stamp.dimensions)
        if file is None or stamp.rows <= start:
            return np.empty(0, record), stamp
        return np.memmap(file, record, "r", _HEADER_BYTES, (stamp.rows,))[start:], stamp


def _append(path: Path, model: str, hashes: Sequence[bytes], matrix: Matrix) -> None:
    import numpy as np

    dimensions = matrix.shape[1]
    records = np.empty(len(hashes), _record(dimensions))
    records["vector"], records["hash"] = matrix, hashes
    with _opened(path) as (_, stamp):
        if not stamp.edition or stamp.dimensions != dimensions:  # or another model took the name
            write_atomically(path, _header(model, dimensions) + records.tobytes())
            return
    with path.open("r+b") as file:
        file.seek(_HEADER_BYTES + stamp.rows * records.itemsize)
        file.write(records.tobytes())
        file.flush()
        os.fsync(file.fileno())


def _rewrite(path: Path, keep: Collection[bytes]) -> None:
    records, stamp = _mapped(path)
    rows = [row for row, found in enumerate(records["hash"].tolist()) if found in keep]
    if not rows:
        path.unlink(missing_ok=True)
        return
    with path.open("rb") as file:
        model = json.loads(file.read(_HEADER_BYTES))["model"]
    write_atomically(path, _header(model, stamp.dimensions) + records[rows].tobytes())
