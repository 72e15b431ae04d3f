"""Makes one unpacked agent agree with a workspace that has gone on, or is another one."""

import shutil
from dataclasses import replace
from pathlib import Path

from ....agents.approvals.trust import Trust
from ....agents.outboxes import outbox_of, owners_with
from ....agents.workspace import DATA_FOLDER, Workspace
from ....core.errors import StoreError
from ....memory import watermarks
from ....memory.store import AgentStore
from .manifest import HASH_KEY


def rejoin(workspace: Workspace, name: str, stage: Path) -> list[str]:
    """Gives what a person should know. Nothing here does harm if the restore then fails."""
    data, notes = stage / DATA_FOLDER / "agents" / name, list[str]()
    if data.exists():
        _bring_key(stage / HASH_KEY, workspace.root / HASH_KEY, data / Path(HASH_KEY).name)
        _keep_journal(workspace.agent_data_dir(name) / "knowledge", data / "knowledge")
        try:
            notes += _rewind_groups(workspace, AgentStore(data))
        except StoreError as error:
            raise StoreError(
                f"the store of `{name}` in this backup does not open, so nothing was restored; "
                f"use an earlier one ({error})"
            ) from error
    if workspace.has_agent(name):
        return [*notes, f"agents/{name} and its trust rules were kept as they are."]
    _bring_rules(Trust(stage), Trust(workspace.root), name)
    return [*notes, "Its skills, groups and connections are this workspace's: `lookout doctor`."]


def _bring_key(brought: Path, here: Path, own: Path) -> None:
    """Its hashes of Slack messages mean nothing under another key."""
    if own.exists() or not brought.exists():
        return
    if not here.exists() or here.read_bytes() != brought.read_bytes():
        shutil.copy(brought, own)


def _keep_journal(live: Path, unpacked: Path) -> None:
    """The knowledge base stays as it is, and so must the record of how it came to be."""
    if live.exists():
        shutil.copytree(live, unpacked, dirs_exist_ok=True)


def _rewind_groups(workspace: Workspace, store: AgentStore) -> list[str]:
    """Evidence ids will be given out again, and a mark past them would hide those changes."""
    with store.reading() as transaction:
        identity, last = watermarks.identity(transaction), watermarks.last_evidence(transaction)
    notes: list[str] = []
    for owner in owners_with(workspace, "store.duckdb"):
        if owner.kind != "group":
            continue
        try:
            with outbox_of(workspace, owner).writing() as transaction:
                marks = watermarks.load(transaction).values()
                ahead = [mark for mark in marks if mark.reached.get(identity, 0) > last]
                back = [replace(one, reached={**one.reached, identity: last}) for one in ahead]
                watermarks.replace(transaction, ahead, back)
        except StoreError as error:
            notes.append(f"The roll-ups of `{owner.name}` may miss its next changes: {error}")
    return notes


def _bring_rules(brought: Trust, here: Trust, name: str) -> None:
    here.drop_grants(name)  # of an earlier holder of the name, whose denials stay
    denied = here.rules().get(name.lower(), {})
    for tool, entry in brought.rules().get(name.lower(), {}).items():
        if tool not in denied:
            here.remember(name, tool, entry)
