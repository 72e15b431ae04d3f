"""Where Prefect's files and the service's logs are kept."""

import logging
import os
import secrets
import shutil
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from ...core import limits

if TYPE_CHECKING:
    from filelock import BaseFileLock


@dataclass(frozen=True)
class Home:
    folder: Path

    @classmethod
    def inside(cls, data_dir: Path) -> "Home":
        folder = data_dir.resolve() / "prefect"
        folder.mkdir(mode=0o700, exist_ok=True)
        return cls(folder)

    @property
    def database(self) -> Path:
        return self.folder / "prefect.db"

    @property
    def password_file(self) -> Path:
        return self.folder / "password"

    @property
    def server_log(self) -> Path:
        return self.folder / "server.log"

    @property
    def worker_log(self) -> Path:
        return self.folder / "worker.log"

    @property
    def worker_lock_file(self) -> Path:
        return self.folder / "worker.lock"

    @property
    def database_lock_file(self) -> Path:
        return self.folder / "database.lock"

    def database_lock(self) -> "BaseFileLock":
        """Held by the server process itself, which may outlive a killed parent by a moment."""
        from filelock import FileLock

        return FileLock(self.database_lock_file)

    def password(self) -> str:
        """Made once and then kept, so that a browser stays signed in across restarts."""
        self.password_file.touch(mode=0o600)
        if password := self.password_file.read_text(encoding="utf-8-sig").strip():
            return password
        password = secrets.token_hex(16)
        self.password_file.write_text(password + "\n")
        return password


def log_to(file: Path) -> None:
    """Send this process's logs and warnings to a file, and none to the terminal."""
    trim_log(file)
    handler = logging.FileHandler(file, encoding="utf-8")
    logging.basicConfig(
        handlers=[handler], format="%(asctime)s %(levelname)s %(name)s: %(message)s", force=True
    )
    logging.captureWarnings(True)


def trim_log(file: Path) -> None:
    """Move a full log's end to NAME.1. It is emptied in place, since processes write to it."""
    with suppress(OSError):
        if file.stat().st_size > limits.LOG_FILE_BYTES:
            try:
                with file.open("rb") as full, Path(f"{file}.1").open("wb") as previous:
                    full.seek(-limits.LOG_FILE_BYTES, os.SEEK_END)
                    shutil.copyfileobj(full, previous)
            finally:
                os.truncate(file, 0)
