"""Makes a backup while runs go on.

No moment is shared by all stores, so they are taken in an order in which none points past another:
whatever refers to a thing is copied before that thing.
"""

import hashlib
import json
import os
import shutil
import sqlite3
import stat
from collections.abc import Iterator
from contextlib import closing
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile, ZipInfo

from filelock import FileLock, Timeout

from ....agents.approvals.trust import Trust
from ....agents.workspace import DATA_FOLDER, Workspace
from ....core import limits
from ....core.errors import LookoutError, StoreError, UsageError
from ....core.files import writing_atomically
from ....flows.server.revision import revision_of
from ....memory.database import Database
from ....memory.ledger import applied_migrations
from .manifest import (
    FOLDERS,
    FORMAT,
    HASH_KEY,
    NAME,
    PREFECT_DATABASE,
    SECRETS,
    WRITTEN,
    Entry,
    Manifest,
)
from .staging import SECRET, Stage


def back_up(
    workspace: Workspace, file: Path, *, agent: str | None = None, secrets: bool = False
) -> Manifest:
    if agent is not None and not workspace.knows(agent):
        raise workspace.unknown_agent(agent)
    _check_place(workspace, file)
    manifest = Manifest(
        format=FORMAT,
        release=version("lookout-agents"),
        created=datetime.now(UTC),
        agents=[agent] if agent else workspace.known_agents(),
        only=agent,
        secrets=secrets,
    )
    stage = Stage(workspace.root, workspace.data_dir / "backing-up", secrets=secrets)
    try:
        turn = FileLock(workspace.data_dir / "backup.lock").acquire(timeout=0)
    except Timeout:
        raise LookoutError("another backup of this workspace is under way") from None
    with turn:
        shutil.rmtree(stage.folder, ignore_errors=True)  # of one that was killed
        try:
            with writing_atomically(file, 0o600) as output, ZipFile(output, "w") as archive:
                for _ in _staged_in_order(workspace, stage, manifest):
                    _pack(stage, archive, manifest)
                manifest.left_out = stage.left_out
                _check_whole(workspace, manifest)
                archive.writestr(NAME, manifest.model_dump_json(indent=1), ZIP_DEFLATED)
        finally:
            shutil.rmtree(stage.folder, ignore_errors=True)
    return manifest


def _check_place(workspace: Workspace, file: Path) -> None:
    if os.path.lexists(file):
        raise UsageError(f"{file} exists, and a backup replaces nothing; choose another name")
    for name in (*FOLDERS, DATA_FOLDER):
        if file.resolve().is_relative_to((workspace.root / name).resolve()):
            raise UsageError(f"a backup cannot be written into {name}/, which it copies")


def _check_whole(workspace: Workspace, manifest: Manifest) -> None:
    if gone := sorted(set(manifest.agents) - set(workspace.known_agents())):
        raise LookoutError(f"`{gone[0]}` was renamed or removed during the backup; try again")
    size = sum(entry.size for entry in manifest.files.values())
    if len(manifest.files) > limits.BACKUP_FILES or size > limits.BACKUP_BYTES:
        raise LookoutError("this is more than one backup holds; take each agent with --agent")


def _staged_in_order(workspace: Workspace, stage: Stage, manifest: Manifest) -> Iterator[None]:
    """Pauses whenever the stage may be emptied, which keeps it small."""
    if not manifest.only:
        # Prefect tells of runs, insights link to signals, and a group's marks count evidence.
        _stage_prefect(stage, manifest)
        _stage_stores(stage, DATA_FOLDER, manifest)
        yield
        for group in sorted(workspace.data_dir.glob("groups/*/")):
            _stage_data(stage, f"{DATA_FOLDER}/groups/{group.name}", manifest)
            yield
    for name in manifest.agents:
        _stage_data(stage, f"{DATA_FOLDER}/agents/{name}", manifest)
        yield
    # After the stores, so that no proposal counts as applied while its document lacks the change.
    _stage_knowledge(workspace, stage, manifest)
    yield
    _stage_definitions(workspace, stage, manifest.only)
    stage.copy(HASH_KEY)  # without it, each recent Slack message would look edited
    for path in SECRETS[:1] if manifest.only else SECRETS:
        if manifest.secrets:
            stage.copy(path)
        elif (workspace.root / path).exists():
            stage.left_out[path] = SECRET
    yield


