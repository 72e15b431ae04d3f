"""`hold`: a person decides that this folder has an agent's or a group's history."""

import uuid
from datetime import UTC, datetime
from pathlib import Path
from tempfile import mkdtemp

from ...agents.holding import Mark, Notes, data_of, folder_id, has_store, queue_of, read_mark
from ...agents.routing import Owner
from ...agents.workspace import Workspace
from ...core.errors import UsageError
from .moving import Waiting, no_runs


def hold(workspace: Workspace, owner: Owner, *, afresh: bool) -> Path | None:
    """Gives the folder into which `afresh` put the data that was here."""
    if queue_of(workspace, owner) is None:
        raise UsageError(f"lookout.yaml has no group `{owner.name}`")
    data, aside = data_of(workspace, owner), None
    with no_runs(workspace, {owner.name} if owner.kind == "agent" else set(), Waiting()):
        if not afresh and not has_store(data):
            raise UsageError(
                f"this folder has no history of `{owner}`; restore a backup, "
                "or add --afresh to start a new one"
            )
        if afresh and data.exists():
            (removed := workspace.data_dir / "removed").mkdir(exist_ok=True)
            prefix = f"{owner.name}-{datetime.now(UTC):%Y%m%d-%H%M%S}-"
            aside = data.rename(Path(mkdtemp(prefix=prefix, dir=removed), "data"))
        history = mark.history if (mark := read_mark(data)) else uuid.uuid4().hex
        Mark(history, folder_id(workspace), "chosen").write(data)
    Notes(workspace, "refused").drop(owner)
    return aside
