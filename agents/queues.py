"""A queue is the place where an agent runs and its data lives. Light to import."""

import re
from pathlib import Path

from ..core import limits
from ..core.errors import UsageError
from ..core.files import write_atomically
from .workspace import DATA_FOLDER, Workspace

DEFAULT_QUEUE = "default"


def checked_queue(name: str) -> str:
    if len(name) > limits.QUEUE_NAME_CHARACTERS or not re.fullmatch(r"[a-z0-9][a-z0-9_-]*", name):
        raise ValueError(
            f"this cannot name a queue; use up to {limits.QUEUE_NAME_CHARACTERS} lower-case "
            "letters, digits, `-` and `_`, starting with a letter or digit"
        )
    return name


def joined_note(workspace: Workspace) -> Path:
    """Names the queue, once this folder has served one on a server that others share."""
    return workspace.root / DATA_FOLDER / "joined"


def served_queue(workspace: Workspace) -> str:
    try:
        return joined_note(workspace).read_text().strip()
    except FileNotFoundError:
        return DEFAULT_QUEUE


def start_command(workspace: Workspace) -> str:
    is_worker = joined_note(workspace).exists()
    return f"lookout worker --queue {served_queue(workspace)}" if is_worker else "lookout up"


def note_joined(workspace: Workspace, queue: str) -> None:
    note = joined_note(workspace)
    if not note.exists() or note.read_text() != queue:  # a restart must not need room on the disk
        write_atomically(note, queue.encode())


def take_over_note(workspace: Workspace) -> Path:
    """A file and no argument, so that it counts once and not at each restart of the worker."""
    return workspace.data_dir / "take-over"


def refuse_if_joined(workspace: Workspace) -> None:
    """A server of its own would not know which agents have moved to or from this folder."""
    if (note := joined_note(workspace)).exists():
        raise UsageError(
            "this folder is a worker's, and only the Prefect server that it joined knows which "
            f"agents it holds. Start `{start_command(workspace)}`; "
            f"or, to leave that server for good, delete {note}"
        )