def _stage_prefect(stage: Stage, manifest: Manifest) -> None:
    if not (database := stage.root / PREFECT_DATABASE).exists():
        return
    place = stage.place_for(PREFECT_DATABASE)
    try:
        with (
            closing(sqlite3.connect(f"{database.as_uri()}?mode=ro", uri=True)) as source,
            closing(sqlite3.connect(place)) as copy,
        ):
            source.backup(copy)  # in one step, which sees one moment and blocks no writer
        manifest.prefect_revision = revision_of(place)
    except sqlite3.OperationalError as error:  # such as a full disk, which is no damage
        raise StoreError(f"{database} cannot be copied: {error}") from error
    except sqlite3.DatabaseError as error:
        manifest.damaged[PREFECT_DATABASE] = str(error)
        stage.copy(PREFECT_DATABASE)
    for side_file in place.parent.glob(f"{place.name}-*"):
        side_file.unlink()


def _stage_data(stage: Stage, folder: str, manifest: Manifest) -> None:
    def is_not_beside_store(path: str) -> bool:
        name = path.rpartition("/")[2]
        return path == f"{folder}/knowledge" or (
            path != folder and name.endswith((".lock", ".part", ".duckdb", ".wal", ".new"))
        )

    stage.mirror(folder, is_not_beside_store)
    store = Database(stage.root / folder / "store.duckdb", ())
    if store.path.exists():
        with store.held():  # meanwhile, every snapshot that its rows name is on disk
            _copy_store(stage, f"{folder}/{store.path.name}")
            stage.mirror(folder, is_not_beside_store)
    _stage_stores(stage, folder, manifest)


def _stage_stores(stage: Stage, folder: str, manifest: Manifest) -> None:
    for file in sorted((stage.root / folder).glob("*.duckdb")):
        path = f"{folder}/{file.name}"
        if not (stage.folder / path).exists():
            if file.name == "store.duckdb":  # made just now, so its snapshots were not taken
                continue
            with Database(file, ()).held():
                _copy_store(stage, path)
        try:
            manifest.migrations[path] = applied_migrations(stage.folder / path)
        except StoreError as error:
            manifest.damaged[path] = str(error).replace(str(stage.folder), str(stage.root))


def _copy_store(stage: Stage, path: str) -> None:
    stage.copy(path)
    stage.copy(f"{path}.wal")


def _stage_knowledge(workspace: Workspace, stage: Stage, manifest: Manifest) -> None:
    journals = [f"{DATA_FOLDER}/agents/{name}/knowledge" for name in manifest.agents]

    def mirror() -> None:
        for top in journals if manifest.only else ["knowledge", *journals]:
            stage.mirror(top, lambda path: path.endswith(".part") and "/." in path)

    mirror()
    try:
        with FileLock(workspace.data_dir / "knowledge.lock", timeout=limits.STORE_LOCK_SECONDS):
            mirror()
    except Timeout:
        raise StoreError("the knowledge base is held by another Lookout process") from None


def _stage_definitions(workspace: Workspace, stage: Stage, only: str | None) -> None:
    if only:
        stage.mirror(f"agents/{only}")
        if rules := Trust(workspace.root).rules().get(only.lower()):
            written = {only: {tool: str(entry) for tool, entry in rules.items()}}
            stage.place_for("trust.json").write_text(json.dumps(written))
        return
    files = [file.name for pattern in WRITTEN for file in workspace.root.glob(pattern)]
    for top in (*files, "agents", "skills"):
        stage.mirror(top)


def _pack(stage: Stage, archive: ZipFile, manifest: Manifest) -> None:
    for path, place in stage.drain():
        if place.is_dir():
            if not path.startswith(DATA_FOLDER):
                manifest.folders.append(path)
            continue
        member = ZipInfo.from_file(place, path, strict_timestamps=False)
        member.compress_type = ZIP_STORED if path.endswith(".gz") else ZIP_DEFLATED
        digest = hashlib.sha256()
        with place.open("rb") as source, archive.open(member, "w") as packed:
            while chunk := source.read(limits.MEGABYTE):
                digest.update(chunk)
                packed.write(chunk)
        mode = stat.S_IMODE(place.stat().st_mode)
        manifest.files[path] = Entry(size=member.file_size, sha256=digest.hexdigest(), mode=mode)
