"""What a folder knows of the histories that it holds. flows/holders.py has the shared record."""

import json
import uuid
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Literal

from ..core.errors import UsageError
from ..core.files import write_atomically
from ..memory.store import AgentStore
from .names import as_folder
from .outboxes import outbox_of
from .routing import Owner
from .workspace import DATA_FOLDER, Workspace

MARK = "holder.json"
_FOLDER_IDS = "folder-*.id"


class NotHeldError(UsageError):
    """An agent or a group runs on another queue, or its data is in another folder."""


@dataclass(frozen=True)
class Mark:
    """Lies among an owner's data, and so is copied and wiped with it."""

    history: str
    folder: str  # that last held it
    # `restored` and `chosen` ask to become the holder; `left` is the old copy after a move.
    standing: Literal["held", "restored", "chosen", "left"] = "held"

    def write(self, data: Path) -> None:
        data.mkdir(mode=0o700, parents=True, exist_ok=True)
        write_atomically(data / MARK, json.dumps(asdict(self)).encode(), 0o600)


def read_mark(data: Path) -> Mark | None:
    """None also if the store that it stood for is gone."""
    try:
        mark = Mark(**json.loads((data / MARK).read_bytes()))
    except (FileNotFoundError, ValueError, TypeError):
        return None
    return mark if mark.standing == "chosen" or has_store(data) else None


def has_store(data: Path) -> bool:
    return AgentStore(data).path.exists()


def ensure_store(data: Path) -> None:
    if not has_store(data):
        with AgentStore(data).writing():
            pass


def mark_restored(root: Path) -> None:
    for file in (root / DATA_FOLDER).glob(f"*/*/{MARK}"):
        if (mark := read_mark(file.parent)) and mark.standing != "left":
            replace(mark, standing="restored").write(file.parent)


def data_of(workspace: Workspace, owner: Owner) -> Path:
    return outbox_of(workspace, owner).path.parent


def folder_id(workspace: Workspace) -> str:
    """It outlasts a rename. A copy of the folder has another, since its file is another."""
    # The name is the content, so that it is made in one step, even on a full disk.
    if not (files := sorted(workspace.data_dir.glob(_FOLDER_IDS))):
        (workspace.data_dir / f"folder-{uuid.uuid4().hex}.id").touch()
        return folder_id(workspace)
    return f"{files[0].stem}-{files[0].stat().st_ino}"


def queue_of(workspace: Workspace, owner: Owner) -> str | None:
    """None for a group that is no longer defined, whose outbox stays where it is."""
    if owner.kind == "agent":
        return workspace.agent(owner.name).queue
    group = workspace.settings().groups.get(owner.name)
    return group.queue if group else None


def refuse_other_queue(workspace: Workspace, owner: Owner, served: str) -> None:
    if (queue := queue_of(workspace, owner)) not in (served, None):
        raise NotHeldError(
            f"`{owner}` is on the queue `{queue}`, and this folder serves `{served}`. "
            f"Run it where `lookout worker --queue {queue}` is up, or change its `queue`"
        )


def free_name(workspace: Workspace, name: str) -> None:
    """An agent of this name may start a new history, if the last one was this folder's."""
    owner = Owner("agent", name)
    if any((workspace.root / DATA_FOLDER).glob(_FOLDER_IDS)):  # otherwise it never held any
        Notes(workspace, "released").write(owner)
    Notes(workspace, "refused").drop(owner)


def refusals(workspace: Workspace) -> dict[Owner, str]:
    """Why this folder last refused to work for each."""
    notes = Notes(workspace, "refused")
    return {owner: why for owner in notes if (why := notes.read(owner))}


class Notes:
    """One small file for each owner, outside its data."""

    def __init__(self, workspace: Workspace, topic: Literal["released", "refused"]) -> None:
        self._folder = workspace.root / DATA_FOLDER / topic

    def write(self, owner: Owner, text: str = "") -> None:
        write_atomically(self._file(owner), text.encode())

    def read(self, owner: Owner) -> str | None:
        with suppress(FileNotFoundError):
            return self._file(owner).read_text("utf-8")

    def drop(self, owner: Owner) -> None:
        self._file(owner).unlink(missing_ok=True)

    def __iter__(self) -> Iterator[Owner]:
        for kind in ("agent", "group"):
            yield from (Owner(kind, file.name) for file in self._folder.glob(f"{kind}/[!.]*"))

    def _file(self, owner: Owner) -> Path:
        return self._folder / owner.kind / as_folder(owner.name)
