"""Restores a backup: checks it, unpacks it aside, and then moves it into place. Deletes nothing."""

import os
import shutil
from collections.abc import Generator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from tempfile import mkdtemp

from ....agents.holding import Notes, mark_restored
from ....agents.unfinished_restore import NOTE, UnfinishedRestore
from ....agents.workspace import DATA_FOLDER, Workspace
from ....core.errors import LookoutError, ServiceError, UsageError
from ....memory import due
from ....memory.store import AgentStore
from ...service.locks import sole_service
from ..moving import Waiting, no_runs
from .manifest import FOLDERS, GATHERED, HASH_KEY, WRITTEN, Manifest, is_within, part_of
from .reading import Backup, opened
from .rejoining import rejoin


@dataclass
class Restored:
    workspace: Path
    created: datetime  # of the backup
    agents: list[str]
    restored: list[str]
    put_aside: Path | None = None
    notes: list[str] = field(default_factory=list[str])


def verify(file: Path) -> Manifest:
    with opened(file) as backup:
        backup.verify()
        return backup.manifest


def restore(
    workspace: Workspace, file: Path, *, agent: str | None = None, replace: bool = False
) -> Restored:
    with opened(file) as backup:
        manifest = backup.manifest
        agent = agent or manifest.only
        if agent and agent not in manifest.agents:
            held = ", ".join(manifest.agents) or "no agent"
            raise UsageError(f"{file} holds no agent `{agent}`; it holds {held}")
        backup.verify()
        workspace.root.mkdir(parents=True, exist_ok=True)
        with _alone(workspace, agent):
            return _restore(workspace, backup, agent, replace)


@contextmanager
def _alone(workspace: Workspace, agent: str | None) -> Generator[None]:
    def refuse() -> None:
        raise ServiceError("a command is running an agent in this workspace")

    with ExitStack() as held:
        try:
            held.enter_context(sole_service(workspace, on_wait=refuse))
        except ServiceError as error:
            raise ServiceError(f"{error}; stop it before a restore") from None
        names = [agent] if agent else workspace.known_agents()
        held.enter_context(no_runs(workspace, set(names), Waiting()))
        yield


def _restore(workspace: Workspace, backup: Backup, agent: str | None, replace: bool) -> Restored:
    manifest, root = backup.manifest, workspace.root
    if (earlier := UnfinishedRestore.of(root)) and agent not in (None, earlier.agent):
        raise earlier.refusal(root)
    parts = _agent_parts(workspace, manifest, agent) if agent else _whole_parts(manifest)
    # What the backup lacks goes too, or a later store would sit beside earlier ones.
    patterns = () if agent else (*WRITTEN, *FOLDERS, *GATHERED)
    later = [str(path.relative_to(root)) for pattern in patterns for path in root.glob(pattern)]
    in_the_way = sorted(part for part in {*parts, *later} if os.path.lexists(root / part))
    if in_the_way and not replace:
        raise UsageError(
            f"{root} already has {', '.join(in_the_way)}. Nothing was restored; "
            "--replace puts them aside first"
        )
    done = Restored(root, manifest.created, [agent] if agent else manifest.agents, parts)
    stage = workspace.data_dir / "restoring"
    shutil.rmtree(stage, ignore_errors=True)  # of one that was killed
    try:
        _unpack(backup, [*parts, HASH_KEY, "trust.json"], stage)
        if agent:
            done.notes += rejoin(workspace, agent, stage)
        _doubt_deliveries(stage, manifest)
        mark_restored(stage)
        os.sync()  # once for all files, before the old ones give way
        note = UnfinishedRestore(str(backup.file.resolve()), agent)
        done.put_aside = _exchange(workspace, stage, in_the_way, parts, note)
    finally:
        shutil.rmtree(stage, ignore_errors=True)
    refused = Notes(workspace, "refused")
    for owner in list(refused):
        if agent is None or (owner.kind, owner.name) == ("agent", agent):
            refused.drop(owner)
    done.notes += [
        f"{path} was already damaged when the backup was made; use an earlier one."
        for path in manifest.damaged
        if any(is_within(path, part) for part in parts)
    ]
    if ".env" not in parts and not workspace.env_file.exists() and ".env" in manifest.left_out:
        done.notes.append("The backup holds no secrets. Put .env back before the first run.")
    return done


def _whole_parts(manifest: Manifest) -> list[str]:
    return sorted(
        {part for path in (*manifest.files, *manifest.folders) if (part := part_of(path))}
    )


def _agent_parts(workspace: Workspace, manifest: Manifest, name: str) -> list[str]:
    for other in workspace.known_agents():
        if other != name and other.casefold() == name.casefold():
            raise UsageError(f"there is already an agent `{other}`; rename it first")
    wanted = [f"{DATA_FOLDER}/agents/{name}"]
    if not workspace.has_agent(name):  # an older definition could grant what was since taken away
        wanted.append(f"agents/{name}")
    if not workspace.env_file.exists():
        wanted.append(".env")
    return [part for part in wanted if any(is_within(path, part) for path in manifest.files)]


def _unpack(backup: Backup, parts: Sequence[str], stage: Path) -> None:
    def is_wanted(path: str) -> bool:
        return any(is_within(path, part) for part in parts)

    files = {path: entry for path, entry in backup.manifest.files.items() if is_wanted(path)}
    needed, free = sum(one.size for one in files.values()), shutil.disk_usage(stage.parent).free
    if needed > free:
        raise LookoutError(
            f"the backup inflates to {needed:,} bytes, and the disk has {free:,} free. "
            "Nothing was restored"
        )
    for folder in filter(is_wanted, backup.manifest.folders):
        (stage / folder).mkdir(parents=True, exist_ok=True)
    for path in files:
        backup.extract(path, stage / path)


def _doubt_deliveries(stage: Path, manifest: Manifest) -> None:
    """What waited may have been sent since, so Slack is searched for it before it is posted."""
    for note in stage.glob(f"{DATA_FOLDER}/*/*/{due.NAME}"):
        store = AgentStore(note.parent)
        if store.path.relative_to(stage).as_posix() in manifest.migrations:  # so it opens
            with store.writing() as transaction:
                transaction.execute("UPDATE outbox SET unsure = true WHERE status <> 'sent'")


def _exchange(
    workspace: Workspace,
    stage: Path,
    old: Sequence[str],
    new: Sequence[str],
    note: UnfinishedRestore,
) -> Path | None:
    """Gives the folder that now holds the old parts. If a move fails, the others are undone."""
    root, aside = workspace.root, None
    moves: list[tuple[Path, Path]] = []
    if old:
        (removed := workspace.data_dir / "removed").mkdir(exist_ok=True)
        aside = Path(mkdtemp(prefix=f"restore-{datetime.now(UTC):%Y%m%d-%H%M%S}-", dir=removed))
        moves += [(root / part, aside / part) for part in old]
    moves += [(stage / part, root / part) for part in new]
    was_whole = not UnfinishedRestore.of(root)
    note.write(root)
    made: list[tuple[Path, Path]] = []
    try:
        for source, target in moves:
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.move(source, target)
            made.append((source, target))
    except OSError:
        if os.path.lexists(moves[len(made)][1]):  # half copied to another disk, so in the way
            raise
        for source, target in reversed(made):
            shutil.move(target, source)
        if was_whole:
            (root / NOTE).unlink()
        raise
    (root / NOTE).unlink()
    return aside
