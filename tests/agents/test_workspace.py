import json
import os
from datetime import UTC, datetime

import pytest

from lookout.agents.workspace import Workspace
from lookout.core.errors import DefinitionError, UsageError
from support.workspaces import lookout, write_agent

NOON = datetime(2027, 1, 4, 12, tzinfo=UTC)


def test_the_option_beats_the_variable_which_beats_the_nearest_folder(workspace, monkeypatch):
    named, near = workspace.root / "named", workspace.root / "near"
    for folder in (named, near):
        (folder / "deep").mkdir(parents=True)
        (folder / "lookout.yaml").touch()
    monkeypatch.chdir(near / "deep")
    assert Workspace.find(None).root == near
    monkeypatch.setenv("LOOKOUT_WORKSPACE", str(named))
    assert Workspace.find(None).root == named
    assert Workspace.find(workspace.root).root == workspace.root


def test_no_workspace_points_to_init(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for explicit in (None, tmp_path / "missing"):
        with pytest.raises(UsageError, match="lookout init"):
            Workspace.find(explicit)


def test_an_agent_has_its_own_timezone_or_the_workspaces(workspace):
    workspace.settings_file.write_text("timezone: Asia/Tokyo")
    write_agent(workspace, "plain", {"brief": "b", "schedule": "0 9 * * *"})
    write_agent(workspace, "own", {"brief": "b", "timezone": "Europe/Berlin"})
    assert workspace.agent("own").timezone == "Europe/Berlin"
    assert workspace.agent("plain").next_runs(NOON, 1) == [datetime(2027, 1, 5, tzinfo=UTC)]


def test_with_no_timezone_the_machines_holds(workspace):
    workspace.settings_file.write_text("")
    done = lookout(workspace, "new", "a", "--json", env={**os.environ, "TZ": "America/Lima"})
    assert json.loads(done.stdout)["timezone"] == "America/Lima"


@pytest.mark.parametrize("more", [{}, {"schedule": "hourly", "paused": True}])
def test_an_agent_that_is_paused_or_has_no_schedule_is_never_due(workspace, more):
    write_agent(workspace, "a", {"brief": "b", **more})
    assert workspace.agent("a").next_runs(NOON, 3) == []


def test_a_wrong_definition_stops_no_other_and_an_edit_counts_at_once(workspace):
    write_agent(workspace, "bad", "shedule: [")
    write_agent(workspace, "good", "brief: fine")
    assert workspace.agent_names() == ["bad", "good"]
    assert workspace.agent("good").brief == "fine"
    with pytest.raises(DefinitionError):
        workspace.agent("bad")
    write_agent(workspace, "bad", "brief: mended")
    assert workspace.agent("bad").brief == "mended"


@pytest.mark.parametrize("spelling", ["agent.yml", "Agent.YAML", "agent.yaml.txt"])
def test_another_spelling_of_the_file_is_read(workspace, spelling):
    path = write_agent(workspace, "a", "brief: b")
    path.rename(path.with_name(spelling))
    assert workspace.agent("a").brief == "b"


def test_two_spellings_side_by_side_are_refused(workspace):
    write_agent(workspace, "a", "brief: b").with_suffix(".yml").write_text("brief: c")
    with pytest.raises(DefinitionError, match=r"both agent\.yaml and agent\.yml"):
        workspace.agent("a")


def test_an_unknown_name_suggests_a_known_one(workspace):
    write_agent(workspace, "prices", "brief: b")
    with pytest.raises(UsageError, match="did you mean `prices`"):
        workspace.agent("Price")


@pytest.mark.parametrize("name", ["", "..", "../x", "/x", "a/b", "a\0"])
def test_no_name_reaches_outside_its_folder(workspace, name):
    for use in (
        workspace.agent,
        workspace.agent_file,
        workspace.agent_data_dir,
        workspace.run_lock,
    ):
        with pytest.raises(UsageError):
            use(name)


def test_gathered_data_is_private(workspace):
    assert workspace.data_dir.stat().st_mode & 0o777 == 0o700


def test_one_agent_is_looked_up_as_the_listing_has_it(workspace):
    for name in ("acme", "007", "café"):
        write_agent(workspace, name, "brief: Prices.\n")
    workspace.agent_dir("bare").mkdir()
    workspace.agent_data_dir("gone").mkdir(parents=True)

    for name in ("acme", "ACME", "007", "café", "bare", "gone", "", "..", "acme/", "x" * 300):
        assert workspace.has_agent(name) == (name in workspace.agent_names())
        assert workspace.knows(name) == (name in workspace.known_agents())
