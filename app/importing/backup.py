"""The settings in a zip. Nothing is unpacked to disk, and snapshots are never inflated."""

import json
import zlib
from pathlib import Path, PurePosixPath
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from ...core import limits
from ...core.errors import UsageError
from .watch import as_table, check_count

_WANTED = {"changedetection.json", "url-watches.json", "watch.json", "tag.json", "headers.txt"}
_AGAIN = "make a new backup in changedetection.io, and import that"


def read_backup(path: Path) -> dict[PurePosixPath, dict[str, object]]:
    """A file that is not a JSON object comes back empty."""
    if path.stat().st_size > limits.IMPORT_ARCHIVE_BYTES:
        size = limits.IMPORT_ARCHIVE_BYTES // limits.MEGABYTE
        raise UsageError(f"{path} is larger than {size:,} MB; zip its .json files alone")
    try:
        with ZipFile(path) as archive:
            members = [m for m in archive.infolist() if m.filename.rpartition("/")[2] in _WANTED]
            _check(members, path)
            return {PurePosixPath(m.filename): _parsed(archive, m) for m in members}
    except (BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError):
        raise UsageError(f"{path} is not a zip, or is cut short or damaged; {_AGAIN}") from None


def _check(members: list[ZipInfo], path: Path) -> None:
    check_count(len(members))
    if any(member.flag_bits & 1 for member in members):
        raise UsageError(f"{path} is encrypted; zip its files again without a password")
    # The other methods cannot be told to stop inflating.
    if any(member.compress_type not in (ZIP_STORED, ZIP_DEFLATED) for member in members):
        raise UsageError(f"{path} is not compressed with Deflate; {_AGAIN}")
    if sum(member.file_size for member in members) > limits.IMPORT_INFLATED_BYTES:
        size = limits.IMPORT_INFLATED_BYTES // limits.MEGABYTE
        raise UsageError(f"the settings in {path} inflate to over {size} MB; {_AGAIN}")


def _parsed(archive: ZipFile, member: ZipInfo) -> dict[str, object]:
    with archive.open(member) as file:
        raw = file.read(member.file_size + 1)  # a member that understates its size fails its CRC
    if member.filename.endswith("headers.txt"):
        lines = (line.strip().partition(":") for line in raw.decode(errors="replace").splitlines())
        return {
            name.strip(): value.strip() for name, _, value in lines if value and name[:1] != "#"
        }
    try:
        return as_table(json.loads(raw))
    except (ValueError, RecursionError):
        return {}
