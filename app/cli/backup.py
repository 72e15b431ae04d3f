"""`backup` and `restore`."""

import os
from dataclasses import asdict
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from ...agents.workspace import Workspace
from ...core.errors import UsageError
from ..operations.backup.making import back_up
from ..operations.backup.manifest import Manifest
from ..operations.backup.staging import SECRET
from .current import current_workspace, named_workspace
from .terminal import Json, print_error, print_json, say

_LEFT_OUT_SHOWN = 10


def backup(
    file: str = ".",
    /,
    *,
    agent: str | None = None,
    secrets: bool = False,
    json: Json = False,
) -> int:
    """Write the workspace, or one agent, to a ZIP file. The service may be up.

    Args:
        file: A new file, or a folder in which to put lookout-backup-TIME.zip.
        agent: Only this agent: its definition, data and trust rules.
        secrets: Include .env and the console's password.
    """
    path = Path(file)
    if file.endswith("/") or path.is_dir():  # a Path drops the slash that says "folder"
        path /= f"{agent or 'lookout'}-backup-{datetime.now(UTC):%Y%m%d-%H%M%S}.zip"
    manifest = back_up(current_workspace(), path, agent=agent, secrets=secrets)
    if json:
        print_json(_summary(path, manifest))
    else:
        say(f"Wrote {path}: {_contents(manifest)}, {path.stat().st_size / 1e6:,.1f} MB.", "bold")
        _show_left_out(manifest)
    return _tell_of_damage(manifest)


def restore(
    file: Path,
    /,
    *,
    agent: str | None = None,
    replace: bool = False,
    check: bool = False,
    json: Json = False,
) -> int:
    """Restore a backup into the workspace, or into a new folder named with -w.

    Args:
        file: What `lookout backup` wrote.
        agent: Only this agent. A definition that the workspace has is kept.
        replace: Move what is in the way into .lookout/removed/.
        check: Only verify the file, and write nothing.
    """
    from ..operations.backup import restoring

    if check:
        manifest = restoring.verify(file)
        if json:
            print_json(_summary(file, manifest))
        else:
            say(f"{file} is whole: {_contents(manifest)}, of {_when(manifest.created)}.")
        return _tell_of_damage(manifest)
    done = restoring.restore(_destination(), file, agent=agent, replace=replace)
    if json:
        print_json(asdict(done))
        return 0
    what = f"`{done.agents[0]}`" if len(done.agents) == 1 else f"{len(done.agents)} agents"
    say(f"Restored {what} into {done.workspace}, as of {_when(done.created)}.", "bold")
    if done.put_aside:
        say(f"What was there is in {done.put_aside}")
    for note in done.notes:
        say(note, "yellow")
    say("Changes that were reported since then may be reported again.")
    return 0


def _destination() -> Workspace:
    """Unlike any other command's, it need not be a workspace yet."""
    if named := named_workspace.get() or os.environ.get("LOOKOUT_WORKSPACE"):
        return Workspace(Path(named))
    try:
        return Workspace.locate()
    except UsageError:
        raise UsageError("this is no workspace; name a folder to restore into with -w") from None


def _summary(file: Path, manifest: Manifest) -> dict[str, Any]:
    told = {"created", "release", "agents", "secrets", "left_out", "damaged"}
    sizes = {"files": len(manifest.files), "bytes": file.stat().st_size}
    return {"file": file.resolve(), **sizes, **manifest.model_dump(include=told)}


def _contents(manifest: Manifest) -> str:
    count = len(manifest.agents)
    return f"{count:,} agent{'s' * (count != 1)} in {len(manifest.files):,} files"


def _when(moment: datetime) -> str:
    return f"{moment:%Y-%m-%d %H:%M} UTC"


def _show_left_out(manifest: Manifest) -> None:
    if manifest.secrets:
        say("It holds your secrets, and is not encrypted.", "yellow")
    elif secret := [path for path, why in manifest.left_out.items() if why == SECRET]:
        say(f"Secrets were left out ({', '.join(secret)}); --secrets includes them.")
    others = [f"{path} ({why})" for path, why in manifest.left_out.items() if why != SECRET]
    for line in others[:_LEFT_OUT_SHOWN]:
        say(f"Left out: {line}", "yellow")
    if more := others[_LEFT_OUT_SHOWN:]:
        say(f"And {len(more):,} more, which its manifest lists.", "yellow")


def _tell_of_damage(manifest: Manifest) -> int:
    for path, cause in manifest.damaged.items():
        print_error(f"{path} is damaged, so keep your earlier backups ({cause})")
    return 1 if manifest.damaged else 0
