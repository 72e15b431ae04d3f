"""Opens a backup, and believes nothing in it that it has not checked."""

import hashlib
import os
import zlib
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

from pydantic import ValidationError

from ....core import limits
from ....core.errors import LookoutError, UsageError
from ....flows.server.revision import is_known
from ....memory.ledger import KNOWN_MIGRATIONS
from .manifest import FORMAT, NAME, SECRETS, Edition, Manifest, part_of

_BROKEN = (BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError, OSError)


class Backup:
    def __init__(self, file: Path, archive: ZipFile) -> None:
        self.file, self._archive = file, archive
        self.manifest = self._read_manifest()
        self._check_listing()
        self._check_release()

    def verify(self) -> None:
        for path in self.manifest.files:
            for _ in self._checked_chunks(path):
                pass

    def extract(self, path: str, place: Path) -> None:
        place.parent.mkdir(parents=True, exist_ok=True)
        mode = 0o600 if path in SECRETS else self.manifest.files[path].mode & 0o755 | 0o600
        with os.fdopen(os.open(place, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode), "wb") as file:
            file.writelines(self._checked_chunks(path))

    def _refusal(self, cause: str) -> LookoutError:
        return LookoutError(f"{self.file} {cause}. Nothing was restored")

    def _chunks(self, path: str) -> Iterator[bytes]:
        """Never more than the size that the archive declares."""
        member = self._archive.getinfo(path)
        if member.compress_type not in (ZIP_STORED, ZIP_DEFLATED) or member.flag_bits & 1:
            raise self._refusal(f"holds `{path}` encrypted, or packed as Lookout never does")
        try:
            with self._archive.open(member) as source:
                while chunk := source.read(limits.MEGABYTE):
                    yield chunk
        except _BROKEN as error:
            raise self._refusal(f"is damaged at `{path}` ({error})") from None

    def _checked_chunks(self, path: str) -> Iterator[bytes]:
        digest = hashlib.sha256()
        for chunk in self._chunks(path):
            digest.update(chunk)
            yield chunk
        if digest.hexdigest() != self.manifest.files[path].sha256:
            raise self._refusal(f"was altered: `{path}` does not match its SHA-256")

    def _read_manifest(self) -> Manifest:
        if NAME not in self._archive.namelist():
            raise self._refusal(f"is not a Lookout backup: it has no {NAME}")
        if self._archive.getinfo(NAME).file_size > limits.BACKUP_MANIFEST_BYTES:
            raise self._refusal(f"has a manifest of over {limits.BACKUP_MANIFEST_BYTES:,} bytes")
        written = b"".join(self._chunks(NAME))
        try:
            if (edition := Edition.model_validate_json(written)).format > FORMAT:
                raise self._newer(edition)
            return Manifest.model_validate_json(written)
        except ValidationError as error:
            first = error.errors()[0]
            where = ".".join(map(str, first["loc"])) or NAME
            raise self._refusal(f"has a damaged manifest ({where}: {first['msg']})") from None

    def _check_listing(self) -> None:
        files, members = self.manifest.files, self._archive.infolist()
        if len(files) > limits.BACKUP_FILES:
            raise self._refusal(f"holds more than {limits.BACKUP_FILES:,} files")
        if sum(member.file_size for member in members) > limits.BACKUP_BYTES:
            raise self._refusal(f"inflates to more than {limits.BACKUP_BYTES:,} bytes")
        agents = [f"agents/{name.replace('/', '//')}" for name in self.manifest.agents]
        for path in (*files, *self.manifest.folders, *agents):
            if not part_of(path):
                raise self._refusal(f"names `{path}`, which is outside what a workspace holds")
        sizes = {member.filename: member.file_size for member in members if member.filename != NAME}
        listed = {path: entry.size for path, entry in files.items()}
        if odd := sizes.items() ^ listed.items():
            raise self._refusal(f"was altered: `{min(odd)[0]}` is not as its manifest says")

    def _check_release(self) -> None:
        for path, applied in self.manifest.migrations.items():
            if set(applied) - KNOWN_MIGRATIONS.get(PurePosixPath(path).name, set()):
                raise self._newer(self.manifest)
        if not is_known(self.manifest.prefect_revision):
            raise self._refusal("holds the database of a newer Prefect; upgrade to restore it")

    def _newer(self, edition: Edition) -> LookoutError:
        return self._refusal(
            f"was made by a newer Lookout ({edition.release}); upgrade to restore it"
        )


@contextmanager
def opened(file: Path) -> Generator[Backup]:
    if not file.is_file():
        raise UsageError(f"there is no file {file}")
    with file.open("rb") as source:
        is_zip = source.read(2) == b"PK"
        try:
            archive = ZipFile(source)
        except _BROKEN:
            cause = "is cut short or damaged" if is_zip else "is not a Lookout backup"
            raise LookoutError(f"{file} {cause}. Nothing was restored") from None
        yield Backup(file, archive)
