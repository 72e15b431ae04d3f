"""Each release leaves a workspace in fixtures/, which every later one must open."""

from zipfile import ZipFile

import pytest

from lookout.agents.history import store_of
from lookout.agents.routing import Owner
from lookout.agents.workspace import Workspace
from lookout.app.operations.backup.restoring import restore
from lookout.memory.archive import Archive, Version
from support.delivering import roll_up_and_send, send_due
from support.stored_format import DAILY, END, FIXTURES, LAST_PRICE, empty_tables, outside_world
from support.watching import Watcher
from support.workspaces import lookout_here

SHOWN = {
    "runs acme": "success",
    "report acme": "Pro rose to $30",
    "signals list acme": "Globex wants a discount",
    "brains list acme": "Porto",
    "dreams acme": "manual",
    "feedback acme": "More on prices",
    "insights list": "Discounts",
    "approvals list": "globex.md",
    "knowledge history": "plans.md",
    "deliveries list": "pending",
}


def test_there_is_a_fixture():
    assert list(FIXTURES.glob("workspace-*.zip"))


@pytest.mark.parametrize("file", sorted(FIXTURES.glob("workspace-*.zip")), ids=lambda f: f.stem)
def test_a_stored_workspace_opens_whole_and_goes_on(file, tmp_path, monkeypatch):
    monkeypatch.delenv("SLACK_BOT_TOKEN", raising=False)
    with ZipFile(file) as archive:
        archive.extractall(as_stored := tmp_path / "as-stored")
    assert empty_tables(as_stored) == []
    restore(workspace := Workspace(tmp_path / "workspace"), file)
    for command, words in SHOWN.items():
        assert words in lookout_here(workspace, *command.split(), "--json").stdout, command
    with (store := store_of(workspace, "acme")).reading() as transaction:
        versions = transaction.records(Version, "FROM snapshots")
    assert all(Archive(store).load(version).body for version in versions)

    with Watcher(workspace) as watcher, outside_world(watcher) as world:
        watcher.now = END.replace(hour=20)
        world.price, world.office, world.clock = LAST_PRICE, "Porto", "20:00"
        assert [source.outcome for source in watcher.run().sources] == ["unchanged"] * 2
        send_due(watcher)
        [unsent] = (workspace.root / "out").iterdir()
        assert "Pro rose to $30" in unsent.read_text()
        world.price = 45
        assert "$30 → $45" in watcher.run().report.title
        roll_up_and_send(watcher, Owner("group", "market"), DAILY)
    [roll_up] = (workspace.root / "roll-ups").iterdir()
    assert "$45" in roll_up.read_text()
