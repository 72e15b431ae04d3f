"""What a backup says of itself, and which paths it may hold."""

from datetime import datetime
from pathlib import PurePosixPath

from pydantic import BaseModel

from ....agents.workspace import DATA_FOLDER

NAME = "lookout-backup.json"
FORMAT = 1
PREFECT_DATABASE = f"{DATA_FOLDER}/prefect/prefect.db"
HASH_KEY = f"{DATA_FOLDER}/hash.key"
SECRETS = (".env", f"{DATA_FOLDER}/prefect/password")
# Each is a pattern for one file or folder, which a restore puts in place whole.
WRITTEN = ("[lL]ookout.[yY]*", "[gG]oals.[yY]*", "trust.json", ".gitignore")
FOLDERS = ("agents", "skills", "knowledge")
GATHERED = (
    *(f"{DATA_FOLDER}/{name}" for name in ("agents", "groups", "*.duckdb", "*.duckdb.wal")),
    *(HASH_KEY, f"{PREFECT_DATABASE}*"),
)


class Entry(BaseModel):
    size: int
    sha256: str
    mode: int


class Edition(BaseModel):
    """The part of a manifest that every release can read."""

    format: int
    release: str


class Manifest(Edition):
    created: datetime
    agents: list[str]
    only: str | None  # the agent, in a backup of one
    secrets: bool
    left_out: dict[str, str] = {}  # with the reason
    damaged: dict[str, str] = {}  # stores that could not be read, and were copied as they are
    migrations: dict[str, list[str]] = {}  # by store
    prefect_revision: str | None = None
    folders: list[str] = []
    files: dict[str, Entry] = {}


def part_of(path: str) -> str | None:
    """The file or folder of a workspace that `path` belongs to, if a backup may hold it."""
    names = path.split("/")
    if "\0" in path or {"", ".", ".."} & set(names):
        return None
    for pattern in (*GATHERED, *FOLDERS, *WRITTEN, *SECRETS):
        depth = pattern.count("/") + 1
        if PurePosixPath(part := "/".join(names[:depth])).match(pattern):
            return part
    return None


def is_within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(f"{folder}/")
