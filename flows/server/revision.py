"""Tells whether a newer Prefect has migrated a database. Imports no Prefect, and writes nothing."""

import re
import sqlite3
from contextlib import closing
from importlib.metadata import distribution
from pathlib import Path

from ...core.errors import StoreError

_SCRIPTS = "prefect/server/database/_migrations/versions/sqlite"


def revision_of(database: Path) -> str | None:
    with closing(sqlite3.connect(f"{database.resolve().as_uri()}?mode=ro", uri=True)) as connection:
        if not connection.execute("PRAGMA table_info(alembic_version)").fetchall():
            return None
        return connection.execute("SELECT max(version_num) FROM alembic_version").fetchone()[0]


def is_known(revision: str | None) -> bool:
    if revision is None:
        return True
    declared = re.compile(rf"^revision\b.*['\"]{re.escape(revision)}['\"]", re.MULTILINE)
    scripts = Path(str(distribution("prefect").locate_file(_SCRIPTS))).glob("*.py")
    return any(declared.search(one.read_text("utf-8")) for one in sorted(scripts, reverse=True))


def refuse_newer(database: Path) -> None:
    if database.exists() and not is_known(revision_of(database)):
        raise StoreError(f"{database} was written by a newer Prefect; upgrade to open it")
