"""`export`: an agent's history as a folder of ordinary files."""

import os
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal, get_args

from ...agents.definition import Agent
from ...agents.workspace import Workspace
from ...core.errors import LookoutError, UsageError
from ...memory import horizons
from ...memory.recorded import BEGINNING
from .export_formats import WRITERS, Format, Row
from .export_rows import CHANGES, MANIFEST, REPORTS, SIGNALS, Rows
from .records import known_store, pruning_note

Part = Literal["reports", "changes", "signals", "snapshots"]
_PRUNED_AS: dict[Part, horizons.Part] = {
    "reports": "reports",
    "changes": "reports",
    "snapshots": "snapshots",
}


@dataclass
class Written:
    part: Part
    file: str  # within the folder
    rows: int = 0
    withheld: int = 0  # rows that lack Slack text, or were left out, as today's list demands

    def counting(self, rows: Iterable[Row]) -> Iterator[Row]:
        for row in rows:
            self.rows += 1
            yield row


@dataclass(frozen=True)
class Export:
    folder: Path
    files: list[Written]
    damaged: list[str]  # why each snapshot that has no file could not be read
    pruned: str  # what retention took from this stretch of time


def export(
    workspace: Workspace,
    name: str,
    folder: Path,
    *,
    format: Format = "markdown",
    parts: Collection[Part] = get_args(Part),
    since: datetime | None = None,
    until: datetime | None = None,
) -> Export:
    """The folder appears whole or not at all, and nothing that exists is replaced."""
    store, folder = known_store(workspace, name), folder.expanduser().absolute()
    if since and until and since > until:
        raise UsageError("--since is later than --until, which leaves nothing to export")
    _check_free(folder)
    end = until or datetime.max.replace(tzinfo=UTC, day=1)
    rows = Rows(store, _definition(workspace, name), since or BEGINNING, end)
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        inside = folder if folder.is_dir() else folder.parent
        with TemporaryDirectory(prefix=".export-", dir=inside) as scratch:
            (draft := Path(scratch) / "draft").mkdir(mode=0o700)
            wanted: list[Part] = [part for part in get_args(Part) if part in parts]
            files = [_write(part, rows, draft, format) for part in wanted]
            _move(draft, folder)
    except OSError as error:
        raise LookoutError(
            f"{folder} cannot be written ({error.strerror}); name another folder with --to"
        ) from error
    asked: list[horizons.Part] = [_PRUNED_AS[part] for part in wanted if part in _PRUNED_AS]
    return Export(folder, files, rows.damaged, pruning_note(workspace, name, *asked, since=since))


def _check_free(folder: Path) -> None:
    if os.path.lexists(folder) and not (folder.is_dir() and not any(folder.iterdir())):
        raise UsageError(f"{folder} exists already; name a new or empty folder with --to")


def _move(draft: Path, folder: Path) -> None:
    if not folder.is_dir():
        draft.rename(folder)
        return
    # An empty folder stays the same folder: it may be a mount, or the shell's own.
    for path in draft.iterdir():
        if os.path.lexists(folder / path.name):
            raise UsageError(f"{folder / path.name} appeared meanwhile; name another folder")
    for path in list(draft.iterdir()):
        path.rename(folder / path.name)


def _definition(workspace: Workspace, name: str) -> Agent | None:
    try:
        return workspace.agent(name)
    except UsageError:
        return None


def _write(part: Part, rows: Rows, folder: Path, format: Format) -> Written:
    stem, columns, read = {
        "reports": ("reports", REPORTS, rows.reports),
        "changes": ("changes", CHANGES, rows.changes),
        "signals": ("signals", SIGNALS, rows.signals),
        "snapshots": ("manifest", MANIFEST, partial(rows.snapshots, folder)),
    }[part]
    suffix, write = WRITERS[format]
    written = Written(part, stem + suffix)
    write(folder / written.file, columns, written.counting(read()))
    written.withheld = rows.withheld[part]
    return written
